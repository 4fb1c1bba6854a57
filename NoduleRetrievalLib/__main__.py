"""The process of the `nodule-retrieval` command, which `python -m NoduleRetrievalLib` starts too."""

import gc
import os
import sys
from typing import NoReturn

from .cli.main import main


def start() -> None:
    """Run the command and exit with its status."""
    # Importing SimpleITK and VTK makes many objects and no garbage; collecting among them takes longer than a query.
    gc.set_threshold(250_000)
    is_query = sys.argv[1:2] == ["query"]
    if is_query:
        # pydicom imports this if it can, to download its examples. That takes as long as a search.
        sys.modules["requests"] = None  # type: ignore[assignment]
    status = main()
    if is_query:
        _exit_without_unloading(status)
    gc.freeze()
    sys.exit(status)


def _exit_without_unloading(status: int) -> NoReturn:
    """Spare the time of unloading the libraries, once all files are closed and no other process runs."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    start()
