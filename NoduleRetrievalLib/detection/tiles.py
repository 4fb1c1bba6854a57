"""Cutting the lungs into boxes that the detector looks at one by one."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..scans.boxes import bounding_box, first_voxel
from ..scans.voxels import grown
from .lungs import SPACING_MM, Lungs, Mask
from .sides import is_crop

BEYOND_LUNG_STEPS = 2
"""How far outside the lungs a nodule's middle may lie, in their voxels."""
TILE_STEPS = (26, 40, 30)
"""The most that a tile answers for along each array axis, in the lungs' voxels."""
OVERLAP_MM = 2


@dataclass(frozen=True, eq=False)
class Tile:
    """The corners of the box that a tile answers for."""

    low_lps: NDArray[np.float64]
    high_lps: NDArray[np.float64]

    def holds(self, point_lps: NDArray[np.float64]) -> bool:
        """Whether the point is in it, or so near that two tiles may disagree on whose it is."""
        beyond_mm = np.maximum(self.low_lps - point_lps, point_lps - self.high_lps)
        return bool(beyond_mm.max() <= OVERLAP_MM)


def searched_region(lungs: Lungs) -> Mask:
    """Where the middle of a nodule may lie, on the lungs' grid."""
    if is_crop(lungs.ct):
        # A crop may show too little lung to close around a nodule at the wall.
        return grown(lungs.mask, 3 * BEYOND_LUNG_STEPS) & lungs.ct.covered
    return grown(lungs.mask, BEYOND_LUNG_STEPS) & lungs.ct.covered


def tiles_of(lungs: Lungs, region: Mask) -> list[Tile]:
    """Tiles that cover the region, each shrunk to its own part of it."""
    whole = bounding_box(region)
    assert whole is not None
    slabs, rows, columns = [_even_pieces(side, most) for side, most in zip(whole, TILE_STEPS, strict=True)]
    tiles = []
    for block in itertools.product(slabs, rows, columns):
        if region[block].any():
            tiles.append(tile_around(lungs, region[block], first_voxel(block)))
    return tiles


def tile_around(lungs: Lungs, region: Mask, corner: ArrayLike = (0, 0, 0)) -> Tile:
    """The tile around a region, or around a part of it that starts at `corner`."""
    used = bounding_box(region)
    assert used is not None
    low_lps = lungs.ct.to_lps(np.add(corner, first_voxel(used)))
    high_lps = lungs.ct.to_lps(np.add(corner, [side.stop - 1 for side in used]))
    reach_mm = SPACING_MM // 2
    return Tile(low_lps - reach_mm, high_lps + reach_mm)


def _even_pieces(side: slice, most: int) -> list[slice]:
    count = -(-(side.stop - side.start) // most)
    ends = np.linspace(side.start, side.stop, count + 1).round().astype(int).tolist()
    return [slice(start, stop) for start, stop in itertools.pairwise(ends)]
