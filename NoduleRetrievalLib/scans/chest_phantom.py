"""A synthetic chest CT with one nodule, for trying the product with no files."""

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from .voi import Point

NODULE_LPS: Point = (62.0, 22.0, 0.0)
SYNTHETIC = "This scan is synthetic: a generated chest phantom, not a patient. The matches are real LIDC-IDRI cases."

_SPACING_MM = (0.9, 0.9, 1.25)
_SIZE = (360, 272, 56)
_LUNG_HU, _TISSUE_HU, _NOISE_HU = -850, 35, 45


def chest_phantom(seed: int = 0) -> sitk.Image:
    """A slab of chest with vessels and, at `NODULE_LPS`, a lobulated and spiculated solid nodule of about 17 mm."""
    random = np.random.default_rng(seed)
    axes = [(np.arange(n, dtype=np.float32) - (n - 1) / 2) * step for n, step in zip(_SIZE, _SPACING_MM, strict=True)]
    left, back = np.meshgrid(axes[0], axes[1])

    def ellipse(centre_l: float, centre_p: float, half_l: float, half_p: float) -> NDArray[np.bool_]:
        return ((left - centre_l) / half_l) ** 2 + ((back - centre_p) / half_p) ** 2 < 1

    section = np.full(left.shape, -1000, dtype=np.float32)
    section[ellipse(0, 0, 155, 115)] = -90
    section[ellipse(0, 0, 143, 103)] = _TISSUE_HU
    section[(ellipse(-70, 0, 56, 80) | ellipse(70, 0, 56, 80)) & ~ellipse(12, -32, 48, 42)] = _LUNG_HU
    section[ellipse(0, 66, 17, 16)] = 350
    hu = np.repeat(section[None], _SIZE[2], axis=0)

    def cone(start: NDArray[np.float64], end: NDArray[np.float64], start_mm: float, end_mm: float) -> None:
        reach = max(start_mm, end_mm) + 1
        low, high = np.minimum(start, end) - reach, np.maximum(start, end) + reach
        box = [slice(*np.searchsorted(axis, (a, b))) for axis, a, b in zip(axes, low, high, strict=True)]
        grid = np.stack(np.meshgrid(*(axis[part] for axis, part in zip(axes, box, strict=True)), indexing="ij"), -1)
        along = np.clip((grid - start) @ (end - start) / max(((end - start) ** 2).sum(), 1e-9), 0, 1)
        depth = (
            start_mm
            + along * (end_mm - start_mm)
            - np.linalg.norm(grid - start - along[..., None] * (end - start), axis=-1)
        )
        view = hu.T[tuple(box)]
        in_lung = (view > -900) & (view < -100)
        view[in_lung] = np.maximum(view, _LUNG_HU + np.clip(depth + 0.5, 0, 1) * (_TISSUE_HU - _LUNG_HU))[in_lung]

    def direction() -> NDArray[np.float64]:
        vector = random.normal(size=3)
        return vector / np.linalg.norm(vector)

    centre = np.array(NODULE_LPS)
    for _ in range(420):
        start = random.uniform((-120, -75, -34), (120, 75, 34))
        end = start + direction() * random.uniform(10, 26)
        if np.linalg.norm((start + end) / 2 - centre) > 24:
            cone(start, end, random.uniform(0.5, 1.5), 0.3)
    cone(centre, centre, 7, 7)
    for _ in range(7):
        cone(centre, centre + 4.5 * direction(), 4, 4)
    for _ in range(22):
        cone(centre, centre + random.uniform(11, 15) * direction(), 2.2, 0.1)

    image = sitk.GetImageFromArray(hu + _NOISE_HU * random.standard_normal(hu.shape, dtype=np.float32))
    image.SetSpacing(_SPACING_MM)
    image.SetOrigin([float(axis[0]) for axis in axes])
    return sitk.Cast(sitk.DiscreteGaussian(image, variance=0.3), sitk.sitkInt16)
