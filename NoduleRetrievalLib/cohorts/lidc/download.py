"""Finding the CT series of a download of LIDC-IDRI, however its files are laid out."""

from dataclasses import dataclass, field
from pathlib import Path

from ...errors import ScanError
from ...progress import Progress, silent
from ...scans.dicom.files import DamagedFileError, files_below
from ...scans.dicom.headers import read_header, text

MAX_DOWNLOAD_FILES = 2_000_000
"""The whole collection has about 250,000."""


@dataclass(frozen=True)
class SeriesFiles:
    """The files of one CT series."""

    patient: str
    files: list[Path] = field(default_factory=list)


def find_series(folder: Path, progress: Progress = silent) -> tuple[dict[str, SeriesFiles], list[Path]]:
    """Every CT series below a folder by its UID, and the DICOM files that are damaged."""
    paths = files_below(folder, ScanError, MAX_DOWNLOAD_FILES)
    series: dict[str, SeriesFiles] = {}
    damaged = []
    for done, path in enumerate(paths, start=1):
        try:
            header = read_header(path)
        except (DamagedFileError, ScanError):
            damaged.append(path)
        else:
            if header and header.slices:
                patient = text(header.slices[0].header, "PatientID")
                series.setdefault(header.series_uid, SeriesFiles(patient)).files.append(path)
        if done % 100 == 0 or done == len(paths):
            progress("Finding CT series", done, len(paths))
    return series, damaged
