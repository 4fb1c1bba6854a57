"""NRRD, NIfTI and MetaImage files."""

import math
import os
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..errors import NoduleRetrievalError, OutputError, ScanError
from ..files import replacing
from .limits import MAX_COORDINATE_MM, MAX_VOXELS, VOXEL_SIZE_MM

Refusal = type[NoduleRetrievalError]

_FORMATS = {
    ".nrrd": "NrrdImageIO",
    ".nhdr": "NrrdImageIO",
    ".nii": "NiftiImageIO",
    ".nii.gz": "NiftiImageIO",
    ".mha": "MetaImageIO",
    ".mhd": "MetaImageIO",
}


def image_format(path: Path) -> str | None:
    """The name of ITK's reader for this file name; None if it is no NRRD, NIfTI or MetaImage."""
    return next((name for suffix, name in _FORMATS.items() if path.name.lower().endswith(suffix)), None)


def read_image(path: str | os.PathLike[str], error: Refusal = ScanError) -> sitk.Image:
    """Read a whole image, or raise `error` naming the file."""
    path = Path(path)
    if not path.is_file():
        raise error(f"There is no file {path}.")
    reader = sitk.ImageFileReader()
    reader.SetImageIO(image_format(path) or "")
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        if math.prod(reader.GetSize()) * reader.GetNumberOfComponents() > MAX_VOXELS:
            raise error(f"{path} is too large.")
        return reader.Execute()
    except RuntimeError as cause:
        raise error(f"{path} is truncated or damaged. Copy or export it again.") from cause


def write_image(image: sitk.Image, path: str | os.PathLike[str]) -> None:
    """Write a compressed image atomically, in the format that the name's ending asks for."""
    with replacing(Path(path)) as partial:
        try:
            sitk.WriteImage(image, str(partial), useCompression=True)
        except RuntimeError as cause:
            raise OutputError(f"Cannot write {path}.") from cause


def as_volume(image: sitk.Image, subject: str, error: Refusal) -> sitk.Image:
    """The image as a 3D volume with one number for each voxel. `subject` starts the message otherwise."""
    if image.GetNumberOfComponentsPerPixel() > 1:
        raise error(
            f"{subject} has {image.GetNumberOfComponentsPerPixel()} values for each voxel, as colour pictures and "
            "sequences do. Save one volume with one value for each voxel."
        )
    size = image.GetSize()
    if len(size) < 3:
        raise error(f"{subject} is a single slice with no position in the patient. Save it as a 3D volume.")
    if math.prod(size[3:]) > 1:
        raise error(f"{subject} has {math.prod(size[3:])} frames. Save the one to be used as a 3D volume.")
    return image[(slice(None),) * 3 + (0,) * (len(size) - 3)] if len(size) > 3 else image


def check_geometry(image: sitk.Image, subject: str, error: Refusal) -> None:
    """Refuse spacings, origins and directions that no CT has."""
    least, most = VOXEL_SIZE_MM
    if not all(least <= spacing <= most for spacing in image.GetSpacing()):
        spacing = " x ".join(f"{value:.3g}" for value in image.GetSpacing())
        raise error(f"{subject} has voxels of {spacing} mm, outside {least:g} to {most:g} mm. Check its header's units.")
    placed = all(abs(value) < MAX_COORDINATE_MM for value in image.GetOrigin())
    if not (placed and 0.1 < abs(np.linalg.det(np.array(image.GetDirection()).reshape(3, 3))) < 1.1):
        raise error(f"{subject} has an impossible origin or direction in its header. Export it again.")
