"""Lattices that follow the nodule, so that its outline depends on its voxels alone.

A segmenter's boundary moves a little with the 1 mm lattice that the scan is resampled to. A lattice
fixed to the scan's corner would let a crop change the volume by several per cent.
"""

from collections.abc import Callable

import numpy as np
import SimpleITK as sitk

from ..errors import NoNoduleError
from ..scans.scan import Scan
from ..scans.voi import VOI_SIZE_MM, Point, Voi, as_point
from .nodule import Nodule

LARGE_MM = 20
"""From this extent, a VOI around the click has no room to centre a window on the nodule."""


def voi_around(scan: Scan, point_lps: Point, size_mm: int = VOI_SIZE_MM) -> Voi:
    """The cube whose middle is exactly at the point, except along axes that are at 1 mm already."""
    return scan.voi(point_lps, size_mm, anchor_lps=as_point(np.add(point_lps, 0.5)))


def on_own_lattice(scan: Scan, nodule: Nodule, refine: Callable[[Voi, Nodule], Nodule]) -> Nodule:
    """Outline the nodule again on the lattice around its centroid, wherever the click was.

    It stays as it is if it is small and needs no resampling, or if that look loses it or cuts it off.
    """
    if scan.axes_at_1_mm.all() and nodule.extent_mm < LARGE_MM:
        return nodule
    voi = voi_around(scan, _centroid_lps(nodule), len(nodule.level))
    level = sitk.Resample(nodule.voi.image(nodule.level), voi.image())
    moved = Nodule(voi, sitk.GetArrayFromImage(level), nodule.source, nodule.warnings)
    if not moved.mask.any() or moved.touches_voi_edge:
        return nodule
    try:
        refined = refine(voi, moved)
    except NoNoduleError:
        return nodule
    if refined.touches_voi_edge:
        return nodule
    return refined


def _centroid_lps(nodule: Nodule) -> Point:
    """Weighted by the level, which moves smoothly where whole voxels would jump."""
    voxels_zyx = np.argwhere(nodule.level > 0)
    weights = nodule.level[nodule.level > 0]
    return as_point(nodule.voi.to_lps(np.average(voxels_zyx, axis=0, weights=weights)))
