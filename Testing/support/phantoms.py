"""Shapes with known answers, drawn on grids of any spacing.

A shape is a function from offsets in millimetres, (..., 3) in LPS order, to whether they lie inside.
"""

import numpy as np
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from NoduleRetrievalLib.scans.voi import Voi
from NoduleRetrievalLib.segmentation.nodule import Nodule

LUNG_HU = -850.0
CENTRE_LPS = (12.3, -40.6, 75.2)


def ellipsoid(semi_axes, degrees=0.0):
    """Turned about the superior axis."""
    turn = Rotation.from_euler("z", degrees, degrees=True).as_matrix()
    return lambda p: ((p @ turn / semi_axes) ** 2).sum(axis=-1) <= 1


def sphere(radius, centre=(0, 0, 0)):
    return lambda p: ((p - centre) ** 2).sum(axis=-1) <= radius**2


def union(*shapes):
    return lambda p: np.logical_or.reduce([shape(p) for shape in shapes])


def directions(count, seed=0):
    """Unit vectors spread evenly over the sphere, then turned at random."""
    steps = np.arange(count) + 0.5
    z, angle = 1 - 2 * steps / max(count, 1), np.pi * (1 + 5**0.5) * steps
    even = np.column_stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z])
    return even @ Rotation.from_quat(np.random.default_rng(seed).normal(size=4)).as_matrix()


def spiked(radius, towards, height=6.0, base_radius=2.0, tip_radius=0.0):
    """A sphere with a cone, or a rod if both radii are equal, along each unit vector."""

    def inside(p):
        squares = (p**2).sum(axis=-1)
        result = squares <= radius**2
        for direction in towards:
            along = p @ direction
            width = base_radius + (tip_radius - base_radius) * np.clip((along - radius) / height, 0, 1)
            result |= (along > 0) & (along <= radius + height) & (squares - along**2 <= width**2)
        return result

    return inside


def offsets(spacing=(1, 1, 1), size_mm=40, shift=(0.0, 0.0, 0.0)):
    """The voxel centres of a grid around the shape, indexed by z, y, x."""
    x, y, z = (
        (np.arange(round(size_mm / s)) - round(size_mm / s) // 2) * s + d for s, d in zip(spacing, shift, strict=True)
    )
    return np.stack(np.meshgrid(z, y, x, indexing="ij")[::-1], axis=-1)


def images(shape, spacing=(1, 1, 1), hu=30.0, size_mm=44, shift=(0.2, 0.1, 0.3)):
    """A CT image of the shape in lung, centred on `CENTRE_LPS`, and its mask."""
    points = offsets(spacing, size_mm, shift)
    inside = shape(points)
    pair = [
        sitk.GetImageFromArray(a) for a in (np.where(inside, hu, LUNG_HU).astype(np.int16), inside.astype(np.uint8))
    ]
    for image in pair:
        image.SetSpacing([float(s) for s in spacing])
        image.SetOrigin((points[0, 0, 0] + CENTRE_LPS).tolist())
    return tuple(pair)


def nodule_from(mask, hu=30.0):
    """A nodule straight from a 1 mm array. `hu` is a whole array, or the value inside the mask."""
    voxels = np.where(mask, hu, LUNG_HU) if np.isscalar(hu) else hu
    origin = tuple(float(c - n // 2) for c, n in zip(CENTRE_LPS, mask.shape[::-1], strict=True))
    return Nodule(Voi(voxels.astype(np.float32), origin, np.ones(mask.shape, bool)), mask.astype(np.float32), "drawn")


def nodule_of(shape, hu=30.0, shift=(0.0, 0.0, 0.0)):
    """The shape voxelised at 1 mm."""
    return nodule_from(shape(offsets(shift=shift)), hu)
