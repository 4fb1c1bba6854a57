"""How far readers disagree about one nodule, and about a characteristic over many nodules."""

from collections.abc import Iterable
from itertools import combinations

from .combine import Grades, given
from .scales import SCALES

INDEX_BINS = 4


def mean_pairwise_difference(key: str, grades: Grades) -> float | None:
    """The mean absolute difference over all pairs of readers; None with fewer than two grades.

    Categories have no distance, so two different ones count as 1: the result is the share of pairs that differ.
    """
    ordinal = SCALES[key].ordinal
    gaps = [abs(a - b) if ordinal else a != b for a, b in combinations(given(grades), 2)]
    return sum(gaps) / len(gaps) if gaps else None


def spread(grades: Grades) -> int | None:
    """The highest grade less the lowest; None with fewer than two grades. For ordinal scales only."""
    values = given(grades)
    return max(values) - min(values) if len(values) > 1 else None


def agreement_words(key: str, grades: Grades) -> str:
    """A short phrase for how far the readers disagreed, such as "readers differ by up to 2 grades"."""
    values = given(grades)
    if len(values) < 2:
        return "one reader" if values else "not rated"
    gap = spread(values)
    if not gap:
        return "readers agree"
    if not SCALES[key].ordinal:
        return "readers differ"
    return "readers differ by 1 grade" if gap == 1 else f"readers differ by up to {gap} grades"


def difference_histogram(differences: Iterable[float]) -> list[int]:
    """How many nodules' mean pairwise differences fall in [0, 1), [1, 2), [2, 3) and [3, 4]."""
    counts = [0] * INDEX_BINS
    for difference in differences:
        counts[min(int(difference), INDEX_BINS - 1)] += 1
    return counts


def disagreement_index(differences: Iterable[float]) -> float | None:
    """Horsthemke's index: the histogram's shares weighted 0 to 3, over 3, so that it runs from 0 to 1."""
    counts = difference_histogram(differences)
    if not any(counts):
        return None
    return sum(weight * count for weight, count in enumerate(counts)) / (sum(counts) * (INDEX_BINS - 1))
