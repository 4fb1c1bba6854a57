"""The detector's two looks: one over a tile for peaks, and a closer one at each peak."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import expit

from ..ratings.scales import APPEARANCE
from ..scans.ct_box import CtBox
from ..segmentation.network import Answer
from ..segmentation.views import Window
from .candidates import Sighting
from .network import CELL, Detector, Maps

LEAST_LOGIT = -6.0
CLOSE_SIDE = 32
"""The voxels along each side of a closer look. It is cut with one more."""
MIRRORS = ((0, 1, 2), (0, 1), (0, 2), (1, 2), (0,), (1,), (2,), ())
"""Mirroring a box with an odd side also moves the cells by a voxel."""
REACH_CELLS = 2
"""How far a peak may move between looks."""
SMALL_MM = 14
SMALL_WINDOW = 24
"""The one-click network's window for a lesion under `SMALL_MM`."""
USUAL_PRESENCE = 4.0
"""The logit of that network which changes nothing."""
PRESENCE_LIMITS = (-8.0, 4.0)
PRESENCE_WEIGHT = 0.4
POSSIBLE_LOGIT = -2.2
"""A voxel with one chance in ten of being outlined."""
USUAL_CRISPNESS = 0.6
CRISPNESS_WEIGHT = 10
USUAL_SPHERICITY = 0.7
"""On the readers' scale, less 3."""
SPHERICITY_WEIGHT = 2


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
    """The peak in the middle of a cube with an odd side, averaged over mirror images. It is lower if they differ."""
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
    logit = float(np.mean(logits) - np.std(logits))
    return Sighting(centre_lps, logit, body_lps, _cell_mm(ct))


def with_second_opinion(ct: CtBox, detector: Detector) -> Sighting:
    """A closer look at 1 mm, moved by how much the one-click network sees a nodule there."""
    sighting = closer_look(ct, detector)
    side = CLOSE_SIDE
    if sighting.diameter_mm < SMALL_MM:
        side = SMALL_WINDOW
    corner = (CLOSE_SIDE - side) // 2
    window = Window((corner, corner, corner), side)
    answer = detector.one_click.run(ct.hu, window, ct.to_index(sighting.centre_lps), mirrored=False)
    return replace(sighting, logit=sighting.logit + _opinion(answer))


def _opinion(answer: Answer) -> float:
    """About 0 for a usual nodule. It is less for a scar or a vessel, which is long and whose outline trails off."""
    outlined = answer.outline > 0
    possible = answer.outline > POSSIBLE_LOGIT
    crispness = int(outlined.sum()) / max(int(possible.sum()), 1)
    ratings, _ = answer.describe(outlined)
    sphericity = ratings[APPEARANCE.index("sphericity")]

    opinion = PRESENCE_WEIGHT * np.clip(answer.presence - USUAL_PRESENCE, *PRESENCE_LIMITS)
    opinion += CRISPNESS_WEIGHT * (crispness - USUAL_CRISPNESS)
    opinion += SPHERICITY_WEIGHT * (sphericity - USUAL_SPHERICITY)
    return float(opinion)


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
