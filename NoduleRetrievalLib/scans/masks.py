"""Masks that users bring: their labels, and their place on the scan."""

import os
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..errors import MaskError
from .grid import Grid, corners
from .images import as_volume, image_suffix, read_image
from .labels import NamedMask, bounding_box, labels_of, separate_nodules
from .levels import with_count
from .limits import MAX_MASK_MM
from .names import distinct
from .sampling import sample_cube
from .scan import FRAME_OF_REFERENCE_KEY, Scan
from .voi import VOI_SIZE_MM, Voi, as_point

__all__ = ["NamedMask", "mask_on_voi", "read_masks"]

_MARGIN_MM = 4
_EMPTY = "The mask is empty. Draw the nodule, or give a seed instead."
_OUTSIDE = "The mask lies outside the scan. Check that it was drawn on this scan, and that its header is right."


def read_masks(source: str | os.PathLike[str] | sitk.Image, label: str | None = None) -> list[NamedMask]:
    """The nodules in a label map, a `.seg.nrrd`, or a DICOM SEG file or folder: at least one, with distinct names.

    `label` keeps those with that name, or else with that label value or segment number.
    """
    found = _numbered(source)
    if not found:
        raise MaskError(_EMPTY)
    names = distinct(mask.name for _, mask in found)
    masks = [NamedMask(name, mask.image) for name, (_, mask) in zip(names, found, strict=True)]
    if label is None:
        return [part for mask in masks for part in _parts(mask)]
    label = str(label).strip()
    chosen = [mask for mask in masks if mask.name == label]
    chosen = chosen or [mask for mask, (number, _) in zip(masks, found, strict=True) if number == label]
    parts = [part for mask in chosen for part in _parts(mask)] or [
        part for mask in masks if label.startswith(mask.name) for part in _parts(mask) if part.name == label
    ]
    if not parts:
        raise MaskError(f"The mask has no label {label!r}. Choose from {', '.join(map(repr, names))}.")
    return parts


def mask_on_voi(scan: Scan, mask_image: sitk.Image) -> tuple[Voi, NDArray[np.float32]]:
    """A cube of the scan that holds the whole mask, and the mask on it, with its volume kept."""
    _check_frame(scan, mask_image)
    image = as_volume(mask_image, "The mask", MaskError)
    voxels = sitk.GetArrayViewFromImage(image)
    box = bounding_box(voxels)
    if box is None or not (inside := np.pad(voxels[box] > 0, 1)).any():
        raise MaskError(_EMPTY)
    whole = Grid.of(image)
    slices = whole.to_lps([(box[2].start - 1, box[1].start - 1, k) for k in range(box[0].start - 1, box[0].stop + 1)])
    grid = Grid(inside.shape[::-1], whole.steps_lps, slices)
    around = grid.to_lps(corners((0.5, 0.5, 0.5), np.array(grid.size_ijk) - 1.5))
    extent = float(np.ptp(around, axis=0).max())
    if extent > MAX_MASK_MM:
        raise MaskError(f"The mask spans {extent:.0f} mm, over the limit of {MAX_MASK_MM} mm. Outline one nodule.")
    size = max(VOI_SIZE_MM, 2 * int(np.ceil(extent / 2)) + _MARGIN_MM)
    voi = scan.voi(as_point(around.mean(axis=0)), size)
    level, _ = sample_cube(grid, lambda part: inside[part].astype(np.float32), voi.origin_lps, size)
    volume_mm3 = np.count_nonzero(inside) * abs(np.linalg.det(np.vstack([grid.steps_lps, slices[1] - slices[0]])))
    if np.count_nonzero(level) < volume_mm3:
        # Voxels finer than the lattice can slip between its points.
        nearest = tuple(np.rint(voi.to_index(grid.to_lps(np.argwhere(inside)[:, ::-1]))).astype(int).T)
        level[nearest] = level[nearest].clip(min=0.01)
    level = with_count(level, volume_mm3)
    if not voi.covered.all():
        if voi.covered[level >= 0.5].mean() < 0.5:
            raise MaskError(_OUTSIDE)
        level[~voi.covered] = 0
    return voi, level


def _numbered(source: str | os.PathLike[str] | sitk.Image) -> list[tuple[str, NamedMask]]:
    if isinstance(source, sitk.Image):
        return labels_of(source)
    path = Path(source)
    if image_suffix(path):
        return labels_of(read_image(path, MaskError))
    from .dicom.segments import read_segments

    return read_segments(path)


def _parts(mask: NamedMask) -> list[NamedMask]:
    parts = separate_nodules(mask)
    if mask.image.HasMetaDataKey(FRAME_OF_REFERENCE_KEY):
        for part in parts:
            part.image.SetMetaData(FRAME_OF_REFERENCE_KEY, mask.image.GetMetaData(FRAME_OF_REFERENCE_KEY))
    return parts


def _check_frame(scan: Scan, mask: sitk.Image) -> None:
    frame = scan.info.frame_of_reference_uid
    if frame and mask.HasMetaDataKey(FRAME_OF_REFERENCE_KEY) and mask.GetMetaData(FRAME_OF_REFERENCE_KEY) != frame:
        raise MaskError("The DICOM segmentation belongs to another scan: their frames of reference differ.")
