"""pyradiomics' feature classes, called directly.

Its extractor would change SimpleITK's global tolerances, and `execute` would turn a failure into NaN.
"""

import logging
import warnings
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..errors import MissingPackageError
from ..scans.voxels import grown
from ..segmentation.nodule import Nodule
from .biggest_slice import biggest_slice
from .names import RADIOMICS_CLASSES, radiomics_key

BIN_WIDTH_HU = 25
HU_RANGE = (-1024, 3071)
"""Values are clipped to CT's usual range, since metal or padding would make the matrices huge."""

_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)
_NEED_VARIATION = ("Skewness", "Kurtosis")


def pyradiomics() -> Any:
    """The package, or a `MissingPackageError` that says how to get it."""
    try:
        import radiomics
    except ImportError as error:
        raise MissingPackageError(
            "These features need pyradiomics. "
            "Run `pip install pyradiomics-bhklab`, or in Slicer install the "
            "SlicerRadiomics extension, or choose the descriptor semantic-lite.",
        ) from error
    return radiomics


def calculator(feature_class: str, hu: NDArray[np.float32], mask: NDArray[np.bool_]) -> Any:
    """One of pyradiomics' feature classes, set up on arrays with 1 mm voxels."""
    image = sitk.GetImageFromArray(np.clip(hu, *HU_RANGE, dtype=np.float64))
    mask_image = sitk.GetImageFromArray(mask.astype(np.uint8))
    return _quiet_class(feature_class)(image, mask_image, binWidth=BIN_WIDTH_HU)


def feature_value(features: Any, name: str) -> NDArray[np.float64]:
    """One feature of a prepared calculator, for each of its matrices.

    NaN where its formula has no value.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.real(np.ravel(getattr(features, f"get{name}FeatureValue")()))


def radiomics_features(
    nodule: Nodule,
    feature_class: str,
    keys: Collection[str],
) -> dict[str, float]:
    """The features of one class that are among `keys`, without those that the mask is too small for."""
    if feature_class == "shape2D":
        plane = biggest_slice(nodule)
        hu, mask = plane.hu, plane.mask
    else:
        box = nodule.box()
        hu, mask = nodule.voi.hu[box], nodule.mask[box]
    features = calculator(feature_class, hu, mask)
    if feature_class not in ("shape", "shape2D", "firstorder") and not _has_neighbours(mask):
        return {}
    features._initCalculation()
    constant = feature_class == "firstorder" and np.ptp(hu[mask]) == 0
    values = {}
    for name in RADIOMICS_CLASSES[feature_class]:
        key = radiomics_key(feature_class, name)
        if key in keys and not (constant and name in _NEED_VARIATION):
            values[key] = feature_value(features, name).item()
    return values


def _has_neighbours(mask: NDArray[np.bool_]) -> bool:
    """Whether any two voxels share a face, without which there is no texture."""
    even = np.indices(mask.shape).sum(axis=0) % 2 == 0
    return bool((grown(mask & even) & mask & ~even).any())


@cache
def _quiet_class(feature_class: str) -> type:
    """A subclass that logs nothing, and does not search itself for feature names each time that it is made."""
    silent = property(lambda _: _SILENT, lambda *_: None)
    base = pyradiomics().getFeatureClasses()[feature_class]
    return type(base.__name__, (base,), {"logger": silent, "getFeatureNames": staticmethod(dict)})
