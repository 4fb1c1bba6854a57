"""The default segmenter: a network's voxel probabilities, cleaned up by SimpleITK."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import NoNoduleError
from ..scans.boxes import box_around, first_voxel
from ..scans.voi import AIR_HU, Point, Voi
from ..scans.voxels import grown_square, numbered_pieces, without_holes
from .messages import DOUBT, NO_NODULE
from .network import Array, Network, bundled_network, sigmoid
from .nodule import Nodule
from .views import View, Window, view_of

RECIPE = 6
FIRST_WINDOW_MM = 24
USUAL_LOOKS = 3
"""How often the segmenter looks again, at most, unless its window clips the outline."""
MOST_LOOKS = 6
BOUNDARY_HU = (-600, -350)
BOUNDARY_LOGITS = (-0.6, -0.2)
"""Where the boundary is drawn at those mean densities. Readers outline ground glass generously."""
REACH_MM = 3.0
"""How far outside its nodule a click may fall."""
REFUSE_BELOW = -3.0
DOUBT_BELOW = 0.3
FAINT_BELOW_HU = -760
"""Clear lung has patches as faint as this, so both looks must see a nodule in such an outline."""


@dataclass(frozen=True, eq=False)
class _Look:
    """The clicked component in one window."""

    view: View
    level: NDArray[np.float32]
    voxels_zyx: NDArray[np.intp]
    presence: float

    @property
    def clipped(self) -> bool:
        """Whether the component reaches the window's outermost voxels."""
        window = self.view.window
        offsets = self.voxels_zyx - window.corner
        return bool(offsets.min() == 0 or offsets.max() == window.side - 1)

    def level_on(self, voi: Voi) -> NDArray[np.float32]:
        """The level on the grid of the whole volume of interest."""
        level = np.zeros_like(voi.hu)
        level[self.view.window.box] = self.level
        return level


class LearnedSegmenter:
    """Looks around the click, then from the middle of what it found until that stays put.

    That is why two clicks in a nodule mostly give one mask.
    """

    name = "learned"

    def __init__(self, network: Network | None = None) -> None:
        self.network = network or bundled_network()

    @property
    def version(self) -> str:
        """The recipe's number and the network's hash."""
        return f"{RECIPE}-{self.network.hash}"

    def outline(self, voi: Voi, seed_lps: Point) -> Nodule:
        """Return the nodule at the seed, with a warning if in doubt, or raise `NoNoduleError`."""
        click = voi.to_index(seed_lps)
        window = Window.at(click, FIRST_WINDOW_MM, voi.hu.shape)
        first = self._look(voi, View(window, tuple(click)), mirrored=False)
        last = self._settle(voi, first.voxels_zyx, USUAL_LOOKS)
        presence = (first.presence + last.presence) / 2
        if voi.hu[tuple(last.voxels_zyx.T)].mean() < FAINT_BELOW_HU:
            presence = min(first.presence, last.presence)
        if presence < REFUSE_BELOW:
            raise NoNoduleError(NO_NODULE)
        warnings = (DOUBT,) if presence < DOUBT_BELOW else ()
        return Nodule(voi, last.level_on(voi), self.name, warnings)

    def refine(self, voi: Voi, nodule: Nodule) -> Nodule:
        """Outline a nodule again in another volume of interest, mostly with a single look."""
        voxels_lps = nodule.voi.to_lps(nodule.voxels_zyx)
        voxels_zyx = np.rint(voi.to_index(voxels_lps)).astype(np.intp)
        last = self._settle(voi, voxels_zyx, usual_looks=1)
        return Nodule(voi, last.level_on(voi), self.name, nodule.warnings)

    def _settle(self, voi: Voi, voxels_zyx: NDArray[np.intp], usual_looks: int) -> _Look:
        """Look from the middle of a mask, and again from the middle of each new one."""
        shape = voi.hu.shape
        looks = [self._look(voi, view_of(voxels_zyx, shape, largest_side=min(shape)))]
        while len(looks) < MOST_LOOKS:
            last = looks[-1]
            view = view_of(last.voxels_zyx, shape, largest_side=min(shape))
            if view in [look.view for look in looks]:
                break
            # A large window is slow, and its nodule is outlined once more in a VOI of its own.
            enough = len(looks) >= usual_looks or last.view.window.side > FIRST_WINDOW_MM
            if enough and (not last.clipped or view.window == last.view.window):
                break
            looks.append(self._look(voi, view))
        return looks[-1]

    def _look(self, voi: Voi, view: View, mirrored: bool = True) -> _Look:
        window = view.window
        answer = self.network.run(voi.hu, window, view.click_zyx, mirrored=mirrored)
        level = _level(answer.outline, voi.hu[window.box]) * voi.covered[window.box]
        level = _clicked_component(level, np.subtract(view.click_zyx, window.corner))
        return _Look(view, level, np.argwhere(level >= 0.5) + window.corner, answer.presence)


def _level(logits: Array, hu: Array) -> Array:
    """From 0 to 1, with the boundary at one half."""
    inside = logits > 0
    mean_hu = hu[inside].mean() if inside.any() else AIR_HU
    boundary = np.interp(mean_hu, BOUNDARY_HU, BOUNDARY_LOGITS)
    return sigmoid(logits - np.float32(boundary))


def _clicked_component(level: Array, click_zyx: Array) -> NDArray[np.float32]:
    """Keep the component nearest the click, with its holes filled and its soft rim."""
    voxels = np.argwhere(level >= 0.5)
    distances = np.linalg.norm(voxels - click_zyx, axis=1)
    if not len(voxels) or distances.min() > REACH_MM:
        raise NoNoduleError(NO_NODULE)
    box = box_around(voxels, level.shape, margin=1)
    above = level[box] >= 0.5
    clicked = voxels[distances.argmin()] - first_voxel(box)
    pieces = numbered_pieces(above)
    inside = without_holes(pieces == pieces[tuple(clicked)])
    near = grown_square(inside, 1)
    cleaned = np.zeros(level.shape, np.float32)
    cleaned[box] = np.where(inside == above, level[box] * near, inside)
    return cleaned
