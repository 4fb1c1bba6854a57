"""The volume of interest: HU at 1 mm on the patient's own axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

Point = tuple[float, float, float]

VOI_SIZE_MM = 40
AIR_HU = -1000.0


def as_point(values: ArrayLike) -> Point:
    """Three numbers as a tuple of Python floats."""
    x, y, z = (float(value) for value in np.asarray(values))
    return (x, y, z)


def ras_to_lps(point: ArrayLike) -> Point:
    """A point in Slicer's frame, in DICOM's. The same flip turns LPS into RAS."""
    right, anterior, superior = as_point(point)
    return (0.0 - right, 0.0 - anterior, superior)


def middle_voxel(voxels_zyx: NDArray[np.intp]) -> NDArray[np.intp]:
    """The middle of the box around some voxels. VOIs, pictures and stored signatures are all centred on it."""
    return np.asarray((voxels_zyx.min(axis=0) + voxels_zyx.max(axis=0)) // 2)


@dataclass(frozen=True, eq=False)
class Voi:
    """A box of CT with 1 mm voxels. Array axes run towards superior, posterior and left."""

    hu: NDArray[np.float32]
    origin_lps: Point
    """The centre of voxel [0, 0, 0]."""
    covered: NDArray[np.bool_]
    """The voxels that lie inside the scan; the others hold air."""

    @property
    def centre_lps(self) -> Point:
        """The middle of the box."""
        return as_point(self.to_lps((np.array(self.hu.shape) - 1) / 2))

    def to_lps(self, index_zyx: ArrayLike) -> NDArray[np.float64]:
        """Array indices, one or many, as LPS millimetres."""
        return np.asarray(index_zyx, dtype=np.float64)[..., ::-1] + self.origin_lps

    def to_index(self, point_lps: ArrayLike) -> NDArray[np.float64]:
        """LPS points, one or many, as continuous array indices."""
        return (np.asarray(point_lps, dtype=np.float64) - self.origin_lps)[..., ::-1]

    def image(self, voxels: NDArray[Any] | None = None) -> sitk.Image:
        """The HU, or another array on this grid, as a SimpleITK image in LPS."""
        voxels = self.hu if voxels is None else voxels
        image = sitk.GetImageFromArray(voxels.view(np.uint8) if voxels.dtype == bool else voxels)
        image.SetOrigin(self.origin_lps)
        return image
