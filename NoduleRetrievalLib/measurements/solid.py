"""The solid component of a subsolid nodule: dense tissue in it that is no vessel.

A core is a lump and a vessel is a tube. So the dense tissue is pared down to what a ball can reach,
which cuts thin vessels off, and a small lump counts only if nothing as thick runs on from it.
"""

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..scans.sampling import Lattice
from ..scans.voxels import distances_to, numbered_pieces, resampled
from .region import Region, lattice_of

SOFT_TISSUE_HU = 0
EDGE_LIMITS_HU = (-350, -200)
"""The edge lies halfway between the ground glass and soft tissue, within these limits."""
LEAST_RADIUS_MM = 1.5
WIDEST_VESSEL_RADIUS_MM = 2.5
BALL_SHARE = 0.7
"""The paring ball's radius, as a share of the thickest lump's."""
BALL_LIMITS_MM = (1.2, 2.0)
REGROWN_MM = 0.8
"""How far a core reaches beyond that ball, into corners."""
AROUND_RADII = 3
"""At this distance from a small lump, a vessel still runs on and a core has ended."""
RUNS_ON_SHARE = 0.7
"""Of the lump's radius."""
RAGGED_SHARE = 0.25
"""A ragged core fills more of the space within that distance. A vessel fills a sixth."""
LEAST_RAGGED_RADIUS_MM = 2.0
"""Where small vessels meet, they make a thinner lump."""
FINE_MM = 0.6
"""Radii are told apart on a grid this fine, or on one with `_MOST_STEPS` across a mass."""
_MOST_STEPS = 80


def solid_component(region: Region) -> Region | None:
    """All the solid cores in a subsolid nodule, on its voxels; None if it has none."""
    level = _dense_level(region)
    dense_mm3 = np.count_nonzero(level >= 0.5) * np.prod(region.ct.spacing_mm)
    if dense_mm3 < _ball_volume(LEAST_RADIUS_MM):
        return None
    fine = _fine_lattice(region, level)
    fine_level = resampled(region.ct.image(level), fine)
    cores = _cores(fine_level >= 0.5, step_mm=fine.spacing_mm[0])

    cores_image = sitk.GetImageFromArray(cores.view(np.uint8))
    cores_image.SetOrigin(fine.origin_lps)
    cores_image.SetSpacing(fine.spacing_mm)
    near_core = resampled(cores_image, lattice_of(region.ct)) >= 0.25
    kept = near_core & (level >= 0.5)
    if not kept.any():
        return None
    # The darker voxels keep their level, which places the edge between voxel centres.
    level[(level >= 0.5) & ~kept] = 0
    volume_mm3 = np.count_nonzero(kept) * np.prod(region.ct.spacing_mm)
    return Region(region.ct, level, float(volume_mm3))


def _dense_level(region: Region) -> NDArray[np.float32]:
    """From 0 in the nodule's ground glass to 1 in soft tissue, and never beyond its outline."""
    hu = region.ct.hu
    inside_hu = hu[region.mask]
    glass = inside_hu[inside_hu < EDGE_LIMITS_HU[0]]
    glass_hu = np.median(glass) if glass.size else EDGE_LIMITS_HU[0]
    edge_hu = float(np.clip((glass_hu + SOFT_TISSUE_HU) / 2, *EDGE_LIMITS_HU))
    level = 0.5 + (hu - edge_hu) / (2 * (SOFT_TISSUE_HU - edge_hu))
    return np.minimum(level.clip(0, 1), region.level)


def _fine_lattice(region: Region, level: NDArray[np.float32]) -> Lattice:
    """Evenly spaced points around the dense voxels, with an empty border."""
    dense = np.argwhere(level >= 0.5)
    low_lps = region.ct.to_lps(dense.min(axis=0) - 1)
    high_lps = region.ct.to_lps(dense.max(axis=0) + 1)
    step_mm = max(FINE_MM, (high_lps - low_lps).max() / _MOST_STEPS)
    return Lattice.around(low_lps, high_lps, anchor_lps=low_lps, spacing_mm=np.full(3, step_mm))


def _cores(dense: NDArray[np.bool_], step_mm: float) -> NDArray[np.bool_]:
    """The lumps among dense voxels."""
    spacing_mm = (step_mm,) * 3
    # The edge lies a little short of the nearest centre outside it.
    radii_mm = distances_to(~dense, spacing_mm) - step_mm / 4
    middles = np.zeros_like(dense)
    if radii_mm.max() < LEAST_RADIUS_MM:
        return middles
    ball_mm = float(np.clip(BALL_SHARE * radii_mm.max(), *BALL_LIMITS_MM))
    lumps = numbered_pieces(radii_mm >= ball_mm)
    points = np.argwhere(dense)
    point_radii_mm = radii_mm[dense]
    point_lumps = lumps[dense]
    for number in range(1, int(lumps.max()) + 1):
        deepest = np.argmax(point_radii_mm * (point_lumps == number))
        distances_mm = np.linalg.norm(points - points[deepest], axis=1) * step_mm
        if _is_core(float(point_radii_mm[deepest]), distances_mm, point_radii_mm, step_mm):
            middles |= lumps == number
    if not middles.any():
        return middles
    reach_mm = ball_mm + REGROWN_MM
    return dense & (distances_to(middles, spacing_mm) <= reach_mm)


def _is_core(
    radius_mm: float,
    distances_mm: NDArray[np.float64],
    radii_mm: NDArray[np.float32],
    step_mm: float,
) -> bool:
    """Whether a lump is a core, given every dense point's distance from its middle, and depth."""
    if radius_mm < LEAST_RADIUS_MM:
        return False
    if radius_mm > WIDEST_VESSEL_RADIUS_MM:
        return True
    around_mm = AROUND_RADII * radius_mm
    dense_around_mm3 = np.count_nonzero(distances_mm < around_mm) * step_mm**3
    is_ragged = dense_around_mm3 > RAGGED_SHARE * _ball_volume(around_mm)
    if is_ragged and radius_mm >= LEAST_RAGGED_RADIUS_MM:
        return True
    beyond = np.abs(distances_mm - around_mm) < radius_mm / 2
    return bool(radii_mm[beyond].max(initial=0) < RUNS_ON_SHARE * radius_mm)


def _ball_volume(radius_mm: float) -> float:
    return 4 / 3 * np.pi * radius_mm**3
