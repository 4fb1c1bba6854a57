"""The table of every place that any reader marked, nodule or not."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..cohorts.manifests.sheets import read_lines
from ..errors import TableError
from ..scans.voi import Point, as_point

MARK_COLUMNS = ("patient", "l", "p", "s", "width_mm", "nodule_readers", "small_nodule_readers", "non_nodule_readers")
LEAST_NON_NODULE_READERS = 2


@dataclass(frozen=True)
class Mark:
    """A place that some of LIDC's readers marked."""

    centre_lps: Point
    width_mm: float
    nodule_readers: int
    """Of any size."""
    non_nodule_readers: int

    @property
    def is_non_nodule(self) -> bool:
        """Whether several readers called it something else, such as a scar, and none a nodule."""
        return self.non_nodule_readers >= LEAST_NON_NODULE_READERS and not self.nodule_readers


def read_marks(path: Path) -> dict[str, list[Mark]]:
    """The marks of each patient, from a table with `MARK_COLUMNS`.

    Raises:
        TableError: The table cannot be read or lacks a column, or a cell is no number.
    """
    marks = defaultdict(list)
    for line in read_lines(path, MARK_COLUMNS):
        cells = line.cells
        try:
            mark = Mark(
                centre_lps=as_point([float(cells[axis]) for axis in "lps"]),
                width_mm=float(cells["width_mm"]),
                nodule_readers=int(cells["nodule_readers"]) + int(cells["small_nodule_readers"]),
                non_nodule_readers=int(cells["non_nodule_readers"]),
            )
            marks[cells["patient"]].append(mark)
        except (KeyError, ValueError) as error:
            raise TableError(f"Line {line.number} of {path} lacks a number: {error}.") from error
    return marks
