"""The shares of contact, cavity and solid tissue, on the 1 mm grid."""

import numpy as np
import pytest
from scipy import ndimage
from support.phantoms import LUNG_HU, nodule_from, offsets, sphere

from NoduleRetrievalLib.measurements.cavities import cavity_share
from NoduleRetrievalLib.measurements.density import dense_share
from NoduleRetrievalLib.measurements.pleura import contact_share
from NoduleRetrievalLib.scans.voxels import grown_square

POINTS = offsets(shift=(0.2, 0.3, 0.1))
BALL = sphere(8)(POINTS)


@pytest.mark.parametrize("steps", [1, 2, 3, 5])
def test_growing_by_a_cube_is_a_dilation(steps):
    mask = np.random.default_rng(0).random((14, 15, 16)) < 0.003
    assert (grown_square(mask, steps) == ndimage.maximum_filter(mask, 2 * steps + 1)).all()


def test_a_dome_on_a_wall_has_the_contact_of_its_base():
    wall = POINTS[..., 0] > 0
    nodule = nodule_from(BALL & ~wall, np.where(BALL | wall, 30, LUNG_HU))
    assert contact_share(nodule) == pytest.approx(1 / 3, abs=0.08)


@pytest.mark.parametrize(
    "tissue",
    [np.hypot(POINTS[..., 1], POINTS[..., 2]) < 4, POINTS[..., 0] > 11],
    ids=["a vessel of 8 mm", "a wall 3 mm away"],
)
def test_other_neighbours_are_no_contact(tissue):
    assert contact_share(nodule_from(BALL, np.where(BALL | tissue, 30, LUNG_HU))) == 0


@pytest.mark.parametrize("outlined_with_air", [True, False])
def test_a_cavity_has_its_share_and_leaves_the_nodule_dense(outlined_with_air):
    air = sphere(5)(POINTS)
    hu = np.where(BALL & ~air, 30, LUNG_HU)
    nodule = nodule_from(BALL if outlined_with_air else BALL & ~air, hu)
    assert cavity_share(nodule) == pytest.approx((5 / 8) ** 3, abs=0.02)
    assert dense_share(nodule) == 1


def test_noisy_ground_glass_has_no_cavity_and_is_not_dense():
    hu = np.where(BALL, -700, LUNG_HU) + np.random.default_rng(0).normal(0, 100, BALL.shape)
    nodule = nodule_from(BALL, hu)
    assert cavity_share(nodule) == 0
    assert dense_share(nodule) < 0.01
