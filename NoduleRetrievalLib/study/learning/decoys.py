"""Anatomy that cubes cut around nodules seldom hold, painted over a real window."""

import numpy as np
import torch
from scipy import ndimage
from torch.nn import functional


def paint_vessel(hu: np.ndarray, click: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Paint a bent tube through the click, sometimes with a branch."""
    radius = rng.uniform(1.5, len(hu) / 3.2)
    offsets = _offsets(hu, click + _direction(rng) * radius * rng.uniform(0, 0.6))
    axis = _direction(rng)
    along = offsets @ axis
    bend = np.cross(axis, _direction(rng)) * rng.uniform(0, 0.02)
    depth = radius - np.linalg.norm(offsets - along[..., None] * axis - along[..., None] ** 2 * bend, axis=-1)
    if rng.random() < 0.5:
        axis = _direction(rng)
        across = np.linalg.norm(offsets - (offsets @ axis).clip(0)[..., None] * axis, axis=-1)
        depth = np.maximum(depth, radius * rng.uniform(0.4, 0.9) - across)
    blood_hu = rng.uniform(10, 60) if rng.random() < 0.6 else rng.uniform(60, 350)
    return _blend(hu, np.full_like(hu, blood_hu), depth + 0.3 * _field(len(hu), 5, rng), rng)


def paint_body(hu: np.ndarray, click: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Paint muscle, fat, blood and bone around the click, up to a gently curved surface."""
    tissue = np.full_like(hu, rng.uniform(20, 90))
    for tissue_hu in (rng.uniform(-120, -70), rng.uniform(100, 500)):
        patches = _field(len(hu), int(rng.integers(3, 7)), rng) - rng.uniform(-0.7, 2.5)
        tissue += (tissue_hu - tissue) * (patches * 3).clip(0, 1)
    depth = _offsets(hu, click) @ _direction(rng) + rng.uniform(3, 35) + 1.5 * _field(len(hu), 3, rng)
    return _blend(hu, tissue, depth, rng)


def _blend(hu: np.ndarray, paint: np.ndarray, depth_mm: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    noise = ndimage.uniform_filter1d(rng.standard_normal(hu.shape, np.float32), int(rng.integers(1, 4)), axis=0)
    share = 0.5 + 0.5 * np.tanh(depth_mm / rng.uniform(0.6, 1.3))
    return np.asarray(hu + share * (paint + noise * rng.uniform(8, 45) - hu), np.float32)


def _offsets(hu: np.ndarray, point: np.ndarray) -> np.ndarray:
    return np.moveaxis(np.indices(hu.shape), 0, -1) - point


def _direction(rng: np.random.Generator) -> np.ndarray:
    vector = rng.standard_normal(3)
    return vector / np.linalg.norm(vector)


def _field(side: int, knots: int, rng: np.random.Generator) -> np.ndarray:
    """Smooth random values of about unit size."""
    values = torch.from_numpy(rng.standard_normal((1, 1, knots, knots, knots), np.float32))
    return functional.interpolate(values, size=side, mode="trilinear", align_corners=True)[0, 0].numpy()
