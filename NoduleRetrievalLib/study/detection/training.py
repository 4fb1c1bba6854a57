"""The detector's training loop: seeded, and resumable from a checkpoint with the same result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...detection.network import CELL
from ..learning.optimisers import Learner
from .crops import Crop
from .mining import first_samplers, mined_samplers
from .sampling import Sampler
from .unet import DetectorNet
from .volumes import Volume


@dataclass(frozen=True)
class DetectorPlan:
    """Everything that decides a detector, apart from its volumes."""

    epochs: int = 26
    """False marks are mined anew before each but the first."""
    steps_per_epoch: int = 340
    seed: int = 0
    channels: tuple[int, int, int] = (32, 48, 64)
    kernel_rate: float = 0.015
    other_rate: float = 0.003
    weight_decay: float = 0.08
    body_weight: float = 0.5


def train_detector(
    volumes: Sequence[Volume],
    plan: DetectorPlan,
    checkpoint: Path,
    on_epoch: Callable[[int, float], None],
) -> DetectorNet:
    """Train a detector from random weights.

    Args:
        volumes: The cubes and whole scans that it may see.
        plan: How to train.
        checkpoint: Saved after each epoch. If it exists, training continues from it.
        on_epoch: Is told the number of finished epochs and the last one's mean loss.

    Returns:
        The trained network.
    """
    torch.manual_seed(plan.seed)
    network = DetectorNet(plan.channels).to(memory_format=torch.channels_last_3d)
    learner = Learner(network, plan.kernel_rate, plan.other_rate, plan.weight_decay)
    for epoch in range(learner.resume(checkpoint), plan.epochs):
        rng = np.random.default_rng([plan.seed, epoch])
        small, large = mined_samplers(volumes, network, rng) if epoch else first_samplers(volumes, rng)
        losses = []
        for step in range(plan.steps_per_epoch):
            mosaics = [_small_crops(small, step), _large_crops(large, step)]
            loss = _loss(network, mosaics, plan, rng)
            learner.step(loss, (epoch + (step + 0.5) / plan.steps_per_epoch) / plan.epochs)
            losses.append(loss.item())
        learner.save(checkpoint, epoch + 1)
        on_epoch(epoch + 1, float(np.mean(losses)))
    return network.eval()


def _small_crops(sampler: Sampler, step: int) -> list[Crop]:
    """Three along each side of a mosaic."""
    kinds = [sampler.nodule] * 10 + [sampler.added_lesion] * 2 + [sampler.background] * 14
    kinds.append(sampler.coarse_background if step % 2 else sampler.mass)
    return [draw() for draw in kinds]


def _large_crops(sampler: Sampler, step: int) -> list[Crop]:
    """Two along each side."""
    kinds = [sampler.nodule] * (2 + step % 2) + [sampler.background] * (4 - step % 2) + [sampler.coarse_background]
    kinds.append(sampler.mass if step % 2 else sampler.added_lesion)
    return [draw() for draw in kinds]


def _loss(network: DetectorNet, mosaics: list[list[Crop]], plan: DetectorPlan, rng: np.random.Generator) -> Tensor:
    total = torch.zeros(())
    for crops in mosaics:
        shuffled = [crops[index] for index in rng.permutation(len(crops))]
        logits = _logits_in_mosaic(network, _stacked(shuffled, "hu").float(), rng)
        clear = _stacked(shuffled, "clear").flatten(1)
        core = _stacked(shuffled, "core").flatten(1)
        body = _stacked(shuffled, "body").flatten(1)
        total = total + _heat_loss(logits[..., 0], clear, core)
        total = total + plan.body_weight * _body_loss(logits[..., 1], clear, body)
    return total / sum(map(len, mosaics))


def _logits_in_mosaic(network: DetectorNet, crops: Tensor, rng: np.random.Generator) -> Tensor:
    """Each crop's logits, `[crop, cell, 2]`, from one look at all of them built into a cube.

    A network that is shown small crops one by one learns to rely on their borders, which it then
    lacks in a whole scan.
    """
    count = round(len(crops) ** (1 / 3))
    side = crops.shape[1]
    mosaic = crops.view(count, count, count, side, side, side).permute(0, 3, 1, 4, 2, 5)
    mosaic = mosaic.reshape(1, 1, count * side, count * side, count * side)
    # Otherwise a lesion would always have the same place on the network's coarsest grid.
    shifts = rng.integers(-2, 2, 3)
    logits = network(mosaic.roll((CELL * shifts).tolist(), (2, 3, 4)))
    logits = logits.roll((-shifts).tolist(), (1, 2, 3))
    cells = side // CELL
    logits = logits.reshape(count, cells, count, cells, count, cells, 2).permute(0, 2, 4, 1, 3, 5, 6)
    return logits.reshape(len(crops), -1, 2)


def _stacked(crops: list[Crop], field: str) -> Tensor:
    return torch.from_numpy(np.array([getattr(crop, field) for crop in crops]))


def _heat_loss(heat: Tensor, clear: Tensor, core: Tensor) -> Tensor:
    """A lesion is found by its best cell, and a crop's false mark is its worst."""
    unheard = -30.0
    missed = functional.softplus(-heat)
    core_sizes = core.sum(1)
    best_missed = functional.softplus(-heat.masked_fill(~core, unheard).amax(1)) * (core_sizes > 0)
    mean_missed = (missed * core).sum(1) / core_sizes.clamp(min=1)
    false_mark = functional.softplus(heat.masked_fill(~clear, unheard).logsumexp(1))
    return (0.6 * best_missed + 0.4 * mean_missed + false_mark).sum()


def _body_loss(logits: Tensor, clear: Tensor, body: Tensor) -> Tensor:
    """Cells beside a lesion count too, which `clear` leaves out."""
    has_lesion = body.sum(1, keepdim=True) > 0
    errors = functional.binary_cross_entropy_with_logits(logits, body, reduction="none")
    return ((errors * (clear | has_lesion)).sum(1) / (body.sum(1) + 25)).sum()
