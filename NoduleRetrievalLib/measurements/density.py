"""How dense a nodule is, away from the rim in which it blurs with the lung."""

import numpy as np
from numpy.typing import NDArray

from ..scans.voxels import distances_to, shrunk
from ..segmentation.nodule import Nodule
from .cavities import cavity_in
from .region import Region

DIAMETERS_MM = (4, 10)
SOLID_CORE_HU = (-500, -350)
"""What a solid nodule's inside exceeds at those diameters. Partial volume dims the small ones."""
CLEAR_DEPTH_MM = 2.5
"""How far the lung's darkness reaches into a nodule, at least."""
CLEAR_DEPTH_SLICES = 1.2
LEAST_CORE_MM3 = 2.5
"""Less would give the noise of a voxel or two."""
SOLID_EDGE_HU = -400
_MOST_VOXELS_ACROSS = 64


def equivalent_diameter(volume_mm3: float) -> float:
    """The diameter of the ball with that volume."""
    return float((6 * volume_mm3 / np.pi) ** (1 / 3))


def core_values(hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The HU without the mask's outermost voxels, or the denser half where that leaves none."""
    core = hu[shrunk(mask)]
    if core.size:
        return core
    ordered = np.sort(hu[mask])
    return ordered[len(ordered) // 2 :]


def dense_share(nodule: Nodule) -> float:
    """The share of the nodule's inside that is as dense as a solid nodule of its size, from 0 to 1.

    The rim and any cavity are left out, so a solid nodule has 1 and pure ground glass has 0.
    """
    diameter_mm, inside_hu = tissue_values(nodule)
    solid_hu = np.interp(diameter_mm, DIAMETERS_MM, SOLID_CORE_HU)
    return float(np.mean(inside_hu > solid_hu))


def tissue_values(nodule: Nodule) -> tuple[float, NDArray[np.float32]]:
    """The equivalent diameter of the nodule less its cavities, and the `core_values` of that."""
    box = nodule.box(margin=1)
    hu, mask = nodule.voi.hu[box], nodule.mask[box]
    tissue = mask & ~cavity_in(nodule)
    return equivalent_diameter(int(np.count_nonzero(tissue))), core_values(hu, tissue)


def core_hu(region: Region, thickness_mm: float, *, tissue_only: bool) -> float | None:
    """The mean HU of the voxels that are clear of partial volume; None if there are none.

    With `tissue_only`, depth counts from the edge of the soft tissue, which leaves out a hazy
    fringe and any air inside the outline.
    """
    # A mass has clear voxels to spare, so every second or third will do.
    steps = np.ceil(np.divide(region.mask.shape, _MOST_VOXELS_ACROSS)).astype(int)
    sample = tuple(slice(None, None, step) for step in steps)
    hu, inside = region.ct.hu[sample], region.mask[sample]
    if tissue_only:
        inside = inside & (hu > SOLID_EDGE_HU)
    if not shrunk(shrunk(inside)).any() and max(region.ct.spacing_mm) <= CLEAR_DEPTH_MM / 2:
        return None

    spacing_zyx = np.array(region.ct.spacing_mm[::-1])
    blur_zyx = spacing_zyx.copy()
    if thickness_mm > spacing_zyx.max() + 0.01:
        # The slices overlap, and are taken to be axial.
        blur_zyx[0] = thickness_mm
    clear_depths_mm = np.maximum(CLEAR_DEPTH_SLICES * blur_zyx, CLEAR_DEPTH_MM)
    # In these units a voxel is clear at a depth of 1, in whichever direction the edge lies.
    depths = distances_to(~inside, spacing_zyx * steps / clear_depths_mm)
    clear = hu[depths > 1.001]
    if clear.size * np.prod(spacing_zyx * steps) < LEAST_CORE_MM3:
        return None
    return float(clear.mean(dtype=np.float64))
