"""The detector's two looks: one over a tile for peaks, and a closer one at each peak."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import expit

from ..scans.ct_box import CtBox
from ..segmentation.network import Array
from ..segmentation.views import Window
from .candidates import Sighting
from .network import CELL, Detector, Maps

LEAST_LOGIT = -6.0
CLOSE_SIDE = 32
"""The voxels along each side of a closer look. It is cut with one more."""
MIRRORS = ((0, 1), (0, 2), (1, 2), ())
"""Mirroring a box with an odd side also moves the cells by a voxel."""
REACH_CELLS = 2
"""How far a peak may move between looks."""
SMALL_MM = 14
SMALL_WINDOW = 24
"""The one-click network's window for a lesion under `SMALL_MM`."""
USUAL_PRESENCE = 4.0
"""The logit of that network which changes nothing."""
OPINION_LIMITS = (-8.0, 4.0)
OPINION_WEIGHT = 0.4
OUTLINED_LOGIT = -0.25
POSSIBLE_LOGIT = -2.2
USUAL_CRISPNESS = 0.6
CRISPNESS_WEIGHT = 10


def peaks_in(ct: CtBox, detector: Detector) -> list[Sighting]:
    """The local maxima of a box's map, without their lesions."""
    maps = detector.look(ct.hu)
    cells = np.argwhere(maps.heat > LEAST_LOGIT)
    around = np.pad(maps.heat, 1, constant_values=-np.inf)
    logits = maps.heat[tuple(cells.T)]
    is_peak = np.ones(len(cells), dtype=bool)
    for step in np.ndindex(3, 3, 3):
        is_peak &= logits >= around[tuple((cells + step).T)]

    sightings = []
    for cell, logit in zip(cells[is_peak], logits[is_peak], strict=True):
        centre_lps = ct.to_lps(_voxel_of(_middle_of(maps, cell)))
        sightings.append(Sighting(centre_lps, float(logit), np.empty((0, 3)), _cell_mm(ct)))
    return sightings


def closer_look(ct: CtBox, detector: Detector) -> Sighting:
    """The peak in the middle of a cube with an odd side, averaged over mirror images."""
    side = len(ct.hu) - 1
    logits, middles = [], []
    for axes in MIRRORS:
        maps = detector.look(np.flip(ct.hu, axes)[:side, :side, :side])
        cell = _best_cell_near_middle(maps.heat)
        logits.append(maps.heat[tuple(cell)])
        middle = _voxel_of(_middle_of(maps, cell))
        middle[list(axes)] = side - middle[list(axes)]
        middles.append(middle)

    # The last look was not mirrored.
    pieces, _ = ndimage.label(maps.body > 0)
    body = (pieces == pieces[tuple(cell)]) & (pieces > 0)
    body_lps = ct.to_lps(_voxel_of(np.argwhere(body)))
    centre_lps = ct.to_lps(np.median(middles, axis=0))
    return Sighting(centre_lps, float(np.mean(logits)), body_lps, _cell_mm(ct))


def with_second_opinion(ct: CtBox, detector: Detector) -> Sighting:
    """A closer look at 1 mm, moved by how surely the one-click network sees and outlines a nodule there."""
    sighting = closer_look(ct, detector)
    side = CLOSE_SIDE
    if sighting.diameter_mm < SMALL_MM:
        side = SMALL_WINDOW
    corner = (CLOSE_SIDE - side) // 2
    click_zyx = ct.to_index(sighting.centre_lps)
    answer = detector.one_click.run(ct.hu, Window((corner, corner, corner), side), click_zyx, mirrored=False)
    opinion = np.clip(answer.presence - USUAL_PRESENCE, *OPINION_LIMITS)
    crispness = _crispness(answer.outline, click_zyx - corner) - USUAL_CRISPNESS
    return replace(sighting, logit=float(sighting.logit + OPINION_WEIGHT * opinion + CRISPNESS_WEIGHT * crispness))


def _crispness(outline: Array, click_zyx: Array) -> float:
    """The clicked piece's share of all that might be outlined. A scar or a vessel trails off, so its share is low."""
    pieces, _ = ndimage.label(outline > OUTLINED_LOGIT)
    clicked = pieces[tuple(np.rint(click_zyx).astype(int))]
    if not clicked:
        return 0.0
    return np.count_nonzero(pieces == clicked) / np.count_nonzero(outline > POSSIBLE_LOGIT)


def _best_cell_near_middle(heat: NDArray[np.float32]) -> NDArray[np.intp]:
    first = len(heat) // 2 - REACH_CELLS
    near = heat[(slice(first, first + 2 * REACH_CELLS),) * 3]
    return first + np.array(np.unravel_index(near.argmax(), near.shape))


def _middle_of(maps: Maps, cell: NDArray[np.intp]) -> NDArray[np.float64]:
    """A peak's place between cells: the mean of its neighbours, by their share of the lesion."""
    low = np.maximum(cell - 1, 0)
    box = tuple(map(slice, low, cell + 2))
    heat = maps.heat[box]
    weights = np.exp((heat - heat.max()) / 2) * (expit(maps.body[box]) + 0.01)
    return low + np.array(ndimage.center_of_mass(weights))


def _voxel_of(cell: NDArray) -> NDArray[np.float64]:
    return cell * CELL + (CELL - 1) / 2


def _cell_mm(ct: CtBox) -> float:
    return CELL * ct.spacing_mm[0]
