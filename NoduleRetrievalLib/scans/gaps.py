"""Telling missing slices from uneven spacing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .grid import Grid
from .limits import VOXEL_SIZE_MM

_GAP_RATIO = 1.75
_NEIGHBOURS = 4


def gaps_of(grid: Grid, instance_numbers: Sequence[float] | None = None) -> NDArray[np.bool_]:
    """For each step from one slice to the next, whether slices are missing there.

    A gap is much wider than the steps on both sides of it, or is wide and skips instance numbers.
    So a series that changes its spacing has none.
    """
    steps = np.diff(grid.depths_mm)
    gaps = steps > VOXEL_SIZE_MM[1]
    if instance_numbers is not None:
        skips = np.abs(np.diff(instance_numbers))
        gaps |= (steps > _GAP_RATIO * np.median(steps)) & (skips > 1.5 * np.median(skips))
    for at in np.flatnonzero(steps > _GAP_RATIO * steps.min()):
        sides = (steps[max(at - _NEIGHBOURS, 0) : at], steps[at + 1 : at + 1 + _NEIGHBOURS])
        gaps[at] |= all(steps[at] > _GAP_RATIO * np.sort(side)[len(side) // 2] for side in sides if len(side))
    return gaps
