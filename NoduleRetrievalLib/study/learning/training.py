"""The training loop: seeded, and resumable from a checkpoint with the same result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...files import replacing
from ...ratings.scales import APPEARANCE
from .examples import Example
from .muon import Muon
from .sampling import Sample, empty_sample, nodule_sample
from .unet import NoduleNet


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a network, apart from its examples."""

    epochs: int = 60
    seed: int = 0
    channels: tuple[int, ...] = (16, 32, 64, 64)
    nodules_per_step: int = 16
    empty_per_step: int = 4
    interpolated_share: float = 0.3
    kernel_rate: float = 0.018
    other_rate: float = 0.003
    weight_decay: float = 0.08
    rating_weight: float = 0.6
    presence_weight: float = 0.15


def train_network(
    examples: Sequence[Example], recipe: Recipe, checkpoint: Path, on_epoch: Callable[[int, float], None]
) -> NoduleNet:
    """Train, saving `checkpoint` after each epoch and continuing from it if it exists."""
    torch.manual_seed(recipe.seed)
    network = NoduleNet(recipe.channels).to(memory_format=torch.channels_last_3d)
    optimisers = _optimisers(network, recipe)
    parts = [network, *optimisers]
    done = 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    with_background = [example for example in examples if example.elsewhere]
    steps = max(len(examples) // recipe.nodules_per_step, 1)
    for epoch in range(done, recipe.epochs):
        rng = np.random.default_rng([recipe.seed, epoch])
        losses = []
        for step, batch in enumerate(np.array_split(rng.permutation(len(examples)), steps)):
            samples = [nodule_sample(examples[i], recipe.interpolated_share, rng) for i in batch.tolist()]
            others = rng.integers(len(with_background), size=recipe.empty_per_step)
            samples += [empty_sample(with_background[i], rng) for i in others]
            progress = (epoch * steps + step + 0.5) / (recipe.epochs * steps)
            losses.append(_step(network, optimisers, samples, recipe, progress))
        with replacing(checkpoint) as partial, partial.open("wb") as file:
            torch.save((epoch + 1, [part.state_dict() for part in parts]), file)
        on_epoch(epoch + 1, float(np.mean(losses)))
    return network.eval()


def _optimisers(network: NoduleNet, recipe: Recipe) -> list[torch.optim.Optimizer]:
    kernels: list[Tensor] = []
    others: list[Tensor] = []
    for name, parameter in network.named_parameters():
        hidden = parameter.ndim == 5 and not name.startswith(("stem", "outline"))
        (kernels if hidden else others).append(parameter)
    return [
        Muon(kernels, recipe.kernel_rate, recipe.weight_decay),
        torch.optim.AdamW(others, recipe.other_rate, betas=(0.9, 0.98), fused=True),
    ]


def _step(
    network: NoduleNet, optimisers: list[torch.optim.Optimizer], samples: list[Sample], recipe: Recipe, progress: float
) -> float:
    network.zero_grad()
    total = 0.0
    for side in sorted({len(sample.hu) for sample in samples}):
        loss = _loss(network, [s for s in samples if len(s.hu) == side], recipe) / len(samples)
        loss.backward()
        total += loss.item()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * min(progress / 0.03, 1, (1 - progress) / 0.8)
        optimiser.step()
    return total


def _loss(network: NoduleNet, samples: list[Sample], recipe: Recipe) -> Tensor:
    """The summed loss of windows of one size. Only the presence head learns from empty clicks."""
    hu, click, label, targets, is_nodule, whole = (
        torch.from_numpy(np.array([getattr(sample, name) for sample in samples], np.float32))
        for name in ("hu", "click", "label", "ratings", "is_nodule", "whole")
    )
    z, y, x = ((torch.arange(hu.shape[1]) - click[:, :, None]) ** 2).unbind(1)
    click_mm = (z[:, :, None, None] + y[:, None, :, None] + x[:, None, None, :]).sqrt()
    with torch.autocast("cpu", torch.bfloat16):
        logits, presence, ratings, _ = network(hu[:, None], click_mm[:, None])
    cross_entropy = functional.binary_cross_entropy_with_logits
    logits, label = logits.flatten(1), label.flatten(1)
    probability, volume = logits.sigmoid(), label.sum(1)
    dice = 1 - (2 * (probability * label).sum(1) + 1) / (probability.square().sum(1) + label.square().sum(1) + 1)
    voxels = cross_entropy(logits, label, reduction="none").sum(1) / (volume + 30)
    n = len(APPEARANCE)
    rating = functional.smooth_l1_loss(ratings[:, :n], targets[:, :n], reduction="none", beta=0.5).mean(1)
    rating = rating + cross_entropy(ratings[:, n:], targets[:, n:], reduction="none").mean(1) / 3
    return (
        is_nodule * (dice + 0.15 * voxels)
        + whole * recipe.rating_weight * rating
        + recipe.presence_weight * cross_entropy(presence, is_nodule, reduction="none")
    ).sum()
