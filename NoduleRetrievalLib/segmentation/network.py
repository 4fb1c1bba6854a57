"""The trained network in onnxruntime, run on a window of a volume of interest."""

import hashlib
import math
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import LibraryError
from ..folders import BUNDLED_DATA

Array = NDArray[np.floating[Any]]

BUNDLED_NETWORK = BUNDLED_DATA / "nodule-net.onnx"
EMBEDDING_SIZE = 64
MARGIN_MM = 5
MIRRORS: dict[int, tuple[tuple[int, ...], ...]] = {
    16: ((), (0, 1), (0, 2), (1, 2)),
    24: ((), (0, 1, 2)),
    32: ((),),
    40: ((),),
}
"""For each window side, the mirror images (as flipped axes) that are averaged: what time allows."""


def window_side(extent_mm: float) -> int:
    """The smallest window that leaves a margin around a nodule of that extent, up to 40 mm."""
    return min(max(math.ceil((extent_mm + MARGIN_MM) / 8) * 8, min(MIRRORS)), max(MIRRORS))


@dataclass(frozen=True)
class Window:
    """A cube of voxels inside a volume of interest."""

    corner: tuple[int, ...]
    side: int

    @classmethod
    def at(cls, centre_zyx: NDArray[Any], side: int, shape: tuple[int, ...]) -> "Window":
        """The window nearest that centre which fits in an array of that shape."""
        corner = np.clip(np.floor(centre_zyx).astype(int) + 1 - side // 2, 0, np.array(shape) - side)
        return cls(tuple(corner.tolist()), side)

    @property
    def box(self) -> tuple[slice, ...]:
        """Cuts the window from the volume's arrays."""
        return tuple(slice(start, start + self.side) for start in self.corner)


View = tuple[Window, tuple[float, ...]]


def view_of(voxels_zyx: NDArray[np.intp], shape: tuple[int, ...]) -> View:
    """The window and the click with which to look at a mask. Nearly equal masks mostly get the same ones."""
    low, high, centroid = voxels_zyx.min(axis=0), voxels_zyx.max(axis=0), voxels_zyx.mean(axis=0)
    side = window_side(int((high - low).max()) + 1)
    slack = ((side - (high - low)) / 2 - 2).clip(0)
    centre = centroid.clip((low + high) / 2 - slack, (low + high) / 2 + slack)
    distances = np.linalg.norm(voxels_zyx - centroid, axis=1)
    hollow = distances.min() > 0.9
    click = voxels_zyx[distances.argmin()] if hollow else np.floor(centroid) + 0.5
    return Window.at(centre, side, shape), tuple(click.tolist())


@dataclass(frozen=True, eq=False)
class Answer:
    """What the network makes of a window and a click, averaged over mirror images."""

    outline: Array
    """For each voxel, the logit that readers would include it."""
    presence: float
    """The logit that the click is on a nodule."""
    head: list[Array]
    """The weights and biases of the rating head's two layers."""
    maps: dict[tuple[int, ...], list[Array]]
    """For each mirror image, its feature maps, finest first."""

    def describe(self, region: NDArray[np.bool_]) -> tuple[Array, Array]:
        """The ratings and the embedding of a mask in the window, computed as in training.

        The ratings are the six of appearance less 3, then the logits of "calcified" and "solid".
        """
        embed_weight, embed_bias, ratings_weight, ratings_bias = self.head
        count, inputs = np.count_nonzero(region), []
        for axes, maps in self.maps.items():
            z, y, x = np.nonzero(np.flip(region, axes))
            sums = [each[0][:, z >> level, y >> level, x >> level].sum(axis=1) for level, each in enumerate(maps)]
            inputs.append(np.append(np.concatenate(sums) / (count + 1e-3), math.log(count + 1) / 2 - 2.5))
        hidden = np.array(inputs) @ embed_weight.T + embed_bias
        embedding = (hidden * sigmoid(hidden)).mean(axis=0)
        return ratings_weight @ embedding + ratings_bias, embedding


def sigmoid(logits: Array) -> Array:
    """The logistic function, without importing scipy."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


class Network:
    """One ONNX file. It runs on one thread, so its answers do not depend on the number of cores."""

    def __init__(self, path: Path) -> None:
        try:
            self._model = path.read_bytes()
        except OSError as error:
            raise LibraryError(f"Cannot read the network {path}: {error.strerror}. Install it again.") from error
        self.hash = hashlib.sha256(self._model).hexdigest()[:12]
        self._latest: tuple[object, Answer] | None = None

    @cached_property
    def _session(self) -> Any:
        # Official builds report to Microsoft as they load, before the call below can stop them.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return onnxruntime.InferenceSession(self._model, options, providers=["CPUExecutionProvider"])

    def run(self, hu: Array, window: Window, click_zyx: ArrayLike, mirrored: bool = True) -> Answer:
        """Look at a window of `hu`. The latest answer is kept: the features mostly repeat the segmenter's last look."""
        voxels, click = hu[window.box], np.asarray(click_zyx, np.float64) - window.corner
        question, latest = (voxels.tobytes(), click.tobytes(), mirrored), self._latest
        if latest and latest[0] == question:
            return latest[1]
        z, y, x = (np.arange(window.side) - click[:, None]).astype(np.float32) ** 2
        inputs = {"hu": voxels, "click_mm": np.sqrt(z[:, None, None] + y[:, None] + x)}
        outlines, presences, maps = [], [], {}
        for axes in MIRRORS[window.side] if mirrored else ((),):
            feed = {name: np.ascontiguousarray(np.flip(array, axes))[None, None] for name, array in inputs.items()}
            outline, presence, *others = self._session.run(None, feed)
            outlines.append(np.flip(outline[0, 0], axes))
            presences.append(presence.item())
            head, maps[axes] = others[:4], others[4:]
        answer = Answer(np.mean(outlines, axis=0), float(np.mean(presences)), head, maps)
        self._latest = (question, answer)
        return answer


@cache
def bundled_network() -> Network:
    """The network that was trained on all bundled cases."""
    return Network(BUNDLED_NETWORK)
