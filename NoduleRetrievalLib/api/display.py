"""What a viewer draws of a nodule: its CT, outlines, surface and thumbnail."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np
import SimpleITK as sitk

from ..features.boundary import Rni, largest_contour, radial_normal_index
from ..features.spicules import spicules_of
from ..features.surface import Surface, mesh_of, surface_of
from ..follow_up.lesion import Lesion
from ..library.library import Library
from ..reports.outlined import (
    MATCH_COLOUR,
    QUERY_COLOUR,
    SOLID_COLOUR,
    OutlinedNodule,
    outlined_case,
    outlined_finding,
    outlined_lesion,
)
from ..reports.pictures import LUNG_WINDOW, SOFT_TISSUE_WINDOW, planes_png
from ..scans.grid import Floats
from ..scans.grid_scan import GridScan
from ..scans.image_scan import ImageScan
from ..scans.scan import Scan
from ..scans.voi import Point
from ..search.result import Finding

__all__ = [
    "LUNG_WINDOW",
    "MATCH_COLOUR",
    "QUERY_COLOUR",
    "SOFT_TISSUE_WINDOW",
    "SOLID_COLOUR",
    "NoduleDisplay",
    "ScanPlace",
    "Surface",
    "case_display",
    "case_thumbnail",
    "finding_display",
    "forget_displays",
    "lesion_display",
    "regular_index_to_lps",
]

_SURROUNDINGS_MM = 56


class NoduleDisplay(ABC):
    """A nodule, ready to be drawn. The slower parts are made when they are first asked for."""

    def __init__(self, outlined: OutlinedNodule) -> None:
        self._outlined = outlined
        self.centre_lps = outlined.through_lps
        """Where the three planes should cross."""
        self.colour = outlined.colour
        self.axes_lps = outlined.axes_lps
        """The ends of the long and the short axis; empty for a library case."""
        self.highlights: list[Surface] = []
        """What is pointed out on the slices, besides the outline."""

    @abstractmethod
    def cube(self) -> sitk.Image | None:
        """The CT around the nodule at 1 mm; None if it is not installed."""

    @cached_property
    def surface(self) -> Surface:
        """The outline that was measured, or the readers' consensus."""
        return surface_of(self._outlined.nodule)

    @cached_property
    def solid_surface(self) -> Surface | None:
        """The solid component; None unless the nodule is part-solid."""
        solid = self._outlined.solid
        if solid is None:
            return None
        in_voxels = mesh_of(np.pad(solid.level, 1), origin_lps=(-1, -1, -1))
        return replace(in_voxels, points_lps=solid.ct.to_lps(in_voxels.points_lps[:, ::-1]))

    @cached_property
    def reader_surfaces(self) -> list[Surface]:
        """Each reader's own outline."""
        return []

    @property
    def scan_index_to_lps(self) -> Floats | None:
        """The 4 x 4 matrix with which the scan's own voxels can stand in for `cube`, if there is one."""
        return None

    @cached_property
    def tip_beads(self) -> list[Surface]:
        """A ball about 2 mm across at the end of each spicule."""
        return [_bead_at(spicule.tip_lps) for spicule in spicules_of(self.surface)]

    @cached_property
    def rni(self) -> Rni:
        """The radial normal index of the biggest axial slice."""
        return radial_normal_index(largest_contour(self._outlined.nodule.level))

    @property
    def size_mm(self) -> float:
        """The edge of the smallest cube about `centre_lps` that holds the nodule."""
        return float(2 * np.abs(self.surface.points_lps - self.centre_lps).max())

    def thumbnail(self, size_px: int) -> bytes:
        """The axial slice as PNG."""
        return planes_png(self._outlined, ["axial"], size_px)


class _CaseDisplay(NoduleDisplay):
    def __init__(self, library: Library, case_id: str) -> None:
        super().__init__(outlined_case(library, case_id))
        self._library = library
        self._case_id = case_id

    def cube(self) -> sitk.Image | None:
        scan = self._outlined.scan
        return scan.image if isinstance(scan, ImageScan) else None

    @cached_property
    def reader_surfaces(self) -> list[Surface]:
        outlines = self._library.outlines(self._case_id)
        return [mesh_of(mask, outlines.origin_lps) for mask in outlines.masks if mask.any()]


class _PatientsDisplay(NoduleDisplay):
    def __init__(self, outlined: OutlinedNodule) -> None:
        super().__init__(outlined)
        scan = outlined.scan
        self._place = ScanPlace(scan, outlined.nodule.centre_lps) if scan else None

    def cube(self) -> sitk.Image | None:
        return self._place.cube() if self._place else None

    @property
    def scan_index_to_lps(self) -> Floats | None:
        return self._place.scan_index_to_lps if self._place else None


@dataclass(frozen=True)
class ScanPlace:
    """A place in a viewer's scan, outlined or not."""

    scan: Scan
    centre_lps: Point

    def cube(self) -> sitk.Image:
        """The CT around the place at 1 mm."""
        return self.scan.voi(self.centre_lps, _SURROUNDINGS_MM).image()

    @property
    def scan_index_to_lps(self) -> Floats | None:
        """As `regular_index_to_lps` gives it."""
        return regular_index_to_lps(self.scan)


def regular_index_to_lps(scan: Scan) -> Floats | None:
    """The 4 x 4 matrix from a scan's indices to LPS; None unless its grid is regular."""
    if not isinstance(scan, GridScan) or scan.grid.slice_step_lps is None:
        return None
    matrix = np.eye(4)
    matrix[:3, :2] = scan.grid.steps_lps.T
    matrix[:3, 2] = scan.grid.slice_step_lps
    matrix[:3, 3] = scan.grid.slices_lps[0]
    return matrix


def case_display(library: Library, case_id: str) -> NoduleDisplay:
    """A library case. The last few are kept, so that paging and filtering read them once."""
    return _case_display(library, case_id, library.revision)


def case_thumbnail(library: Library, case_id: str, size_px: int) -> bytes:
    """A library case's axial slice as PNG. More of these are kept than of whole displays."""
    return _case_thumbnail(library, case_id, library.revision, size_px)


@lru_cache(maxsize=1)
def finding_display(finding: Finding) -> NoduleDisplay:
    """A query, which may itself be a library case."""
    if finding.stored:
        library, case = finding.stored
        return case_display(library, case.id)
    return _PatientsDisplay(outlined_finding(finding))


@lru_cache(maxsize=2)
def lesion_display(scan: Scan, lesion: Lesion) -> NoduleDisplay:
    """A nodule that was measured but not queried, as in the prior."""
    return _PatientsDisplay(outlined_lesion(scan, lesion))


def forget_displays() -> None:
    """Let go of the last query's scan, and read the cases afresh, as when their CT was installed."""
    _case_display.cache_clear()
    _case_thumbnail.cache_clear()
    finding_display.cache_clear()
    lesion_display.cache_clear()


@lru_cache(maxsize=24)
def _case_display(library: Library, case_id: str, revision: str) -> NoduleDisplay:
    return _CaseDisplay(library, case_id)


@lru_cache(maxsize=200)
def _case_thumbnail(library: Library, case_id: str, revision: str, size_px: int) -> bytes:
    return _case_display(library, case_id, revision).thumbnail(size_px)


def _bead_at(centre_lps: Point) -> Surface:
    ball = _ball()
    return replace(ball, points_lps=ball.points_lps / 3.5 + centre_lps)


@cache
def _ball() -> Surface:
    squared_distance = ((np.indices((9, 9, 9)) - 4) ** 2).sum(axis=0)
    return mesh_of(squared_distance <= 12, (-4, -4, -4))
