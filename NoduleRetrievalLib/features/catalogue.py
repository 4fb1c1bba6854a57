"""Every feature's key, title, unit and group. A group is computed together; docs/methods.md defines each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import UsageError
from . import names
from .network import NETWORK_KEYS

FEATURE_VERSION = "1"
"""Changes whenever a feature's value would, so that stored features are measured again."""


@dataclass(frozen=True)
class Feature:
    """One named value."""

    key: str
    title: str
    unit: str
    """Empty for a pure number."""
    group: str


_Row = tuple[str, str, str]

_NAMED: dict[str, list[_Row]] = {
    "size": [
        ("volume_mm3", "Volume", "mm³"),
        ("equivalent_diameter_mm", "Equivalent diameter", "mm"),
    ],
    "axes": [
        ("long_axis_mm", "Axial long axis", "mm"),
        ("short_axis_mm", "Axial short axis", "mm"),
        ("mean_diameter_mm", "Mean of the axial axes", "mm"),
        ("axis_ratio", "Short axis over long axis", ""),
    ],
    "mesh": [
        ("surface_area_mm2", "Surface area", "mm²"),
        ("sphericity", "Sphericity", ""),
        ("lobulation", "Lobulation", ""),
        ("curvature_spread", "Unevenness of curvature", ""),
    ],
    "spicules": [
        ("spicule_count", "Number of spicules", ""),
        ("spiculation_1", "Spiculation 1", "mm"),
        ("spiculation_2", "Spiculation 2", ""),
    ],
    "hull": [
        ("convex_surface_area_mm2", "Convex surface area", "mm²"),
        ("major_axis_3d_mm", "Major axis of the bounding ellipsoid", "mm"),
        ("minor_axis_3d_mm", "Minor axis of the bounding ellipsoid", "mm"),
    ],
    "shape_2d": [
        ("area_mm2", "Area of the biggest slice", "mm²"),
        ("perimeter_mm", "Perimeter", "mm"),
        ("equivalent_diameter_2d_mm", "Equivalent diameter of the biggest slice", "mm"),
        ("compactness", "Compactness", ""),
        ("radial_distance_sd_mm", "SD of radial distance", "mm"),
    ],
    "hull_2d": [
        ("convex_area_mm2", "Convex area", "mm²"),
        ("convex_perimeter_mm", "Convex perimeter", "mm"),
        ("circularity", "Circularity", ""),
        ("roughness", "Roughness", ""),
        ("major_axis_2d_mm", "Major axis of the bounding ellipse", "mm"),
        ("minor_axis_2d_mm", "Minor axis of the bounding ellipse", "mm"),
    ],
    "margin": [
        ("acutance", "Acutance", ""),
        ("hsag", "Histogram spread of averaged gradient", ""),
        ("edge_sharpness", "Edge sharpness", ""),
        ("attached_share", "Share of the margin against tissue", ""),
    ],
    "intensity": [
        ("mean_hu", "Mean density", "HU"),
        ("sd_hu", "SD of density", "HU"),
        ("p10_hu", "10th percentile of density", "HU"),
        ("median_hu", "Median density", "HU"),
        ("p90_hu", "90th percentile of density", "HU"),
        ("p98_hu", "98th percentile of density", "HU"),
        ("core_hu", "Density of the core", "HU"),
        ("core_sd_hu", "SD of the core's density", "HU"),
        ("solid_share", "Solid share", ""),
        ("calcified_share", "Calcified share", ""),
    ],
    "surroundings": [
        ("rim_hu", "Density just outside", "HU"),
        ("background_hu", "Density of the lung around", "HU"),
        ("halo_hu", "Density of the halo above the lung around", "HU"),
        ("tissue_share", "Share of tissue around", ""),
        ("contrast_hu", "Contrast with the lung around", "HU"),
    ],
    "intensity_2d": [
        *(
            (f"{region}_{key}_hu", f"{title} density {where}", "HU")
            for region, where in (("slice", "of the biggest slice"), ("slice_background", "around the biggest slice"))
            for key, title in (("min", "Least"), ("max", "Greatest"), ("mean", "Mean"), ("sd", "SD of"))
        ),
        ("slice_difference_hu", "Contrast of the biggest slice", "HU"),
    ],
    "grain": [
        ("noise_hu", "Noise in the lung around, within slices", "HU"),
        ("noise_across_hu", "Noise across slices", "HU"),
        ("noise_anisotropy", "Noise across slices over noise within", ""),
        ("noise_fineness", "Fineness of noise within slices", ""),
        ("noise_fineness_across", "Fineness of noise across slices", ""),
    ],
    "hog": [
        ("hog_mean", "Mean of HOG", ""),
        ("hog_variance", "Variance of HOG", ""),
        ("hog_sd", "SD of HOG", ""),
    ],
}


def _haralick_row(key: str, prefix: str, name: str) -> _Row:
    return (key, f"{prefix} {name.replace('_', ' ')}", "bit" if "entropy" in name else "")


def _numbered() -> Iterator[tuple[str, list[_Row]]]:
    yield "gabor", [(key, f"Gabor SD at {a}°, {f} rad/mm", "HU") for key, (a, f) in names.GABOR_FILTERS.items()]
    yield "haralick_2d", [_haralick_row(f"haralick_2d_{name}", "2D Haralick", name) for name in names.HARALICK_2D]
    yield (
        "haralick_3d",
        [
            _haralick_row(f"haralick_3d_{summary}_{name}", f"3D Haralick {summary} of", name)
            for summary in ("mean", "range")
            for name in names.HARALICK
        ],
    )
    for group, title in (("rni", "RNI"), ("rni_3d", "3D RNI")):
        std, fwhm, *bins = names.rni_keys(group)
        shares = [(key, f"{title} bin {index}", "") for index, key in enumerate(bins)]
        yield group, [(std, f"{title} SD", "°"), (fwhm, f"{title} FWHM", "°"), *shares]
    orders = zip(names.FOURIER_KEYS, names.FOURIER_ORDERS, strict=True)
    yield "fourier", [(key, f"Fourier descriptor of order {order}", "") for key, order in orders]
    for kind, features in names.RADIOMICS_CLASSES.items():
        yield (
            f"radiomics_{kind}",
            [
                (
                    names.radiomics_key(kind, n),
                    f"pyradiomics {kind}: {names.in_words(n)}",
                    names.radiomics_unit(kind, n),
                )
                for n in features
            ],
        )
    yield "network", [(key, key.replace("_", " ").capitalize(), "") for key in NETWORK_KEYS]


FEATURES: dict[str, Feature] = {
    row[0]: Feature(*row, group) for group, rows in (*_NAMED.items(), *_numbered()) for row in rows
}
"""By key."""
GROUPS = tuple(dict.fromkeys(feature.group for feature in FEATURES.values()))
_RADIOMICS_GROUPS = tuple(f"radiomics_{kind}" for kind in names.RADIOMICS_CLASSES)


def keys_in(*groups: str) -> tuple[str, ...]:
    """The keys of some groups, in the catalogue's order."""
    if unknown := set(groups) - set(GROUPS):
        raise UsageError(f"There is no feature group {min(unknown)!r}; choose from {', '.join(GROUPS)}.")
    return tuple(key for key, feature in FEATURES.items() if feature.group in groups)


def by_group(keys: Iterable[str]) -> dict[str, list[str]]:
    """The keys, sorted into their groups."""
    groups: dict[str, list[str]] = {}
    for key in keys:
        if key not in FEATURES:
            raise UsageError(f"There is no feature {key!r} in this version; docs/methods.md lists them.")
        groups.setdefault(FEATURES[key].group, []).append(key)
    return groups


def needs_pyradiomics(keys: Iterable[str]) -> bool:
    """Whether any of the features comes from pyradiomics."""
    return not {"haralick_2d", "haralick_3d", *_RADIOMICS_GROUPS}.isdisjoint(by_group(keys))


_PLANE_FEATURES = keys_in("shape_2d", "hull_2d", "haralick_2d", "gabor", "hog")

DHARA_FEATURES = (
    *keys_in("size", "hull"),
    *("surface_area_mm2", "sphericity", "lobulation", "spiculation_1", "spiculation_2", "acutance", "hsag"),
    *_PLANE_FEATURES,
    *keys_in("haralick_3d"),
)
"""All that the paper defines or tabulates, selected and rejected alike."""
SEITZ_FEATURES = (*_PLANE_FEATURES, *keys_in("intensity_2d"))
RADIOMICS_FEATURES = keys_in(*_RADIOMICS_GROUPS)
"""The 107 of pyradiomics' default extraction, and its nine 2D shape features on the biggest slice."""
