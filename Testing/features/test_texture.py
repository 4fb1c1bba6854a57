"""Texture against independent computations."""

from itertools import product

import numpy as np
import pytest
from scipy import ndimage
from skimage.feature import graycomatrix, graycoprops
from skimage.filters import gabor_kernel
from support.phantoms import ellipsoid, nodule_from, nodule_of, offsets, sphere

from NoduleRetrievalLib.features.catalogue import RADIOMICS_FEATURES, keys_in
from NoduleRetrievalLib.features.compute import compute_features
from NoduleRetrievalLib.features.names import GABOR_FILTERS, RADIOMICS_CLASSES

MASK = ellipsoid((7, 5, 1.9), degrees=20)(offsets(size_mm=24))
HU = ndimage.gaussian_filter(np.random.default_rng(1).normal(-100, 600, MASK.shape), (0.5, 1, 2)).round()
NODULE = nodule_from(MASK, HU)
LEVELS = (HU // 25 - (HU[MASK] // 25).min() + 1).astype(int) * MASK


def entropy(p):
    return -(p[p > 0] * np.log2(p[p > 0])).sum()


def haralick(offset):
    """Haralick's formulas, on a matrix counted pair by pair."""
    p = np.zeros((LEVELS.max() + 1,) * 2)
    for voxel in np.argwhere(MASK):
        if MASK[tuple(voxel + offset)]:
            p[LEVELS[tuple(voxel)], LEVELS[tuple(voxel + offset)]] += 1
    p = (p + p.T) / (2 * p.sum())
    i, j = np.indices(p.shape)
    mean, marginal = (i * p).sum(), p.sum(axis=0)
    variance, independent = ((i - mean) ** 2 * p).sum(), entropy(np.outer(marginal, marginal))
    return {
        "energy": (p**2).sum(),
        "contrast": ((i - j) ** 2 * p).sum(),
        "correlation": ((i * j * p).sum() - mean**2) / variance,
        "sum_of_squares": variance,
        "inverse_difference_moment": (p / (1 + (i - j) ** 2)).sum(),
        "sum_average": 2 * mean,
        "sum_variance": ((i + j - 2 * mean) ** 2 * p).sum(),
        "sum_entropy": entropy(np.bincount((i + j).ravel(), p.ravel())),
        "entropy": entropy(p),
        "difference_variance": ((i - j) ** 2 * p).sum() - (abs(i - j) * p).sum() ** 2,
        "difference_entropy": entropy(np.bincount(abs(i - j).ravel(), p.ravel())),
        "information_correlation_1": (entropy(p) - independent) / entropy(marginal),
        "information_correlation_2": np.sqrt(1 - np.exp(-2 * (independent - entropy(p)))),
    }


def test_the_26_haralick_features_in_3d_follow_the_formulas():
    nine = [haralick(o) for o in product((-1, 0, 1), repeat=3) if o > (0, 0, 0) and 0 in o]
    assert len(nine) == 9
    expected = {
        f"haralick_3d_{name}_{key}": summary([each[key] for each in nine])
        for name, summary in (("mean", np.mean), ("range", np.ptp))
        for key in nine[0]
    }
    assert compute_features(NODULE, keys_in("haralick_3d")) == pytest.approx(expected)


def test_haralick_in_2d_agrees_with_scikit_image():
    levels = LEVELS[12].astype(np.uint8)
    matrices = np.concatenate(
        [
            graycomatrix(levels, np.arange(1, 5) * step, angles, levels.max() + 1, symmetric=True)[1:, 1:]
            for step, angles in ((1, (0, np.pi / 2)), (np.sqrt(2), (np.pi / 4, 3 * np.pi / 4)))
        ],
        axis=3,
    )
    values = compute_features(NODULE, keys_in("haralick_2d"))
    for ours, theirs in (("contrast", "contrast"), ("energy", "ASM"), ("inverse_difference_moment", "homogeneity")):
        assert values[f"haralick_2d_{ours}"] == pytest.approx(graycoprops(matrices, theirs).mean())


def test_gabor_agrees_with_scikit_image():
    values = compute_features(NODULE, GABOR_FILTERS)
    for key, (degrees, frequency) in GABOR_FILTERS.items():
        kernel = gabor_kernel(frequency / (2 * np.pi), np.radians(degrees), sigma_x=3, sigma_y=3, n_stds=4.5).real
        response = ndimage.convolve(np.where(MASK, HU + 1000, 0)[12], kernel, mode="constant")
        assert values[key] == pytest.approx(response[MASK[12]].std(), rel=0.01)


def test_hog_grows_with_the_outline_and_ignores_what_lies_outside():
    small, large = (compute_features(nodule_of(sphere(radius)), keys_in("hog")) for radius in (3, 12))
    assert 0 < 2 * small["hog_mean"] < large["hog_mean"]
    assert large["hog_sd"] ** 2 == pytest.approx(large["hog_variance"])
    on_a_wall = nodule_from(MASK, np.where(MASK, HU, 40))
    assert compute_features(on_a_wall, keys_in("hog")) == compute_features(NODULE, keys_in("hog"))


def test_the_radiomics_features_are_those_of_pyradiomics_own_extractor(caplog):
    import radiomics
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    caplog.set_level("ERROR", logger="radiomics")
    listed = {
        kind: {name for name, deprecated in features.getFeatureNames().items() if not deprecated}
        for kind, features in radiomics.getFeatureClasses().items()
    }
    assert listed == {kind: set(names) for kind, names in RADIOMICS_CLASSES.items()}
    theirs = RadiomicsFeatureExtractor().execute(NODULE.voi.image(HU), NODULE.voi.image(MASK))
    expected = {key: float(value) for key, value in theirs.items() if key.startswith("original_")}
    ours = compute_features(NODULE, RADIOMICS_FEATURES)
    assert len(expected) == 107
    assert {key: ours[key] for key in expected} == pytest.approx(expected)
    assert ours["original_shape2D_PixelSurface"] == MASK[12].sum()
