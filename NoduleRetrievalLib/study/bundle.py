"""Building what the package ships: the descriptors, and the library of LIDC cases without their CT."""

import hashlib
import json
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from ..choices import BUNDLED_LIBRARY, DESCRIPTORS, DRAWN, SEGMENTERS
from ..cohorts.manifest import Row
from ..errors import TableError
from ..features.measurements import measure
from ..files import replacing, write_text
from ..library.case import Case
from ..library.database import FILE_NAME
from ..library.scaled import scaled_path
from ..library.store import Library
from ..library.writing import CUBE_SIZE_MM, Measured, NewCase, add_cases, create_library
from ..progress import Progress, silent
from ..ratings.combine import malignant_in
from ..ratings.prediction import Prediction
from ..retriever import Retriever
from .cohort import FOLDS_FILE, Cohort
from .measuring import Way, measure_all
from .selection import CANDIDATES, fit_scaled
from .subjects import Opened, manifest_subjects
from .systems import System

SOURCES = (*SEGMENTERS, DRAWN)

Features = Mapping[str, Sequence[Mapping[str, float]]]
"""For each mask source, every case's features."""


def bundled_keys() -> tuple[str, ...]:
    """The features that the bundled library holds: all that any descriptor, or a user's refit, may choose."""
    return tuple(dict.fromkeys(key for name in CANDIDATES for key in System(DRAWN, name).keys))


def bundle(manifest: Path, folder: Path, jobs: int = 0, progress: Progress = silent) -> Library:
    """Write the descriptors and the library into a data folder. Nothing there changes until all is computed."""
    cohort = Cohort(manifest.name, manifest_subjects(manifest))
    _check(cohort)
    measured = measure_all(cohort.subjects, {Way(source): bundled_keys() for source in SOURCES}, jobs, progress)
    for measures in measured.values():
        for subject, each in zip(cohort.subjects, measures, strict=True):
            if not each.stored:
                raise TableError(f"{subject.id} cannot be measured: {each.failure}")
    features = {source: [each.stored or {} for each in measured[Way(source)]] for source in SOURCES}
    malignant = [malignant_in(rank, 1) for rank in cohort.ranks]
    contents = {
        scaled_path(name, folder): fit_scaled(name, features["classic"], malignant, cohort.patients).to_bytes()
        for name in CANDIDATES
    }
    target = folder / BUNDLED_LIBRARY
    with tempfile.TemporaryDirectory() as staging:
        library = create_library(staging, bundled=True)
        add_cases(library, _new_cases(cohort, features, {}, progress))
        with closing(sqlite3.connect(library.path / FILE_NAME)) as connection:
            connection.execute("VACUUM")
        contents[target / FILE_NAME] = (library.path / FILE_NAME).read_bytes()
    for path, content in contents.items():
        with replacing(path) as partial:
            partial.write_bytes(content)
    folds = {subject.id: (subject.patient, subject.fold) for subject in cohort.subjects}
    write_text(folder / FOLDS_FILE, json.dumps(folds, separators=(",", ":")) + "\n")
    return Library.open(target)


def _check(cohort: Cohort) -> None:
    for subject in cohort.subjects:
        assert isinstance(subject.origin, Row)
        if not (subject.outlines_file and subject.ratings and subject.origin.patient and subject.fold is not None):
            raise TableError(
                f"{cohort.name}: {subject.id!r} needs a patient, a fold, ratings and outlines/<id>.nrrd to be bundled. "
                "For a library of your own, use `library build`."
            )


def _new_cases(
    cohort: Cohort, features: Features, predictions: Mapping[int, Mapping[str, Prediction]], progress: Progress
) -> Iterator[NewCase]:
    keys, recipes = bundled_keys(), {source: Retriever.recipe(source) for source in SOURCES}
    for at, subject in enumerate(cohort.subjects):
        opened = Opened(subject)
        assert isinstance(subject.origin, Row)
        assert opened.outlines
        sizes, file = measure(opened.reference), subject.origin.scan
        case = Case(
            *(subject.id, subject.patient, opened.seed_lps, sizes.volume_mm3, sizes.mean_diameter_mm),
            *(sizes.nodule_type, subject.ratings),
            mean_hu=sizes.mean_hu,
        )
        yield NewCase(
            *(case, opened.scan.voi(opened.reference.voi.centre_lps, CUBE_SIZE_MM), opened.outlines, sizes),
            features=tuple(Measured(recipes[source], keys, features[source][at]) for source in SOURCES),
            predictions=predictions.get(at, {}),
            published=(file.name, hashlib.sha256(file.read_bytes()).hexdigest()),
        )
        progress("Writing the library", at + 1, len(cohort.subjects))
