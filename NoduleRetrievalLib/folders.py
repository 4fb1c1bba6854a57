"""Where the package's data, the user's data and caches lie."""

import os
from pathlib import Path

BUNDLED_DATA = Path(__file__).parent / "data"


def _user_folder(kind: str) -> Path:
    if home := os.environ.get("NODULE_RETRIEVAL_HOME"):
        return Path(home) / kind
    import platformdirs

    find = platformdirs.user_data_path if kind == "data" else platformdirs.user_cache_path
    return find("NoduleRetrieval", appauthor=False)


def user_data() -> Path:
    """The folder for what must be kept: downloaded CT and practice history. It may not exist yet."""
    return _user_folder("data")


def user_cache() -> Path:
    """The folder for what can be computed again: fold models and study measurements."""
    return _user_folder("cache")
