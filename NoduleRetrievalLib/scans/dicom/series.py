"""Finding the CT series in a folder."""

from pathlib import Path

import numpy as np
import pydicom

from ...errors import ScanError
from ..grid import Grid
from ..grid_scan import GridScan, thickness_warnings
from ..hounsfield import without_padding
from ..sampling import Box, Voxels
from ..scan import ScanInfo


class DicomScan(GridScan):
    """A series whose slices are decoded when first needed."""

    def __init__(self, headers: list[pydicom.Dataset]) -> None:
        first = headers[0]
        steps = np.reshape(first.ImageOrientationPatient, (2, 3)) * np.array(first.PixelSpacing)[::-1, None]
        self._headers = sorted(headers, key=lambda h: np.cross(*steps) @ np.array(h.ImagePositionPatient))
        positions = np.array([h.ImagePositionPatient for h in self._headers])
        grid = Grid((first.Columns, first.Rows, len(headers)), steps, positions)
        thickness = float(np.median(np.diff(grid.depths_mm)))
        info = ScanInfo(thickness, str(first.SeriesInstanceUID), first.get("PatientID"), thickness_warnings(thickness))
        super().__init__(grid, info)

    def read_box(self, box: Box) -> Voxels:
        """A new array of the stored voxels in HU, with padding as air."""
        slices = [
            pydicom.pixels.pixel_array(h.filename)[box[1:]] * float(h.RescaleSlope) + float(h.RescaleIntercept)
            for h in self._headers[box[0]]
        ]
        return without_padding(np.array(slices))


def open_dicom(path: Path, series: str | None) -> DicomScan:
    """The CT series below a folder."""
    headers = [pydicom.dcmread(file, stop_before_pixels=True, force=True) for file in path.rglob("*") if file.is_file()]
    headers = [h for h in headers if h.get("Modality") == "CT" and series in (None, h.SeriesInstanceUID)]
    if len({h.SeriesInstanceUID for h in headers}) != 1:
        raise ScanError(f"{path} does not hold exactly one CT series.")
    return DicomScan(headers)
