"""Decoding one slice."""

import struct
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
import SimpleITK as sitk
from numpy.typing import NDArray
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels import as_pixel_options, get_decoder, pixel_array

from ...errors import ScanError
from ..hounsfield import without_padding
from ..voi import AIR_HU
from .files import DamagedFileError, parsing
from .headers import Slice

_DENSEST_TISSUE_HU = 3000
_JPEG_FRAME_MARKERS = (0xFFC0, 0xFFC1, 0xFFC2, 0xFFC3)
_PIXEL_KEYWORDS = (
    "Rows",
    "Columns",
    "SamplesPerPixel",
    "PhotometricInterpretation",
    "BitsAllocated",
    "BitsStored",
    "PixelRepresentation",
)


def stored_pixels(source: Slice) -> NDArray[Any]:
    """The slice's values before rescaling."""
    try:
        with parsing():
            pixels = _decoded(source)
            if pixels.shape != source.shape:
                raise DamagedFileError
            return pixels
    except DamagedFileError as error:
        raise ScanError(f"{source.path} is truncated or damaged. Copy or export the series again.") from error


def to_hu(source: Slice, stored: NDArray[Any]) -> NDArray[np.float32]:
    """Any part of the slice's stored values in HU, with padding as air."""
    hu = stored * np.float32(source.slope) + np.float32(source.intercept)
    dense = hu > _DENSEST_TISSUE_HU
    # Low padding is known by its value. The stated one is trusted only up here, since headers also state 0.
    if dense.any() and (padding := source.header.get_item("PixelPaddingValue")) is not None:
        value = int.from_bytes(padding.value, "little") if isinstance(padding.value, bytes) else padding.value or 0
        hu[dense & (stored.astype(np.uint16) == value % 65536)] = AIR_HU
    return without_padding(hu)


def _decoded(source: Slice) -> NDArray[Any]:
    header = source.header
    if source.pixels_at is None:
        return pixel_array(pydicom.dcmread(source.path), index=source.frame)
    plain = uid.ImplicitVRLittleEndian if header.original_encoding[0] else uid.ExplicitVRLittleEndian
    syntax = header.file_meta.get("TransferSyntaxUID") or plain
    options = as_pixel_options(header, pixel_keyword="PixelData", pixel_vr="OW")
    with source.path.open("rb") as file:
        file.seek(source.pixels_at)
        if syntax in uid.JPEGTransferSyntaxes:
            frame = get_frame(file, source.frame, number_of_frames=options["number_of_frames"])
            return _decoded_by_gdcm(frame, header, syntax)
        try:
            decoder = get_decoder(syntax)
        except NotImplementedError:
            decoder = None
        if decoder is None or not decoder.is_available:
            raise ScanError(
                f"{source.path} is compressed as {syntax.name!r}, which cannot be decoded here. "
                "Export the series uncompressed."
            )
        return decoder.as_array(file, index=source.frame, raw=True, **options)[0]


def _check_jpeg(frame: bytes, header: pydicom.Dataset) -> None:
    """GDCM can crash the process on a JPEG that is cut short or contradicts its DICOM header."""
    at = 2
    while (segment := struct.unpack_from(">HH", frame, at))[0] not in _JPEG_FRAME_MARKERS:
        at += 1 if segment[0] == 0xFFFF else 2 + segment[1]
    bits, *size = struct.unpack_from(">BHHB", frame, at + 4)
    fits = header.BitsAllocated - 8 < bits <= header.BitsAllocated and size == [header.Rows, header.Columns, 1]
    if not (fits and frame.startswith(b"\xff\xd8") and b"\xff\xd9" in frame[-8:]):
        raise DamagedFileError


def _decoded_by_gdcm(frame: bytes, header: pydicom.Dataset, syntax: uid.UID) -> NDArray[Any]:
    """pydicom's decoders for lossless and 12-bit JPEG are GPL or a second GDCM, so SimpleITK's is used.

    It only reads files, and rescales what it reads, so it is given one that holds this frame and nothing else.
    """
    _check_jpeg(frame, header)
    bare = pydicom.Dataset()
    bare.ensure_file_meta()
    bare.file_meta.TransferSyntaxUID = syntax
    bare.SOPClassUID, bare.SOPInstanceUID = uid.SecondaryCaptureImageStorage, "2.25.1"
    for keyword in _PIXEL_KEYWORDS:
        setattr(bare, keyword, header[keyword].value)
    bare.PhotometricInterpretation, bare.HighBit = "MONOCHROME2", header.BitsStored - 1
    bare.add_new("PixelData", "OB", encapsulate([frame]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "frame.dcm"
        bare.save_as(path, enforce_file_format=True)
        return sitk.GetArrayFromImage(sitk.ReadImage(str(path), imageIO="GDCMImageIO"))[0]
