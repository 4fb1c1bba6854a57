"""Solid, part-solid or non-solid, from the nodule's HU."""

import numpy as np
from numpy.typing import NDArray

SOLID_HU = -350.0


def nodule_type(hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> str:
    """One of `choices.NODULE_TYPES`."""
    values = hu[mask]
    if values.max() < SOLID_HU:
        return "non-solid"
    return "part-solid" if len(values) > 100 and (values >= SOLID_HU).mean() < 0.3 else "solid"


def solid_level(hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The solid component of a part-solid nodule."""
    return mask & (hu >= SOLID_HU)
