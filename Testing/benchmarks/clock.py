"""Measuring time, and the yardstick R."""

import logging
import statistics
import time
from dataclasses import dataclass

import SimpleITK as sitk


@dataclass
class Row:
    """One line of the table: `ratio` is in `unit`, and `target` is its upper limit, or with `at_least` its lower."""

    work: str
    seconds: float
    ratio: float
    unit: str = "R"
    target: float | None = None
    at_least: bool = False
    peak_mb: float | None = None

    @property
    def missed(self):
        return self.target is not None and (self.ratio < self.target if self.at_least else self.ratio > self.target)


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def median_seconds(function, repeats=5):
    """The median after one run that warms the caches."""
    function()
    return statistics.median(seconds(function) for _ in range(repeats))


def yardstick():
    """A function that times pyradiomics' default extraction, 107 features, on a case's cube and consensus mask."""
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.ERROR)
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    extractor = RadiomicsFeatureExtractor()
    return lambda case: seconds(extractor.execute, case.cube, case.consensus)


def median_r(cases):
    time_r = yardstick()
    return statistics.median(time_r(case) for case in cases)
