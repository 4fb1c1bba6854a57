"""Random training windows: a click, the CT around it, and what the network should answer."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch.nn import functional

from ...scans.voi import AIR_HU
from ...segmentation.network import window_side
from .acquisition import change_kernel, random_acquisition
from .decoys import paint_body, paint_vessel
from .examples import Example


@dataclass(frozen=True)
class Sample:
    """A cubic window. `whole` says that the nodule fits in it, so that its ratings apply."""

    hu: np.ndarray
    click: np.ndarray
    label: np.ndarray
    ratings: np.ndarray
    is_nodule: bool
    whole: bool


def nodule_sample(example: Example, interpolated_share: float, rng: np.random.Generator) -> Sample:
    """Imitate any pass of the segmenter: centred on a careless click, or on the nodule."""
    turn = _random_turn(rng, interpolated=rng.random() < interpolated_share)
    extent = example.extent_mm / abs(np.linalg.det(turn)) ** (1 / 3)
    side = window_side(extent + rng.normal(0, 0.15 * extent))
    # Neither the click nor the window may give the outline away, or two clicks would disagree.
    click = rng.choice(example.inside) + rng.normal(0, 0.5, 3)
    centre = example.centre + rng.normal(0, 0.8 + extent / 25, 3)
    if rng.random() < 0.25:
        centre = click
        side = 24 if side > 16 or rng.random() < 0.3 else 16
    elif rng.random() < 0.5:
        click = rng.choice(example.inside[: len(example.inside) // 2 + 1]) + rng.normal(0, 0.6, 3)
    hu, label, click = _cut(example, centre, click, side, turn, rng)
    return Sample(random_acquisition(hu, rng), click, label, example.ratings, True, extent < side + 2)


def empty_sample(example: Example, rng: np.random.Generator) -> Sample:
    """A click on lung, vessel or chest wall."""
    points = example.elsewhere[rng.integers(len(example.elsewhere))]
    click = rng.choice(points) + rng.uniform(-0.5, 0.5, 3)
    side = int(rng.choice((16, 24, 32, 40), p=(0.62, 0.33, 0.04, 0.01)))
    turn = _random_turn(rng, interpolated=rng.random() < 0.5)
    hu, label, click = _cut(example, click + rng.uniform(-1, 1, 3), click, side, turn, rng)
    if rng.random() < (0.12 if side == 16 else 0.35):
        hu = (paint_vessel if rng.random() < 0.5 else paint_body)(hu, click, rng)
    return Sample(random_acquisition(hu, rng), click, label, example.ratings, False, False)


def _random_turn(rng: np.random.Generator, interpolated: bool) -> np.ndarray:
    """A matrix from window to cube offsets. The slice axis stays near its own direction."""
    turn = np.diag(rng.choice((-1.0, 1.0), 3))[[0, *rng.permutation((1, 2))]]
    if not interpolated:
        return turn
    angles = (rng.uniform(-45, 45), *rng.normal(0, 8, 2))
    scale = np.exp(rng.uniform(-0.2, 0.2) + rng.uniform(-0.08, 0.08, 3))
    return Rotation.from_euler("xyz", angles, degrees=True).as_matrix() @ turn * scale


def _cut(
    example: Example, centre: np.ndarray, click: np.ndarray, side: int, turn: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Resample a window. Beyond the cube it is mostly mirrored, so the cube's edge is no cue."""
    centre = np.floor(centre) + 0.5
    offsets = np.moveaxis(np.indices((side,) * 3, np.float32), 0, -1) - (side - 1) / 2
    unit = 2 / (np.array(example.hu.shape) - 1)
    grid = offsets @ (turn.T * unit)[:, ::-1].astype(np.float32) + (centre * unit - 1)[::-1].astype(np.float32)
    volumes = torch.stack([torch.from_numpy(example.hu).float() - AIR_HU, torch.from_numpy(example.label).float()])
    padding = "reflection" if rng.random() < 0.8 else "zeros"
    hu, label = functional.grid_sample(
        volumes[None], torch.from_numpy(grid)[None], padding_mode=padding, align_corners=True
    )[0].numpy()
    if np.any(turn % 1):
        hu = change_kernel(hu, 0.5)  # undo the blur of interpolation
        label = ((label - 0.45) * 1.6 + 0.5).clip(0, 1) * (label > 0.02)
    return hu + AIR_HU, label, np.linalg.solve(turn, click - centre) + (side - 1) / 2
