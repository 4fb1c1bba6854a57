"""CSV files that a spreadsheet opens without running anything."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from ..files import replacing

_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any] | Sequence[Any]]) -> None:
    """Write UTF-8 CSV atomically, one row at a time.

    A row is a mapping by column, or a sequence in the columns' order. None, NaN and missing keys
    are empty cells. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        for row in rows:
            writer.writerow(map(_cell, map(row.get, columns) if isinstance(row, Mapping) else row))


def _cell(value: Any) -> str:
    if isinstance(value, float | int | Real):
        return "" if math.isnan(value) else str(value)
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text
