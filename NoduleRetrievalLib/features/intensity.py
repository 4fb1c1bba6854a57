"""Plain statistics of HU inside and around the nodule."""

import numpy as np
from numpy.typing import NDArray

from ..measurements.density import core_values
from ..scans.voxels import grown, percentiles
from ..segmentation.nodule import Nodule
from .biggest_slice import biggest_slice

TISSUE_HU = -400
CALCIUM_HU = 200
SURROUNDINGS_MM = 5


def intensity_features(nodule: Nodule) -> dict[str, float]:
    """Inside the mask, and in its core."""
    box = nodule.box(margin=1)
    hu, mask = nodule.voi.hu[box], nodule.mask[box]
    values = hu[mask].astype(np.float64)
    core = core_values(hu, mask).astype(np.float64)
    p10, median, p90, p98 = percentiles(values, 10, 50, 90, 98)
    return {
        "mean_hu": values.mean(),
        "sd_hu": values.std(),
        "p10_hu": p10,
        "median_hu": median,
        "p90_hu": p90,
        "p98_hu": p98,
        "core_hu": core.mean(),
        "core_sd_hu": core.std(),
        "solid_share": np.mean(values > TISSUE_HU),
        "calcified_share": np.mean(values > CALCIUM_HU),
    }


def surroundings_features(nodule: Nodule) -> dict[str, float]:
    """In two shells within the scan: the rim, up to two voxel steps out, and the rest, up to five."""
    box = nodule.box(SURROUNDINGS_MM)
    hu, mask, covered = nodule.voi.hu[box], nodule.mask[box], nodule.voi.covered[box]
    near = grown(mask, 2)
    around = grown(near, SURROUNDINGS_MM - 2)
    rim = hu[near & ~mask & covered]
    far = hu[around & ~near & covered]
    if not rim.size or not far.size:
        return {}
    background = percentiles(far, 25)[0]
    halo = percentiles(rim, 25)[0]
    return {
        "rim_hu": rim.mean(dtype=np.float64),
        "background_hu": background,
        "halo_hu": halo - background,
        "tissue_share": np.mean(far > TISSUE_HU),
        "contrast_hu": hu[mask].mean(dtype=np.float64) - background,
    }


def intensity_2d_features(nodule: Nodule) -> dict[str, float]:
    """In the biggest slice, and in its background up to three pixel steps out."""
    plane = biggest_slice(nodule)
    values = _statistics("slice", plane.hu[plane.mask])
    background = grown(plane.mask, 3) & ~plane.mask & plane.covered
    if background.any():
        values |= _statistics("slice_background", plane.hu[background])
        values["slice_difference_hu"] = values["slice_mean_hu"] - values["slice_background_mean_hu"]
    return values


def _statistics(region: str, hu: NDArray[np.float32]) -> dict[str, float]:
    values = hu.astype(np.float64)
    return {
        f"{region}_min_hu": values.min(),
        f"{region}_max_hu": values.max(),
        f"{region}_mean_hu": values.mean(),
        f"{region}_sd_hu": values.std(),
    }
