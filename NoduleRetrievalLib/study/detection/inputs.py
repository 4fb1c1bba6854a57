"""What the detector learns from and is measured on: cubes, whole scans, and readers' marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import TableError
from ...scans.images import image_suffix
from ..cohort import Cohort
from ..marks import Mark, read_marks
from ..subjects import manifest_subjects

MARKS_FILE = "marks.csv"
SCAN_FOLDERS = ("scans", "dicom")
LEAST_RADIUS_MM = 3.0


@dataclass(frozen=True)
class Marks:
    """All that any reader marked in one patient, nodule or not."""

    points_lps: np.ndarray
    radii_mm: np.ndarray
    are_non_nodules: np.ndarray

    @classmethod
    def of(cls, marks: Sequence[Mark]) -> "Marks":
        """The marks as arrays."""
        return cls(
            points_lps=np.array([mark.centre_lps for mark in marks]),
            radii_mm=np.array([max(mark.width_mm / 2, LEAST_RADIUS_MM) for mark in marks]),
            are_non_nodules=np.array([mark.is_non_nodule for mark in marks]),
        )

    def hit_by(self, points_lps: np.ndarray) -> np.ndarray:
        """For each point, one to a row, whether it lies on a mark."""
        distances_mm = np.linalg.norm(points_lps[:, None] - self.points_lps, axis=2)
        return np.asarray((distances_mm <= self.radii_mm).any(axis=1))


@dataclass(frozen=True)
class DetectionInputs:
    """Nodules, whole scans by patient, and marks by patient."""

    cohort: Cohort
    scans: dict[str, Path]
    marks: dict[str, Marks]

    def unseen_scans(self, fold: int | None) -> list[str]:
        """The patients whose whole scans are kept from that fold's detector.

        Whole scans are few, so each detector is denied half of them: one half for the even folds
        and one for the odd. A patient who has a fold is in its half.
        """
        if fold is None:
            return []
        folds = dict(zip(self.cohort.patients.tolist(), self.cohort.folds.tolist(), strict=True))
        halves: tuple[list[str], list[str]] = ([], [])
        for patient in sorted(self.scans, key=lambda name: (name not in folds, name)):
            smaller_half = int(len(halves[1]) < len(halves[0]))
            halves[folds.get(patient, smaller_half) % 2].append(patient)
        return halves[fold % 2]

    def unseen_patients(self, fold: int | None) -> set[str]:
        """All whom that fold's detector may not see, in a cube or whole."""
        in_fold = self.cohort.patients[self.cohort.folds == fold]
        return {*in_fold.tolist(), *self.unseen_scans(fold)}


def read_inputs(manifest: Path, marks_file: Path | None = None, scans: Sequence[Path] = ()) -> DetectionInputs:
    """Find the detector's inputs. No voxel is read.

    Args:
        manifest: Cubes, with their readers' outlines in `outlines/<id>.nrrd` beside it.
        marks_file: By default `marks.csv` beside the manifest.
        scans: Whole scans, each named after its patient. By default, those in `scans` and `dicom`
            beside the manifest whose patients have marks.

    Raises:
        TableError: Something is missing or cannot be read.
    """
    cohort = Cohort(manifest.name, manifest_subjects(manifest))
    marks_file = marks_file or manifest.parent / MARKS_FILE
    if not marks_file.is_file():
        raise TableError(f"There is no table of the readers' marks at {marks_file}. Give --marks.")
    marks = {patient: Marks.of(each) for patient, each in read_marks(marks_file).items()}
    for subject in cohort.subjects:
        if subject.outlines_file is None:
            raise TableError(f"The detector needs the readers' outlines of {subject.id} in outlines/<id>.nrrd.")
    by_patient = {_patient_of(path): path for path in scans}
    for patient in [*cohort.patients.tolist(), *by_patient]:
        if patient not in marks:
            raise TableError(f"{marks_file} has no mark of patient {patient!r}. Add that patient's marks.")
    if not scans:
        by_patient = _scans_beside(manifest, marks)
    if len(by_patient) < 2:
        raise TableError(
            "The detector needs at least two whole scans, each named after a patient with marks. "
            "Give them with --scan, or put them in the folder `scans` beside the manifest."
        )
    return DetectionInputs(cohort, by_patient, marks)


def _patient_of(path: Path) -> str:
    return path.name[: len(path.name) - len(image_suffix(path) or "")]


def _scans_beside(manifest: Path, marks: dict[str, Marks]) -> dict[str, Path]:
    scans = {}
    for folder in SCAN_FOLDERS:
        for path in sorted((manifest.parent / folder).glob("*")):
            if _patient_of(path) in marks:
                scans[_patient_of(path)] = path
    return scans
