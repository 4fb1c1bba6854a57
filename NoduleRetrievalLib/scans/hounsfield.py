"""Telling Hounsfield units from other numbers, and padding from tissue."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import ScanError
from .voi import AIR_HU

LOWEST_HU = -1024
"""Anything lower is padding, or noise in air."""
HIGHEST_HU = 32_000
"""Above the extended CT scale: padding that was stored as unsigned."""
_SAMPLES_PER_AXIS = 12
_LUNG_BELOW_HU = -300
_LEAST_AIR = 0.01
_LEAST_SHIFTED = 30


def without_padding(values: NDArray[Any]) -> NDArray[np.float32]:
    """A copy in which padding, NaN and infinities are air."""
    with np.errstate(over="ignore"):
        hu = values.astype(np.float32, order="C")
    if not (hu.min() >= LOWEST_HU and hu.max() <= HIGHEST_HU):
        hu[~((hu >= LOWEST_HU) & (hu <= HIGHEST_HU))] = AIR_HU
    return hu


def sparse_sample(voxels: NDArray[Any]) -> NDArray[Any]:
    """A few thousand voxels, evenly spread, however large the array."""
    steps = [max(size // _SAMPLES_PER_AXIS, 1) for size in voxels.shape]
    return voxels[tuple(slice(step // 2, None, step) for step in steps)].ravel()


def check_hounsfield(sample: NDArray[Any]) -> None:
    """Raise `ScanError` unless the values could come from a CT that shows some lung or air."""
    values = sample.astype(float)
    # With the intercept applied twice, lung lies near -1870 in many values, as padding does not, and tissue is air.
    too_low = len(set(values[np.abs(values + 1800) < 300].tolist()))
    if too_low > _LEAST_SHIFTED and too_low > np.count_nonzero(values > -500):
        raise ScanError(
            "The scan is not a lung CT in Hounsfield units: its values seem to be shifted by -1024. "
            "Add 1024, or use the original CT."
        )
    values = values[(values >= LOWEST_HU - 200) & (values <= HIGHEST_HU)]
    if not values.size:
        raise ScanError("The scan holds only padding or undefined values. Export the original CT again.")
    air = values[values < _LUNG_BELOW_HU]
    # In shifted data air lies near 0 and soft tissue near +1024, and only padding, one value, looks like air.
    near_zero, dense = (np.count_nonzero(np.abs(values - middle) < 250) for middle in (100, 1050))
    shifted = min(near_zero, dense) > 0.05 * values.size and dense > np.count_nonzero(air > air.min(initial=0))
    if air.size >= _LEAST_AIR * values.size and not shifted:
        return
    low, high = values.min(), values.max()
    if shifted:
        cause = "they seem to be shifted by 1024. Subtract that, or use"
    elif low >= 0 and high <= 255:
        cause = "they seem to be windowed or normalised. Use"
    else:
        cause = "none is near -1000, as lung and air are. Use"
    raise ScanError(
        f"The scan is not a lung CT in Hounsfield units: its values run from about {low:.4g} to {high:.4g}, and "
        f"{cause} the original CT."
    )
