"""Spicules: narrow peaks of the surface that stand clear of the nodule's body."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from ..scans.voi import Point, as_point
from ..segmentation.nodule import Nodule
from .surface import Surface, surface_of

SMOOTH_MM = 1.8
"""A nodule that stays this near its ellipsoid has no spicules: the steps of thick
slices reach as far."""
BODY_SHARE = 0.65
"""The body is what a ball can reach whose radius is this share of the largest that fits inside."""
BASE_MM = 0.4
"""How far outside the body a spicule begins."""
LEAST_RISE_MM = 0.8
"""A tip stands at least this far above its base, or above the saddle to a higher tip."""
LINK_MM = 2.0
"""Surface points this near are neighbours, which bridges the gaps that voxels leave in
a thin spicule."""
WIDEST_SR = 2.2
"""Anything blunter is a lobe or a ridge."""


@dataclass(frozen=True)
class Spicule:
    """A spike, taken as a cone."""

    tip_lps: Point
    base_lps: Point
    """The centre of its base."""
    height_mm: float
    solid_angle_sr: float
    """What the base subtends at the tip."""


def spicules_of(surface: Surface) -> tuple[Spicule, ...]:
    """The surface's spicules, tallest first."""
    if _reach_beyond_ellipsoid(surface) < SMOOTH_MM:
        return ()
    heights = _heights_above_body(surface)
    raised = np.flatnonzero(heights > BASE_MM)
    raised = raised[np.argsort(-heights[raised], kind="stable")]
    points, heights = surface.unsmoothed_lps[raised], heights[raised]
    if not len(raised) or heights[0] < BASE_MM + LEAST_RISE_MM:
        return ()
    spicules = []
    for peak in _peaks(points, heights):
        cone = _cone(points[peak], heights[peak])
        if cone.solid_angle_sr <= WIDEST_SR:
            spicules.append(cone)
    return tuple(sorted(spicules, key=lambda spicule: -spicule.height_mm))


def spicules_features(nodule: Nodule) -> dict[str, float]:
    """The count, Σ h exp(-ω), and Σ h cos ω / Σ h, for heights h and solid angles ω.

    All are 0 without spicules.
    """
    spicules = spicules_of(surface_of(nodule))
    heights = np.array([spicule.height_mm for spicule in spicules])
    angles = np.array([spicule.solid_angle_sr for spicule in spicules])
    return {
        "spicule_count": len(spicules),
        "spiculation_1": heights @ np.exp(-angles),
        "spiculation_2": heights @ np.cos(angles) / heights.sum() if spicules else 0,
    }


def _reach_beyond_ellipsoid(surface: Surface) -> float:
    """How far, to first order, the surface stands out from the ellipsoid that has the mask's second moments."""
    voxels = np.argwhere(surface.mask)[:, ::-1]
    offsets = surface.unsmoothed_lps - surface.origin_lps - voxels.mean(axis=0)
    moments = np.cov(voxels.T, bias=True) + np.eye(3) / 12  # The second term is a voxel's own.
    gradients = offsets @ np.linalg.inv(5 * moments)
    scales = np.sqrt((offsets * gradients).sum(axis=1))
    slopes = np.maximum(np.linalg.norm(gradients, axis=1), 1e-9)
    return float(((scales - 1) * scales / slopes).max())


def _heights_above_body(surface: Surface) -> NDArray[np.float64]:
    """Each point's distance from the union of the large balls that fit inside the mesh.

    Smoothing blunts a tip, so the distance is that of the unsmoothed point.
    """
    depths = ndimage.distance_transform_edt(np.pad(surface.mask, 1))[1:-1, 1:-1, 1:-1]
    least = BODY_SHARE * depths.max()
    centres = np.argwhere((depths >= least) & (depths < least + 2))[:, ::-1] + surface.origin_lps
    radii, _ = KDTree(surface.points_lps).query(centres)
    ranks = list(range(1, min(len(centres), 6) + 1))
    distances, nearest = KDTree(centres).query(surface.unsmoothed_lps, k=ranks)
    return (distances - radii[nearest]).min(axis=1)


def _peaks(points: NDArray[np.float64], heights: NDArray[np.float64]) -> list[list[int]]:
    """The points of each peak, tip first, found by lowering a level through points sorted by falling height.

    Where two regions meet, the lower one is a peak if it rose far enough, and is absorbed otherwise.
    """
    tips = list(range(len(heights)))
    regions: dict[int, list[int]] = {}
    for point, neighbours in enumerate(_earlier_neighbours(points)):
        tip, *others = sorted({tips[neighbour] for neighbour in neighbours}) or [point]
        for other in others:
            if heights[other] - heights[point] < LEAST_RISE_MM:
                for member in regions[other]:
                    tips[member] = tip
                regions[tip] += regions.pop(other)
        if any(other in regions for other in others):
            # A saddle between two peaks goes to the one of its nearest neighbour.
            squared_distances = ((points[neighbours] - points[point]) ** 2).sum(axis=1)
            tip = tips[neighbours[squared_distances.argmin()]]
        tips[point] = tip
        regions.setdefault(tip, []).append(point)
    rooted = BASE_MM + LINK_MM / 2
    peaks = []
    for tip, region in regions.items():
        foot = heights[region].min()
        if foot < rooted and foot < heights[tip] - LEAST_RISE_MM:
            peaks.append(region)
    return peaks


def _earlier_neighbours(points: NDArray[np.float64]) -> Iterator[list[int]]:
    """For each point, its neighbours among the points before it."""
    earlier, later = KDTree(points).query_pairs(LINK_MM, output_type="ndarray").T
    in_order = earlier[np.argsort(later, kind="stable")].tolist()
    ends = np.bincount(later, minlength=len(points)).cumsum().tolist()
    for start, end in pairwise([0, *ends]):
        yield in_order[start:end]


def _cone(points: NDArray[np.float64], heights: NDArray[np.float64]) -> Spicule:
    """The cone from a peak's tip to the ring of its lowest points."""
    tip, ring = points[0], points[heights < heights.min() + 0.7]
    base = ring.mean(axis=0)
    # A ridge that curves around the body has its ring's centre far below it.
    height = float(min(np.linalg.norm(tip - base), heights[0] - heights.min() + BASE_MM))
    radius = np.linalg.norm(ring - base, axis=1).mean()
    angle = 2 * np.pi * (1 - np.cos(np.arctan2(radius, height)))
    return Spicule(as_point(tip), as_point(base), height, float(angle))
