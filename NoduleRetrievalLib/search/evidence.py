"""What the nearest cases of other patients say. Filters have no part in it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..choices import DEFAULT_DECISION_K
from ..library.signatures import SHORTLIST
from .decision import Decision, decision_index
from .distances import nearest
from .index import Classes, Index, Mask, Positions
from .options import SearchOptions

SPLIT_CASES = 20


@dataclass(frozen=True)
class Split:
    """How readers rated the nearest cases. One on which they split counts as indeterminate."""

    benign: int
    indeterminate: int
    malignant: int

    @property
    def count(self) -> int:
        """How many cases it rests on."""
        return self.benign + self.indeterminate + self.malignant


@dataclass(frozen=True)
class Evidence:
    """The split and the decision indices. Each is None if no case has that kind of label."""

    split: Split | None = None
    opinion: Decision | None = None
    """From readers' malignancy ratings."""
    diagnosis: Decision | None = None
    """From the diagnoses in the user's own libraries."""
    label: str = ""
    """The owner's label that a descriptor was refitted on, such as `cancer=1`."""
    label_decision: Decision | None = None
    indeterminate_share: float = 0.0
    """Of as many nearest cases as there are matches, the share with composite rank 3."""


class Vote:
    """The cases that may vote on a query, nearest first for each kind of label."""

    def __init__(self, index: Index, distances: NDArray[np.float32], voters: Mask, options: SearchOptions) -> None:
        self._index = index
        self._distances = distances
        self._voters = voters
        self._top = options.top
        self._classes = {
            "rated": index.opinions[options.configuration],
            "diagnosed": index.diagnoses,
        }
        if index.target_classes:
            self._classes["labelled"] = index.target_classes
        self._nearest = {}
        for kind, classes in self._classes.items():
            self._nearest[kind] = self._nearest_of(classes.labelled, DEFAULT_DECISION_K)
        self._nearest_rated = self._nearest_of(index.rated, SPLIT_CASES)
        self._nearest_any = self._nearest_of(voters, options.top)

    def candidates(self) -> Positions:
        """Every case that would count, and those that would step in for a few that may not."""
        return np.concatenate([*self._nearest.values(), self._nearest_rated, self._nearest_any])

    def evidence(self) -> Evidence:
        """Count the votes."""
        return Evidence(
            split=self._split(),
            opinion=self._decision("rated"),
            diagnosis=self._decision("diagnosed"),
            label=str(self._index.target or ""),
            label_decision=self._decision("labelled"),
            indeterminate_share=self._indeterminate_share(),
        )

    def warnings(self) -> list[str]:
        """A sentence for each decision index that would be the same for any query."""
        warnings = []
        for kind, classes in self._classes.items():
            only_class = self._only_class(classes, kind)
            if only_class:
                warnings.append(f"All {kind} cases that count are {only_class}, so their decision index says nothing.")
        return warnings

    def _nearest_of(self, cases: Mask, count: int) -> Positions:
        return nearest(self._distances, count + SHORTLIST, self._voters & cases)

    def _decision(self, kind: str) -> Decision | None:
        if kind not in self._classes or not len(self._nearest[kind]):
            return None
        positions = self._nearest[kind][:DEFAULT_DECISION_K]
        positive = self._classes[kind].positive[positions]
        return Decision(decision_index(self._distances[positions], positive), len(positions))

    def _split(self) -> Split | None:
        positions = self._nearest_rated[:SPLIT_CASES].tolist()
        if not positions:
            return None
        verdicts = Counter(self._index.verdicts(positions))
        undecided = len(positions) - verdicts["benign"] - verdicts["malignant"]
        return Split(verdicts["benign"], undecided, verdicts["malignant"])

    def _indeterminate_share(self) -> float:
        positions = self._nearest_any[: self._top]
        clear = self._index.opinions[1].labelled[positions]
        indeterminate = self._index.rated[positions] & ~clear
        return int(np.count_nonzero(indeterminate)) / max(len(positions), 1)

    def _only_class(self, classes: Classes, kind: str) -> str | None:
        count = np.count_nonzero(self._voters & classes.labelled)
        positives = np.count_nonzero(self._voters & classes.positive)
        if count == 0 or 0 < positives < count:
            return None
        if kind == "labelled":
            return "of one class"
        return "malignant" if positives else "benign"
