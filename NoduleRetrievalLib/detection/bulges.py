"""Masses of any shape: thick tissue that reaches deeper into a lung than its hilum does.

A central mass that has merged with the hilum, or has collapsed the lung behind it, is nothing like
a nodule, and the network passes over it.
"""

import numpy as np

from ..scans.boxes import bounding_box, first_voxel
from ..scans.voxels import distances_to
from .candidates import Sighting
from .lungs import SPACING_MM, Lungs

TISSUE_HU = -300
LEAST_RADIUS_MM = 12
"""Of a ball of tissue."""
LEAST_DEPTH_MM = 20
"""Of that ball's middle in the lung. It is at most 17 mm in four chests without a mass."""
LOGIT = 1.5
"""Just enough to be listed by default, since a large heart or aorta could pass too."""


def bulges_in(lungs: Lungs) -> list[Sighting]:
    """At most one sighting for each lung, where such tissue is deepest and thickest."""
    spacing = (SPACING_MM,) * 3
    sightings = []
    for lung in lungs.parts.values():
        box = bounding_box(lung, margin=1)
        if box is None or lung[box].all():
            continue
        depths_mm = distances_to(~lung[box], spacing)
        radii_mm = distances_to(lungs.ct.hu[box] < TISSUE_HU, spacing)
        core = (depths_mm >= LEAST_DEPTH_MM) & (radii_mm >= LEAST_RADIUS_MM)
        if not core.any():
            continue
        deepest = np.unravel_index(np.argmax((depths_mm + radii_mm) * core), core.shape)
        body = distances_to(core, spacing) <= LEAST_RADIUS_MM
        centre_lps = lungs.ct.to_lps(first_voxel(box) + deepest)
        body_lps = lungs.ct.to_lps(first_voxel(box) + np.argwhere(body))
        sightings.append(Sighting(centre_lps, LOGIT, body_lps, SPACING_MM))
    return sightings
