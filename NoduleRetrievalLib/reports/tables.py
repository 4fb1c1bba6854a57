"""CSV files that a spreadsheet opens without running anything."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..files import replacing

_NUMBERS = (float, int, np.number)
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def write_csv(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Mapping[str, Any] | Sequence[Any]],
) -> None:
    """Write CSV atomically, a row at a time, with the byte-order mark by which Excel knows UTF-8.

    A row is a mapping by column, or a sequence in the columns' order. None, NaN and missing keys
    are empty cells. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        for row in rows:
            values = map(row.get, columns) if isinstance(row, Mapping) else row
            writer.writerow(map(_cell, values))


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, _NUMBERS):
        return "" if math.isnan(value) else str(value)
    text = str(value)
    if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return f"'{text}"
    return text
