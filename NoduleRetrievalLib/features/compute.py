"""Compute the features asked for, importing and running only their groups."""

from collections.abc import Iterable
from importlib import import_module
from math import isfinite

from ..segmentation.nodule import Nodule
from .catalogue import by_group

_MODULES = {
    "size": "shape",
    "axes": "shape",
    "mesh": "shape",
    "shape_2d": "shape",
    "rni": "shape",
    "rni_3d": "shape",
    "fourier": "shape",
    "spicules": "spicules",
    "hull": "hulls",
    "hull_2d": "hulls",
    "margin": "margin",
    "intensity": "intensity",
    "surroundings": "intensity",
    "intensity_2d": "intensity",
    "grain": "grain",
    "gabor": "texture",
    "hog": "texture",
    "haralick_2d": "haralick",
    "haralick_3d": "haralick",
    "network": "network",
}
"""The module that holds each group's function, `<group>_features(nodule)`. The other groups are pyradiomics' own."""


def compute_features(nodule: Nodule, keys: Iterable[str]) -> dict[str, float]:
    """The features in the order asked. One that has no meaning for so small a mask is left out.

    Raises `UsageError` for an unknown key, and `MissingPackageError` if pyradiomics is needed and absent.
    """
    keys = tuple(keys)
    values: dict[str, float] = {}
    for group, wanted in by_group(keys).items():
        if group in _MODULES:
            values |= getattr(import_module(f".{_MODULES[group]}", __package__), f"{group}_features")(nodule)
        else:
            from .radiomic import radiomics_features

            values |= radiomics_features(nodule, group.removeprefix("radiomics_"), wanted)
    return {key: float(values[key]) for key in keys if key in values and isfinite(values[key])}
