"""Printing: tables and progress."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..progress import Progress


def one_line(value: object) -> str:
    """Text that can neither break a line nor steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in str(value))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Print rows under their headings, in aligned columns."""
    cells = [[one_line("" if value is None else value) for value in row] for row in (columns, *rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(columns))]
    for row in (cells[0], ["-" * width for width in widths], *cells[1:]):
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _print_line(task: str, done: int, total: int) -> None:
    print(f"progress {done} {total} {one_line(task)}", flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws a bar for each task on standard error.

    With NODULE_RETRIEVAL_PROGRESS=lines it prints `progress DONE TOTAL TASK` for a parent process instead.
    """
    if os.environ.get("NODULE_RETRIEVAL_PROGRESS") == "lines":
        yield _print_line
        return
    current: dict[str, Any] = {}

    def close() -> None:
        while current:
            current.popitem()[1].close()

    def draw(task: str, done: int, total: int) -> None:
        if task not in current:
            from tqdm import tqdm

            close()
            # A log file gets a line now and then, not ten a second.
            current[task] = tqdm(
                desc=task, total=total, initial=done, mininterval=0.2 if os.isatty(2) else 10, ascii=not os.isatty(2)
            )
        bar = current[task]
        bar.total = total
        bar.update(done - bar.n)

    try:
        yield draw
    finally:
        close()
