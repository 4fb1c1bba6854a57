"""Where a nodule lies against the chest wall, the mediastinum or the diaphragm.

All three are "the wall": tissue outside the nodule that is thicker than a vessel. Fissures are too
thin to be found this way.
"""

import numpy as np
from numpy.typing import NDArray

from ..scans.voxels import grown, grown_square, shrunk
from ..segmentation.nodule import Nodule

TISSUE_HU = -500
WALL_MM = 7
"""The side of a cube that fits into the wall, and into no vessel under 10 mm."""
SHELL_MM = 2
REACH_MM = 10
"""How far from a nodule the wall is looked for."""
_FIRST_TRIES = 200


def wall_of(hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The wall's voxels around a mask, on a 1 mm grid."""
    steps = WALL_MM // 2
    not_wall = (hu <= TISSUE_HU) | mask
    deep = ~grown_square(not_wall, steps)
    if not deep.any():
        return deep
    return grown_square(deep, steps)


def contact_share(nodule: Nodule) -> float:
    """The share of the 2 mm around the nodule that is wall, from 0 to 1."""
    box = nodule.box(margin=SHELL_MM + WALL_MM)
    mask = nodule.mask[box]
    wall = wall_of(nodule.voi.hu[box], mask)
    if not wall.any():
        return 0.0
    shell = grown(mask, SHELL_MM) & ~mask
    return np.count_nonzero(wall & shell) / np.count_nonzero(shell)


def pleural_distance(hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> float | None:
    """The gap between a mask and the wall, on a 1 mm grid: 0 at contact, None beyond reach."""
    wall = wall_of(hu, mask)
    if not wall.any():
        return None
    # An outline can stop a voxel short of the wall that its nodule is joined to.
    joined = mask | (grown(mask) & (hu > TISSUE_HU))
    if (grown(joined) & wall).any():
        return 0.0
    # Each boundary lies half a voxel beyond the last centre.
    between_centres_mm = _least_distance(_surface_points(mask), _surface_points(wall))
    gap_mm = max(between_centres_mm - 1, 0.5)
    return gap_mm if gap_mm <= REACH_MM else None


def _surface_points(mask: NDArray[np.bool_]) -> NDArray[np.float32]:
    surface = np.flatnonzero(mask & ~shrunk(mask))
    return np.array(np.unravel_index(surface, mask.shape), np.float32).T


def _least_distance(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    """Between two sets of points: the nearest of a sample of the pairs, then nearer from there."""
    some_first = first[:: len(first) // _FIRST_TRIES + 1]
    some_second = second[:: len(second) // _FIRST_TRIES + 1]
    own_squares = np.add.outer((some_first**2).sum(axis=1), (some_second**2).sum(axis=1))
    squares = own_squares - 2 * some_first @ some_second.T
    start = some_first[squares.min(axis=1).argmin()]
    for _ in range(2):
        end = _nearest(second, start)
        start = _nearest(first, end)
    return float(np.linalg.norm(end - start))


def _nearest(points: NDArray[np.float32], target: NDArray[np.float32]) -> NDArray[np.float32]:
    return points[((points - target) ** 2).sum(axis=1).argmin()]
