"""The cases of one or more libraries, placed in one space and held in memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..choices import CONFIGURATIONS
from ..descriptors.models import Space
from ..descriptors.target import Target
from ..library.case import Case
from ..library.damage import damaged
from ..library.diagnoses import rows_with_patient_diagnosis
from ..library.library import Library
from ..library.selections import Rows, all_rows, label_texts, rows_diagnosed, rows_within
from ..library.twins import bundled_twins
from ..library.vectors import stored_points
from ..ratings.combine import malignant_in
from ..ratings.verdicts import panel_verdict
from .distances import PointCloud
from .filters import Filters

Mask = NDArray[np.bool_]
"""One value for each position of an index."""
Positions = NDArray[np.intp]

_RANKS = range(1, 6)
_FILTERS_KEPT = 8


@dataclass(frozen=True, eq=False)
class Classes:
    """The cases that a decision index counts, and those of them that count towards 1."""

    labelled: Mask
    positive: Mask


class Index:
    """Numbers the cases by position, library after library."""

    def __init__(
        self,
        libraries: tuple[Library, ...],
        revisions: tuple[str, ...],
        space: Space,
        target: Target | None,
    ) -> None:
        """Read the points of libraries that are up to date. `target` is a label of the owner's."""
        self.libraries = libraries
        self.revisions = revisions
        self.unplaced: dict[Library, int] = {}
        """How many cases of each library could not be measured, where any could not."""
        self._rows: dict[Library, Rows] = {}
        self._starts: dict[Library, int] = {}
        self._filtered: dict[object, Mask] = {}
        self._verdicts: dict[int, str | None] = {}
        self.cloud = self._read_points(space)
        self.own = self._own_cases()
        """The cases that are not bundled ones."""
        ranks = {rank: self._with_rank(rank) for rank in _RANKS}
        self.rated = np.logical_or.reduce(list(ranks.values()))
        self.opinions = {number: _opinions(ranks, number) for number in CONFIGURATIONS}
        self.diagnoses = self._diagnoses()
        self.target = target
        self.target_classes = self._target_classes(target) if target else None

    def __len__(self) -> int:
        return len(self.cloud.points)

    def nobody(self) -> Mask:
        """A new mask with no case."""
        return np.zeros(len(self), dtype=bool)

    def positions(self, library: Library, rows: Rows) -> Positions:
        """Where those of a library's rows lie that the index has."""
        known = self._rows[library]
        places = np.searchsorted(known, rows)
        inside = places < len(known)
        places, rows = places[inside], rows[inside]
        return self._starts[library] + places[known[places] == rows]

    def where(self, select: Callable[[Library], Rows]) -> Mask:
        """The mask of the rows that `select` gives for each library."""
        mask = self.nobody()
        for library in self.libraries:
            mask[self.positions(library, select(library))] = True
        return mask

    def passing(self, filters: Filters) -> Mask:
        """The mask of the cases that pass the filters."""
        mask = self._within(filters.ranges(), tuple(filters.nodule_types))
        if filters.diagnosed:
            return mask & (self.diagnoses.labelled | self.where(rows_with_patient_diagnosis))
        return mask

    def present(self) -> Mask:
        """A new mask of the cases that have not been removed since the index was read."""
        if self.revisions == revisions_of(self.libraries):
            return ~self.nobody()
        return self.where(all_rows)

    def rows(self, positions: Iterable[int]) -> dict[Library, dict[int, int]]:
        """For each library that has some of these positions, their rows by position."""
        found: dict[Library, dict[int, int]] = defaultdict(dict)
        for position in positions:
            for library, start in reversed(self._starts.items()):
                if position >= start:
                    found[library][int(position)] = int(self._rows[library][position - start])
                    break
        return found

    def cases(self, positions: Iterable[int]) -> dict[int, tuple[Library, Case]]:
        """The case at each of these positions, with its library."""
        found = {}
        for library, rows in self.rows(positions).items():
            cases = library.cases_by_row(list(rows.values()))
            for position, row in rows.items():
                if row not in cases:
                    raise damaged(library.path, "a point belongs to no case")
                found[position] = (library, cases[row])
        return found

    def verdicts(self, positions: list[int]) -> list[str | None]:
        """What the readers of each of these rated cases said of its malignancy. Each is read once."""
        unread = [position for position in positions if position not in self._verdicts]
        for position, (_, case) in self.cases(unread).items():
            self._verdicts[position] = panel_verdict(case.ratings["malignancy"])
        return [self._verdicts[position] for position in positions]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Within this block, no library changes."""
        with ExitStack() as reads:
            for library in sorted(self.libraries, key=repr):  # One order, so threads cannot block.
                reads.enter_context(library.reading())
            yield

    def _read_points(self, space: Space) -> PointCloud:
        columns = []
        start = 0
        for library in self.libraries:
            with library.reading():
                rows, points = stored_points(library, space)
                unplaced = len(library) - len(rows)
            if unplaced > 0:
                self.unplaced[library] = unplaced
            if library.bundled and len(self.libraries) > 1:
                single = ~np.isin(rows, self._held_elsewhere(library))
                rows = rows[single]
                points = points[single]
            self._rows[library] = rows
            self._starts[library] = start
            start += len(rows)
            columns.append(points.T)
        return PointCloud(np.concatenate(columns, axis=1).T)

    def _held_elsewhere(self, bundled: Library) -> list[int]:
        """The rows of the bundled cases that would be shown and counted twice."""
        rows: set[int] = set()
        for library in self.libraries:
            if not library.bundled:
                rows |= bundled_twins(bundled, library)
        return list(rows)

    def _own_cases(self) -> Mask:
        own = self.nobody()
        for library, start in self._starts.items():
            own[start : start + len(self._rows[library])] = not library.bundled
        return own

    def _with_rank(self, rank: int) -> Mask:
        return self.where(partial(rows_within, ranges=[("composite_rank", rank, rank)]))

    def _diagnoses(self) -> Classes:
        benign = self.where(partial(rows_diagnosed, diagnosis="benign"))
        malignant = self.where(partial(rows_diagnosed, diagnosis="malignant"))
        return Classes(benign | malignant, malignant)

    def _target_classes(self, target: Target) -> Classes:
        classes = Classes(self.nobody(), self.nobody())
        for library in self.libraries:
            texts = label_texts(library, target.label)
            positive = [row for row, text in texts.items() if target.includes(text)]
            classes.labelled[self.positions(library, np.array(list(texts), np.int64))] = True
            classes.positive[self.positions(library, np.array(positive, np.int64))] = True
        return classes

    def _within(self, ranges: tuple[tuple[str, float, float], ...], types: tuple[str, ...]) -> Mask:
        """The latest masks are kept, since paging and contrasts repeat them."""
        if not (ranges or types):
            return ~self.nobody()
        mask = self._filtered.get((ranges, types))
        if mask is None:
            if len(self._filtered) >= _FILTERS_KEPT:
                self._filtered.clear()
            mask = self.where(partial(rows_within, ranges=ranges, nodule_types=types))
            self._filtered[ranges, types] = mask
        return mask


def revisions_of(libraries: Iterable[Library]) -> tuple[str, ...]:
    """Changes whenever one of the libraries gains or loses cases."""
    return tuple(library.revision for library in libraries)


def _opinions(ranks: dict[int, Mask], configuration: int) -> Classes:
    """The classes of the readers' composite ranks, in one of Dhara's configurations."""
    labelled = np.zeros_like(ranks[1])
    positive = np.zeros_like(ranks[1])
    for rank, cases in ranks.items():
        malignant = malignant_in(rank, configuration)
        if malignant is not None:
            labelled |= cases
        if malignant:
            positive |= cases
    return Classes(labelled, positive)
