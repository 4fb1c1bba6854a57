"""The training loop: seeded, and resumable from a checkpoint with the same result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from .examples import Example
from .losses import judge, unsteadiness
from .optimisers import Learner
from .painted_samples import LesionSampler
from .sampling import Sample, empty_sample, nodule_sample, rescanned
from .unet import NoduleNet

RESCANNED_SHARES = {16: 0.4, 24: 0.2, 32: 0.08, 40: 0.04}
"""For each window side, the share of real nodules that are shown twice. Small ones are cheap."""


@dataclass(frozen=True)
class TrainingPlan:
    """Everything that decides a network, apart from its examples."""

    epochs: int = 80
    seed: int = 0
    channels: tuple[int, ...] = (16, 32, 64, 64)
    nodules_per_step: int = 14
    painted_per_step: int = 2
    empty_per_step: int = 4
    interpolated_share: float = 0.3
    kernel_rate: float = 0.016
    other_rate: float = 0.003
    weight_decay: float = 0.08
    rating_weight: float = 0.6
    presence_weight: float = 0.15
    steady_volume_weight: float = 0.4
    steady_description_weight: float = 0.2


@dataclass(frozen=True)
class _Batch:
    samples: list[Sample]
    pairs: list[tuple[int, int]]
    """The positions of a nodule and of its simulated rescan."""


def train_network(
    examples: Sequence[Example],
    plan: TrainingPlan,
    checkpoint: Path,
    on_epoch: Callable[[int, float], None],
) -> NoduleNet:
    """Train a network from random weights.

    Args:
        examples: The nodules that it may see.
        plan: How to train.
        checkpoint: Saved after each epoch. If it exists, training continues from it.
        on_epoch: Is told the number of finished epochs and the last one's mean loss.

    Returns:
        The trained network.
    """
    torch.manual_seed(plan.seed)
    network = NoduleNet(plan.channels).to(memory_format=torch.channels_last_3d)
    learner = Learner(network, plan.kernel_rate, plan.other_rate, plan.weight_decay)
    for epoch in range(learner.resume(checkpoint), plan.epochs):
        losses = []
        for share_done, batch in _batches(examples, plan, epoch):
            loss = _loss(network, batch, plan)
            learner.step(loss, (epoch + share_done) / plan.epochs)
            losses.append(loss.item())
        learner.save(checkpoint, epoch + 1)
        on_epoch(epoch + 1, float(np.mean(losses)))
    return network.eval()


def _batches(
    examples: Sequence[Example],
    plan: TrainingPlan,
    epoch: int,
) -> Iterator[tuple[float, _Batch]]:
    """An epoch's batches, each with the share of the epoch that is done."""
    rng = np.random.default_rng([plan.seed, epoch])
    lesions = LesionSampler(examples)
    with_background = [example for example in examples if example.elsewhere]
    subsolid = [example for example in examples if example.subsolid]
    shown = [*examples, *subsolid]
    steps = max(len(shown) // plan.nodules_per_step, 1)
    for step, chosen in enumerate(np.array_split(rng.permutation(len(shown)), steps)):
        samples: list[Sample] = []
        pairs = []
        for index in chosen.tolist():
            sample = nodule_sample(shown[index], plan.interpolated_share, rng)
            samples.append(sample)
            if rng.random() < RESCANNED_SHARES[len(sample.hu)]:
                pairs.append((len(samples) - 1, len(samples)))
                samples.append(rescanned(sample, rng))
        for _ in range(plan.painted_per_step):
            samples.append(lesions.sample(rng))
        for index in rng.integers(len(with_background), size=plan.empty_per_step):
            samples.append(empty_sample(with_background[index], rng))
        yield (step + 0.5) / steps, _Batch(samples, pairs)


def _loss(network: NoduleNet, batch: _Batch, plan: TrainingPlan) -> Tensor:
    verdict = judge(network, batch.samples)
    loss = verdict.outline_loss.sum()
    loss = loss + plan.rating_weight * verdict.rating_loss.sum()
    loss = loss + plan.presence_weight * verdict.presence_loss.sum()
    if batch.pairs:
        volume, description = unsteadiness(verdict, batch.pairs)
        loss = loss + plan.steady_volume_weight * volume
        loss = loss + plan.steady_description_weight * description
    return loss / len(batch.samples)
