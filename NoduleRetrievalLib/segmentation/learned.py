"""The default segmenter: a network's voxel probabilities, cleaned up by SimpleITK."""

import math
from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from ..errors import NoNoduleError
from ..scans.voi import Point, Voi
from .network import Array, Network, View, Window, bundled_network, sigmoid, view_of
from .nodule import Nodule

RECIPE = 3
FIRST_WINDOW_MM = 24
MOST_PASSES = 3
BOUNDARY_LOGIT = -0.5
"""Where the boundary is drawn; below zero because consensus needs only half of the readers."""
REACH_MM = 3.0
"""How far outside its nodule a click may fall."""
REFUSE_BELOW = -3.0
DOUBT_BELOW = 0.3

NO_NODULE = "There seems to be no nodule under the click. Click inside the nodule, or outline it yourself."
DOUBT = "This may not be a nodule: it also resembles a vessel, the chest wall or clear lung. Check the outline."


@dataclass(frozen=True, eq=False)
class _Pass:
    """The clicked component after one look at a window."""

    window: Window
    level: NDArray[np.float32]
    voxels_zyx: NDArray[np.intp]
    presence: float


class LearnedSegmenter:
    """Looks around the click, then from the middle of what it found until that stays put, so clicks agree."""

    name = "learned"

    def __init__(self, network: Network | None = None) -> None:
        self.network = network or bundled_network()

    @property
    def version(self) -> str:
        """The recipe's number and the network's hash."""
        return f"{RECIPE}-{self.network.hash}"

    def outline(self, voi: Voi, seed_lps: Point) -> Nodule:
        """Return the nodule at the seed, with a warning if in doubt, or raise `NoNoduleError`."""
        click, shape = voi.to_index(seed_lps), voi.hu.shape
        first = last = self._look(voi, Window.at(click, FIRST_WINDOW_MM, shape), click, mirrored=False)
        views: list[View] = []
        while len(views) < MOST_PASSES:
            view = view_of(last.voxels_zyx, shape)
            if any(_same(view, earlier) for earlier in views):
                break
            views.append(view)
            last = self._look(voi, *view, mirrored=True)
        presence = (first.presence + last.presence) / 2
        if presence < REFUSE_BELOW:
            raise NoNoduleError(NO_NODULE)
        level = np.zeros_like(voi.hu)
        level[last.window.box] = last.level
        return Nodule(voi, level, self.name, (DOUBT,) if presence < DOUBT_BELOW else ())

    def _look(self, voi: Voi, window: Window, click_zyx: ArrayLike, mirrored: bool) -> _Pass:
        answer = self.network.run(voi.hu, window, click_zyx, mirrored=mirrored)
        level = sigmoid(answer.outline - np.float32(BOUNDARY_LOGIT)) * voi.covered[window.box]
        level = _clicked_component(level, np.asarray(click_zyx, np.float64) - window.corner)
        return _Pass(window, level, np.argwhere(level >= 0.5) + window.corner, answer.presence)


def _same(view: View, other: View) -> bool:
    """Whether another look would add nothing. A large window is slow, and a small move in it changes little."""
    (window, click), (other_window, other_click) = view, other
    return view == other or (window.side == other_window.side > FIRST_WINDOW_MM and math.dist(click, other_click) < 2)


def _clicked_component(level: Array, click_zyx: NDArray[np.float64]) -> NDArray[np.float32]:
    """Keep the component nearest the click, with its holes filled and its soft rim."""
    voxels = np.argwhere(level >= 0.5)
    distances = np.linalg.norm(voxels - click_zyx, axis=1)
    if not len(voxels) or distances.min() > REACH_MM:
        raise NoNoduleError(NO_NODULE)
    corner = np.maximum(voxels.min(axis=0) - 1, 0)
    box = tuple(map(slice, corner, voxels.max(axis=0) + 2))
    above, clicked = level[box] >= 0.5, voxels[distances.argmin()] - corner
    components = sitk.ConnectedComponent(sitk.GetImageFromArray(above.view(np.uint8)))
    kept = sitk.BinaryFillhole(components == components[clicked[::-1].tolist()])
    inside = sitk.GetArrayFromImage(kept).view(bool)
    near = sitk.GetArrayFromImage(sitk.BinaryDilate(kept, (1, 1, 1), sitk.sitkBox)).view(bool)
    cleaned = np.zeros(level.shape, np.float32)
    cleaned[box] = np.where(inside == above, level[box] * near, inside)
    return cleaned
