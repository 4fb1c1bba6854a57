"""The long and short axis in a plane, as a radiologist places callipers."""

from dataclasses import dataclass
from math import dist

import numpy as np
from numpy.typing import NDArray

from ..scans.voi import Point, as_point
from ..scans.voxels import numbered_pieces, shrunk
from .callipers import (
    SIMILAR_LENGTH_MM,
    Curve,
    curve_of,
    long_axis,
    longest_section,
    rough_lengths,
    short_axis,
)
from .contours import area_of
from .isolines import marching_squares
from .region import Region

PLANES = ("axial", "coronal", "sagittal")
"""Each lies across the array axis with its number."""
_MOST_OVERHANG = 0.8
"""How many pixels longer than the span of its pixel centres a smoothed outline can be."""


@dataclass(frozen=True)
class Axes:
    """The ends of two perpendicular lines in one slice."""

    plane: str
    long_lps: tuple[Point, Point]
    short_lps: tuple[Point, Point]

    @property
    def long_mm(self) -> float:
        """The greatest diameter in the plane."""
        return dist(*self.long_lps)

    @property
    def short_mm(self) -> float:
        """The longest chord at right angles to it."""
        return dist(*self.short_lps)

    @property
    def mean_mm(self) -> float:
        """The mean of the two."""
        return (self.long_mm + self.short_mm) / 2


def axes_in(region: Region, plane: str) -> Axes:
    """The axes of the longest section in one of `PLANES`.

    A section is one connected piece of one slice, so the callipers never reach over to a neighbour.
    """
    across = PLANES.index(plane)
    spacing_zyx = region.ct.spacing_mm[::-1]
    row_mm, column_mm = np.delete(spacing_zyx, across)
    slices = np.moveaxis(region.level, across, 0)
    slice_index, section = _longest_section(slices >= 0.5, row_mm, column_mm)
    level = slices[slice_index]
    curve = _outer_curve(np.where(section | (level < 0.5), level, 0), row_mm, column_mm)
    long = long_axis(curve)
    short = short_axis([curve], long, span_gaps=False)

    ends = np.array([*long, *short])
    index_in_plane = np.column_stack([ends.imag / row_mm, ends.real / column_mm])
    ends_lps = region.ct.to_lps(np.insert(index_in_plane, across, slice_index, axis=1))
    first, second, third, fourth = map(as_point, ends_lps)
    return Axes(plane, long_lps=(first, second), short_lps=(third, fourth))


def largest_axes(region: Region, axial: Axes) -> Axes:
    """The axes in the plane where the region is longest, given those in the axial plane.

    Another plane has to be clearly longer, so that a round nodule keeps its plane between scans.
    """
    surface_zyx = np.argwhere(region.mask & ~shrunk(region.mask))
    largest = axial
    for plane in PLANES[1:]:
        needed_mm = max(largest.long_mm, axial.long_mm + SIMILAR_LENGTH_MM)
        if _rough_length(region, surface_zyx, plane) > needed_mm:
            axes = axes_in(region, plane)
            if axes.long_mm > needed_mm:
                largest = axes
    return largest


def _rough_length(region: Region, surface_zyx: NDArray[np.intp], plane: str) -> float:
    """A generous estimate of the long axis, which is quicker than measuring it."""
    across = PLANES.index(plane)
    points = surface_zyx[np.argsort(surface_zyx[:, across])]
    firsts = np.flatnonzero(np.diff(points[:, across], prepend=-1))
    pixel_mm = np.delete(region.ct.spacing_mm[::-1], across)
    y_mm, x_mm = (np.delete(points, across, axis=1) * pixel_mm).T
    return float(rough_lengths(x_mm, y_mm, firsts).max() + _MOST_OVERHANG * pixel_mm.max())


def _longest_section(
    slices: NDArray[np.bool_],
    row_mm: float,
    column_mm: float,
) -> tuple[int, NDArray[np.bool_]]:
    """The slice that holds the longest piece, and that piece."""
    count, rows, columns = slices.shape
    # One tall picture of all the slices, each with an empty border below and on its right.
    framed = np.zeros((count, rows + 1, columns + 1), bool)
    framed[:, :rows, :columns] = slices
    pieces = numbered_pieces(framed.reshape(-1, columns + 1)).ravel()
    # A piece is longest between the ends of its rows.
    changes = np.flatnonzero(np.diff(framed.ravel(), prepend=False))
    run_starts, run_stops = changes[::2], changes[1::2]
    areas = np.bincount(pieces[run_starts], weights=run_stops - run_starts)[1:].astype(np.intp)
    run_ends = np.concatenate([run_starts, run_stops - 1])
    run_ends = run_ends[np.argsort(pieces[run_ends])]
    firsts = np.flatnonzero(np.diff(pieces[run_ends], prepend=0))
    slice_index, row, column = np.unravel_index(run_ends, framed.shape)

    best = longest_section(rough_lengths(column * column_mm, row * row_mm, firsts), areas)
    chosen = int(slice_index[firsts[best]])
    return chosen, pieces.reshape(framed.shape)[chosen, :rows, :columns] == best + 1


def _outer_curve(level: NDArray[np.float32], row_mm: float, column_mm: float) -> Curve:
    """The outline of one piece, without those of its holes."""
    outer = max(marching_squares(level), key=area_of)
    return curve_of(outer * (column_mm, row_mm))
