"""The soft tissue around a click, at a scale on which vessels vanish and a mass is small."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..scans.scan import Scan
from ..scans.voi import Point
from .classic_attachments import spread_directions
from .nodule import Nodule

BOX_MM = 230
VOXEL_MM = 3.0
TISSUE_ABOVE_HU = -450
ROOM_AIR_BELOW_HU = -945
LARGEST_CAVITY_MM3 = 400_000
THICK_MM = 7.5
"""Tissue is thick where it holds a ball of this radius."""
CLICK_SLACK_MM = 4.0
RAY_COUNT = 100
RAY_REACH = 2.5
"""How far rays run from a point, in multiples of its depth in the tissue."""
CENTRES_TRIED = 60


class Bulk:
    """A coarse box of CT around a click. Air that tissue encloses, a cavity, counts as tissue."""

    def __init__(self, scan: Scan, click_lps: Point) -> None:
        self.box = scan.coarse_box(click_lps, BOX_MM, VOXEL_MM)
        self.click_zyx = self.box.to_index(click_lps)
        dense = self.box.hu > TISSUE_ABOVE_HU
        self.tissue = dense | _cavities(~dense)
        self.depth_mm: NDArray[np.float64] = ndimage.distance_transform_edt(self.tissue, VOXEL_MM)

    @classmethod
    def under(cls, scan: Scan, nodule: Nodule) -> "Bulk":
        """As if clicked where the outline lies deepest in tissue: there a tongue joins its mass."""
        bulk = cls(scan, nodule.core_lps)
        voxels_zyx = bulk.box.to_index(nodule.voi.to_lps(nodule.voxels_zyx))
        depths_mm = ndimage.map_coordinates(bulk.depth_mm, voxels_zyx.T, order=1)
        bulk.click_zyx = voxels_zyx[depths_mm.argmax()]
        return bulk

    @cached_property
    def centres_zyx(self) -> NDArray[np.intp]:
        """The centres of thick balls of tissue that reach the click, deepest first."""
        thick = self.depth_mm >= THICK_MM
        voxels = np.argwhere(thick)
        depths = self.depth_mm[thick]
        distances = np.linalg.norm(voxels - self.click_zyx, axis=1) * VOXEL_MM
        # The corners and lobes of a mass stand out from the largest ball in it.
        reaching = distances <= 1.25 * depths + CLICK_SLACK_MM
        return np.asarray(voxels[reaching][np.argsort(-depths[reaching], kind="stable")])

    @property
    def thickness_mm(self) -> float:
        """The diameter of the largest such ball; zero if the click is in no thick tissue."""
        if not len(self.centres_zyx):
            return 0.0
        return 2 * float(self.depth_mm[tuple(self.centres_zyx[0])])

    def lung_share(self) -> float:
        """The share of directions in which lung is near, from the freest of the deep centres.

        It is 1 for a ball in the lung, and about 0.3 for the chest wall.
        """
        depths = self.depth_mm[tuple(self.centres_zyx.T)]
        deep = np.flatnonzero(depths >= 0.35 * self.thickness_mm)
        tried = deep[:: len(deep) // CENTRES_TRIED + 1]
        steps = np.linspace(1, RAY_REACH, 12)[:, None, None]
        rays = (steps * spread_directions(RAY_COUNT)).T / VOXEL_MM
        lung = self._lung()
        share = 0.0
        for index in tried:
            points = self.centres_zyx[index][:, None, None] + rays * depths[index]
            in_lung = ndimage.map_coordinates(lung, points, order=0)
            share = max(share, float(in_lung.any(axis=1).mean()))
        return share

    def free_part(self) -> NDArray[np.bool_] | None:
        """The tissue at the click without its vessels; None if it joins the rest of the body."""
        parts, _ = ndimage.label(self.depth_mm > 1.5 * VOXEL_MM, np.ones((3, 3, 3)))
        core = parts == parts[tuple(self.centres_zyx[0])]
        part = ndimage.binary_dilation(core, np.ones((3, 3, 3)))
        scanned = ndimage.binary_erosion(self.box.covered)
        if (part & ~scanned).any():
            return None
        return np.asarray(part)

    def _lung(self) -> NDArray[np.bool_]:
        """The air in the box, less the air around the patient, which is emptier than lung."""
        air = ~self.tissue & self.box.covered
        parts, count = ndimage.label(ndimage.binary_erosion(air))
        mean_hu = ndimage.mean(self.box.hu, parts, np.arange(count + 1))
        outside = mean_hu < ROOM_AIR_BELOW_HU
        outside[0] = False
        return np.asarray(air & ~ndimage.binary_dilation(outside[parts], iterations=2))


def _cavities(air: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Pockets of air that are enclosed but for narrow airways, and smaller than a lung."""
    cores = ndimage.binary_erosion(air, border_value=1)
    parts, _ = ndimage.label(cores)
    is_open = np.bincount(parts.ravel()) * VOXEL_MM**3 > LARGEST_CAVITY_MM3
    for axis in range(3):
        is_open[parts.take((0, -1), axis)] = True
    is_open[0] = False
    near_open_air = ndimage.binary_dilation(is_open[parts], iterations=3, mask=air)
    return np.asarray(air & ~near_open_air)
