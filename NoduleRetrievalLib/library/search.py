"""One search of an index: the nearest cases and the decision indices."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..choices import DEFAULT_DECISION_K
from .decision import Decision, decision_index
from .distances import nearest
from .filters import Filters
from .index import Index
from .recognition import SIGNATURE_SIZE, Surroundings
from .vectors import stored_signatures

CHECKED_FOR_IDENTITY = 20


@dataclass(frozen=True)
class Neighbours:
    """What a search found. Cases are given by their position in the index."""

    positions: NDArray[np.intp]
    distances: NDArray[np.float32]
    same_nodule: frozenset[int]
    opinion: Decision | None
    diagnosis: Decision | None
    evidence: NDArray[np.bool_]
    """The eligible cases, less the query's own nodule."""


def search(
    index: Index,
    point: NDArray[np.float32],
    eligible: NDArray[np.bool_],
    surroundings: Surroundings | None,
    *,
    metric: str,
    top: int,
    configuration: int,
    filters: Filters,
) -> Neighbours:
    """Rank the eligible cases. The query's own nodule may be a match, but never counts in a decision index."""
    distances = index.cloud.distances(point, metric)
    same = _same_nodule(index, distances, eligible, surroundings) if surroundings else []
    positions = nearest(distances, top, eligible & index.passing(filters))
    evidence = eligible.copy()
    evidence[same] = False

    def decide(labelled: NDArray[np.bool_], malignant: NDArray[np.bool_]) -> Decision | None:
        found = nearest(distances, DEFAULT_DECISION_K, evidence & labelled)
        return Decision(decision_index(distances[found], malignant[found]), len(found)) if len(found) else None

    return Neighbours(
        positions,
        distances[positions],
        frozenset(same),
        decide(*index.opinions[configuration]),
        decide(*index.diagnoses),
        evidence,
    )


def _same_nodule(
    index: Index, distances: NDArray[np.float32], eligible: NDArray[np.bool_], surroundings: Surroundings
) -> list[int]:
    if all(library.bundled for library in index.libraries):
        return []
    positions = nearest(distances, CHECKED_FOR_IDENTITY, eligible & index.own)
    located = [index.locate(position) for position in positions]
    signatures = np.array([stored_signatures(library, [row])[1][0] for library, row in located], dtype=np.float32)
    return [int(position) for position in positions[surroundings.matches(signatures.reshape(-1, SIGNATURE_SIZE))]]
