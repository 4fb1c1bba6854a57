"""A scan that is a SimpleITK image."""

from contextlib import suppress

import numpy as np
import SimpleITK as sitk

from ..errors import ScanError
from .grid import Grid
from .grid_scan import SINGLE_SLICE, GridScan, thickness_warnings
from .hounsfield import check_hounsfield, sparse_sample, without_padding
from .images import as_volume
from .sampling import Box, Voxels
from .scan import ScanInfo

_UNEVEN_KEY = "ITK_non_uniform_sampling_deviation"
"""Set, in mm, by ITK's series reader when it has spread uneven slices evenly."""


class ImageScan(GridScan):
    """Wraps the image without copying it. Checking it reads a few thousand voxels, whatever its size."""

    def __init__(self, image: sitk.Image) -> None:
        self.image = as_volume(image, "The scan", ScanError)
        if min(self.image.GetSize()) < 2:
            raise ScanError(SINGLE_SLICE)
        check_hounsfield(sparse_sample(sitk.GetArrayViewFromImage(self.image)))
        thickness = float(np.max(self.image.GetSpacing()))
        warnings = (*thickness_warnings(thickness), *_stretching_warnings(self.image))
        super().__init__(Grid.of(self.image), ScanInfo(thickness, warnings=warnings))

    def read_box(self, box: Box) -> Voxels:
        """A new array of the stored voxels in HU, with padding as air."""
        # A view does not own its buffer, so one that was kept could outlive it.
        return without_padding(sitk.GetArrayViewFromImage(self.image)[box])


def _stretching_warnings(image: sitk.Image) -> tuple[str, ...]:
    if not image.HasMetaDataKey(_UNEVEN_KEY):
        return ()
    # SimpleITK can show the amount only once it has been through a file.
    with suppress(ValueError):
        if float(image.GetMetaData(_UNEVEN_KEY)) < 0.1:
            return ()
    return (
        "This image was made from uneven or missing slices, which ITK spread evenly, so sizes and positions may be "
        "wrong. Give the DICOM folder instead.",
    )
