"""What lies just outside an outline."""

import numpy as np
from numpy.typing import NDArray

from ..scans.voxels import distances_to
from .nodule import Nodule

NEAREST_MM = 1.9
"""Nearer than this, voxels still hold part of the nodule."""
FARTHEST_MM = 3.5
TISSUE_ABOVE_HU = -300


def shell_of(nodule: Nodule) -> NDArray[np.float32]:
    """The HU in a thin shell around the nodule."""
    box = nodule.box(margin=int(FARTHEST_MM))
    distance_mm = distances_to(nodule.mask[box], (1, 1, 1))
    return np.asarray(nodule.voi.hu[box][(distance_mm > NEAREST_MM) & (distance_mm < FARTHEST_MM)])


def is_sunk(nodule: Nodule, share: float) -> bool:
    """Whether more than that share of the shell is soft tissue."""
    box = nodule.box(margin=int(FARTHEST_MM))
    around = nodule.voi.hu[box][~nodule.mask[box]]
    if np.mean(around > TISSUE_ABOVE_HU) < share / 2:  # much quicker, and true of most nodules
        return False
    return bool(np.mean(shell_of(nodule) > TISSUE_ABOVE_HU) > share)
