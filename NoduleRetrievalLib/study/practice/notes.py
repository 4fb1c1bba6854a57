"""Deriving the file of notes that practice and the atlas read."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from ...errors import UsageError
from ...files import write_text
from ...library.case import CUBE_SIZE_MM, Case, Outlines
from ...library.library import Library
from ...measurements.axes import axes_in
from ...measurements.region import region_of
from ...progress import Progress, silent
from ...scans.image_scan import ImageScan
from ...scans.voi import Voi
from ...segmentation.drawn import from_stored_outline
from ...teaching.material import CaseNotes, Spot, notes_text
from ..marks import read_marks
from . import spots

LUNG_HU = (-1200, -600)
FULL_PANEL = 4


def write_notes(marks_table: Path, target: Path, progress: Progress = silent) -> list[Spot]:
    """Measure the bundled cases' outlines and noise, find the spots, and write both.

    Returns:
        The spots.

    Raises:
        TableError: The table of marks cannot be read.
        UsageError: The cases' CT is not installed, or the marks give no mimic.
    """
    marks = read_marks(marks_table)
    library = Library.open()
    cases = library.cases()
    notes = {}
    mimics: list[Spot] = []
    small_nodules = []
    for done, case in enumerate(cases):
        progress("Taking notes", done, len(cases))
        scan, cube = _opened(library, case)
        notes[case.id] = CaseNotes(_diameters(scan, library.outlines(case.id)), noise_of(cube))
        if case.patient not in marks:
            continue
        mimics += spots.non_nodule_spots(case, cube, marks[case.patient])
        vessel = spots.vessel_spot(case, cube, marks[case.patient])
        if vessel:
            mimics.append(vessel)
        if _is_small_and_certain(notes[case.id]):
            small_nodules.append(case)
    found = _distinct(mimics, library)
    if not found:
        raise UsageError(f"No mark of {marks_table} lies in a bundled case's cube.")

    nodules = []
    for case in small_nodules:
        _, cube = _opened(library, case)
        nodules.append(spots.nodule_spot(case, cube, library.outlines(case.id), found))
    found += filter(None, nodules)
    write_text(target, notes_text(notes, found))
    return found


def noise_of(cube: Voi) -> int:
    """The median difference between a voxel of lung and the median of its 5 x 5 mm, in HU."""
    middle = len(cube.hu) // 2
    slices = cube.hu[middle - 4 : middle + 5 : 4]
    smooth = ndimage.median_filter(slices, size=(1, 5, 5))
    darkest_hu, brightest_hu = LUNG_HU
    is_lung = (smooth > darkest_hu) & (smooth < brightest_hu)
    if not is_lung.any():
        is_lung[:] = True
    return round(float(np.median(np.abs(slices - smooth)[is_lung])))


def _opened(library: Library, case: Case) -> tuple[ImageScan, Voi]:
    image = library.cube(case.id)
    if image is None:
        raise UsageError("This needs the CT of the bundled cases. `library images` installs it.")
    scan = ImageScan(image)
    return scan, scan.voi(_centre_of(image), CUBE_SIZE_MM)


def _centre_of(image: sitk.Image) -> tuple[float, float, float]:
    middle = (np.array(image.GetSize()) - 1) / 2
    return image.TransformContinuousIndexToPhysicalPoint(middle.tolist())


def _diameters(scan: ImageScan, outlines: Outlines) -> tuple[float, ...]:
    diameters = []
    for reader in range(len(outlines.masks)):
        region = region_of(scan, from_stored_outline(scan, outlines.image(reader)))
        diameters.append(round(axes_in(region, "axial").mean_mm, 1))
    return tuple(diameters)


def _is_small_and_certain(notes: CaseNotes) -> bool:
    smallest_mm, largest_mm = spots.NODULE_SIZES_MM
    is_small = smallest_mm <= np.mean(notes.diameters_mm) <= largest_mm
    return bool(is_small and len(notes.diameters_mm) == FULL_PANEL)


def _distinct(mimics: Iterable[Spot], library: Library) -> list[Spot]:
    """Neighbouring nodules' cubes overlap, and so hold the same mimics."""
    by_place: dict[tuple[object, ...], Spot] = {}
    for spot in mimics:
        place = np.round(np.divide(spot.centre_lps, 10))
        by_place.setdefault((library.case(spot.case_id).patient, *place), spot)
    return list(by_place.values())
