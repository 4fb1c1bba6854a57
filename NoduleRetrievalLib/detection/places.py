"""Where a nodule lies, in the terms of a report."""

from dataclasses import dataclass

import numpy as np

from ..measurements.pleura import REACH_MM, WALL_MM, pleural_distance, wall_of
from ..scans.scan import Scan
from ..scans.voi import Point, Voi, as_point
from ..scans.voxels import distances_to, grown, shrunk
from ..segmentation.nodule import Nodule
from .lobes import Lobes
from .lungs import SPACING_MM, Lungs

ZONES = ("lower", "middle", "upper")
LEAST_HEIGHT_MM = 120
CUT_OFF_SHARE = 0.35
"""Lungs whose first or last slice has this share of their largest go on well beyond the scan."""
PLEURA_REACHES_MM = (25, 45, 70)
ENCLOSED_STEPS = 4


@dataclass(frozen=True)
class Place:
    """Each field is None where the scan does not show it."""

    side: str | None
    """`left` or `right`."""
    zone: str | None
    """The `upper`, `middle` or `lower` third of the lungs' height."""
    image_number: int
    """DICOM's InstanceNumber, or else the slice counted from 1."""
    pleural_distance_mm: float | None
    """From the outline to the chest wall, mediastinum or diaphragm; 0 at contact."""
    lobe: str | None
    """One of `choices.LOBES`, only ever from a lobe map."""


def place_of(
    scan: Scan,
    lungs: Lungs,
    centre_lps: Point,
    nodule: Nodule | None = None,
    lobes: Lobes | None = None,
) -> Place:
    """Say where a nodule lies.

    Args:
        scan: The scan that it lies in.
        lungs: From `find_lungs` on that scan.
        centre_lps: Its centre.
        nodule: Its outline, without which there is no distance to the pleura.
        lobes: From `read_lobes`, without which there is no lobe.

    Returns:
        Its place. The side of a lobe overrules that found from the lungs.
    """
    side = _side(lungs, centre_lps)
    lobe = None
    if lobes is not None:
        lobe = lobes.lobe_at(centre_lps, nodule)
    if lobe is not None:
        side = lobe.split()[0]
    distance_mm = None
    if nodule is not None:
        distance_mm = _pleural_distance_mm(scan, lungs, nodule)
    image_number = scan.image_number(centre_lps)
    return Place(side, _zone(lungs, centre_lps), image_number, distance_mm, lobe)


def _side(lungs: Lungs, centre_lps: Point) -> str | None:
    """The side of the nearest lung."""
    index = lungs.ct.to_index(centre_lps)
    distances = {}
    for side, lung in lungs.parts.items():
        offsets = np.argwhere(lung) - index
        distances[side] = np.einsum("ij,ij->i", offsets, offsets).min()
    return min(distances, key=distances.__getitem__)


def _zone(lungs: Lungs, centre_lps: Point) -> str | None:
    areas = np.count_nonzero(lungs.aerated, axis=(1, 2))
    # The trachea goes on above the lungs.
    slices = np.flatnonzero(areas > 0.04 * areas.max())
    height = slices[-1] - slices[0]
    is_cut_off = max(areas[0], areas[-1]) > CUT_OFF_SHARE * areas.max()
    if is_cut_off or height * SPACING_MM < LEAST_HEIGHT_MM:
        return None
    share = (lungs.ct.to_index(centre_lps)[0] - slices[0]) / height
    return ZONES[int(np.clip(share * len(ZONES), 0, len(ZONES) - 1))]


def _pleural_distance_mm(scan: Scan, lungs: Lungs, nodule: Nodule) -> float | None:
    """As in `Measurements` within its reach, and from wider cubes beyond it."""
    voi, mask = _cube_around(scan, nodule, REACH_MM)
    near_mm = pleural_distance(voi.hu, mask)
    if near_mm is not None:
        return near_mm

    # Large vessels and other lesions are as thick as the wall, but have lung all around them.
    closed = ~grown(~grown(lungs.aerated, ENCLOSED_STEPS), ENCLOSED_STEPS)
    deep_lung = shrunk(closed & lungs.mask)
    low_lps, high_lps = scan.bounds_lps
    to_ends_mm = np.minimum(np.subtract(nodule.centre_lps, low_lps), np.subtract(high_lps, nodule.centre_lps))
    for reach_mm in PLEURA_REACHES_MM:
        voi, mask = _cube_around(scan, nodule, reach_mm)
        wall = wall_of(voi.hu, mask)
        surface = np.argwhere(wall & ~shrunk(wall))
        in_lung = lungs.values_at(deep_lung, voi.to_lps(surface))
        surface = surface[~in_lung]
        if not len(surface):
            continue
        gap_mm = float(distances_to(mask, (1, 1, 1))[tuple(surface.T)].min()) - 1
        if gap_mm > to_ends_mm.min():
            return None
        if gap_mm <= reach_mm:
            return max(gap_mm, REACH_MM)
    return None


def _cube_around(scan: Scan, nodule: Nodule, reach_mm: int) -> tuple[Voi, np.ndarray]:
    """A cube in which the wall can be found that far from the nodule, and the nodule in it."""
    low, high = nodule.voxels_zyx.min(axis=0), nodule.voxels_zyx.max(axis=0)
    size_mm = int((high - low).max()) + 2 * (reach_mm + WALL_MM + 1)
    middle_lps = as_point(nodule.voi.to_lps((low + high) / 2))
    voi = scan.voi(middle_lps, size_mm, anchor_lps=nodule.voi.origin_lps)
    shift = np.rint(voi.to_index(nodule.voi.origin_lps)).astype(int)
    mask = np.zeros(voi.hu.shape, dtype=bool)
    mask[tuple((nodule.voxels_zyx + shift).T)] = True
    return voi, mask
