"""Operations on masks, against scipy's."""

import numpy as np
import pytest
from scipy import ndimage

from NoduleRetrievalLib.scans.voxels import distances_to, without_holes


@pytest.mark.parametrize("seed", range(5))
def test_what_a_mask_encloses_is_filled(seed):
    mask = np.random.default_rng(seed).random((7, 8, 9)) < 0.75
    filled = without_holes(mask)
    assert filled.sum() > mask.sum()
    assert np.array_equal(filled, ndimage.binary_fill_holes(mask))


def test_an_open_cup_is_not_filled():
    cup = np.ones((5, 5, 5), bool)
    cup[1:, 1:4, 1:4] = False
    assert np.array_equal(without_holes(cup.copy()), cup)


@pytest.mark.parametrize("seed", range(5))
def test_distances_follow_the_spacing(seed):
    mask = np.random.default_rng(seed).random((7, 8, 9)) < 0.02
    expected = ndimage.distance_transform_edt(~mask, (2.5, 0.7, 0.8))
    assert distances_to(mask, (2.5, 0.7, 0.8)) == pytest.approx(expected, abs=1e-4)
