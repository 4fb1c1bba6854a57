"""What ITK's readers let pass.

They fill a truncated NIfTI, or a MetaImage with a broken zlib stream, with whatever was in memory. They read NaN in
a NIfTI as 0, which is water, and drop its shear. And they allocate what a header claims before looking at the data.
"""

import gzip
import math
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from .limits import Refusal, check_size

NRRD, NIFTI, META = "NrrdImageIO", "NiftiImageIO", "MetaImageIO"

_BEST_DEFLATE_RATIO = 1032
_CHUNK_BYTES = 1 << 16
_NIFTI_TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8"}
_NIFTI_HEADER_BYTES = 348


def check_nrrd(reader: sitk.ImageFileReader) -> None:
    """Raise `EOFError` if the file is too small to hold what its header claims."""
    path = Path(reader.GetFileName())
    if path.suffix.lower() == ".nrrd" and path.stat().st_size * _BEST_DEFLATE_RATIO < _data_bytes(reader):
        raise EOFError


def check_meta_image(reader: sitk.ImageFileReader) -> None:
    """Raise `EOFError` or `zlib.error` unless all the data that the header claims is there."""
    path = Path(reader.GetFileName())
    with path.open("rb") as file:
        head = file.read(_CHUNK_BYTES)
    last_line = re.search(rb"^ElementDataFile *= *(.*?)\s*?\n", head, re.MULTILINE)
    if last_line is None or re.match(rb"LIST|.*%", last_line[1]) or re.search(rb"BinaryData *= *F", head):
        return  # One file for each slice, or numbers as text: left to ITK.
    local = last_line[1].upper() == b"LOCAL"
    data, start = (path, last_line.end()) if local else (path.parent / last_line[1].decode(), 0)
    wanted, found = _data_bytes(reader), data.stat().st_size - start
    if re.search(rb"^CompressedData *= *[Tt1]", head[: last_line.start()], re.MULTILINE):
        found, stream = 0, zlib.decompressobj(wbits=47)
        with data.open("rb") as file:
            file.seek(start)
            while not stream.eof and found <= wanted and (chunk := file.read(_CHUNK_BYTES)):
                found += len(stream.decompress(chunk))
        if not stream.eof:
            raise EOFError
    if found < wanted:
        raise EOFError


def read_nifti(reader: sitk.ImageFileReader, subject: str, error: Refusal) -> sitk.Image:
    """The voxels as stored, on the geometry that ITK, and so Slicer, gives the file."""
    path = Path(reader.GetFileName())
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        header = file.read(_NIFTI_HEADER_BYTES)
        if not header[344:].startswith(b"n+1"):
            raise error(f"{subject} is damaged, or is not NIfTI-1. Export it again, as NIfTI-1 or NRRD.")
        order = "<" if struct.unpack_from("<i", header)[0] == _NIFTI_HEADER_BYTES else ">"
        if _is_sheared(header, order):
            raise error(
                f"{subject} has sheared axes, as from a tilted gantry, which programs place differently. "
                "Use the DICOM series, or resample it."
            )
        reader.ReadImageInformation()
        check_size(reader.GetSize(), subject, error)
        datatype, bits = struct.unpack_from(f"{order}2h", header, 70)
        offset, slope, intercept = struct.unpack_from(f"{order}3f", header, 108)
        if datatype not in _NIFTI_TYPES or reader.GetNumberOfComponents() > 1:
            raise error(f"{subject} has several values for each voxel, as colour (RGB) pictures do. Save one volume.")
        wanted, data = math.prod(reader.GetSize()) * bits // 8, bytearray()
        file.seek(max(int(offset), _NIFTI_HEADER_BYTES))
        # Reading on to the end makes gzip compare its checksum.
        while len(data) <= wanted and (chunk := file.read(16 * _CHUNK_BYTES)):
            data += chunk
    stored = np.frombuffer(data, order + _NIFTI_TYPES[datatype], math.prod(reader.GetSize()))
    voxels = stored.astype(_NIFTI_TYPES[datatype], copy=False).reshape(reader.GetSize()[::-1])
    if math.isfinite(slope) and slope != 0 and (slope, intercept) != (1, 0):
        voxels = voxels.astype(np.float32)
        voxels *= slope
        voxels += intercept if math.isfinite(intercept) else 0
    image = sitk.GetImageFromArray(voxels, isVector=False)
    image.SetOrigin(reader.GetOrigin())
    image.SetSpacing(reader.GetSpacing())
    image.SetDirection(reader.GetDirection())
    return image


def _is_sheared(header: bytes, order: str) -> bool:
    (has_sform,) = struct.unpack_from(f"{order}h", header, 254)
    axes = np.reshape(struct.unpack_from(f"{order}12f", header, 280), (3, 4))[:, :3]
    lengths = np.linalg.norm(axes, axis=0)
    return has_sform > 0 and bool((np.abs(np.triu(axes.T @ axes, 1)) > 2e-3 * np.outer(lengths, lengths)).any())


def _data_bytes(reader: sitk.ImageFileReader) -> int:
    component_bytes = sitk.Image([1, 1], reader.GetPixelID()).GetSizeOfPixelComponent()
    return math.prod(reader.GetSize()) * reader.GetNumberOfComponents() * component_bytes
