"""A scan seen through a non-linear transform."""

from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from NoduleRetrievalLib.scans.grid import corners
from NoduleRetrievalLib.scans.grid_scan import GridScan
from NoduleRetrievalLib.scans.sampling import cube_origin, sample_points
from NoduleRetrievalLib.scans.voi import AIR_HU, VOI_SIZE_MM, Point, Voi, as_point

from .frames import FLIP, Floats, transformed


class WarpedScan:
    """Each voxel of a cube is taken back through the transform, so the scan is interpolated only once."""

    def __init__(self, scan: GridScan, toWorld: Any) -> None:
        self.info = scan.info
        self._scan, self._toWorld, self._fromWorld = scan, toWorld, toWorld.GetInverse()
        self._lowestLps = self._toLps(corners((0, 0, 0), np.array(scan.grid.size_ijk) - 1)).min(axis=0)

    def contains(self, point_lps: Point) -> bool:
        """Whether the point lies inside the scanned volume."""
        return bool(self._scan.grid.inside(self._toIndex(point_lps)).all())

    def index_to_lps(self, index_ijk: Point) -> Point:
        """The position of a column, row and slice."""
        return as_point(self._toLps(index_ijk))

    def voi(self, centre_lps: Point, size_mm: int = VOI_SIZE_MM) -> Voi:
        """Cut a cube by linear interpolation, on the lattice that all this scan's cubes share."""
        origin, shape = cube_origin(self._lowestLps, centre_lps, size_mm), (size_mm,) * 3
        index = self._toIndex(np.indices(shape).reshape(3, -1)[::-1].T + np.array(origin))
        hu, covered = sample_points(self._scan.grid, self._scan.read_box, index)
        hu[~covered] = AIR_HU
        return Voi(hu.reshape(shape), origin, covered.reshape(shape))

    def check_gaps(self, voi: Voi, mask: NDArray[np.bool_]) -> None:
        """The slices under the transform are evenly spaced, so none is missing."""

    def mask_image(self, voi: Voi, level: NDArray[np.float32]) -> sitk.Image:
        """The mask at 1 mm, since the scan's own grid is bent."""
        return voi.image(level >= 0.5)

    def _toLps(self, indexIjk: ArrayLike) -> Floats:
        return transformed(self._toWorld, self._scan.grid.to_lps(indexIjk) * FLIP) * FLIP

    def _toIndex(self, pointsLps: ArrayLike) -> Floats:
        return self._scan.grid.to_index(transformed(self._fromWorld, FLIP * np.asarray(pointsLps)) * FLIP)
