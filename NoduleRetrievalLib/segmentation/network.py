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

from ..errors import LibraryError, MissingPackageError
from ..folders import BUNDLED_DATA
from .views import Window

Array = NDArray[np.floating[Any]]
Axes = tuple[int, ...]
"""A mirror image, as the axes that are flipped."""

BUNDLED_NETWORK = BUNDLED_DATA / "nodule-net.onnx"
EMBEDDING_SIZE = 64
MIRRORS: dict[int, tuple[Axes, ...]] = {16: ((0, 1, 2),), 24: ((0, 1, 2),)}
"""For the sides at which time allows it, the mirror images that are averaged with a window."""
ANSWERS_KEPT = 2


@dataclass(frozen=True, eq=False)
class Answer:
    """What the network makes of a window and a click, averaged over mirror images."""

    outline: Array
    """For each voxel, the logit that readers would include it."""
    presence: float
    """The logit that the click is on a nodule."""
    head: list[Array]
    """The weights and biases of the rating head's two layers."""
    maps: dict[Axes, list[Array]]
    """For each mirror image, its feature maps, finest first."""

    def describe(self, region: NDArray[np.bool_]) -> tuple[Array, Array]:
        """The ratings and the embedding of a mask in the window, computed as in training.

        The ratings are the six of appearance less 3, then the logits of "calcified" and "solid".
        """
        embed_weight, embed_bias, ratings_weight, ratings_bias = self.head
        inputs = []
        for axes, maps in self.maps.items():
            inputs.append(_pooled(maps, np.flip(region, axes)))
        hidden = np.array(inputs) @ embed_weight.T + embed_bias
        embedding = (hidden * sigmoid(hidden)).mean(axis=0)
        return ratings_weight @ embedding + ratings_bias, embedding


def _pooled(maps: list[Array], region: NDArray[np.bool_]) -> Array:
    """Every map's mean over a region, and last the region's size."""
    z, y, x = np.nonzero(region)
    sums = []
    for level, features in enumerate(maps):
        sums.append(features[0][:, z >> level, y >> level, x >> level].sum(axis=1))
    means = np.concatenate(sums) / (len(z) + 1e-3)
    return np.append(means, math.log(len(z) + 1) / 2 - 2.5)


def sigmoid(logits: Array) -> Array:
    """The logistic function, without importing scipy."""
    return 0.5 + 0.5 * np.tanh(logits / 2)


def start_session(model: bytes) -> Any:
    """Load an ONNX model. It runs on one thread, so its answers are the same on any number of cores.

    Raises:
        MissingPackageError: onnxruntime is missing or does not load.
    """
    # Official builds report to Microsoft as they load, before the call below can stop them.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except (ImportError, OSError) as error:
        cause = " ".join(str(error).split())
        raise MissingPackageError(
            f"onnxruntime does not load ({cause}). On Windows, install the current Microsoft "
            "Visual C++ runtime (the x64 Redistributable). Otherwise run: "
            "pip install --force-reinstall onnxruntime"
        ) from error
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It takes fresh memory for each size of window, which doubles a look's time.
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Network:
    """One ONNX file, which is loaded when it is first run."""

    def __init__(self, path: Path) -> None:
        try:
            self._model = path.read_bytes()
        except OSError as error:
            message = f"Cannot read the network {path}: {error.strerror}. Install it again."
            raise LibraryError(message) from error
        self.hash = hashlib.sha256(self._model).hexdigest()[:12]
        self._latest: list[tuple[object, Answer]] = []

    @cached_property
    def _session(self) -> Any:
        return start_session(self._model)

    def run(self, hu: Array, window: Window, click_zyx: ArrayLike, mirrored: bool = True) -> Answer:
        """Look at a window.

        The latest answers are kept, since the features mostly repeat a look of the segmenter.

        Args:
            hu: A volume of interest.
            window: The part of it to look at.
            click_zyx: An index into `hu`.
            mirrored: Whether to average over `MIRRORS`.

        Returns:
            The network's answer.
        """
        voxels = hu[window.box]
        click = np.asarray(click_zyx, np.float64) - window.corner
        mirrors = MIRRORS.get(window.side, ()) if mirrored else ()
        question = (voxels.tobytes(), click.tobytes(), mirrors)
        for earlier, answer in self._latest:
            if earlier == question:
                return answer
        answer = self._answer(voxels, click, mirrors)
        self._latest = [(question, answer), *self._latest][:ANSWERS_KEPT]
        return answer

    def _answer(self, hu: Array, click_zyx: Array, mirrors: tuple[Axes, ...]) -> Answer:
        z, y, x = (np.arange(len(hu)) - click_zyx[:, None]).astype(np.float32) ** 2
        click_mm = np.sqrt(z[:, None, None] + y[:, None] + x)
        outlines, presences, maps = [], [], {}
        for axes in ((), *mirrors):
            feed = {"hu": _as_input(hu, axes), "click_mm": _as_input(click_mm, axes)}
            outline, presence, *others = self._session.run(None, feed)
            outlines.append(np.flip(outline[0, 0], axes))
            presences.append(presence.item())
            head = others[:4]
            maps[axes] = others[4:]
        return Answer(np.mean(outlines, axis=0), float(np.mean(presences)), head, maps)


def _as_input(window: Array, axes: Axes) -> Array:
    return np.ascontiguousarray(np.flip(window, axes))[None, None]


@cache
def bundled_network() -> Network:
    """The network that was trained on all bundled cases."""
    return Network(BUNDLED_NETWORK)
