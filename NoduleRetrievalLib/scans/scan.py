"""What every kind of scan offers, whatever file it came from."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from .voi import VOI_SIZE_MM, Point, Voi

FRAME_OF_REFERENCE_KEY = "NoduleRetrieval_FrameOfReferenceUID"
"""The metadata key under which a mask from a DICOM segmentation says which scans it fits."""


@dataclass(frozen=True)
class ScanInfo:
    """What is known of a scan apart from its voxels. The identifiers are never stored or shown."""

    slice_thickness_mm: float
    """The larger of the slices' spacing and their stated thickness."""
    series_uid: str | None = None
    patient_id: str | None = None
    warnings: tuple[str, ...] = ()
    frame_of_reference_uid: str | None = None


class Scan(Protocol):
    """A CT volume from which boxes are cut without touching the rest."""

    @property
    def info(self) -> ScanInfo:
        """Thickness, identifiers and warnings."""

    def contains(self, point_lps: Point) -> bool:
        """Whether the point lies inside the scanned volume."""

    def index_to_lps(self, index_ijk: Point) -> Point:
        """The position of a column, row and slice."""

    def voi(self, centre_lps: Point, size_mm: int = VOI_SIZE_MM) -> Voi:
        """Cut a cube by linear interpolation.

        All cubes of a scan share one lattice, which passes through the lowest LPS corner of the
        voxel centres. So it depends on neither the click nor the order in which voxels are stored.
        """

    def check_gaps(self, voi: Voi, mask: NDArray[np.bool_]) -> None:
        """Raise `ScanError` if slices are missing where the mask lies."""

    def mask_image(self, voi: Voi, level: NDArray[np.float32]) -> sitk.Image:
        """Where `level` is at least one half, cropped, on the scan's grid if that is regular, with its volume kept."""
