"""Finding nodules and masses in a scan.

One network looks at the lungs twice: at 1 mm for nodules, and at 3 mm, where a mass has the size
of a nodule. Each peak that it gives is then looked at closely.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import TypeVar

import numpy as np
import SimpleITK as sitk

from ..choices import DEFAULT_MIN_SCORE
from ..errors import UsageError
from ..progress import Progress, silent
from ..scans.ct_box import CtBox
from ..scans.opening import open_scan
from ..scans.scan import Scan
from ..scans.voi import as_point
from .bulges import bulges_in
from .candidates import Candidate, Sighting, candidates_of
from .looks import CLOSE_SIDE, closer_look, peaks_in, with_second_opinion
from .lungs import SPACING_MM, Lungs, find_lungs
from .network import Detector, bundled_detector
from .sides import is_crop
from .tiles import Tile, searched_region, tile_around, tiles_of

Answer = TypeVar("Answer")

CLOSER_LOGIT = -3.0
"""A weaker peak gets no closer look, and keeps its score."""
MOST_CLOSER_LOOKS = 500
LEAST_MASS_MM = 27
"""A smaller lesion is left to the search at 1 mm."""
CONTEXT_VOXELS = 6
"""How much is seen beyond each side of a tile."""
MOST_THREADS = 3
"""Each needs up to 200 MB."""


def find_nodules(
    scan: str | os.PathLike[str] | sitk.Image | Scan,
    min_score: float = DEFAULT_MIN_SCORE,
    progress: Progress = silent,
    *,
    lungs: Lungs | None = None,
    detector: Detector | None = None,
) -> list[Candidate]:
    """Search a CT for nodules and masses.

    Args:
        scan: Whatever `open_scan` takes: a whole chest, a slab, or a crop of lung.
        min_score: From 0, which keeps the weakest candidates, to 1. The default leaves about one
            false mark in a scan.
        progress: Is called between steps, on the caller's thread. It may raise to cancel.
        lungs: From `find_lungs` on this scan, if the caller has them already.
        detector: Another than the bundled one.

    Returns:
        One candidate for each lesion, best first. An empty list means that none was found, not
        that there is none.

    Raises:
        ScanError: The scan cannot be opened, holds no lung, or is larger than any patient.
        UsageError: `min_score` is not a number from 0 to 1.
    """
    if not (isinstance(min_score, Real) and 0 <= min_score <= 1):
        raise UsageError(f"The least score is a number from 0 to 1, not {min_score!r}.")
    scan = open_scan(scan)
    lungs = lungs or find_lungs(scan)
    search = _Search(scan, lungs, searched_region(lungs), detector or bundled_detector(), progress)
    candidates = candidates_of([*search.nodules(), *search.masses()])
    return [candidate for candidate in candidates if candidate.score >= min_score]


@dataclass(frozen=True, eq=False)
class _Search:
    scan: Scan
    lungs: Lungs
    region: np.ndarray
    detector: Detector
    progress: Progress

    def nodules(self) -> list[Sighting]:
        peaks = self._peaks(tiles_of(self.lungs, self.region), 1, "Searching the lungs")
        strong = [peak for peak in peaks[:MOST_CLOSER_LOOKS] if peak.logit > CLOSER_LOGIT]
        return [*self._closer(strong, 1, "Checking candidates"), *peaks[len(strong) :]]

    def masses(self) -> list[Sighting]:
        if is_crop(self.lungs.ct):
            return []
        peaks = self._peaks([tile_around(self.lungs, self.region)], SPACING_MM, "Searching for masses")
        strong = [peak for peak in peaks[:MOST_CLOSER_LOOKS] if peak.logit > CLOSER_LOGIT]
        sightings = self._closer(strong, SPACING_MM, "Checking for masses")
        large = [sighting for sighting in sightings if sighting.diameter_mm >= LEAST_MASS_MM]
        return [*large, *bulges_in(self.lungs)]

    def _peaks(self, tiles: list[Tile], spacing_mm: int, task: str) -> list[Sighting]:
        """Those in the searched region, strongest first."""
        context_mm = CONTEXT_VOXELS * spacing_mm
        boxes = (self.scan.box(tile.low_lps - context_mm, tile.high_lps + context_mm, spacing_mm) for tile in tiles)
        peaks = []
        for tile, found in zip(tiles, self._each(peaks_in, boxes, len(tiles), task), strict=True):
            peaks += [peak for peak in found if tile.holds(peak.centre_lps)]
        return sorted(self._in_region(peaks), key=lambda peak: -peak.logit)

    def _closer(self, peaks: list[Sighting], spacing_mm: int, task: str) -> list[Sighting]:
        cubes = (self._cube_around(peak, spacing_mm) for peak in peaks)
        look = with_second_opinion if spacing_mm == 1 else closer_look
        return self._in_region(self._each(look, cubes, len(peaks), task))

    def _cube_around(self, peak: Sighting, spacing_mm: int) -> CtBox:
        anchor_lps = np.array(self.lungs.ct.origin_lps)
        middle_lps = anchor_lps + np.rint((peak.centre_lps - anchor_lps) / spacing_mm) * spacing_mm
        reach_mm = CLOSE_SIDE // 2 * spacing_mm
        return self.scan.box(middle_lps - reach_mm, middle_lps + reach_mm, spacing_mm)

    def _in_region(self, sightings: Iterable[Sighting]) -> list[Sighting]:
        kept = []
        for sighting in sightings:
            centre_lps = as_point(sighting.centre_lps)
            if self.lungs.values_at(self.region, centre_lps) and self.scan.contains(centre_lps):
                kept.append(sighting)
        return kept

    def _each(
        self, look: Callable[[CtBox, Detector], Answer], boxes: Iterator[CtBox], count: int, task: str
    ) -> list[Answer]:
        """Boxes are cut on this thread, a few at a time, and looked at on several."""
        # Batch workers set ITK's count to one.
        threads = min(sitk.ProcessObject.GetGlobalDefaultNumberOfThreads(), MOST_THREADS)
        answers: list[Answer] = []
        with ThreadPoolExecutor(threads) as pool:
            while len(answers) < count:
                running = [pool.submit(look, box, self.detector) for box in islice(boxes, threads)]
                answers += [future.result() for future in running]
                self.progress(task, len(answers), count)
        return answers
