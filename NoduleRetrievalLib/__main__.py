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
    if sys.argv[1:2] == ["query"]:
        _run_query()
    status = main()
    gc.freeze()
    sys.exit(status)


def _run_query() -> NoReturn:
    """Leave out two steps that each take as long as the query itself."""
    # pydicom imports this if it can, to download its examples.
    sys.modules["requests"] = None  # type: ignore[assignment]
    status = main()
    sys.stdout.flush()
    sys.stderr.flush()
    # A query has closed its files and started no process, so the libraries need not be unloaded.
    os._exit(status)


if __name__ == "__main__":
    start()
