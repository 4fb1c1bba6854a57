"""Thumbnails: one slice through a nodule with its marks."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from .outlined import SOLID_COLOUR, OutlinedNodule
from .sections import PLANES, OutlinedBox, Section, Voxels, outlined_box

LUNG_WINDOW = (1500.0, -600.0)
SOFT_TISSUE_WINDOW = (400.0, 40.0)
"""Width and level in HU."""
SCALE_BAR_MM = 10

# The palette's entries up to white are greys.
_WHITE, _SOLID, _OUTLINE = 253, 254, 255
_GREYS = np.linspace(0, 255, _WHITE + 1).astype(int).repeat(3).tolist()


def planes_png(
    outlined: OutlinedNodule,
    planes: Sequence[str],
    size_px: int,
    window: tuple[float, float] = LUNG_WINDOW,
) -> bytes:
    """Square pictures of the whole nodule in these planes, side by side, each with a scale bar."""
    box = outlined_box(outlined, outlined.field_mm)
    pictures = [_picture(outlined, box, PLANES.index(plane), size_px, window) for plane in planes]
    for later in pictures[1:]:
        later[:, 0] = 0
    image = Image.fromarray(np.hstack(pictures))
    image.putpalette([*_GREYS, *SOLID_COLOUR, *outlined.colour])
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def _picture(
    outlined: OutlinedNodule,
    box: OutlinedBox,
    axis: int,
    size_px: int,
    window: tuple[float, float],
) -> NDArray[np.uint8]:
    """One plane, as entries of the palette."""
    box = box.one_slice(axis, outlined.through_lps)
    section = Section(box.ct, axis)
    corner_mm = section.to_picture_mm(box.middle_lps) - outlined.field_mm / 2
    px_per_mm = size_px / outlined.field_mm

    def enlarged(voxels: Voxels, outside: float) -> Voxels:
        (pixels,) = section.slices(voxels)
        return _enlarged(pixels, corner_mm / section.pixel_mm, outlined.field_mm / section.pixel_mm, size_px, outside)

    inside = enlarged(box.level, 0) >= 0.5
    if outlined.scan is None:
        brightness = np.where(inside, 0.35, 0.08)
    else:
        width_hu, level_hu = window
        brightness = (enlarged(box.ct.hu, level_hu - width_hu / 2) - level_hu) / width_hu + 0.5
    entries = np.rint(_WHITE * brightness.clip(0, 1)).astype(np.uint8)
    entries[_rim(inside)] = _OUTLINE
    if box.solid_level is not None:
        entries[_rim(enlarged(box.solid_level, 0) >= 0.5)] = _SOLID

    picture = Image.fromarray(entries)
    draw = ImageDraw.Draw(picture)
    if axis == 0:
        for ends_lps in outlined.axes_lps:
            ends_px = (section.to_picture_mm(ends_lps) - corner_mm) * px_per_mm
            draw.line(ends_px.ravel().tolist(), fill=_OUTLINE)
    bar_px = round(SCALE_BAR_MM * px_per_mm)
    draw.rectangle((5, size_px - 9, 6 + bar_px, size_px - 6), fill=_WHITE, outline=0)
    return np.array(picture)


def _enlarged(
    pixels: Voxels, corner: NDArray[np.float64], extent: NDArray[np.float64], size_px: int, outside: float
) -> Voxels:
    """A part of a slice, given in pixels as x and y. It may reach beyond the slice."""
    margin = int(extent.max())
    padded = Image.fromarray(np.pad(pixels, margin, constant_values=outside))
    left, top = corner + margin
    part = (left, top, left + extent[0], top + extent[1])
    return np.asarray(padded.resize((size_px, size_px), Image.Resampling.BICUBIC, part))


def _rim(inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The pixels just outside a region."""
    padded = np.pad(inside, 1)
    beside = padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]
    return beside & ~inside
