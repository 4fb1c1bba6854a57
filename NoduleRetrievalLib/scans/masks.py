"""Masks that users bring: their labels, and their place on the scan."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..errors import MaskError
from .grid import Grid, corners
from .images import as_volume, check_geometry, read_image
from .levels import with_count
from .limits import MAX_MASK_MM
from .sampling import sample_cube
from .scan import Scan
from .voi import VOI_SIZE_MM, Voi, as_point

_MARGIN_MM = 4


class NamedMask(NamedTuple):
    """One label or segment as an image of zeros and ones."""

    name: str
    image: sitk.Image


def read_masks(source: str | os.PathLike[str] | sitk.Image, label: str | None = None) -> list[NamedMask]:
    """Every label of a mask, or the one asked for."""
    image = source if isinstance(source, sitk.Image) else read_image(Path(source), MaskError)
    image = as_volume(image, "The mask", MaskError)
    values = [value for value in np.unique(sitk.GetArrayViewFromImage(image)).tolist() if value]
    return [NamedMask(f"{value:g}", image == value) for value in values if label in (None, f"{value:g}")]


def mask_on_voi(scan: Scan, mask_image: sitk.Image) -> tuple[Voi, NDArray[np.float32]]:
    """A cube of the scan that holds the whole mask, and the mask on it, with its volume kept."""
    image = as_volume(mask_image, "The mask", MaskError)
    check_geometry(image, "The mask", MaskError)
    voxels = sitk.GetArrayViewFromImage(image)
    spans = [np.flatnonzero(voxels.any(axis=axes)) for axes in ((0, 1), (0, 2), (1, 2))]
    if not spans[0].size:
        raise MaskError("The mask is empty. Draw the nodule, or give a seed instead.")
    low, high = np.array([span[0] for span in spans]), np.array([span[-1] for span in spans])
    inside = np.pad(voxels[tuple(slice(a, b + 1) for a, b in zip(low[::-1], high[::-1], strict=True))] > 0, 1)
    whole = Grid.of(image)
    slices = whole.to_lps([(low[0] - 1, low[1] - 1, k) for k in range(low[2] - 1, high[2] + 2)])
    grid = Grid(inside.shape[::-1], whole.steps_lps, slices)
    around = whole.to_lps(corners(low - 0.5, high + 0.5))
    extent = float(np.ptp(around, axis=0).max())
    if extent > MAX_MASK_MM:
        raise MaskError(f"The mask spans {extent:.0f} mm, over the limit of {MAX_MASK_MM} mm. Outline one nodule.")
    size = max(VOI_SIZE_MM, 2 * int(np.ceil(extent / 2)) + _MARGIN_MM)
    voi = scan.voi(as_point(around.mean(axis=0)), size)
    level, _ = sample_cube(grid, lambda box: inside[box].astype(np.float32), voi.origin_lps, size)
    level = with_count(level, np.count_nonzero(inside) * float(np.prod(image.GetSpacing())))
    if not (level >= 0.5)[voi.covered].any():
        raise MaskError("The mask lies outside the scan. Check that it was drawn on this scan.")
    return voi, level
