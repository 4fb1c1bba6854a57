"""Another breath and another posture: a known smooth warp of a chest."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from scipy import ndimage
from scipy.spatial.transform import Rotation

from ...scans.ct_box import CtBox
from ...scans.grid import Floats
from ...scans.voi import AIR_HU

MOST_TURN_DEGREES = 6
DIAPHRAGM_MM = (10, 30)
"""How far the lungs' bases move, up or down. The apices stay."""
RIPPLE_MM = 2.5
"""The standard deviation, along each axis, of local moves that change over about 50 mm."""
_GRID_MM = 8
_RIPPLE_WIDTH_MM = 24


@dataclass(frozen=True, eq=False)
class Breath:
    """Takes each point of the warped chest to the point of the original that it shows."""

    transform: sitk.Transform

    def warped(self, ct: CtBox) -> CtBox:
        """The chest in this breath, on the same grid."""
        image = sitk.Resample(ct.image(), self.transform, sitk.sitkLinear, AIR_HU)
        return CtBox(sitk.GetArrayFromImage(image), ct.origin_lps, ct.spacing_mm, ct.covered)

    def moved(self, point_lps: Floats) -> Floats:
        """Where a point of the original lies in the warped chest."""
        moved_lps = point_lps
        for _ in range(40):
            moved_lps = moved_lps + point_lps - self.transform.TransformPoint(moved_lps)
        return moved_lps


def random_breath(ct: CtBox, lungs_lps: Floats, random: np.random.Generator) -> Breath:
    """A turn, a move of the diaphragm and the ribs, and ripples. `lungs_lps` lie in lung."""
    extent_mm = np.multiply(ct.hu.shape[::-1], ct.spacing_mm)
    shape = (extent_mm[::-1] // _GRID_MM + 2).astype(int)
    index_xyz = np.moveaxis(np.indices(shape)[::-1], 0, -1)
    points_lps = index_xyz * _GRID_MM + np.array(ct.origin_lps)
    offsets_mm = points_lps - lungs_lps.mean(axis=0)

    degrees = random.uniform(-MOST_TURN_DEGREES, MOST_TURN_DEGREES, 3)
    turn = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
    moves_mm = offsets_mm @ turn.T - offsets_mm

    heights_mm = lungs_lps[:, 2]
    depth = ((heights_mm.max() - points_lps[..., 2]) / max(np.ptp(heights_mm), 200)).clip(0, 1)
    diaphragm_mm = random.uniform(*DIAPHRAGM_MM) * random.choice((-1, 1))
    moves_mm[..., 2] += diaphragm_mm * depth**1.5
    moves_mm[..., :2] -= offsets_mm[..., :2] * diaphragm_mm * np.array([0.001, 0.002])

    noise = random.standard_normal(moves_mm.shape)
    ripples = ndimage.gaussian_filter(
        noise,
        _RIPPLE_WIDTH_MM / _GRID_MM,
        mode="wrap",
        axes=(0, 1, 2),
    )
    moves_mm += RIPPLE_MM * ripples / ripples.std()

    field = sitk.GetImageFromArray(moves_mm, isVector=True)
    field.SetOrigin(ct.origin_lps)
    field.SetSpacing([_GRID_MM] * 3)
    return Breath(sitk.DisplacementFieldTransform(field))
