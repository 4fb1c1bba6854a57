"""One search of an index: who is left out, what matches, what they say, and what to doubt."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..library.diagnoses import HOW_TO_GET_DIAGNOSES, installed_diagnoses, patient_diagnoses
from .distances import nearest
from .evidence import Vote
from .filters import Filters
from .index import Index, Mask, Positions
from .likeness import explain
from .options import SearchOptions
from .own_patient import cases_of_patients, own_cases, same_nodules
from .result import Finding, Match, Result, StoredCase

NOTHING_CLOSE = "Nothing in the library is close to this nodule, so the matches say little about it."
MATCHES_FAR = "None of these matches is close to this nodule, though other cases are. Loosen the filters."


@dataclass(frozen=True, eq=False)
class Query:
    """A finding at its place in an index's space, and what the user asks about it."""

    finding: Finding
    point: NDArray[np.float32]
    far_distance: float
    """A Euclidean distance beyond which a case is no look-alike."""
    options: SearchOptions
    filters: Filters
    patient: str | None
    """A patient whose cases are left out."""
    known_cases: tuple[StoredCase, ...]
    """Cases that the patient's other nodules were recognised as."""


def search_index(index: Index, query: Query, settings: Mapping[str, str | int]) -> Result:
    """Rank the index's cases by likeness to the query. The result records `settings`."""
    finding, options = query.finding, query.options
    distances = index.cloud.distances(query.point, options.metric)
    with index.reading():
        own = own_cases(index, finding, query.patient, query.known_cases)
        eligible = index.present() & ~own.left_out
        shown = nearest(distances, options.top, eligible & index.passing(query.filters))
        same_patient = own.shown
        vote = Vote(index, distances, eligible & ~same_patient, options)
        # Ratings can pull the nodule's own case far from it, so all that would count are checked.
        same_nodule = same_nodules(index, finding, np.concatenate([shown, vote.candidates()]))
        if len(same_nodule):
            same_patient = same_patient | cases_of_patients(index, same_nodule)
            vote = Vote(index, distances, eligible & ~same_patient, options)
        matches = _matches(index, finding, shown, distances, same_nodule, same_patient)
        evidence = vote.evidence()
        recognised_as = tuple(index.cases(same_nodule).values())
    warnings = [
        *finding.warnings,
        *_library_warnings(index, finding),
        *_match_warnings(index, query, shown, eligible, same_patient),
        *vote.warnings(),
    ]
    return Result(finding, matches, evidence, tuple(warnings), settings, recognised_as)


def _matches(
    index: Index,
    finding: Finding,
    shown: Positions,
    distances: NDArray[np.float32],
    same_nodule: Positions,
    same_patient: Mask,
) -> tuple[Match, ...]:
    cases = index.cases(shown)
    diagnoses = {library: patient_diagnoses(library) for library in index.libraries}
    matches = []
    for rank, position in enumerate(shown.tolist(), start=1):
        library, case = cases[position]
        measurements = library.measurements(case.id)
        likeness = explain(finding.measurements, finding.predictions, measurements, case.ratings)
        match = Match(
            rank=rank,
            distance=float(distances[position]),
            case=case,
            library=library,
            measurements=measurements,
            alike=likeness.alike,
            differs=likeness.differs,
            same_nodule=position in same_nodule,
            same_patient=bool(same_patient[position]),
            patient_diagnosis=str(diagnoses[library].get(case.patient, "")),
        )
        matches.append(match)
    return tuple(matches)


def _library_warnings(index: Index, finding: Finding) -> list[str]:
    warnings = []
    is_bundled_query = finding.library is not None and finding.library.bundled
    searches_bundled = any(library.bundled for library in index.libraries)
    if searches_bundled and finding.bundled_case and not is_bundled_query:
        warnings.append(
            f"This is the bundled case {finding.bundled_case.id}; its patient's cases are left out of the matches."
        )
    for library, count in index.unplaced.items():
        warnings.append(f"The library {library.name} has cases that cannot be measured ({count}).")
    return warnings


def _match_warnings(index: Index, query: Query, shown: Positions, eligible: Mask, same_patient: Mask) -> list[str]:
    if not eligible.any():
        return ["The library has no case to compare with."]
    warnings = []
    searches_bundled = any(library.bundled for library in index.libraries)
    if query.filters.diagnosed and searches_bundled and not installed_diagnoses().by_patient:
        warnings.append(HOW_TO_GET_DIAGNOSES)
    if not len(shown):
        return [*warnings, "No case passes the filters."]
    others = shown[~same_patient[shown]]
    gaps = np.linalg.norm(index.cloud.points[others] - query.point, axis=1)
    if len(others) and gaps.min() > query.far_distance:
        all_gaps = index.cloud.distances(query.point, "euclidean")[eligible & ~same_patient]
        warnings.append(MATCHES_FAR if all_gaps.min() <= query.far_distance else NOTHING_CLOSE)
    return warnings
