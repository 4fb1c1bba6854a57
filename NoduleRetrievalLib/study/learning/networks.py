"""Train networks into the cache: one for each fold, and one on every case."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch

from ...errors import TableError
from ...progress import Progress, silent
from .examples import Example
from .export import export_network
from .folds import network_path
from .training import Recipe, train_network


def train_fold(examples: Sequence[Example], fold: int | None, recipe: Recipe, progress: Progress = silent) -> Path:
    """Train on all but that fold, and return the ONNX file. Epochs that were done before are not repeated."""
    seen = [example for example in examples if example.fold != fold]
    if not seen:
        raise TableError(f"Every case is in fold {fold}, so none is left to train on.")
    path = network_path(fold)
    checkpoint = path.parent / "checkpoints" / f"{path.stem}-{_fingerprint(seen, recipe)}.pt"
    torch.set_num_threads(1)  # sums in another order would give another network
    network = train_network(
        seen, recipe, checkpoint, lambda epoch, _: progress(f"Training {path.stem}", epoch, recipe.epochs)
    )
    export_network(network, path)
    return path


def _fingerprint(examples: Sequence[Example], recipe: Recipe) -> str:
    """Keeps a checkpoint from being continued with other data or another recipe."""
    digest = hashlib.sha256(repr(recipe).encode())
    for example in examples:
        for array in (example.hu, example.label, example.ratings):
            digest.update(array.tobytes())
    return digest.hexdigest()[:12]
