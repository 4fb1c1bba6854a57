"""A training crop: a turned and scaled cube of a volume, and what each of its cells should say."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch.nn import functional

from ...detection.network import CELL
from ...scans.voi import AIR_HU
from ...scans.voxels import grown_square
from .volumes import Volume

MARK_MARGIN = 2.0
"""Cells this near to a mark are neither right nor wrong."""
LEAST_CORE_RADIUS = 1.8
"""So that a core always holds a cell."""


@dataclass(frozen=True, eq=False)
class Pose:
    """Where a crop lies in a volume."""

    middle: np.ndarray
    matrix: np.ndarray
    """From offsets in the crop to offsets in the volume."""
    side: int

    def to_volume(self, offsets: np.ndarray) -> np.ndarray:
        """Offsets from the crop's middle, one to a row, as positions in the volume."""
        matrix = torch.tensor(self.matrix.T.copy(), dtype=torch.float32)
        middle = torch.tensor(self.middle.copy(), dtype=torch.float32)
        return torch.addmm(middle, torch.from_numpy(offsets), matrix).numpy()

    def to_crop(self, positions: np.ndarray) -> np.ndarray:
        """Positions in the volume as offsets from the crop's middle."""
        return (positions - self.middle) @ np.linalg.inv(self.matrix).T

    @property
    def scale(self) -> float:
        """The volume's voxels to one of the crop's."""
        return float(np.cbrt(abs(np.linalg.det(self.matrix))))


@dataclass(frozen=True, eq=False)
class Crop:
    """All arrays but `hu` have a value for each cell."""

    hu: np.ndarray
    clear: np.ndarray
    """Where there is no nodule."""
    core: np.ndarray
    """The middle of the lesion, if there is one."""
    body: np.ndarray
    """The share of the cell that is lesion."""


def random_pose(point: np.ndarray, side: int, play: float, rng: np.random.Generator) -> Pose:
    """A pose with the point up to `play` from its middle. Half of them need no interpolation."""
    order = [0, 1, 2] if rng.random() < 0.5 else [0, 2, 1]
    if rng.random() < 0.15:
        order = rng.permutation(3).tolist()
    matrix = np.eye(3)[order] * rng.choice((-1, 1), 3)
    middle = point + rng.uniform(-play, play, 3)
    if rng.random() < 0.45:
        return Pose(np.floor(middle) + 0.5, matrix, side)
    tilt = Rotation.from_rotvec(rng.normal(0, 0.25, 3))
    turn = Rotation.from_rotvec([rng.uniform(-np.pi, np.pi), 0, 0])
    scales = np.exp(rng.uniform(-0.2, 0.2) + rng.uniform(-0.08, 0.08, 3))
    return Pose(middle, (tilt * turn).as_matrix() @ matrix * scales, side)


def cut(voxels: np.ndarray, pose: Pose, outside: float = AIR_HU) -> np.ndarray:
    """The crop's voxels, by linear interpolation."""
    reach = np.abs(pose.matrix).sum(axis=1) * (pose.side - 1) / 2
    low = np.floor(pose.middle - reach).astype(int)
    high = np.ceil(pose.middle + reach).astype(int) + 1
    box = padded_box(voxels, low, high, outside)
    if box.size == pose.side**3 and np.count_nonzero(pose.matrix) == 3:
        axes = np.abs(pose.matrix).argmax(axis=0)
        flipped = tuple(np.flatnonzero(pose.matrix.sum(axis=0) < 0).tolist())
        return np.ascontiguousarray(np.flip(box.transpose(axes), flipped))
    # PyTorch counts from -1 to 1, in the order L, P, S.
    half = (np.array(box.shape) - 1) / 2
    in_box = Pose(((pose.middle - low) / half - 1)[::-1], (pose.matrix / half[:, None])[::-1], pose.side)
    grid = torch.from_numpy(in_box.to_volume(offsets_of(pose.side, 1).reshape(-1, 3)))
    values = functional.grid_sample(torch.from_numpy(box)[None, None], grid[None, None, None], align_corners=True)
    return values.numpy().reshape((pose.side,) * 3)


def padded_box(voxels: np.ndarray, low: np.ndarray, high: np.ndarray, outside: float = AIR_HU) -> np.ndarray:
    """A box that may reach beyond the array."""
    box = np.full(high - low, outside, np.float32)
    first, last = low.clip(0, voxels.shape), high.clip(0, voxels.shape)
    if (last > first).all():
        box[tuple(map(slice, first - low, last - low))] = voxels[tuple(map(slice, first, last))]
    return box


def plain_crop(volume: Volume, pose: Pose) -> Crop:
    """A crop in which only the cells that are clear of all marks count."""
    cells = offsets_of(pose.side, CELL)
    positions = pose.to_volume(cells.reshape(-1, 3))
    clear = _inner_cells(pose.side).flatten()
    for axis, length in enumerate(volume.hu.shape):
        clear &= (positions[:, axis] > 1) & (positions[:, axis] < length - 2)
    near = np.linalg.norm(volume.marks - pose.middle, axis=1) < volume.mark_radii + pose.side
    for mark, radius in zip(volume.marks[near], volume.mark_radii[near], strict=True):
        offsets = positions - mark.astype(np.float32)
        clear &= np.einsum("ij,ij->i", offsets, offsets) > (radius + MARK_MARGIN) ** 2
    shape = cells.shape[:3]
    return Crop(cut(volume.hu, pose), clear.reshape(shape), np.zeros(shape, bool), np.zeros(shape, np.float32))


def with_lesion(crop: Crop, hu: np.ndarray, share: np.ndarray, centre: np.ndarray, radius: float) -> Crop:
    """The crop with a lesion to be found.

    Args:
        crop: What is known of the surroundings.
        hu: Its voxels, with the lesion.
        share: How much of each voxel is lesion.
        centre: The lesion's offset from the crop's middle.
        radius: Of a ball of the lesion's volume.
    """
    body = functional.avg_pool3d(torch.from_numpy(share)[None], CELL)[0].numpy()
    around = grown_square(body > 0.1, 1)
    offsets = offsets_of(len(hu), CELL) - centre.astype(np.float32)
    core = np.einsum("...i,...i", offsets, offsets) <= max(0.4 * radius, LEAST_CORE_RADIUS) ** 2
    return Crop(hu, crop.clear & ~around & ~core, core, body)


@cache
def _inner_cells(side: int) -> np.ndarray:
    """Only those where a lesion could lie count, or the network would learn where it is in a crop."""
    return np.asarray(np.abs(offsets_of(side, CELL)).max(axis=3) < side / 4 + 0.5)


@cache
def offsets_of(side: int, step: int) -> np.ndarray:
    """From a crop's middle to each of its voxels or cells, along the last axis."""
    count = side // step
    indices = np.moveaxis(np.indices((count,) * 3, np.float32), 0, -1)
    return np.ascontiguousarray((indices - (count - 1) / 2) * step)
