"""Solid, part-solid or non-solid. The thresholds were chosen against readers' texture ratings."""

from dataclasses import dataclass

import numpy as np

from ..scans.voxels import percentiles
from ..segmentation.nodule import Nodule
from .cavities import CAVITARY_SHARE, cavity_share
from .density import SOLID_EDGE_HU, tissue_values
from .region import Region
from .solid import solid_component

DIAMETERS_MM = (4, 8)
SOLID_HU = (-450, -350)
"""What three quarters of a solid nodule's inside exceed at those diameters."""
THIN_DIAMETERS_MM = (4, 10)
THIN_SOLID_HU = (-350, -200)
"""With a quarter above this and no core, a nodule is solid but flat, or generously outlined."""
USUAL_SLICE_MM = 2.5
"""The thickest slices on which those were chosen."""
DIMMING_HU_PER_MM = 50
DIMMED_SLICES = (1.5, 3)
"""Thicker slices dim a nodule in full up to the first of these sizes, and not from the second."""
LEAST_PART_SOLID_MM = 6
LEAST_CAVITY_MM3 = 50
"""In a solid nodule, however large."""


@dataclass(frozen=True, eq=False)
class Makeup:
    """What a nodule consists of."""

    nodule_type: str
    """One of `choices.NODULE_TYPES`."""
    cavitary: bool = False
    solid: Region | None = None
    """The solid component; None unless the nodule is part-solid."""


def makeup_of(nodule: Nodule, region: Region, thickness_mm: float) -> Makeup:
    """The type of a nodule, given its region. A cavity or cyst takes the type of its wall."""
    air_share = cavity_share(nodule)
    if air_share >= CAVITARY_SHARE:
        (wall_hu,) = percentiles(nodule.voi.hu[nodule.mask], 90)
        return Makeup("solid" if wall_hu > SOLID_EDGE_HU else "non-solid", cavitary=True)

    diameter_mm, inside_hu = tissue_values(nodule)
    dimming_hu = _dimming(diameter_mm, thickness_mm)
    low_hu, high_hu = np.add(percentiles(inside_hu, 25, 75), dimming_hu)
    if low_hu > np.interp(diameter_mm, DIAMETERS_MM, SOLID_HU):
        return Makeup("solid", cavitary=bool(air_share * region.volume_mm3 >= LEAST_CAVITY_MM3))
    if diameter_mm >= LEAST_PART_SOLID_MM:
        solid = solid_component(region)
        if solid is not None:
            return Makeup("part-solid", solid=solid)
    if high_hu > np.interp(diameter_mm, THIN_DIAMETERS_MM, THIN_SOLID_HU):
        return Makeup("solid")
    return Makeup("non-solid")


def _dimming(diameter_mm: float, thickness_mm: float) -> float:
    """By how many HU slices thicker than usual darken a solid nodule."""
    extra_mm = max(thickness_mm - USUAL_SLICE_MM, 0)
    affected_share = np.interp(diameter_mm / thickness_mm, DIMMED_SLICES, (1, 0))
    return float(DIMMING_HU_PER_MM * extra_mm * affected_share)
