"""Air that a nodule encloses: a cavity or a cyst."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..scans.voxels import grown, shrunk
from ..segmentation.nodule import Nodule

AIR_HU = -800
"""What the middle of a cavity is darker than. Ground glass is brighter."""
EDGE_HU = -550
WALL_CONTRAST_HU = 250
"""A cyst's wall is thinner than a voxel, so it never shows as tissue."""
LEAST_SIDES = 5
"""Of six. A bronchus may enter a cavity, or a thick slice hide its roof."""
CAVITARY_SHARE = 0.04
"""Less air than this is a bubble or a bronchus, which does not change what the nodule is."""


def cavity_of(hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The air that the nodule surrounds, on a 1 mm grid, whether or not the mask includes it."""
    nodule_hu = np.where(mask, hu, -np.inf)
    wall_hu = hu + WALL_CONTRAST_HU
    walled_sides = np.zeros(mask.shape, np.uint8)
    for axis in range(3):
        before = np.maximum.accumulate(nodule_hu, axis)
        after = np.flip(np.maximum.accumulate(np.flip(nodule_hu, axis), axis), axis)
        walled_sides += before > wall_hu
        walled_sides += after > wall_hu
    enclosed = (walled_sides >= LEAST_SIDES) & (hu < EDGE_HU)
    if not enclosed.any():
        return enclosed
    # Noise leaves specks, which have no inside.
    middles = shrunk(enclosed) & (hu < AIR_HU)
    return grown(middles, 3) & enclosed


@lru_cache(maxsize=1)
def cavity_in(nodule: Nodule) -> NDArray[np.bool_]:
    """The cavity within `nodule.box(margin=1)`. The latest is kept, for the type and the features."""
    box = nodule.box(margin=1)
    return cavity_of(nodule.voi.hu[box], nodule.mask[box])


def cavity_share(nodule: Nodule) -> float:
    """The share of the nodule, its cavities included, that is enclosed air, from 0 to 1."""
    mask = nodule.mask[nodule.box(margin=1)]
    cavity = cavity_in(nodule)
    return np.count_nonzero(cavity) / np.count_nonzero(mask | cavity)
