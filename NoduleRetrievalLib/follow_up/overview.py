"""A whole scan in the coarse form in which it is registered."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from scipy import ndimage

from ..scans.ct_box import CtBox
from ..scans.scan import Scan
from ..scans.voi import as_point

FINE_MM = 2.0
BRIGHTEST_HU = -200
"""All tissue is made alike, so that the lungs are followed and not the ribs that they slide on."""
TISSUE_HU = -400
NARROWEST_BODY_MM = 150
"""A narrower scan is a box from within the chest, so all its air is lung."""
UNKNOWN_HU = -1e6
"""Stands outside the scan. What is interpolated from it is far below any real value."""


@dataclass(frozen=True, eq=False)
class Level:
    """The scan at one spacing."""

    ct: CtBox
    image: sitk.Image
    """The same values, with `UNKNOWN_HU` outside the scan."""

    @classmethod
    def of(cls, ct: CtBox) -> "Level":
        """The level of a box whose voxels are cubes."""
        return cls(ct, ct.image(np.where(ct.covered, ct.hu, np.float32(UNKNOWN_HU))))


@dataclass(frozen=True, eq=False)
class Overview:
    """A scan at 2 mm, which shows the vessels, and at 4 mm."""

    fine: Level
    coarse: Level


def overview_of(scan: Scan) -> Overview:
    """Resample and smooth a scan, so that its kernel, noise and slices matter little."""
    fine = scan.whole_volume(FINE_MM)
    np.minimum(fine.hu, BRIGHTEST_HU, out=fine.hu)
    for axis in range(3):
        _smooth(fine.hu.swapaxes(0, axis))
    return Overview(Level.of(fine), Level.of(halved(fine)))


def halved(ct: CtBox) -> CtBox:
    """The box with voxels of twice the size."""
    factors = np.minimum(ct.hu.shape[::-1], 2).tolist()
    image = sitk.BinShrink(ct.image(), factors)
    covered = ct.covered[::2, ::2, ::2]
    hu = sitk.GetArrayFromImage(image)
    depth, height, width = hu.shape
    spacing_mm = as_point(np.multiply(ct.spacing_mm, 2))
    return CtBox(hu, image.GetOrigin(), spacing_mm, covered[:depth, :height, :width])


def lungs_of(ct: CtBox) -> NDArray[np.bool_]:
    """Roughly, the air that has thick tissue both in front of it and behind it."""
    air = (ct.hu < TISSUE_HU) & ct.covered
    if ct.hu.shape[1] * ct.spacing_mm[1] < NARROWEST_BODY_MM:
        return air
    thick = ndimage.minimum_filter(ct.hu >= TISSUE_HU, size=(1, 3, 3))
    in_front = np.logical_or.accumulate(thick, axis=1)
    behind = np.logical_or.accumulate(thick[:, ::-1], axis=1)[:, ::-1]
    return air & in_front & behind


def _smooth(hu: NDArray[np.float32]) -> None:
    """Average in place along the first axis, with weights of 1, 2 and 1."""
    pairs = hu[1:] + hu[:-1]
    np.add(pairs[1:], pairs[:-1], out=hu[1:-1])
    hu[1:-1] *= 0.25
