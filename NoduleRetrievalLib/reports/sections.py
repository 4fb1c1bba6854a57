"""The slices of an outlined nodule in one plane, turned as radiologists view them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from ..scans.ct_box import CtBox
from ..scans.scan import Scan
from ..scans.voi import as_point
from .outlined import MarkedPlace, Pictured

PLANES = ("axial", "coronal", "sagittal")
"""In the order of the array axes that they cut."""

_MOST_VOXELS = 128
"""Along one side. A wide field of fine voxels is averaged down to this."""
_MARGIN_MM = 2

Voxels = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class OutlinedBox:
    """CT at the scan's own resolution, with the outlines' levels on the same voxels."""

    ct: CtBox
    middle_lps: NDArray[np.float64]
    """The middle of its pictures."""
    outline: sitk.Image | None
    """The outline's level on a grid of its own; None at a place without one."""
    solid: sitk.Image | None

    @cached_property
    def level(self) -> Voxels:
        """The outline on the CT's voxels."""
        return np.zeros_like(self.ct.hu) if self.outline is None else _level_on(self.ct, self.outline)

    @cached_property
    def solid_level(self) -> Voxels | None:
        """The solid component on the CT's voxels."""
        return None if self.solid is None else _level_on(self.ct, self.solid)

    def one_slice(self, axis: int, through_lps: ArrayLike) -> "OutlinedBox":
        """The slice across an array axis that lies nearest a point."""
        ct = self.ct
        number = Section(ct, axis).slice_at(through_lps)
        origin_lps = as_point(ct.to_lps(number * np.eye(3)[axis]))
        part = CtBox(ct.hu.take([number], axis), origin_lps, ct.spacing_mm, ct.covered.take([number], axis))
        return replace(self, ct=part)


@dataclass(frozen=True, eq=False)
class Section:
    """One plane of a box. Its pictures have x to the right and y downwards."""

    ct: CtBox
    axis: int
    """The array axis along which the slices follow each other."""

    def slices(self, voxels: Voxels) -> Voxels:
        """An array on the box's grid, indexed by slice, row and column."""
        stack = np.moveaxis(voxels, self.axis, 0)
        return stack if self.axis == 0 else stack[:, ::-1]

    @property
    def pixel_mm(self) -> NDArray[np.float64]:
        """A pixel's width and height."""
        return np.delete(self.ct.spacing_mm[::-1], self.axis)[::-1]

    def slice_at(self, point_lps: ArrayLike) -> int:
        """The number of the slice that lies nearest a point."""
        position = self.ct.to_index(point_lps)[self.axis]
        return int(np.clip(round(position), 0, self.ct.hu.shape[self.axis] - 1))

    def to_picture_mm(self, points_lps: ArrayLike) -> NDArray[np.float64]:
        """Points, one or many, as x and y from the top left corner of a slice."""
        row_and_column = np.delete(self.ct.to_index(points_lps), self.axis, axis=-1)
        if self.axis != 0:
            row_and_column[..., 0] = len(self.ct.hu) - 1 - row_and_column[..., 0]
        return np.asarray((row_and_column[..., ::-1] + 0.5) * self.pixel_mm)


def outlined_box(outlined: Pictured, field_mm: float) -> OutlinedBox:
    """The cube of this width about the nodule, as far as there is CT of it."""
    middle_lps = outlined.bounds_lps.mean(axis=0)
    if outlined.scan is None:
        voi = outlined.nodule.voi
        ct = CtBox(voi.hu, voi.origin_lps, (1, 1, 1), voi.covered)
    else:
        middle_lps = _moved_into(outlined.scan, middle_lps, field_mm)
        ct = _ct_around(outlined.scan, middle_lps, field_mm)
    if isinstance(outlined, MarkedPlace):
        return OutlinedBox(ct, middle_lps, None, None)
    nodule, measured, solid = outlined.nodule, outlined.measured, outlined.solid
    outline = measured.ct.image(measured.level) if measured else nodule.voi.image(nodule.level)
    return OutlinedBox(ct, middle_lps, outline, solid.ct.image(solid.level) if solid else None)


def _moved_into(scan: Scan, middle_lps: NDArray[np.float64], field_mm: float) -> NDArray[np.float64]:
    """The nearest middle for a picture that the scan fills, or that has all of the scan in its middle."""
    low_lps, high_lps = np.array(scan.bounds_lps)
    inset_mm = np.minimum(field_mm, high_lps - low_lps) / 2
    return np.clip(middle_lps, low_lps + inset_mm, high_lps - inset_mm)


def _ct_around(scan: Scan, middle_lps: NDArray[np.float64], field_mm: float) -> CtBox:
    reach_mm = field_mm / 2 + _MARGIN_MM
    low_lps, high_lps = scan.bounds_lps
    ct = scan.native_box(np.maximum(middle_lps - reach_mm, low_lps), np.minimum(middle_lps + reach_mm, high_lps))
    return ct if max(ct.hu.shape) <= _MOST_VOXELS else _coarser(ct)


def _coarser(ct: CtBox) -> CtBox:
    factors = np.ceil(np.array(ct.hu.shape[::-1]) / _MOST_VOXELS).astype(int)
    image = sitk.BinShrink(ct.image(), factors.tolist())
    hu = sitk.GetArrayFromImage(image)
    origin_lps, spacing_mm = as_point(image.GetOrigin()), as_point(image.GetSpacing())
    return CtBox(hu, origin_lps, spacing_mm, np.ones(hu.shape, bool))


def _level_on(ct: CtBox, level: sitk.Image) -> Voxels:
    resampled = sitk.Resample(level, ct.image(ct.covered), outputPixelType=sitk.sitkFloat32)
    return np.asarray(sitk.GetArrayFromImage(resampled))
