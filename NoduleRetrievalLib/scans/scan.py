"""What every kind of scan offers, whatever file it came from."""

import datetime
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from ..errors import UsageError
from .boxes import Box
from .ct_box import CtBox
from .limits import VOXEL_SIZE_MM, check_size
from .sampling import Lattice, Samples, cube_origin
from .voi import AIR_HU, VOI_SIZE_MM, Point, Voi

_SLAB_VOXELS = 1_000_000


@dataclass(frozen=True)
class ScanInfo:
    """What is known of a scan apart from its voxels. The identifiers are never stored or shown."""

    slice_thickness_mm: float
    """The larger of the slices' spacing and their stated thickness."""
    warnings: tuple[str, ...] = ()
    geometry_trusted: bool = field(default=False, repr=False)
    """Whether the user has confirmed default geometry, of the scan and of its masks."""
    date: datetime.date | None = field(default=None, repr=False)
    """The day of the study, where a DICOM header gives one."""
    series_uid: str | None = field(default=None, repr=False)
    frame_of_reference_uid: str | None = field(default=None, repr=False)
    patient_id: str | None = field(default=None, repr=False)
    patient_name: str | None = field(default=None, repr=False)
    """As DICOM has it: `Family^Given`."""
    accession_number: str | None = field(default=None, repr=False)


class Scan(ABC):
    """A CT volume from which boxes are cut without touching the rest. `open_scan` gives one.

    Positions are LPS millimetres. Values are HU, with padding and all outside the scan as air.
    A method that reads voxels raises `ScanError` if a file that it needs cannot be decoded.

    Attributes:
        info: Slice thickness, date, identifiers and warnings.
    """

    info: ScanInfo

    @property
    @abstractmethod
    def bounds_lps(self) -> tuple[Point, Point]:
        """The lowest and the highest corner of the box around the voxel centres."""

    @property
    def axes_at_1_mm(self) -> NDArray[np.bool_]:
        """For each LPS axis, whether the voxels lie along it 1 mm apart, as those of a VOI do."""
        return np.zeros(3, dtype=bool)

    @abstractmethod
    def contains(self, point_lps: Point) -> bool:
        """Whether the point lies inside the scanned volume."""

    @abstractmethod
    def index_to_lps(self, index_ijk: Point) -> Point:
        """The position of a column, row and slice."""

    @abstractmethod
    def image_number(self, point_lps: Point) -> int:
        """The number that a viewer shows on the slice nearest the point."""

    def voi(self, centre_lps: Point, size_mm: int = VOI_SIZE_MM, anchor_lps: Point | None = None) -> Voi:
        """Cut a cube with 1 mm voxels, by linear interpolation.

        All cubes of a scan share one lattice, which passes through the lowest corner of its
        bounds. So that depends on neither the click nor the order in which voxels are stored.

        Args:
            centre_lps: The middle of the cube, to within half a voxel.
            size_mm: The length of its sides.
            anchor_lps: A point for the lattice to pass through instead, except along the axes in
                `axes_at_1_mm`, where the voxels are always taken as they are.

        Returns:
            The cube.
        """
        anchor = np.array(self.bounds_lps[0])
        if anchor_lps is not None:
            anchor = np.where(self.axes_at_1_mm, anchor, anchor_lps)
        origin = cube_origin(anchor, centre_lps, size_mm)
        hu, covered = with_air_outside(self._sample(Lattice.cube(origin, size_mm)))
        return Voi(hu, origin, covered)

    @abstractmethod
    def native_box(self, low_lps: ArrayLike, high_lps: ArrayLike) -> CtBox:
        """Cut a box at the scan's own resolution, on the patient's axes.

        Args:
            low_lps: The lowest corner of the region, which may reach outside the scan.
            high_lps: Its highest corner.

        Returns:
            The scanner's own voxels, in whatever order they are stored. Where the slices are
            tilted, oblique, uneven or warped, they are interpolated at their own spacing.
        """

    def box(self, low_lps: ArrayLike, high_lps: ArrayLike, spacing_mm: float = 1.0) -> CtBox:
        """The part of `whole_volume` that reaches both corners, which may lie outside the scan."""
        anchor_lps = np.array(self.bounds_lps[0])
        return self._box_on(Lattice.around(low_lps, high_lps, anchor_lps, np.full(3, spacing_mm)))

    def coarse_box(self, centre_lps: Point, size_mm: float, spacing_mm: float) -> CtBox:
        """Sample a large cube sparsely, by linear interpolation. Its middle voxel is the centre."""
        centre = np.array(centre_lps)
        lattice = Lattice.around(centre - size_mm / 2, centre + size_mm / 2, centre, np.full(3, spacing_mm))
        return self._box_on(lattice)

    def whole_volume(self, spacing_mm: float | Point = 1.0) -> CtBox:
        """Resample the whole scan, a slab at a time, so that no second copy of it is held.

        Args:
            spacing_mm: One number, or three towards left, posterior and superior.

        Returns:
            All within `bounds_lps`, by linear interpolation. At 1 mm its voxels are the VOIs'.

        Raises:
            UsageError: The spacing is impossible, or so fine that the result would be too large.
        """
        spacing = np.broadcast_to(np.asarray(spacing_mm, dtype=float), 3)
        least, most = VOXEL_SIZE_MM
        if not (least <= spacing.min() and spacing.max() <= most):
            raise UsageError(f"A spacing is {least:g} to {most:g} mm, not {spacing_mm}.")
        low, high = np.array(self.bounds_lps)
        # The last point must not lie beyond the scan, where it would be air.
        high = low + np.floor((high - low) / spacing + 1e-3) * spacing
        lattice = Lattice.around(low, high, anchor_lps=low, spacing_mm=spacing)
        check_size(lattice.shape_zyx[::-1], "The resampled scan", UsageError)
        return self._box_on(lattice)

    @abstractmethod
    def check_gaps(self, voi: Voi, mask: NDArray[np.bool_]) -> None:
        """Raise `ScanError` if slices are missing where the mask lies."""

    @abstractmethod
    def mask_image(self, voi: Voi | CtBox, level: NDArray[np.float32]) -> sitk.Image:
        """A mask to save.

        Args:
            voi: The cube or box on which `level` lies.
            level: From 0 to 1; at least one half inside the mask.

        Returns:
            Zeros and ones, cropped, with the volume kept; on the scan's grid if that is regular.
        """

    def _box_on(self, lattice: Lattice) -> CtBox:
        hu = np.empty(lattice.shape_zyx, dtype=np.float32)
        covered = np.empty(lattice.shape_zyx, dtype=bool)
        for slab in _slabs(lattice, self._stacking_axis):
            hu[slab], covered[slab] = with_air_outside(self._sample(lattice.part(slab)))
        return CtBox(hu, lattice.origin_lps, lattice.spacing_mm, covered)

    @abstractmethod
    def _sample(self, lattice: Lattice) -> Samples:
        """The scan on a lattice, by linear interpolation."""

    @property
    @abstractmethod
    def _stacking_axis(self) -> int:
        """The LPS axis along which the slices are most nearly stacked."""


def with_air_outside(samples: Samples) -> Samples:
    """The same arrays, with air where the scan does not cover them."""
    hu, covered = samples
    if not covered.all():
        hu[~covered] = AIR_HU
    return hu, covered


def _slabs(lattice: Lattice, lps_axis: int) -> Iterator[Box]:
    """Boxes that tile the lattice along one axis, and each need few of the scan's voxels."""
    shape = lattice.shape_zyx
    array_axis = 2 - lps_axis
    layer_mm3 = math.prod(shape) / shape[array_axis] * max(math.prod(lattice.spacing_mm), 1.0)
    layers = max(int(_SLAB_VOXELS / layer_mm3), 1)
    for start in range(0, shape[array_axis], layers):
        sides = [slice(0, size) for size in shape]
        sides[array_axis] = slice(start, min(start + layers, shape[array_axis]))
        yield (sides[0], sides[1], sides[2])
