"""NRRD, NIfTI and MetaImage files."""

import math
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..errors import OutputError, ScanError
from ..files import replacing
from .formats import DETACHED, META, NIFTI, NRRD, read_meta_image, read_nifti, read_nrrd
from .limits import MAX_COORDINATE_MM, Refusal, check_spacing

_FORMATS = {".nrrd": NRRD, ".nhdr": NRRD, ".nii": NIFTI, ".nii.gz": NIFTI, ".mha": META, ".mhd": META}
_READERS = {NRRD: read_nrrd, NIFTI: read_nifti, META: read_meta_image}


def image_suffix(path: Path) -> str | None:
    """The ending, in lower case, that makes this the name of a NRRD, NIfTI or MetaImage file."""
    return next((suffix for suffix in _FORMATS if path.name.lower().endswith(suffix)), None)


def read_image(path: str | os.PathLike[str], error: Refusal = ScanError) -> sitk.Image:
    """Read a whole image, or raise `error` naming the file."""
    path = Path(path)
    suffix = image_suffix(path)
    if suffix is None:
        raise error(f"{path} is not a NRRD, NIfTI or MetaImage file. Its name must end in {', '.join(_FORMATS)}.")
    try:
        # Opening it here tells a missing or closed file from a damaged one.
        with path.open("rb"), _name_for_itk(path, suffix) as name:
            if name != path:
                shutil.copyfile(path, name)
            reader = sitk.ImageFileReader()
            reader.SetImageIO(_FORMATS[suffix])
            reader.SetFileName(str(name))
            return _READERS[_FORMATS[suffix]](reader, str(path), error)
    except MemoryError as cause:
        raise error(f"There is not enough memory to read {path}. Crop it, or run fewer jobs at once.") from cause
    except (RuntimeError, OSError, EOFError, ValueError, zlib.error) as cause:
        if isinstance(cause, OSError) and cause.strerror:
            raise error(f"Cannot read {cause.filename or path}: {cause.strerror}.") from cause
        detached = ", or its data file is" if suffix in DETACHED else ""
        raise error(f"{path} is truncated or damaged{detached}. Copy or export it again.") from cause


def write_image(image: sitk.Image, path: str | os.PathLike[str]) -> None:
    """Write a compressed image atomically, in the format that the name's ending asks for."""
    path = Path(path)
    suffix = image_suffix(path)
    if suffix is None or suffix in DETACHED:
        raise OutputError(f"Cannot write {path}: an image's name must end in .nrrd, .nii, .nii.gz or .mha.")
    with replacing(path) as partial, _name_for_itk(partial, suffix) as name:
        name.touch()
        try:
            sitk.WriteImage(image, str(name), useCompression=True, imageIO=_FORMATS[suffix])
            read_image(name)  # ITK's writers do not all notice a full disk.
        except (RuntimeError, ScanError) as cause:
            raise OutputError(f"Cannot write {path}: the file came out incomplete. Is the disk full?") from cause
        if name != partial:
            shutil.copyfile(name, partial)


def as_volume(image: sitk.Image, subject: str, error: Refusal) -> sitk.Image:
    """The image as a 3D volume with one number for each voxel and a possible geometry; else raise `error`."""
    values = image.GetNumberOfComponentsPerPixel()
    if values > 1:
        raise error(
            f"{subject} has {values} values for each voxel, as colour (RGB) pictures and sequences do. "
            "Save one volume with one value for each voxel."
        )
    if "complex" in image.GetPixelIDTypeAsString():
        raise error(f"{subject} holds complex numbers. Save one volume with one value for each voxel.")
    if image.GetPixelIDTypeAsString().startswith("vector"):
        image = sitk.VectorIndexSelectionCast(image, 0)
    size = image.GetSize()
    if len(size) < 3:
        raise error(f"{subject} is a single slice with no position in the patient. Save it as a 3D volume.")
    if math.prod(size[3:]) > 1:
        raise error(f"{subject} has {math.prod(size[3:])} frames. Save the one to be used as a 3D volume.")
    if len(size) > 3:
        image = image[(slice(None),) * 3 + (0,) * (len(size) - 3)]
    check_geometry(image, subject, error)
    return image


def check_geometry(image: sitk.Image, subject: str, error: Refusal) -> None:
    """Refuse a 3D image whose spacing, origin or direction no CT has."""
    size = image.GetSize()
    check_spacing(image.GetSpacing(), subject, error)
    placed = all(abs(value) < MAX_COORDINATE_MM for value in image.GetOrigin())
    if not (placed and all(size) and 0.1 < abs(np.linalg.det(np.reshape(image.GetDirection(), (3, 3)))) < 1.1):
        raise error(f"{subject} has an impossible size, origin or direction in its header. Export it again.")


@contextmanager
def _name_for_itk(path: Path, suffix: str) -> Iterator[Path]:
    """The path, or a temporary one where ITK cannot take it: not text, not ASCII on Windows, or ending in capitals."""
    text = str(path)
    plain = text.endswith(suffix) and (text.isascii() or sys.platform != "win32")
    # A header with a separate data file has to stay beside it.
    if (plain or suffix in DETACHED) and text == text.encode(errors="ignore").decode():
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / f"image{suffix}"
