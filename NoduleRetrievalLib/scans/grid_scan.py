"""What scans in memory and scans in DICOM files have in common."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from ..errors import ScanError
from .boxes import Box, box_around, corners
from .ct_box import CtBox
from .geometry import with_steps
from .grid import Grid
from .levels import with_count
from .sampling import Lattice, Samples, Voxels, sample_lattice
from .scan import Scan, ScanInfo, with_air_outside
from .voi import Point, Voi, as_point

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


class GridScan(Scan):
    """A scan on a `Grid`. A subclass only has to read boxes of voxels."""

    def __init__(self, grid: Grid, info: ScanInfo, gaps: NDArray[np.bool_] | None = None, gap_note: str = "") -> None:
        """`gaps` comes from `gaps_of`, and `gap_note` is a sentence on why slices may be missing."""
        self.grid = grid
        self.info = info
        self._gaps = [] if gaps is None else np.flatnonzero(gaps).tolist()
        self._gap_note = gap_note

    @abstractmethod
    def read_box(self, box: Box) -> Voxels:
        """A new array of the stored voxels in HU, with padding as air."""

    @cached_property
    def bounds_lps(self) -> tuple[Point, Point]:
        """The lowest and the highest corner of the box around the voxel centres."""
        low, high = self.grid.bounds_lps
        return as_point(low), as_point(high)

    @property
    def axes_at_1_mm(self) -> NDArray[np.bool_]:
        """For each LPS axis, whether the voxels lie along it 1 mm apart, as those of a VOI do."""
        axes = self.grid.patient_axes
        if axes is None:
            return np.zeros(3, dtype=bool)
        at_1_mm = np.abs(self.grid.spacing_lps_mm - 1) < 1e-6
        at_1_mm[axes[2]] &= self.grid.slice_step_lps is not None
        return at_1_mm

    def contains(self, point_lps: Point) -> bool:
        """Whether the point lies inside the scanned volume."""
        return bool(self.grid.inside(self.grid.to_index(point_lps)).all())

    def index_to_lps(self, index_ijk: Point) -> Point:
        """The position of a column, row and slice."""
        return as_point(self.grid.to_lps(index_ijk))

    def image_number(self, point_lps: Point) -> int:
        """The nearest slice, counted from 1 in the order in which the slices are stored."""
        slice_index = np.rint(self.grid.to_index(point_lps)[2])
        return int(np.clip(slice_index, 0, self.grid.size_ijk[2] - 1)) + 1

    def native_box(self, low_lps: ArrayLike, high_lps: ArrayLike) -> CtBox:
        """The region at the spacing of the slices that cross it."""
        part = self.grid.slices_around(self.grid.to_index(corners(low_lps, high_lps)))
        as_stored = self.grid.patient_axes is not None and part.slice_step_lps is not None
        lattice = Lattice.around(low_lps, high_lps, part.bounds_lps[0], part.spacing_lps_mm)
        samples = sample_lattice(self.grid, self.read_box, lattice, nearest=as_stored)
        hu, covered = with_air_outside(samples)
        return CtBox(hu, lattice.origin_lps, lattice.spacing_mm, covered)

    def check_gaps(self, voi: Voi, mask: NDArray[np.bool_]) -> None:
        """Raise `ScanError` if slices are missing where the mask lies."""
        if not self._gaps:
            return
        depths = voi.to_lps(np.argwhere(mask)) @ self.grid.normal
        for gap in self._gaps:
            start, end = self.grid.depths_mm[gap : gap + 2]
            if depths.max() + 0.5 > start and depths.min() - 0.5 < end:
                problem = f"Slices are missing at the nodule, leaving a gap of {end - start:.3g} mm."
                sentences = [problem, self._gap_note, "Copy or export the whole series again."]
                raise ScanError(" ".join(filter(None, sentences)))

    def mask_image(self, voi: Voi | CtBox, level: NDArray[np.float32]) -> sitk.Image:
        """The mask with its volume kept, cropped; on the scan's grid if regular, else its own."""
        voxels = np.argwhere(level >= 0.5)
        low_lps = voi.to_lps(voxels.min(axis=0) - 1)
        high_lps = voi.to_lps(voxels.max(axis=0) + 1)
        reference = self._regular_part(corners(low_lps, high_lps))
        if reference is None:
            box = box_around(voxels, level.shape, margin=1)
            return voi.image(level >= 0.5)[box[::-1]]
        level_image = voi.image(level.astype(np.float32))
        resampled = sitk.GetArrayFromImage(sitk.Resample(level_image, reference))
        if not resampled.any():
            # The whole nodule lies between two thick slices.
            middle = reference.TransformPhysicalPointToIndex(as_point((low_lps + high_lps) / 2))
            resampled[tuple(np.clip(middle[::-1], 0, np.array(resampled.shape) - 1))] = 1
        voxel_mm3 = float(np.prod(reference.GetSpacing()))
        volume_mm3 = len(voxels) * float(np.prod(level_image.GetSpacing()))
        kept = with_count(resampled, volume_mm3 / voxel_mm3)
        image = sitk.GetImageFromArray((kept >= 0.5).astype(np.uint8))
        image.CopyInformation(reference)
        return image

    def _sample(self, lattice: Lattice) -> Samples:
        return sample_lattice(self.grid, self.read_box, lattice)

    @property
    def _stacking_axis(self) -> int:
        return self.grid.nearest_axes[2]

    def _regular_part(self, points_lps: NDArray[np.float64]) -> sitk.Image | None:
        """An empty image on the grid around the points; None if it is uneven or sheared there."""
        index = self.grid.to_index(points_lps)
        step = self.grid.slice_step_lps
        if step is None:
            step = self.grid.slices_around(index).slice_step_lps
        if step is None:
            return None
        last = np.array(self.grid.size_ijk) - 1
        low = np.floor(index.min(axis=0) + 1e-3).clip(0, last - 1).astype(int)
        high = np.ceil(index.max(axis=0) - 1e-3).clip(low + 1, last).astype(int)
        image = sitk.Image((high - low + 1).tolist(), sitk.sitkUInt8)
        return with_steps(self.grid.to_lps(low), np.vstack([self.grid.steps_lps, step]), image)
