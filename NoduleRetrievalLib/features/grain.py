"""The scan's grain in the lung around a nodule: its noise, and traces of its slices and kernel.

The same peak density or edge means one thing on a smooth scan and another on a sharp, noisy one.
"""

import numpy as np

from ..segmentation.nodule import Nodule

LUNG_HU = -750.0
MARGIN_MM = 8
FEWEST_VOXELS = 50


def grain_features(nodule: Nodule) -> dict[str, float]:
    """The median absolute second difference of aerated lung, plus 1 HU, and ratios of it.

    It is taken within and across slices, with steps of 1 mm ("fine") and 2 mm.
    """
    box = nodule.box(margin=MARGIN_MM)
    hu = np.ascontiguousarray(nodule.voi.hu[box])
    lung = np.zeros(hu.shape, bool)
    lung[2:-2, 2:-2, 2:-2] = ((hu < LUNG_HU) & nodule.voi.covered[box])[2:-2, 2:-2, 2:-2]
    at, flat = np.flatnonzero(lung), hu.ravel()
    if len(at) < FEWEST_VOXELS:
        return {}
    steps = np.outer((1, 2), np.array(hu.strides) // hu.itemsize)[..., None]
    differences = np.abs(flat[at - steps] - 2 * flat[at] + flat[at + steps])
    fine, coarse = np.partition(differences, len(at) // 2)[..., len(at) // 2] + 1
    return {
        "noise_hu": fine[1:].mean(),
        "noise_across_hu": fine[0],
        "noise_anisotropy": fine[0] / fine[1:].mean(),
        "noise_fineness": fine[1:].mean() / coarse[1:].mean(),
        "noise_fineness_across": fine[0] / coarse[0],
    }
