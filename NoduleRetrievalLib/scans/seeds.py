"""Clicks: their frame, and whether they hit the scan."""

import math

from ..errors import SeedError
from .limits import MAX_COORDINATE_MM
from .points import NamedPoint, read_points
from .scan import Scan
from .voi import Point, ras_to_lps

__all__ = ["NamedPoint", "check_seed", "ras_to_lps", "read_points"]


def check_seed(scan: Scan, seed_lps: Point) -> None:
    """Raise `SeedError` unless the seed is a point inside the scan."""
    try:
        valid = len(seed_lps) == 3 and all(math.isfinite(value) for value in seed_lps)
    except TypeError:
        valid = False
    if not valid:
        raise SeedError(f"A seed is three finite numbers, not {seed_lps}.")
    near = max(abs(value) for value in seed_lps) < MAX_COORDINATE_MM
    if near and scan.contains(seed_lps):
        return
    message = "The seed at LPS ({:g}, {:g}, {:g}) lies outside the scan.".format(*seed_lps)
    if near and scan.contains(ras_to_lps(seed_lps)):
        raise SeedError(f"{message} With its first two signs flipped it lies inside: are RAS and LPS mixed up?")
    raise SeedError(f"{message} Check that it is in millimetres and belongs to this scan.")
