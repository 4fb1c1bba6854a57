"""Finding a table's header, which a title may stand above."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path

from ...errors import TableError

HEADER_WITHIN_ROWS = 50

NumberedCells = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


def column_key(heading: str) -> str:
    """A heading in lower case, with underscores between its words."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def rows_above_header(rows: Iterable[list[str]], required: Collection[str]) -> int | None:
    """How many rows precede the first that holds the `required` headings; None if none does."""
    for index, row in enumerate(islice(rows, HEADER_WITHIN_ROWS)):
        if set(map(column_key, row)).issuperset(required):
            return index
    return None


def no_header(path: Path, required: Collection[str]) -> TableError:
    """The refusal of a table that lacks those headings."""
    plural = "s" if len(required) > 1 else ""
    names = ", ".join(required)
    return TableError(
        f"{path} has no header with the column{plural} {names} in its first {HEADER_WITHIN_ROWS} rows.",
    )
