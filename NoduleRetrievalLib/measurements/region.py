"""A nodule's outline on the scan's own voxels: what is measured, shown and saved."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..scans.ct_box import CtBox
from ..scans.levels import with_count
from ..scans.sampling import Lattice
from ..scans.scan import Scan
from ..scans.voxels import resampled
from ..segmentation.nodule import Nodule

PARTLY_INSIDE = (0.2, 0.8)
"""Between these levels the boundary passes through a 1 mm voxel, which then counts in part."""
MARGIN_MM = 3


@dataclass(frozen=True, eq=False)
class Region:
    """A part of a box of CT. It is never empty."""

    ct: CtBox
    level: NDArray[np.float32]
    """From 0 to 1 on the box's grid. The boundary lies at one half, between voxel centres."""
    volume_mm3: float
    """The mask has this volume, to the nearest whole voxel."""

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """The region's voxels."""
        return self.level >= 0.5


def region_of(scan: Scan, nodule: Nodule) -> Region:
    """The nodule on the voxels of the scan that it was outlined on."""
    low_lps = nodule.voi.to_lps(nodule.voxels_zyx.min(axis=0) - MARGIN_MM)
    high_lps = nodule.voi.to_lps(nodule.voxels_zyx.max(axis=0) + MARGIN_MM)
    ct = scan.native_box(low_lps, high_lps)
    if nodule.drawn is None:
        outline = nodule.voi.image(nodule.level)
        volume_mm3 = _outlined_volume(nodule)
    else:
        outline = nodule.drawn
        volume_mm3 = _drawn_volume(nodule.drawn, ct)

    level = resampled(outline, lattice_of(ct)) * ct.covered
    if not level.any():
        # All of it lies between two thick slices.
        level[tuple(np.rint(ct.to_index(nodule.core_lps)).astype(int))] = 1
    voxel_mm3 = float(np.prod(ct.spacing_mm))
    return Region(ct, with_count(level, volume_mm3 / voxel_mm3), volume_mm3)


def lattice_of(ct: CtBox) -> Lattice:
    """The box's voxel centres."""
    return Lattice(ct.origin_lps, ct.spacing_mm, ct.hu.shape)


def _outlined_volume(nodule: Nodule) -> float:
    outside, inside = PARTLY_INSIDE
    level = nodule.level[nodule.box(margin=2)].astype(np.float64)
    shares = np.clip((level - outside) / (inside - outside), 0, 1)
    return round(float(shares.sum()), 2)


def _drawn_volume(drawn: sitk.Image, ct: CtBox) -> float:
    """The volume of the drawn voxels that the scan covers."""
    inside = sitk.GetArrayViewFromImage(drawn) > 0
    if not ct.covered.all():
        covered = sitk.Resample(ct.image(ct.covered), drawn, interpolator=sitk.sitkNearestNeighbor)
        inside &= sitk.GetArrayViewFromImage(covered) > 0
    shear = abs(np.linalg.det(np.reshape(drawn.GetDirection(), (3, 3))))
    voxel_mm3 = np.prod(drawn.GetSpacing()) * shear
    return float(max(np.count_nonzero(inside), 1) * voxel_mm3)
