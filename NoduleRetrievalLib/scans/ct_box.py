"""CT at any spacing on the patient's own axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike, NDArray

from .voi import Point


@dataclass(frozen=True, eq=False)
class CtBox:
    """A regular box of CT. As in a `Voi`, array axes run towards superior, posterior and left."""

    hu: NDArray[np.float32]
    origin_lps: Point
    """The centre of voxel [0, 0, 0]."""
    spacing_mm: Point
    """Towards left, posterior and superior: the reverse of the array's axes, as in SimpleITK."""
    covered: NDArray[np.bool_]
    """The voxels that lie inside the scan; the others hold air."""

    def to_lps(self, index_zyx: ArrayLike) -> NDArray[np.float64]:
        """Array indices, one or many, as LPS millimetres."""
        index_xyz = np.asarray(index_zyx, dtype=np.float64)[..., ::-1]
        return index_xyz * self.spacing_mm + self.origin_lps

    def to_index(self, point_lps: ArrayLike) -> NDArray[np.float64]:
        """LPS points, one or many, as continuous array indices."""
        offsets_mm = np.asarray(point_lps, dtype=np.float64) - self.origin_lps
        return (offsets_mm / self.spacing_mm)[..., ::-1]

    def image(self, voxels: NDArray[Any] | None = None) -> sitk.Image:
        """A copy of the HU, or of another array on this grid, as a SimpleITK image in LPS."""
        if voxels is None:
            voxels = self.hu
        if voxels.dtype == bool:
            voxels = voxels.view(np.uint8)
        image = sitk.GetImageFromArray(voxels)
        image.SetOrigin(self.origin_lps)
        image.SetSpacing(self.spacing_mm)
        return image
