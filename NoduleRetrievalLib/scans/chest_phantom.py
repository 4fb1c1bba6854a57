"""A synthetic chest CT with one nodule, for trying the product with no files."""

import numpy as np
import SimpleITK as sitk

from .canvas import BONE_HU, FAT_HU, LUNG_HU, TISSUE_HU, Canvas, random_direction
from .voi import Point

NODULE_LPS: Point = (62.0, 22.0, 0.0)
SYNTHETIC = "This scan is synthetic: a generated chest phantom, not a patient. The matches are real LIDC-IDRI cases."

_SPACING_MM = (0.9, 0.9, 1.25)
_SIZE = (360, 272, 56)
_VESSELS = 420
_LOBULES = 7
_SPICULES = 22


def chest_phantom(seed: int = 0) -> sitk.Image:
    """A slab of chest with vessels and, at `NODULE_LPS`, a spiculated nodule of about 17 mm."""
    random = np.random.default_rng(seed)
    chest = _slab_of_chest()
    centre = np.array(NODULE_LPS)
    for _ in range(_VESSELS):
        start = random.uniform((-120, -75, -34), (120, 75, 34))
        end = start + random_direction(random) * random.uniform(10, 26)
        middle = (start + end) / 2
        if np.linalg.norm(middle - centre) > 24:
            # A blunt end would look like a small nodule.
            radius_mm = random.uniform(0.5, 0.9)
            chest.add_cone(middle, start, radius_mm, 0.3)
            chest.add_cone(middle, end, radius_mm, 0.3)
    chest.add_cone(centre, centre, 7, 7)
    for _ in range(_LOBULES):
        chest.add_cone(centre, centre + 4.5 * random_direction(random), 4, 4)
    for _ in range(_SPICULES):
        tip = centre + random.uniform(11, 15) * random_direction(random)
        chest.add_cone(centre, tip, 2.2, 0.1)
    return chest.scanned(random)


def _slab_of_chest() -> Canvas:
    """A body with two lungs, a heart and a spine, the same on every slice."""
    chest = Canvas(_SIZE, _SPACING_MM)
    lungs = np.minimum(chest.oval((-70, 0), (56, 80)), chest.oval((70, 0), (56, 80))) < 1
    heart = chest.oval((12, -32), (48, 42)) < 1
    section = chest.hu[0]
    section[chest.oval((0, 0), (155, 115)) < 1] = FAT_HU
    section[chest.oval((0, 0), (143, 103)) < 1] = TISSUE_HU
    section[lungs & ~heart] = LUNG_HU
    section[chest.oval((0, 66), (17, 16)) < 1] = BONE_HU
    chest.hu[1:] = section
    return chest
