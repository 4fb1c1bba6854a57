"""Linear interpolation from any grid onto a cube with 1 mm voxels, reading only the voxels needed."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .grid import Floats, Grid
from .voi import Point, as_point

Box = tuple[slice, slice, slice]
"""Slices, rows and columns."""
Voxels = NDArray[np.float32]
BoxReader = Callable[[Box], Voxels]

_SNAP = 1e-3
"""Files round their positions, so an index this near to a whole number is that number."""


def cube_origin(anchor_lps: Floats, centre_lps: Point, size_mm: int) -> Point:
    """The first voxel of the cube, on the lattice through the anchor, whose middle is nearest the centre."""
    return as_point(anchor_lps + np.floor(np.subtract(centre_lps, anchor_lps) - size_mm / 2 + 1 + _SNAP))


def sample_cube(grid: Grid, read: BoxReader, origin_lps: Point, size_mm: int) -> tuple[Voxels, NDArray[np.bool_]]:
    """The cube's values, in which the grid's outermost voxels run on for ever, and where the grid covers it."""
    if grid.patient_axes is None:
        shape = (size_mm,) * 3
        points = np.indices(shape).reshape(3, -1)[::-1].T + np.array(origin_lps)
        values, covered = sample_points(grid, read, grid.to_index(points))
        return values.reshape(shape), covered.reshape(shape)
    # Along the patient's axes each index depends on one coordinate, so the cube's diagonal gives them all.
    index = grid.to_index(np.arange(size_mm)[:, None] + np.array(origin_lps))
    inside = grid.inside(index)
    box, index = _box_around(grid, index)
    order = [grid.patient_axes.index(axis) for axis in (2, 1, 0)]
    values = read(box).transpose([2 - axis for axis in order])
    for position, axis in enumerate(order):
        values = _interpolated(values, index[:, axis], position)
    covered = np.ones(values.shape, dtype=bool)
    z, y, x = (~inside[:, axis] for axis in order)
    covered[z] = covered[:, y] = covered[:, :, x] = False
    return np.ascontiguousarray(values), covered


def sample_points(grid: Grid, read: BoxReader, index_ijk: Floats) -> tuple[Voxels, NDArray[np.bool_]]:
    """The values at any indices, one to a row, and which of them the grid covers."""
    from scipy import ndimage

    box, index = _box_around(grid, index_ijk)
    values = ndimage.map_coordinates(read(box), index.T[::-1], order=1, mode="nearest")
    return values, np.asarray(grid.inside(index_ijk).all(axis=1))


def _box_around(grid: Grid, index_ijk: Floats) -> tuple[Box, Floats]:
    """The voxels that interpolation at these indices needs, and the indices within them."""
    whole = np.rint(index_ijk)
    index = np.where(np.abs(index_ijk - whole) < _SNAP, whole, index_ijk).clip(0, np.array(grid.size_ijk) - 1)
    low, high = index.min(axis=0).astype(int), np.ceil(index.max(axis=0)).astype(int) + 1
    return (slice(low[2], high[2]), slice(low[1], high[1]), slice(low[0], high[0])), index - low


def _interpolated(values: Voxels, index: Floats, axis: int) -> Voxels:
    below = index.astype(np.intp)
    part = (index - below).astype(np.float32)
    if not part.any():
        unchanged = len(below) == values.shape[axis] and (below == np.arange(len(below))).all()
        return values if unchanged else values.take(below, axis)
    first = values.take(below, axis)
    result = values.take(below + 1, axis, mode="clip")
    result -= first
    result *= part.reshape(-1, *[1] * (2 - axis))
    result += first
    return result
