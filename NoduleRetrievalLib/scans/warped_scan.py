"""A scan seen through a non-linear transform, as Slicer can show one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from .boxes import corners
from .ct_box import CtBox
from .grid import Floats
from .grid_scan import GridScan
from .sampling import Lattice, Samples, sample_points
from .scan import Scan, with_air_outside
from .voi import Point, Voi, as_point

_POINTS_PER_EDGE = 9


@dataclass(frozen=True)
class Placement:
    """Where a volume lies in the world. Both functions map LPS points, in arrays of any shape."""

    to_world: Callable[[Floats], Floats]
    from_world: Callable[[Floats], Floats]
    moves_whole_slices: bool
    """Whether each slice stays flat, so that its corners say where all its voxels go."""


class WarpedScan(Scan):
    """Each point is taken back through the transform, so the scan is interpolated only once."""

    def __init__(self, scan: GridScan, placement: Placement) -> None:
        self.info = scan.info
        self._scan = scan
        self._placement = placement

    @cached_property
    def bounds_lps(self) -> tuple[Point, Point]:
        """The corners of the box around a mesh of voxel centres, since the faces may bulge."""
        shares = np.indices((_POINTS_PER_EDGE,) * 3).reshape(3, -1).T / (_POINTS_PER_EDGE - 1)
        points = self._to_lps(shares * (np.array(self._scan.grid.size_ijk) - 1))
        return as_point(points.min(axis=0)), as_point(points.max(axis=0))

    def contains(self, point_lps: Point) -> bool:
        """Whether the point lies inside the scanned volume."""
        return bool(self._scan.grid.inside(self._to_index(point_lps)).all())

    def index_to_lps(self, index_ijk: Point) -> Point:
        """The position of a column, row and slice."""
        return as_point(self._to_lps(index_ijk))

    def image_number(self, point_lps: Point) -> int:
        """The number of the slice that the transform has brought nearest the point."""
        own_lps = self._placement.from_world(np.asarray(point_lps, dtype=float))
        return self._scan.image_number(as_point(own_lps))

    def native_box(self, low_lps: ArrayLike, high_lps: ArrayLike) -> CtBox:
        """The region, interpolated at the spacing that the scan has without the transform."""
        part = self._scan.grid.slices_around(self._to_index(corners(low_lps, high_lps)))
        anchor = np.array(self.bounds_lps[0])
        lattice = Lattice.around(low_lps, high_lps, anchor, part.spacing_lps_mm)
        hu, covered = with_air_outside(self._sample(lattice))
        return CtBox(hu, lattice.origin_lps, lattice.spacing_mm, covered)

    def check_gaps(self, voi: Voi, mask: NDArray[np.bool_]) -> None:
        """The slices under the transform are evenly spaced, so none is missing."""

    def mask_image(self, voi: Voi | CtBox, level: NDArray[np.float32]) -> sitk.Image:
        """The mask on the grid that it has, since the scan's own grid is bent."""
        return voi.image(level >= 0.5)

    def _sample(self, lattice: Lattice) -> Samples:
        index = self._to_index(lattice.points_lps())
        hu, covered = sample_points(self._scan.grid, self._scan.read_box, index)
        return hu.reshape(lattice.shape_zyx), covered.reshape(lattice.shape_zyx)

    @property
    def _stacking_axis(self) -> int:
        return self._scan.grid.nearest_axes[2]

    def _to_lps(self, index_ijk: ArrayLike) -> Floats:
        return self._placement.to_world(self._scan.grid.to_lps(index_ijk))

    def _to_index(self, points_lps: ArrayLike) -> Floats:
        own_lps = self._placement.from_world(np.asarray(points_lps, dtype=float))
        return self._scan.grid.to_index(own_lps)
