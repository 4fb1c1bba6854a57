"""DICOM segmentation objects as masks."""

import os
from contextlib import suppress
from pathlib import Path

import highdicom
import numpy as np
import SimpleITK as sitk

from ...errors import MaskError
from ..images import check_geometry
from ..labels import NamedMask, cropped
from ..limits import MAX_LABELS, check_size
from ..scan import FRAME_OF_REFERENCE_KEY
from .files import DamagedFileError, files_below, parsing
from .headers import read_header


def read_segments(path: Path) -> list[tuple[str, NamedMask]]:
    """Each segment that is not empty, after its number, from a SEG file or all those below a folder."""
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for overlong names and closed folders.
        raise MaskError(f"There is no file or folder {path}.")
    files = [file for file in files_below(path, MaskError) if _may_be_segmentation(file, alone=file == path)]
    if not files:
        raise MaskError(f"{path} holds no mask. Give a NRRD, NIfTI or MetaImage label map, or a DICOM SEG object.")
    masks = []
    for file in files:
        try:
            with parsing():
                masks += _segments(file)
        except DamagedFileError as error:
            raise MaskError(f"{file} is truncated or damaged. Copy or export it again.") from error
    return masks


def _may_be_segmentation(file: Path, alone: bool) -> bool:
    with suppress(DamagedFileError):
        header = read_header(file)
        return header is not None and header.kind == "SEG"
    return alone


def _segments(file: Path) -> list[tuple[str, NamedMask]]:
    seg = highdicom.seg.segread(file, lazy_frame_retrieval=True)
    check_size((seg.Columns, seg.Rows, seg.number_of_frames), str(file), MaskError)
    if seg.number_of_segments > MAX_LABELS:
        raise MaskError(f"{file} holds {seg.number_of_segments} segments, over the limit of {MAX_LABELS}.")
    geometry = seg.get_volume_geometry()
    if geometry is None:
        raise MaskError(f"{file} has frames that do not form an even stack. Export the segmentation as NRRD.")
    check_size(geometry.spatial_shape[::-1], str(file), MaskError)
    # highdicom's axes are the array's: slices, rows, columns.
    like = sitk.Image(1, 1, 1, sitk.sitkUInt8)
    like.SetOrigin(geometry.position)
    like.SetSpacing(geometry.spacing[::-1])
    like.SetDirection(geometry.direction[:, ::-1].ravel().tolist())
    check_geometry(like, "The mask", MaskError)
    masks = []
    for number in seg.segment_numbers:
        share = seg.get_volume(segment_numbers=[number]).array[..., 0]
        image = cropped(np.asarray(share >= 0.5), like)
        if image is not None:
            if frame := seg.get("FrameOfReferenceUID"):
                image.SetMetaData(FRAME_OF_REFERENCE_KEY, str(frame))
            masks.append((str(number), NamedMask(str(seg.get_segment_description(number).segment_label), image)))
    return masks
