"""From a scan and a seed, or a scan and a mask, to a nodule in the middle of its own VOI."""

from dataclasses import replace
from typing import Protocol

import numpy as np
import SimpleITK as sitk

from ..choices import DRAWN, SEGMENTERS
from ..errors import UsageError
from ..scans.masks import mask_on_voi
from ..scans.scan import Scan
from ..scans.seeds import check_seed
from ..scans.voi import Point, Voi, as_point, middle_voxel
from .nodule import Nodule

RECENTRING_PASSES = 2


class Segmenter(Protocol):
    """Outlines the nodule under a click."""

    @property
    def name(self) -> str:
        """One of `choices.SEGMENTERS`."""

    @property
    def version(self) -> str:
        """Changes whenever the masks would: a recipe number or a model's hash."""

    def outline(self, voi: Voi, seed_lps: Point) -> Nodule:
        """Return the nodule at the seed, or raise `NoNoduleError`."""


def load_segmenter(name: str) -> Segmenter:
    """The bundled segmenter of that name."""
    if name == "learned":
        from .learned import LearnedSegmenter

        return LearnedSegmenter()
    if name == "classic":
        from .classic import ClassicSegmenter

        return ClassicSegmenter()
    raise UsageError(f"There is no segmenter {name!r}; choose from {', '.join(SEGMENTERS)}.")


def from_seed(scan: Scan, seed_lps: Point, segmenter: Segmenter) -> Nodule:
    """Outline the nodule at a click, cutting the VOI again if the first one clips it."""
    check_seed(scan, seed_lps)
    nodule = segmenter.outline(scan.voi(seed_lps), seed_lps)
    for _ in range(RECENTRING_PASSES):
        if not nodule.touches_voi_edge:
            break
        nodule = segmenter.outline(scan.voi(_middle_lps(nodule)), nodule.core_lps)
    if nodule.touches_voi_edge:
        warning = "The outline is cut off by the 40 mm volume of interest, so its size is too low."
        nodule = replace(nodule, warnings=(*nodule.warnings, warning))
    return _checked(scan, _centred(scan, nodule))


def from_mask(scan: Scan, mask: sitk.Image) -> Nodule:
    """Take a binary mask on any grid as the nodule."""
    voi, level = mask_on_voi(scan, mask)
    return _checked(scan, _centred(scan, Nodule(voi, level, DRAWN)))


def _middle_lps(nodule: Nodule) -> Point:
    return as_point(nodule.voi.to_lps(middle_voxel(nodule.voxels_zyx)))


def _centred(scan: Scan, nodule: Nodule) -> Nodule:
    """Move the VOI onto the mask, so that features do not depend on where the click was."""
    size = nodule.voi.hu.shape[0]
    voi = scan.voi(_middle_lps(nodule), size)
    shift = np.rint(voi.to_index(nodule.voi.origin_lps)).astype(int)
    level = np.zeros_like(voi.hu)
    level[tuple(slice(max(s, 0), size + min(s, 0)) for s in shift)] = nodule.level[
        tuple(slice(max(-s, 0), size - max(s, 0)) for s in shift)
    ]
    return replace(nodule, voi=voi, level=level)


def _checked(scan: Scan, nodule: Nodule) -> Nodule:
    scan.check_gaps(nodule.voi, nodule.mask)
    box = nodule.box(margin=1)
    covered = nodule.voi.covered[box]
    if covered.all():
        return nodule
    from scipy import ndimage

    if (ndimage.binary_dilation(nodule.mask[box]) & ~covered).any():
        warning = "The nodule reaches the edge of the scan and may be cut off."
        return replace(nodule, warnings=(*nodule.warnings, warning))
    return nodule
