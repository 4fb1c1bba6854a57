"""How sharply the nodule meets its surroundings, along the normals of every axial outline."""

from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..segmentation.nodule import Nodule
from .intensity import TISSUE_HU

DEPTHS_MM = np.array([1.0, 2.0])
"""How far inside and outside the boundary each normal is sampled."""
FULL_STEP_HU = 1000
"""Acutance is 1 for a perfect step from air to water."""


def margin_features(nodule: Nodule) -> dict[str, float]:
    """Acutance and HSAG of the averaged gradients mean((f(k) - b(k)) / 2k), and two measures free of contrast."""
    box = nodule.box(margin=int(DEPTHS_MM[-1]) + 1)
    points, normals = _boundary(nodule.mask[box])
    if not points.size:
        return {}
    reach = np.concatenate([-DEPTHS_MM, DEPTHS_MM])[:, None]
    samples = _interpolated(nodule.voi.hu[box], points[:, None] + reach * normals[:, None])
    inside, outside = samples[: len(DEPTHS_MM)], samples[len(DEPTHS_MM) :]
    steps, weights = inside - outside, 1 / (2 * DEPTHS_MM * len(DEPTHS_MM))
    gradients = np.sort(weights @ steps)
    values = {
        "acutance": np.sqrt(np.mean(gradients**2)) / (FULL_STEP_HU * weights.sum()),
        "attached_share": np.mean(outside[-1] > TISSUE_HU),
    }
    if (whole := gradients[-1] - gradients[0]) > 1e-6:
        first, third = np.interp([0.25, 0.75], np.linspace(0, 1, len(gradients)), gradients)
        values["hsag"] = (third - first) / whole
    if (greatest := np.abs(steps).max(axis=0).sum()) > 1e-6:
        values["edge_sharpness"] = steps[0].sum() / greatest
    return values


def _boundary(mask: NDArray[np.bool_]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The middle of each pixel side between nodule and background, and the outward normal there; rows are z, y, x."""
    points, normals = [], []
    for across, along in ((1, 2), (2, 1)):
        rise = np.diff(mask.view(np.int8), axis=across)
        sides = np.array(np.nonzero(rise))
        slope = np.subtract(*_neighbours(mask.view(np.int8), along))
        beyond = sides.copy()
        beyond[across] += 1
        normal = np.zeros(sides.shape)
        normal[across] = -(2 * rise + np.add(*_neighbours(rise, along)))[tuple(sides)]
        normal[along] = slope[tuple(sides)] + slope[tuple(beyond)]
        normal[across] -= 0.01 * rise[tuple(sides)]  # Decides where the neighbours cancel out.
        points.append((sides + beyond) / 2)
        normals.append(normal / np.hypot(normal[1], normal[2]))
    return np.concatenate(points, axis=1), np.concatenate(normals, axis=1)


def _neighbours(values: NDArray[Any], axis: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each voxel's predecessor and successor along an axis; at the array's edge, the voxel itself."""
    index = np.arange(values.shape[axis])
    return values.take(index - 1, axis, mode="clip"), values.take(index + 1, axis, mode="clip")


def _interpolated(hu: NDArray[np.float32], indices_zyx: NDArray[np.float64]) -> NDArray[np.float64]:
    """Linear samples at a table of continuous indices. Not scipy's, whose import takes longer than ten queries."""
    inside = indices_zyx.clip(0, np.reshape(hu.shape, (3, 1, 1)) - 1)
    shifts = inside[:, None] - np.indices((1, *indices_zyx.shape[1:]))
    field = sitk.GetImageFromArray(np.moveaxis(shifts[::-1], 0, -1), isVector=True)
    resampler = sitk.ResampleImageFilter()
    resampler.SetReferenceImage(field)
    resampler.SetTransform(sitk.DisplacementFieldTransform(field))
    resampler.SetOutputPixelType(sitk.sitkFloat64)
    resampler.SetNumberOfWorkUnits(1)
    return sitk.GetArrayFromImage(resampler.Execute(sitk.GetImageFromArray(hu)))[0]
