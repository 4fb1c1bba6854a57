"""Where the networks of the five folds are cached."""

from functools import cache
from pathlib import Path

from ...errors import LibraryError
from ...folders import user_cache
from ...segmentation.network import Network


def network_path(fold: int | None) -> Path:
    """The network that never saw that fold; for None, the one that saw every case."""
    return user_cache() / "networks" / ("all.onnx" if fold is None else f"fold-{fold}.onnx")


def fold_network(fold: int) -> Network:
    """Load the network that never saw that fold."""
    path = network_path(fold)
    if not path.is_file():
        raise LibraryError(f"There is no network for fold {fold} in {path.parent}. Run `nodule-retrieval train` first.")
    return _load(path, path.stat().st_mtime_ns)


@cache
def _load(path: Path, modified_ns: int) -> Network:
    return Network(path)
