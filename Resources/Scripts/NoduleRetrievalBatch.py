"""`nodule-retrieval batch` under Slicer, with the same arguments and exit status.

Slicer --no-splash --no-main-window --python-script NoduleRetrievalBatch.py -- MANIFEST --out DIR
"""

import sys
import time
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def runBatch(arguments: list[str]) -> int:
    """Hand the batch to a child process, since workers cannot be started from the application itself."""
    sys.path[:0] = [str(ROOT / "NoduleRetrieval"), str(ROOT)]
    from NoduleRetrievalSlicer import packages
    from NoduleRetrievalSlicer.child import Child

    if missing := packages.missing():
        names = " ".join(requirement.name for requirement in missing)
        print(f"error: Packages are missing. Run: PythonSlicer -m pip install {names}", file=sys.stderr)
        return 1
    if not packages.hasPyradiomics() and not any(word.startswith("--descriptor") for word in arguments):
        print("pyradiomics is not installed, so the descriptor is semantic-lite.")
        arguments = ["--descriptor", "semantic-lite", *arguments]
    child = Child(["batch", *arguments])
    try:
        while True:
            lines, status = child.poll()
            for line in lines:
                print(line, flush=True)
            if status is not None:
                return status
            time.sleep(0.1)
    finally:
        child.close()


if __name__ == "__main__":
    # Slicer keeps running after a script, even one that raised, unless it ends in sys.exit.
    try:
        exitStatus = runBatch(sys.argv[2:] if sys.argv[1:2] == ["--"] else sys.argv[1:])
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
        exitStatus = 1
    sys.exit(exitStatus)
