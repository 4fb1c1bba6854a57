"""The process of the `nodule-retrieval` command, which `python -m NoduleRetrievalLib` starts too."""

import gc
import sys

from .cli.main import main


def start() -> None:
    """Run the command and exit with its status."""
    # Importing SimpleITK and VTK makes many objects and no garbage; collecting among them takes longer than a query.
    gc.set_threshold(250_000)
    if sys.argv[1:2] == ["query"]:
        # pydicom imports this if it can, to download its examples. That takes as long as a search.
        sys.modules["requests"] = None  # type: ignore[assignment]
    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    start()
