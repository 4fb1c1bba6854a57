"""Clicks in tissue that is too large for a segmenter: a mass gets its true size, or a refusal.

Deep in a mass a segmenter sees only tissue and refuses the click. Near its edge, it outlines a piece.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..errors import MassError, NoNoduleError
from ..scans.scan import Scan
from ..scans.voi import VOI_SIZE_MM, Point, as_point
from ..scans.voxels import without_holes
from .bulk import TISSUE_ABOVE_HU, VOXEL_MM, Bulk
from .classic import ClassicSegmenter
from .messages import BODY, BY_THRESHOLD, DOUBT, MASS
from .nodule import Nodule
from .shell import is_sunk, shell_of

LEAST_MASS_MM = 30
LEAST_MASS_THICKNESS_MM = 36
HALF_BURIED = 0.44
BURIED = 0.6
"""Hardly a nodule has more soft tissue than this around it."""
MAYBE_MASS_LUNG_SHARE = 0.36
"""With this much lung around it, thick tissue may be a mass."""
PIECE_LUNG_SHARE = 0.42
"""With this much, an outline that is sunk in thick tissue is a piece of a mass."""
CLEAR_LUNG_BELOW_HU = -650
LEAST_CLEAR_SHARE = 0.8


def mass_at(scan: Scan, seed_lps: Point, refusal: NoNoduleError) -> Nodule:
    """Outline a mass that lies free in the lung, where a segmenter has given up.

    Args:
        scan: The CT.
        seed_lps: The click.
        refusal: What to raise if the click is in no thick tissue.

    Returns:
        The whole mass. Its source is `classic`, since thresholds and an opening made it.

    Raises:
        MassError: The tissue may be a mass, but has no clear limits.
        NoNoduleError: It seems to be the chest wall or an organ.
    """
    bulk = Bulk(scan, seed_lps)
    if not bulk.thickness_mm:
        raise refusal
    free = _free_tissue(scan, bulk)
    if free is not None:
        if free.extent_mm < LEAST_MASS_MM:
            raise refusal
        return free
    if isinstance(refusal, MassError) or bulk.lung_share() >= MAYBE_MASS_LUNG_SHARE:
        raise MassError(MASS)
    raise NoNoduleError(BODY)


def is_sunk_in_mass(scan: Scan, nodule: Nodule) -> bool:
    """Whether the tissue in which an outline is sunk bulges into the lung, as no chest wall does."""
    if nodule.extent_mm >= LEAST_MASS_MM and is_sunk(nodule, HALF_BURIED):
        return True
    bulk = Bulk.under(scan, nodule)
    if bulk.thickness_mm < LEAST_MASS_THICKNESS_MM:
        return False
    if bulk.thickness_mm < 1.3 * nodule.extent_mm:
        return False
    if DOUBT in nodule.warnings or is_sunk(nodule, BURIED):
        return bulk.lung_share() >= MAYBE_MASS_LUNG_SHARE
    return bulk.lung_share() >= PIECE_LUNG_SHARE


def is_outgrown_by_mass(scan: Scan, nodule: Nodule) -> bool:
    """Whether an outline lies in a ball of tissue that is wider than it and bulges into the lung."""
    bulk = Bulk.under(scan, nodule)
    return bulk.thickness_mm > nodule.extent_mm + VOXEL_MM and bulk.lung_share() >= PIECE_LUNG_SHARE


def _free_tissue(scan: Scan, bulk: Bulk) -> Nodule | None:
    """The tissue under the click, if it has clear lung all around it."""
    part = bulk.free_part()
    if part is None:
        return None
    mass = _thresholded(scan, bulk, part)
    if mass is None or mass.touches_voi_edge:
        return None
    if np.mean(shell_of(mass) < CLEAR_LUNG_BELOW_HU) < LEAST_CLEAR_SHARE:
        return None
    return mass


def _thresholded(scan: Scan, bulk: Bulk, part: NDArray[np.bool_]) -> Nodule | None:
    """The dense voxels at 1 mm in and just around a coarse region, with their cavities."""
    corners_lps = bulk.box.to_lps(np.argwhere(part))
    low, high = corners_lps.min(axis=0), corners_lps.max(axis=0)
    size = max(2 * int((high - low).max() / 2) + 16, VOI_SIZE_MM)
    voi = scan.voi(as_point((low + high) / 2), size)
    offset = bulk.box.to_index(voi.origin_lps)
    region = ndimage.gaussian_filter(part.astype(np.float32), 0.7)
    nearness = ndimage.affine_transform(region, [1 / VOXEL_MM] * 3, offset, voi.hu.shape, order=1)
    graded = (0.5 + (voi.hu - TISSUE_ABOVE_HU) / 900).clip(0, 1)
    level = np.minimum(graded, 2 * nearness)
    pieces, count = ndimage.label((level >= 0.5) | (nearness > 0.99))
    if not count:
        return None
    largest = pieces == np.bincount(pieces.ravel())[1:].argmax() + 1
    mask = without_holes(largest)
    rim = ndimage.binary_dilation(mask) & (level < 0.5)
    level = np.where(mask, np.maximum(level, 0.5), level * rim)
    level[ndimage.binary_erosion(mask)] = 1
    return Nodule(voi, level.astype(np.float32), ClassicSegmenter.name, (BY_THRESHOLD,))
