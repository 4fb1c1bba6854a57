"""Nodules and their mimics in the cubes, placed so that only the CT tells them apart."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...library.case import Case, Outlines
from ...library.case_nodules import nodule_without_ct
from ...scans.voi import Voi, as_point
from ...teaching.material import NODULE, NON_NODULE, SPOT_BOX_MM, VESSEL, Spot
from ..marks import Mark
from .vessels import round_vessels

CLEARANCE_MM = 8
"""From a mimic to the edge of anything that any reader took for a nodule."""
MOST_OFFSET_MM = 9
"""From a spot to the centre of its box, along any axis."""
NODULE_SIZES_MM = (4, 10)
"""Of the nodules that stand among the mimics, which are small too."""
_OUTSIDE_FIELD_HU = -1500


def _is_near(mark: Mark, point_lps: ArrayLike) -> bool:
    """Whether a spot there could be taken for the mark."""
    distance_mm = np.linalg.norm(np.subtract(point_lps, mark.centre_lps))
    return bool(distance_mm < mark.width_mm / 2 + CLEARANCE_MM)


def non_nodule_spots(case: Case, cube: Voi, marks: Sequence[Mark]) -> list[Spot]:
    """What several readers marked as not a nodule, and none as one."""
    nodules = [mark for mark in marks if mark.nodule_readers]
    spots = []
    for mark in marks:
        if not mark.is_non_nodule:
            continue
        if any(_is_near(nodule, mark.centre_lps) for nodule in nodules):
            continue
        spot = _spot(case, cube, NON_NODULE, mark.non_nodule_readers, mark.centre_lps)
        if spot:
            spots.append(spot)
    return spots


def vessel_spot(case: Case, cube: Voi, marks: Sequence[Mark]) -> Spot | None:
    """The cube's largest round vessel that lies clear of all marks."""
    for vessel in round_vessels(cube.hu):
        centre_lps = cube.to_lps(vessel.centre_zyx)
        if not any(_is_near(mark, centre_lps) for mark in marks):
            spot = _spot(case, cube, VESSEL, 0, centre_lps)
            if spot:
                return spot
    return None


def nodule_spot(case: Case, cube: Voi, outlines: Outlines, mimics: Sequence[Spot]) -> Spot | None:
    """The case's own nodule, as far off the centre of its box as some mimic is."""
    mimic = random.Random(case.id).choice(mimics)
    offset_mm = np.subtract(mimic.box_centre_lps, mimic.centre_lps)
    centre_lps = nodule_without_ct(outlines).core_lps
    return _spot(case, cube, NODULE, len(outlines.masks), centre_lps, offset_mm)


def _spot(
    case: Case,
    cube: Voi,
    finding: str,
    readers: int,
    centre_lps: ArrayLike,
    offset_mm: NDArray[np.float64] | None = None,
) -> Spot | None:
    """A spot on the nearest voxel; None unless a box of scanned CT fits around it."""
    reach = SPOT_BOX_MM // 2
    centre = np.rint(cube.to_index(centre_lps)).astype(int)
    wanted = centre
    if offset_mm is not None:
        wanted = centre + np.rint(offset_mm[::-1]).astype(int)
    middle = np.clip(wanted, reach, np.array(cube.hu.shape) - 1 - reach)
    if np.abs(middle - centre).max() > MOST_OFFSET_MM:
        return None
    box = tuple(slice(index - reach, index + reach + 1) for index in middle)
    if not cube.covered[box].all() or cube.hu[box].min() < _OUTSIDE_FIELD_HU:
        return None
    return Spot(
        case_id=case.id,
        finding=finding,
        readers=readers,
        centre_lps=as_point(cube.to_lps(centre).round(2)),
        box_centre_lps=as_point(cube.to_lps(middle).round(2)),
    )
