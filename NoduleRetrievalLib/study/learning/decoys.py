"""Anatomy that cubes cut around nodules seldom hold, painted over a real window."""

import numpy as np

from .shapes import (
    lengths,
    offsets_from,
    random_direction,
    random_field,
    random_grain,
    share_inside,
)


def paint_vessel(hu: np.ndarray, click: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Paint a tube of blood through the click."""
    depth = _tube(click, rng.uniform(1.5, len(hu) / 3.2), len(hu), rng)
    blood_hu = rng.uniform(10, 60)
    if rng.random() < 0.4:
        blood_hu = rng.uniform(60, 350)
    return _blend(hu, blood_hu, depth, rng)


def paint_airway(hu: np.ndarray, click: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Paint a tube of air with a wall: unlike a cavity, it has no ends."""
    depth = _tube(click, rng.uniform(2.5, len(hu) / 2.8), len(hu), rng)
    walled = _blend(hu, rng.uniform(-300, 50), depth, rng)
    return _blend(walled, rng.uniform(-1000, -930), depth - rng.uniform(1, 2.2), rng)


def paint_body(hu: np.ndarray, click: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Paint muscle, fat, blood and bone around the click, up to a gently curved surface."""
    side = len(hu)
    tissue = np.full_like(hu, rng.uniform(20, 90))
    for tissue_hu in (rng.uniform(-120, -70), rng.uniform(100, 500)):
        patches = random_field(side, int(rng.integers(3, 7)), rng) - rng.uniform(-0.7, 2.5)
        tissue += (tissue_hu - tissue) * (patches * 3).clip(0, 1)
    plane = offsets_from(click, side) @ random_direction(rng) + rng.uniform(3, 35)
    return _blend(hu, tissue, plane + 1.5 * random_field(side, 3, rng), rng)


def paint_dependent_lung(hu: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Paint patchy dense lung beyond a plane near the window's middle: unlike a halo, it has no far edge."""
    side = len(hu)
    plane = offsets_from(np.full(3, (side - 1) / 2), side) @ random_direction(rng) + rng.uniform(-1, 9)
    share = share_inside(plane + 1.5 * random_field(side, 4, rng), rng.uniform(2, 6))
    gain_hu = rng.uniform(100, 350) * (1 + 0.2 * random_field(side, side // 4, rng))
    return np.asarray(hu + share * gain_hu * (hu / -850).clip(0, 1), np.float32)


def _tube(click: np.ndarray, radius: float, side: int, rng: np.random.Generator) -> np.ndarray:
    """Each voxel's depth in a bent tube through the click, which may have a branch."""
    middle = click + random_direction(rng) * radius * rng.uniform(0, 0.6)
    offsets = offsets_from(middle, side)
    axis = random_direction(rng)
    along = (offsets @ axis)[..., None]
    bend = np.cross(axis, random_direction(rng)) * rng.uniform(0, 0.02)
    depth = radius - lengths(offsets - along * axis - along**2 * bend)
    if rng.random() < 0.5:
        axis = random_direction(rng)
        along = (offsets @ axis).clip(0)[..., None]
        branch = radius * rng.uniform(0.4, 0.9) - lengths(offsets - along * axis)
        depth = np.maximum(depth, branch)
    return depth + 0.3 * random_field(side, 5, rng)


def _blend(
    hu: np.ndarray,
    paint: np.ndarray | float,
    depth_mm: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    noise = random_grain(len(hu), rng) * rng.uniform(5, 35)
    share = share_inside(depth_mm, rng.uniform(0.6, 1.3))
    return np.asarray(hu + share * (paint + noise - hu), np.float32)
