"""The lesions that are painted for training and for testing, and the simulated rescans."""

import numpy as np
import pytest
import SimpleITK as sitk

from NoduleRetrievalLib.scans.voi import Voi
from NoduleRetrievalLib.study.learning.acquisition import shift
from NoduleRetrievalLib.study.learning.decoys import paint_dependent_lung
from NoduleRetrievalLib.study.learning.repeatability import simulated_scan
from NoduleRetrievalLib.study.learning.trial_lesions import paint_trial_lesion


def cube_of(hu, side=50):
    voxels = np.full((side,) * 3, hu, np.float32)
    return Voi(voxels, (10.0, 20.0, 30.0), np.ones(voxels.shape, bool))


@pytest.mark.parametrize("seed", range(4))
def test_a_trial_lesion_has_the_sizes_that_it_states(seed):
    cube = cube_of(-850)
    lesion = paint_trial_lesion(cube, np.random.default_rng(seed))
    halo = np.argwhere(lesion.hu > -750)
    core = np.argwhere(lesion.hu > -280)
    assert np.ptp(halo[:, 1:], axis=0).max() + 1 == pytest.approx(lesion.long_axis_mm, abs=1.5)
    assert (6 * len(core) / np.pi) ** (1 / 3) == pytest.approx(lesion.core_mm, abs=0.6)
    assert cube.to_lps(core.mean(axis=0)) == pytest.approx(lesion.core_lps, abs=0.5)


def test_no_trial_lesion_is_painted_into_tissue():
    assert paint_trial_lesion(cube_of(40), np.random.default_rng(0)) is None


def test_a_shift_moves_the_centroid_by_its_offset():
    spot = np.zeros((5, 5, 5), np.float32)
    spot[2, 2, 2] = 1
    moved = shift(spot, np.array([0.3, -0.4, 0.0]))
    assert (np.indices(spot.shape) * moved).sum(axis=(1, 2, 3)) == pytest.approx((2.3, 1.6, 2))


def test_a_simulated_scan_keeps_the_pivot_in_its_place():
    cube = cube_of(-850)
    cube.hu[18:23, 28:33, 13:18] = 50
    pivot_lps = tuple(cube.to_lps((20, 30, 15)))
    image = simulated_scan(cube, pivot_lps, np.random.default_rng(0))
    centroid = np.argwhere(sitk.GetArrayFromImage(image) > -400).mean(axis=0)
    centroid_lps = image.TransformContinuousIndexToPhysicalPoint(centroid[::-1].tolist())
    assert centroid_lps == pytest.approx(pivot_lps, abs=0.5)


@pytest.mark.parametrize("painter", ["paint_part_solid", "paint_ground_glass", "paint_cavity"])
def test_a_training_lesion_changes_the_lung_only_where_its_label_is(painter):
    pytest.importorskip("torch")
    from NoduleRetrievalLib.study.learning import lesions

    rng = np.random.default_rng(0)
    for _ in range(10):
        lesion = getattr(lesions, painter)(cube_of(-850, 32).hu, np.full(3, 15.5), 18, rng)
        inside = lesion.depth_mm > 0
        assert lesion.hu[inside].mean() > -790
        assert np.abs(lesion.hu[lesion.depth_mm < -5] + 850).max() < 40
        assert not (lesion.heart & ~inside).any()


@pytest.mark.parametrize("seed", range(5))
def test_dependent_lung_is_denser_lung_and_leaves_tissue_alone(seed):
    hu = np.full((32, 32, 32), -850, np.float32)
    hu[14:18, 14:18, 14:18] = 30
    gain = paint_dependent_lung(hu, np.random.default_rng(seed)) - hu
    assert 0.2 < np.mean(gain > 50) < 0.9
    assert not gain[hu > 0].any()
