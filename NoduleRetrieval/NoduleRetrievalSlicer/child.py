"""A command of the core, run by Slicer's Python in a child process."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from NoduleRetrievalLib.errors import MissingPackageError

from . import RESOURCES


class Child:
    """Starts at once. Its output goes to a file, so it never waits for a reader.

    PythonSlicer is a launcher, and killing it would leave the work running. So the child watches
    a file instead, and stops as it does for Ctrl-C once that file is gone.
    """

    def __init__(self, arguments: Sequence[str]) -> None:
        python = shutil.which("PythonSlicer")
        if python is None:
            raise MissingPackageError("PythonSlicer is not on the path. Start Slicer through its launcher.")
        self._folder = Path(tempfile.mkdtemp(prefix="NoduleRetrieval-"))
        self._leave = self._folder / "carry-on"
        self._leave.touch()
        self._read = 0
        with (self._folder / "output").open("ab") as output:
            self._process = subprocess.Popen(
                [python, str(RESOURCES / "Scripts" / "NoduleRetrievalChild.py"), str(self._leave), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=os.environ | {"NODULE_RETRIEVAL_PROGRESS": "lines", "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def poll(self) -> tuple[list[str], int | None]:
        """The lines printed since the last call, and the exit status once there is one. Then call `close`."""
        status = self._process.poll()
        with (self._folder / "output").open("rb") as output:
            output.seek(self._read)
            text = output.read()
        if status is None:
            text = text[: text.rfind(b"\n") + 1]
        self._read += len(text)
        return text.decode(errors="replace").splitlines(), status

    def cancel(self) -> None:
        """Ask the child to stop."""
        self._leave.unlink(missing_ok=True)

    def close(self) -> None:
        """Remove the child's files, which also stops it."""
        self.cancel()
        shutil.rmtree(self._folder, ignore_errors=True)
