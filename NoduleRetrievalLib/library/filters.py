"""Which cases a search may return."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Filters:
    """Conditions on the matches. They never affect the decision index."""

    ratings: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Lowest and highest grade, inclusive: of the readers' mean, or their mode for a category."""
    nodule_types: tuple[str, ...] = ()
    diameter_mm: tuple[float, float] | None = None
    max_spread: Mapping[str, int] = field(default_factory=dict)
    """How many grades the readers of a characteristic may lie apart; needs two readers."""
    verdict: str | None = None
    """`benign`, `indeterminate` or `malignant`, by composite rank."""
