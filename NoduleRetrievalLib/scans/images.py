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

import SimpleITK as sitk

from ..errors import OutputError, ScanError
from ..files import replacing
from .geometry import check_geometry
from .limits import Refusal, enough_memory
from .nifti import read_nifti
from .text_formats import META, NRRD, read_text_format
from .text_headers import DETACHED

_NIFTI = "NiftiImageIO"
_FORMATS = {
    ".nrrd": NRRD,
    ".nhdr": NRRD,
    ".nii": _NIFTI,
    ".nii.gz": _NIFTI,
    ".mha": META,
    ".mhd": META,
}
IMAGE_SUFFIXES = tuple(_FORMATS)


def image_suffix(path: Path) -> str | None:
    """The ending, in lower case, that makes this the name of a NRRD, NIfTI or MetaImage file."""
    for suffix in _FORMATS:
        if path.name.lower().endswith(suffix):
            return suffix
    return None


def read_image(path: str | os.PathLike[str], error: Refusal = ScanError) -> sitk.Image:
    """Read a whole image, or raise `error` naming the file."""
    path = Path(path)
    suffix = image_suffix(path)
    if suffix is None:
        raise error(f"{path} is not a NRRD, NIfTI or MetaImage file. Its name must end in {', '.join(_FORMATS)}.")
    try:
        with enough_memory(path, error):
            return _read(path, suffix, error)
    except (OSError, EOFError, ValueError, zlib.error) as cause:
        if isinstance(cause, OSError) and cause.strerror:
            raise error(f"Cannot read {cause.filename or path}: {cause.strerror}.") from cause
        detached = ", or its data file is" if suffix in DETACHED else ""
        raise error(f"{path} is truncated or damaged{detached}. Copy or export it again.") from cause


def read_verified_mha(path: Path) -> sitk.Image:
    """Read a MetaImage file whose checksum was found right, without the checks that double `read_image`'s time."""
    with _file_for_itk(path, ".mha", ScanError) as name:
        return sitk.ReadImage(str(name), imageIO=META)


def write_image(image: sitk.Image, path: str | os.PathLike[str]) -> None:
    """Write a compressed image atomically, in the format that the name's ending asks for."""
    path = Path(path)
    suffix = image_suffix(path)
    if suffix is None or suffix in DETACHED:
        raise OutputError(f"Cannot write {path}: an image's name must end in .nrrd, .nii, .nii.gz or .mha.")
    with replacing(path) as partial, _name_for_itk(partial, suffix, OutputError) as name:
        name.touch()
        try:
            sitk.WriteImage(image, str(name), useCompression=True, imageIO=_FORMATS[suffix])
            read_image(name)  # ITK's writers do not all notice a full disk.
        except (RuntimeError, ScanError) as cause:
            raise OutputError(f"Cannot write {path}: the file came out incomplete. Is the disk full?") from cause
        if name != partial:
            shutil.copyfile(name, partial)


def as_volume(image: sitk.Image, subject: str, error: Refusal) -> sitk.Image:
    """The image as a 3D volume with one number for each voxel and a possible geometry."""
    values = image.GetNumberOfComponentsPerPixel()
    if values > 1:
        raise error(
            f"{subject} has {values} values for each voxel, as colour (RGB) pictures and "
            "sequences do. Save one volume with one value for each voxel."
        )
    voxel_type = image.GetPixelIDTypeAsString()
    if "complex" in voxel_type:
        raise error(f"{subject} holds complex numbers. Save one volume with one value for each voxel.")
    if voxel_type.startswith("vector"):
        image = sitk.VectorIndexSelectionCast(image, 0)
    size = image.GetSize()
    if len(size) < 3:
        raise error(f"{subject} is a single slice with no position in the patient. Save it as a 3D volume.")
    frames = math.prod(size[3:])
    if frames > 1:
        raise error(f"{subject} has {frames} frames. Save the one to be used as a 3D volume.")
    if len(size) > 3:
        only_frame = (slice(None),) * 3 + (0,) * (len(size) - 3)
        image = image[only_frame]
    check_geometry(image, subject, error)
    return image


@contextmanager
def folder_for_itk(error: Refusal) -> Iterator[Path]:
    """A private temporary folder that ITK can use.

    On Windows the usual place lies below the user's name, which may have an accent.
    """
    system_temp = os.path.expandvars(r"%SystemRoot%\Temp")
    for parent in (tempfile.gettempdir(), system_temp, "/tmp"):
        if _itk_can_open(parent) and os.access(parent, os.W_OK):
            with tempfile.TemporaryDirectory(dir=parent) as folder:
                yield Path(folder)
            return
    raise error(
        f"ITK cannot open paths with accents here, such as the temporary folder "
        f"{tempfile.gettempdir()}. Set TEMP to a folder with a plain name."
    )


def _read(path: Path, suffix: str, error: Refusal) -> sitk.Image:
    if _FORMATS[suffix] == _NIFTI:
        return read_nifti(path, error)
    if suffix in DETACHED:
        # A header with a separate data file has to stay beside it.
        if not _itk_can_open(str(path)):
            raise error(
                f"ITK cannot open paths with accents here, such as {path}. "
                "Move it and its data file to a folder with a plain name."
            )
        return read_text_format(path, _FORMATS[suffix], str(path), error)
    with _file_for_itk(path, suffix, error) as name:
        return read_text_format(name, _FORMATS[suffix], str(path), error)


def _itk_can_open(path: str) -> bool:
    if sys.platform == "win32":
        return path.isascii()
    return path == path.encode(errors="ignore").decode()


@contextmanager
def _file_for_itk(path: Path, suffix: str, error: Refusal) -> Iterator[Path]:
    """The file, or a copy of it under a name that ITK can open."""
    with _name_for_itk(path, suffix, error) as name:
        if name != path:
            shutil.copyfile(path, name)
        yield name


@contextmanager
def _name_for_itk(path: Path, suffix: str, error: Refusal) -> Iterator[Path]:
    """The path, or a temporary one where ITK cannot open it or its ending is in capitals."""
    if str(path).endswith(suffix) and _itk_can_open(str(path)):
        yield path
        return
    with folder_for_itk(error) as folder:
        yield folder / f"image{suffix}"
