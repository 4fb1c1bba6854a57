"""Finding DICOM files and parsing them, with pydicom's many ways of failing turned into one."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...errors import NoduleRetrievalError
from ..limits import MAX_FILES, Refusal


class DamagedFileError(Exception):
    """A DICOM file cannot be parsed or decoded."""


@contextmanager
def parsing() -> Iterator[None]:
    """Turn any failure into `DamagedFileError`, and keep pydicom's warnings, which quote headers, out of logs."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except NoduleRetrievalError:
            raise
        except Exception as error:
            raise DamagedFileError from error


def files_below(path: Path, error: Refusal, limit: int = MAX_FILES) -> list[Path]:
    """The file itself, or the regular files below a folder, in order. Linked folders are followed once."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    files: list[str] = []
    folders, seen, count = [str(path)], {os.path.realpath(path)}, 0
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if (count := count + 1) > limit:
                        raise error(f"{path} holds over {limit:,} files. Give the folder of one study or series.")
                    with suppress(OSError):  # A link that leads in a circle.
                        if entry.is_file():
                            files.append(entry.path)
                        elif entry.is_dir() and (real := os.path.realpath(entry.path)) not in seen:
                            seen.add(real)
                            folders.append(entry.path)
        except OSError as cause:
            # A closed folder further down, such as a drive's own, holds no slices that could be used.
            if folder == str(path):
                raise error(f"Cannot read {path}: {cause.strerror}.") from cause
    return [Path(file) for file in sorted(files)]


def looks_like_dicom(start: bytes) -> bool:
    """Whether a file's first 132 bytes are DICOM's preamble, or the first element of a file that lacks one."""
    return start[128:] == b"DICM" or (start[:2] in (b"\x08\x00", b"\x02\x00") and start[3:4] == b"\x00")
