"""Recognising a query as one of the bundled cases."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from .case import Case
from .recognition import TOLERANCE, Surroundings
from .store import Library
from .vectors import stored_signatures


@cache
def _bundled() -> tuple[Library, list[int], NDArray[np.float32]]:
    library = Library.open()
    return library, *stored_signatures(library)


def bundled_case(surroundings: Surroundings) -> Case | None:
    """The case of the bundled library that has these surroundings, if there is one."""
    library, rows, signatures = _bundled()
    mismatches = surroundings.mismatches(signatures)
    best = int(mismatches.argmin())
    return library.cases_by_row([rows[best]])[rows[best]] if mismatches[best] < TOLERANCE else None
