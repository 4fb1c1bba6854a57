"""Run a command of the core for as long as a file exists: `PythonSlicer NoduleRetrievalChild.py FILE ARGUMENTS`."""

import os
import signal
import sys
import threading
import time
from pathlib import Path

GRACE_SECONDS = 15

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))


def stopWithout(file: Path) -> None:
    """Interrupt the command once the file is gone, and end the process if the command does not."""
    while file.exists():
        time.sleep(0.1)
    if hasattr(signal, "pthread_kill"):
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)
    time.sleep(GRACE_SECONDS)
    os._exit(128 + signal.SIGINT)


if __name__ == "__main__":
    from NoduleRetrievalLib.cli.main import main

    # A process that was started in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=stopWithout, args=(Path(sys.argv[1]),), daemon=True).start()
    sys.exit(main(sys.argv[2:]))
