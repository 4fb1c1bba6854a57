"""The whole of what was clicked, or a refusal: never an outline that is cut off."""

from ..errors import MassError, NoNoduleError
from ..scans.scan import Scan
from ..scans.voi import Point
from .centring import on_own_lattice, voi_around
from .messages import DOUBT, MASS
from .nodule import Nodule
from .placement import middle_lps
from .segmenter import Segmenter
from .shell import is_sunk

RECENTRING_PASSES = 2
WIDE_VOI_MM = 56
MOST_SUNK = 0.44
"""With more soft tissue than this around it, an outline may be a piece of something larger."""
MOST_SUNK_IF_IN_DOUBT = 0.25
LARGE_MM = 24
MOST_SUNK_IF_LARGE = 0.18


def whole_nodule(scan: Scan, seed_lps: Point, segmenter: Segmenter) -> Nodule:
    """Outline a nodule, cutting the VOI again for as long as it clips the outline.

    Raises:
        MassError: The outline is only a piece of the tissue under the click.
        NoNoduleError: The segmenter refuses the click.
    """
    nodule = segmenter.outline(voi_around(scan, seed_lps), seed_lps)
    for _ in range(RECENTRING_PASSES):
        if not nodule.touches_voi_edge:
            break
        nodule = segmenter.refine(voi_around(scan, middle_lps(nodule)), nodule)
    if nodule.touches_voi_edge:
        return _widened(scan, nodule, segmenter)
    if _is_piece(scan, nodule):
        raise MassError(MASS)
    return on_own_lattice(scan, nodule, segmenter.refine)


def _is_piece(scan: Scan, nodule: Nodule) -> bool:
    """Whether the outline is cut from a mass. Only one with much tissue around it is looked into."""
    most_sunk = MOST_SUNK_IF_IN_DOUBT if DOUBT in nodule.warnings else MOST_SUNK
    if is_sunk(nodule, most_sunk):
        from .masses import is_sunk_in_mass

        return is_sunk_in_mass(scan, nodule)
    if nodule.extent_mm >= LARGE_MM and is_sunk(nodule, MOST_SUNK_IF_LARGE):
        from .masses import is_outgrown_by_mass

        return is_outgrown_by_mass(scan, nodule)
    return False


def _widened(scan: Scan, clipped: Nodule, segmenter: Segmenter) -> Nodule:
    """Outline once more in a wider VOI, which must hold all of it."""
    try:
        nodule = segmenter.refine(voi_around(scan, middle_lps(clipped), WIDE_VOI_MM), clipped)
    except NoNoduleError as error:
        raise MassError(MASS) from error
    if nodule.touches_voi_edge or is_sunk(nodule, MOST_SUNK_IF_LARGE):
        raise MassError(MASS)
    return nodule
