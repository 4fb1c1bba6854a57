"""What a radiologist reads first: size, density, type and setting."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..scans.boxes import bounding_box, box_around
from ..scans.scan import Scan
from ..scans.voi import Point
from ..segmentation.nodule import Nodule
from .axes import axes_in, largest_axes
from .calcium import calcium_of, pattern_of
from .density import core_hu
from .nodule_type import makeup_of
from .pleura import REACH_MM, WALL_MM, pleural_distance
from .region import Region, region_of

MEASUREMENT_VERSION = 3
"""Changes whenever a measurement would, so that libraries measure their cases again."""

_SURROUNDINGS_MM = REACH_MM + WALL_MM // 2 + 2
_CALCIUM_MARGIN_MM = 3


@dataclass(frozen=True)
class Measurements:
    """Size, density, type and setting, in millimetres and HU. Positions are LPS."""

    volume_mm3: float
    long_axis_mm: float
    """The greatest diameter in any axial slice."""
    short_axis_mm: float
    """The longest chord at right angles to it, in the same slice."""
    mean_diameter_mm: float
    """The mean of the two axes."""
    mean_hu: float
    """Over the whole mask. The rim blurs with the lung, so this is not the tissue's density."""
    nodule_type: str
    """One of `choices.NODULE_TYPES`."""
    solid_diameter_mm: float | None
    """The axial long axis of the largest solid core; None unless the nodule is part-solid."""
    long_axis_lps: tuple[Point, Point]
    short_axis_lps: tuple[Point, Point]

    largest_diameter_mm: float | None = None
    """The greatest diameter in any axial, coronal or sagittal slice."""
    largest_short_axis_mm: float | None = None
    """The longest chord at right angles to that, in the same slice."""
    largest_plane: str = "axial"
    """That slice's plane: `axial`, `coronal` or `sagittal`."""
    core_hu: float | None = None
    """The mean of the voxels that are clear of partial volume; None if there are none."""
    solid_share: float | None = None
    """Of the volume: 1 in a solid nodule, 0 in a non-solid one."""
    solid_largest_diameter_mm: float | None = None
    """As `largest_diameter_mm`, of the largest solid core; None unless the nodule is part-solid."""
    solid_mean_diameter_mm: float | None = None
    """The mean of that and the short axis in its plane."""
    calcified_share: float = 0.0
    """Of the volume."""
    calcification_pattern: str | None = None
    """`solid`, `central`, `laminated`, `popcorn` or `non-central`; None if the pixels show none."""
    cavitary: bool = False
    pleural_contact: bool = False
    """With the chest wall, the mediastinum or the diaphragm. Fissures are not found."""
    pleural_distance_mm: float | None = None
    """The gap to the nearest of those: 0 at contact, and None if it is over 10 mm."""


def measure(scan: Scan, nodule: Nodule) -> Measurements:
    """Measure a nodule of any size.

    Args:
        scan: The scan that the nodule was outlined on.
        nodule: From a click or from a mask.

    Returns:
        Sizes and densities from the scan's own voxels. Calcium, cavities and the pleura are found
        at 1 mm, so that one set of thresholds serves all scans.
    """
    region = region_of(scan, nodule)
    makeup = makeup_of(nodule, region, scan.info.slice_thickness_mm)
    axial = axes_in(region, "axial")
    largest = largest_axes(region, axial)
    is_solid = makeup.nodule_type == "solid"

    hu, mask = _surroundings(scan, nodule)
    pleural_distance_mm = pleural_distance(hu, mask)
    calcified_share, pattern = _calcification(hu, mask)

    measurements = Measurements(
        volume_mm3=region.volume_mm3,
        long_axis_mm=axial.long_mm,
        short_axis_mm=axial.short_mm,
        mean_diameter_mm=axial.mean_mm,
        mean_hu=float(region.ct.hu[region.mask].mean(dtype=np.float64)),
        nodule_type=makeup.nodule_type,
        solid_diameter_mm=None,
        long_axis_lps=axial.long_lps,
        short_axis_lps=axial.short_lps,
        largest_diameter_mm=largest.long_mm,
        largest_short_axis_mm=largest.short_mm,
        largest_plane=largest.plane,
        core_hu=core_hu(region, scan.info.slice_thickness_mm, tissue_only=is_solid),
        solid_share=float(is_solid),
        calcified_share=calcified_share,
        calcification_pattern=pattern,
        cavitary=makeup.cavitary,
        pleural_contact=pleural_distance_mm == 0,
        pleural_distance_mm=pleural_distance_mm,
    )
    if makeup.solid is None:
        return measurements
    return _with_solid_component(measurements, makeup.solid)


def _with_solid_component(whole: Measurements, solid: Region) -> Measurements:
    axial = axes_in(solid, "axial")
    largest = largest_axes(solid, axial)
    return replace(
        whole,
        solid_diameter_mm=min(axial.long_mm, whole.long_axis_mm),
        solid_share=min(solid.volume_mm3 / whole.volume_mm3, 1.0),
        solid_largest_diameter_mm=largest.long_mm,
        solid_mean_diameter_mm=largest.mean_mm,
    )


def _surroundings(scan: Scan, nodule: Nodule) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """The HU and the mask at 1 mm, with room for the pleura, which the nodule's VOI may lack."""
    size_mm = int(np.ptp(nodule.voxels_zyx, axis=0).max()) + 2 * _SURROUNDINGS_MM
    voi = nodule.voi
    if size_mm > len(voi.hu):
        voi = scan.voi(voi.centre_lps, size_mm, anchor_lps=voi.origin_lps)
    voxels = nodule.voxels_zyx + np.rint(voi.to_index(nodule.voi.origin_lps)).astype(int)
    mask = np.zeros(voi.hu.shape, bool)
    mask[tuple(voxels.T)] = True
    box = box_around(voxels, mask.shape, _SURROUNDINGS_MM)
    return voi.hu[box], mask[box]


def _calcification(hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> tuple[float, str | None]:
    """The calcified share and the pattern."""
    box = bounding_box(mask, _CALCIUM_MARGIN_MM)
    hu, mask = hu[box], mask[box]
    calcium = calcium_of(hu, mask)
    return float(calcium[mask].mean()), pattern_of(hu, mask, calcium)
