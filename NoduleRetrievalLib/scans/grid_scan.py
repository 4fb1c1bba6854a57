"""What scans in memory and scans in DICOM files have in common."""

from abc import ABC, abstractmethod

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..errors import ScanError
from .grid import Grid, corners
from .levels import with_count
from .sampling import Box, Voxels, cube_origin, sample_cube
from .scan import ScanInfo
from .voi import AIR_HU, VOI_SIZE_MM, Point, Voi, as_point

THICKEST_LIBRARY_SLICE_MM = 2.5
SINGLE_SLICE = "The scan is a single slice. Give the whole CT volume, or the folder of its DICOM series."


def thickness_warnings(thickness_mm: float) -> tuple[str, ...]:
    """A warning if the slices are thicker than any in the bundled library."""
    if thickness_mm <= THICKEST_LIBRARY_SLICE_MM + 0.01:
        return ()
    return (
        f"The slices are up to {thickness_mm:.3g} mm thick and the bundled library's are thinner "
        f"({THICKEST_LIBRARY_SLICE_MM} mm or less), so sizes and matches are less reliable.",
    )


class GridScan(ABC):
    """A `Scan` on a `Grid`. A subclass only has to read boxes of voxels."""

    def __init__(self, grid: Grid, info: ScanInfo, gaps: NDArray[np.bool_] | None = None, gap_note: str = "") -> None:
        """`gaps` comes from `gaps_of`, and `gap_note` is a sentence on why slices may be missing."""
        self.grid = grid
        self.info = info
        self._gaps = [] if gaps is None else np.flatnonzero(gaps).tolist()
        self._gap_note = f" {gap_note}" if gap_note else ""

    @abstractmethod
    def read_box(self, box: Box) -> Voxels:
        """A new array of the stored voxels in HU, with padding as air."""

    def contains(self, point_lps: Point) -> bool:
        """Whether the point lies inside the scanned volume."""
        return bool(self.grid.inside(self.grid.to_index(point_lps)).all())

    def index_to_lps(self, index_ijk: Point) -> Point:
        """The position of a column, row and slice."""
        return as_point(self.grid.to_lps(index_ijk))

    def voi(self, centre_lps: Point, size_mm: int = VOI_SIZE_MM) -> Voi:
        """Cut a cube by linear interpolation, on the lattice that all this scan's cubes share."""
        origin = cube_origin(self.grid.lowest_lps, centre_lps, size_mm)
        hu, covered = sample_cube(self.grid, self.read_box, origin, size_mm)
        if not covered.all():
            hu[~covered] = AIR_HU
        return Voi(hu, origin, covered)

    def check_gaps(self, voi: Voi, mask: NDArray[np.bool_]) -> None:
        """Raise `ScanError` if slices are missing where the mask lies."""
        if not self._gaps:
            return
        depths = voi.to_lps(np.argwhere(mask)) @ self.grid.normal
        for gap in self._gaps:
            start, end = self.grid.depths_mm[gap : gap + 2]
            if depths.max() + 0.5 > start and depths.min() - 0.5 < end:
                raise ScanError(
                    f"Slices are missing at the nodule, leaving a gap of {end - start:.3g} mm.{self._gap_note} "
                    "Copy or export the whole series again."
                )

    def mask_image(self, voi: Voi, level: NDArray[np.float32]) -> sitk.Image:
        """The mask with its volume kept, cropped; on the scan's grid where that is regular, else at 1 mm."""
        voxels = np.argwhere(level >= 0.5)
        low, high = voxels.min(axis=0), voxels.max(axis=0)
        around = corners(voi.to_lps(low - 1), voi.to_lps(high + 1))
        reference = self.regular_part(around)
        if reference is None:
            box = [slice(max(int(a) - 1, 0), int(b) + 2) for a, b in zip(low, high, strict=True)]
            return voi.image(level >= 0.5)[box[::-1]]
        resampled = sitk.GetArrayFromImage(sitk.Resample(voi.image(level.astype(np.float32)), reference))
        if not resampled.any():
            # The whole nodule lies between two thick slices.
            middle = reference.TransformPhysicalPointToIndex(as_point(around.mean(axis=0)))
            resampled[tuple(np.clip(middle[::-1], 0, np.array(resampled.shape) - 1))] = 1
        kept = with_count(resampled, len(voxels) / float(np.prod(reference.GetSpacing())))
        image = sitk.GetImageFromArray((kept >= 0.5).astype(np.uint8))
        image.CopyInformation(reference)
        return image

    def regular_part(self, points_lps: NDArray[np.float64]) -> sitk.Image | None:
        """An empty image on the part of the grid around the points; None if that part is uneven or sheared."""
        index = self.grid.to_index(points_lps)
        last = np.array(self.grid.size_ijk) - 1
        low = np.floor(index.min(axis=0) + 1e-3).clip(0, last - 1).astype(int)
        high = np.ceil(index.max(axis=0) - 1e-3).clip(low + 1, last).astype(int)
        size = tuple((high - low + 1).tolist())
        step = self.grid.slice_step_lps
        if step is None:
            step = Grid(size, self.grid.steps_lps, self.grid.slices_lps[low[2] : high[2] + 1]).slice_step_lps
        if step is None:
            return None
        steps = np.vstack([self.grid.steps_lps, step])
        spacing = np.linalg.norm(steps, axis=1)
        image = sitk.Image(size, sitk.sitkUInt8)
        image.SetOrigin(as_point(self.grid.to_lps(low)))
        image.SetSpacing(spacing.tolist())
        image.SetDirection((steps.T / spacing).ravel().tolist())
        return image
