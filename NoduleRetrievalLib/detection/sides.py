"""Telling the left lung from the right, wherever the patient lies and if one lung is missing."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..scans.ct_box import CtBox
from ..scans.voxels import grown, shrunk

Mask = NDArray[np.bool_]

CROP_MM = 120
"""A box that is narrower than this shows too little of the body to tell its sides."""
BODY_MM = 220
"""A box that is wider than this shows enough of the body to find its middle."""
TISSUE_HU = -200
BONE_HU = 130
SPINE_MM = 30
LEAST_SPINE_SHARE = 0.4
"""How much of a column of `SPINE_MM` through all the lungs' slices is bone, at the spine."""
SPINE_OFFSET_MM = 60
"""How far from the middle of the body the spine is looked for."""
JOINED_SHARE = 0.3
"""A piece with this much of itself on each side of the midline is both lungs."""
EROSIONS = 2


def is_crop(ct: CtBox) -> bool:
    """Whether the box is a small part of its slices."""
    _, rows, columns = ct.hu.shape
    return min(columns * ct.spacing_mm[0], rows * ct.spacing_mm[1]) < CROP_MM


def split_sides(ct: CtBox, aerated: Mask) -> dict[str | None, Mask]:
    """The lungs' air by side; a side without lung is left out. Under None if it cannot be told."""
    midline = _midline_column(ct, aerated)
    if midline is None:
        return {None: aerated}
    left_of_midline = np.broadcast_to(np.arange(aerated.shape[2]) > midline, aerated.shape)
    left, right = _cores_by_side(aerated, left_of_midline)
    for _ in range(2 * EROSIONS):
        left = grown(left) & aerated & ~right
        right = grown(right) & aerated & ~left
    rest = aerated & ~left & ~right
    left |= rest & left_of_midline
    right |= rest & ~left_of_midline

    sides: dict[str | None, Mask] = {}
    for side, lung in (("left", left), ("right", right)):
        if lung.any():
            sides[side] = lung
    return sides


def _cores_by_side(aerated: Mask, left_of_midline: Mask) -> tuple[Mask, Mask]:
    """A lung may cross the midline, so each piece goes whole to the side of most of it."""
    cores = aerated
    for _ in range(EROSIONS):
        cores = shrunk(cores)
    pieces, count = ndimage.label(cores)
    sizes = np.bincount(pieces[cores], minlength=count + 1)
    sizes_on_left = np.bincount(pieces[cores & left_of_midline], minlength=count + 1)
    left_shares = sizes_on_left / sizes.clip(min=1)
    on_left = (left_shares > 1 - JOINED_SHARE)[pieces]
    joined = (np.abs(left_shares - 0.5) <= 0.5 - JOINED_SHARE)[pieces]
    left = cores & (on_left | (joined & left_of_midline))
    return left, cores & ~left


def _midline_column(ct: CtBox, aerated: Mask) -> float | None:
    """The column of the spine, or else of the middle of the body."""
    if is_crop(ct):
        return None
    step_mm = ct.spacing_mm[0]
    hu = ct.hu[aerated.any(axis=(1, 2))]
    tissue_by_column = np.count_nonzero(hu > TISSUE_HU, axis=(0, 1))
    body = np.flatnonzero(tissue_by_column > tissue_by_column.max() / 4)
    middle = None
    if body.size and (body[-1] - body[0]) * step_mm >= BODY_MM:
        middle = float(body[0] + body[-1]) / 2

    bone = (hu > BONE_HU).mean(axis=0)
    bone = ndimage.uniform_filter(bone, round(SPINE_MM / step_mm), mode="constant")
    # Contrast medium makes the heart, in front, as dense as bone.
    lung_rows = np.flatnonzero(aerated.any(axis=(0, 2)))
    bone[: (lung_rows[0] + lung_rows[-1]) // 2] = 0
    if middle is not None:
        offsets_mm = np.abs(np.arange(bone.shape[1]) - middle) * step_mm
        bone[:, offsets_mm > SPINE_OFFSET_MM] = 0
    if bone.max() < LEAST_SPINE_SHARE:
        return middle
    return float(bone.max(axis=0).argmax())
