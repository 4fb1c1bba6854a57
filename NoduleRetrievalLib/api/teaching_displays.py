"""What a viewer draws of a card before its answer, and of a case whose signs are pointed out."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import SimpleITK as sitk

from ..features.surface import Surface, mesh_of
from ..library.library import Library
from ..reports.outlined import outlined_case
from ..reports.pictures import LUNG_WINDOW, SOFT_TISSUE_WINDOW, planes_png
from ..scans.voi import Voi, as_point
from ..teaching.cards import Card
from ..teaching.material import SPOT_BOX_MM, Spot
from ..teaching.signs import SIGN_NAMES, sign_of, tissue_at
from .display import NoduleDisplay, case_display

__all__ = [
    "Exposition",
    "exposition_of",
    "question_display",
    "spot_display",
    "taught_thumbnail",
    "window_for",
]

RING_RADIUS_MM = 8


@dataclass(frozen=True)
class Exposition:
    """A case, cut where a subject shows best."""

    display: NoduleDisplay
    marked: str = ""
    """What the product marks: `axes`, `surface`, the name of its highlight, or nothing."""


def window_for(subject: str) -> tuple[float, float]:
    """The width and level in HU in which a subject is judged."""
    if subject == "calcification":
        return SOFT_TISSUE_WINDOW
    return LUNG_WINDOW


def question_display(card: Card) -> NoduleDisplay:
    """A card before its answer. The viewer must draw no outline or surface, and keep one zoom."""
    if card.spot:
        return spot_display(card.spot)
    return case_display(Library.open(), card.case_id)


@lru_cache(maxsize=4)
def spot_display(spot: Spot) -> NoduleDisplay:
    """The box of CT around a nodule or a mimic, with the same ring on either."""
    return _SpotDisplay(spot)


def exposition_of(case_id: str, subject: str) -> Exposition:
    """A bundled case, with what the product finds of a subject marked on it."""
    library = Library.open()
    display = copy(case_display(library, case_id))
    if subject == "size":
        measured = library.measurements(case_id)
        display.axes_lps = (measured.long_axis_lps, measured.short_axis_lps)
        display.centre_lps = as_point(np.mean(measured.long_axis_lps, axis=0))
        return Exposition(display, "axes")
    if subject in ("lobulation", "spiculation"):
        return Exposition(display, "surface")
    sign = sign_of(library, case_id, subject)
    if sign is None:
        return Exposition(display)
    display.centre_lps = sign.centre_lps
    display.highlights = [mesh_of(np.pad(sign.mask, 1), np.subtract(sign.origin_lps, 1))]
    return Exposition(display, SIGN_NAMES[subject])


def taught_thumbnail(case_id: str, exposition: Exposition, subject: str, size_px: int) -> bytes:
    """The axial slice that an exposition starts at, as PNG, in the subject's window."""
    outlined = outlined_case(Library.open(), case_id)
    outlined = replace(outlined, through_lps=exposition.display.centre_lps)
    return planes_png(outlined, ["axial"], size_px, window_for(subject))


class _SpotDisplay(NoduleDisplay):
    def __init__(self, spot: Spot) -> None:
        outlined = outlined_case(Library.open(), spot.case_id)
        super().__init__(replace(outlined, through_lps=spot.centre_lps))
        assert outlined.scan, "Practice needs the CT."
        self._box: Voi = outlined.scan.voi(spot.box_centre_lps, SPOT_BOX_MM)
        self.highlights = [_ring_around(spot)]

    def cube(self) -> sitk.Image:
        return self._box.image()

    @cached_property
    def surface(self) -> Surface:
        tissue = tissue_at(self._box, self.centre_lps)
        return mesh_of(np.pad(tissue, 1), np.subtract(self._box.origin_lps, 1))


def _ring_around(spot: Spot) -> Surface:
    """A ball, which every slice through the spot cuts as a ring."""
    reach = RING_RADIUS_MM + 2
    radii_mm = np.linalg.norm(np.indices((2 * reach + 1,) * 3) - reach, axis=0)
    level = np.clip(RING_RADIUS_MM - radii_mm + 0.5, 0, 1).astype(np.float32)
    return mesh_of(level, np.subtract(spot.centre_lps, reach))
