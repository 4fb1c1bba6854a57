"""Operations on small arrays, where the routines of numpy and scipy are slow to set up.

SimpleITK's filters run on one thread here: starting more takes longer than the work.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from .sampling import Lattice


def grown(mask: NDArray[np.bool_], steps: int = 1) -> NDArray[np.bool_]:
    """The mask with every voxel that lies within that many steps along the axes."""
    for _ in range(steps):
        before, mask = mask, mask.copy()
        for axis in range(mask.ndim):
            source, target = before.swapaxes(0, axis), mask.swapaxes(0, axis)
            target[1:] |= source[:-1]
            target[:-1] |= source[1:]
    return mask


def grown_square(mask: NDArray[np.bool_], steps: int) -> NDArray[np.bool_]:
    """The mask with a cube around each of its voxels, reaching that many steps to each side."""
    mask = mask.copy()
    for axis in range(mask.ndim):
        along = mask.swapaxes(0, axis)
        reach = 0
        while reach < steps:
            shift = min(reach + 1, steps - reach)
            before = along.copy(order="K")
            along[shift:] |= before[:-shift]
            along[:-shift] |= before[shift:]
            reach += shift
    return mask


def shrunk(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The mask without its outermost voxels. The array's own edge is no boundary."""
    return ~grown(~mask)


def numbered_pieces(mask: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """The pieces that hang together by faces, numbered from 1 in the array's order."""
    labeller = sitk.ConnectedComponentImageFilter()
    labeller.SetNumberOfWorkUnits(1)
    pieces = labeller.Execute(sitk.GetImageFromArray(mask.view(np.uint8)))
    return sitk.GetArrayFromImage(pieces)


def without_holes(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The mask with all that it encloses."""
    if not _hemmed_in(mask).any():  # much quicker, and true of most masks
        return mask
    outside = numbered_pieces(~np.pad(mask, 1)) == 1
    return np.asarray(~outside[1:-1, 1:-1, 1:-1])


def _hemmed_in(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The voxels outside a mask that have some of it on either side, along every axis."""
    hemmed = ~mask
    for axis in range(mask.ndim):
        hemmed &= np.logical_or.accumulate(mask, axis)
        hemmed &= np.flip(np.logical_or.accumulate(np.flip(mask, axis), axis), axis)
    return hemmed


def distances_to(mask: NDArray[np.bool_], spacing_zyx: Sequence[float]) -> NDArray[np.float32]:
    """From each voxel's centre to the nearest centre in a mask that is not empty; 0 inside it."""
    image = sitk.GetImageFromArray(mask.view(np.uint8))
    image.SetSpacing(list(spacing_zyx)[::-1])
    mapper = sitk.SignedMaurerDistanceMapImageFilter()
    mapper.SetNumberOfWorkUnits(1)
    mapper.SquaredDistanceOff()
    mapper.UseImageSpacingOn()
    return sitk.GetArrayFromImage(mapper.Execute(image)).clip(min=0)


def resampled(image: sitk.Image, lattice: Lattice) -> NDArray[np.float32]:
    """An image on a lattice by linear interpolation, and 0 outside it."""
    resampler = sitk.ResampleImageFilter()
    resampler.SetNumberOfWorkUnits(1)
    resampler.SetSize(lattice.shape_zyx[::-1])
    resampler.SetOutputOrigin(lattice.origin_lps)
    resampler.SetOutputSpacing(lattice.spacing_mm)
    resampler.SetOutputPixelType(sitk.sitkFloat32)
    return sitk.GetArrayFromImage(resampler.Execute(image))


def percentiles(values: NDArray[Any], *percents: float) -> list[float]:
    """As `numpy.percentile`."""
    ordered = np.sort(values)
    positions = np.multiply(percents, (len(ordered) - 1) / 100)
    return np.interp(positions, np.arange(len(ordered)), ordered).tolist()
