"""Clicks: their frame, and whether they hit the scan."""

import math

import numpy as np

from ..errors import SeedError
from .limits import MAX_COORDINATE_MM, MAX_SIDE
from .points import NamedPoint, read_points
from .scan import Scan
from .voi import Point, Voi, ras_to_lps

__all__ = ["NamedPoint", "check_seed", "ras_to_lps", "read_points", "seed_at_index"]


def seed_at_index(scan: Scan, index_ijk: Point) -> Point:
    """The position of a column, row and slice; `SeedError` unless the scan has them."""
    if all(abs(value) < MAX_SIDE for value in index_ijk) and scan.contains(seed := scan.index_to_lps(index_ijk)):
        return seed
    raise SeedError(
        "The seed at voxel ({:g}, {:g}, {:g}) lies outside the scan. ".format(*index_ijk)
        + "Give column, row and slice, counted from 0."
    )


def check_seed(scan: Scan, seed_lps: Point) -> None:
    """Raise `SeedError` unless the seed lies inside the scan, and `ScanError` if slices are missing there."""
    try:
        valid = len(seed_lps) == 3 and all(math.isfinite(value) for value in seed_lps)
    except TypeError:
        valid = False
    if not valid:
        raise SeedError(f"A seed is three finite numbers, not {seed_lps}.")
    near = max(abs(value) for value in seed_lps) < MAX_COORDINATE_MM
    if near and scan.contains(seed_lps):
        # Where slices are missing there may be no nodule left to outline, so the click itself is checked.
        one = np.ones((1, 1, 1), dtype=bool)
        scan.check_gaps(Voi(one.astype(np.float32), seed_lps, one), one)
        return
    message = "The seed at LPS ({:g}, {:g}, {:g}) lies outside the scan.".format(*seed_lps)
    if near and scan.contains(ras_to_lps(seed_lps)):
        raise SeedError(f"{message} With its first two signs flipped it lies inside: are RAS and LPS mixed up?")
    raise SeedError(f"{message} Check that it is in millimetres and belongs to this scan.")
