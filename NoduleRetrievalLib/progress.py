"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the steps done, and the steps in all."""


def silent(task: str, done: int, total: int) -> None:
    """The progress callback for a caller that shows nothing."""
