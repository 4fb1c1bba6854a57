"""A mass gets its true size, or is said to need an outline by hand."""

import numpy as np
import pytest
import SimpleITK as sitk
from support.phantoms import CENTRE_LPS, ellipsoid, images, sphere, union

from NoduleRetrievalLib import Retriever
from NoduleRetrievalLib.choices import SEGMENTERS
from NoduleRetrievalLib.errors import MassError, NoNoduleError
from NoduleRetrievalLib.scans.opening import open_scan
from NoduleRetrievalLib.segmentation.pipeline import from_seed, load_segmenter


def phantom(shape, size_mm=90):
    return open_scan(sitk.SmoothingRecursiveGaussian(images(shape, size_mm=size_mm)[0], 0.7))


def click(scan, offset=(0, 0, 0), segmenter="learned"):
    return from_seed(scan, tuple(np.add(CENTRE_LPS, offset)), load_segmenter(segmenter))


@pytest.mark.parametrize("segmenter", SEGMENTERS)
def test_a_free_mass_has_its_true_size_from_its_middle_and_its_rim(segmenter):
    scan = phantom(ellipsoid((32, 22, 22)))
    for offset in ((0, 0, 0), (30, 0, 0), (0, 20, 0)):
        mass = click(scan, offset, segmenter)
        assert mass.extent_mm == pytest.approx(64, abs=2)
        assert mass.mask.sum() == pytest.approx(4 / 3 * np.pi * 32 * 22 * 22, rel=0.06)


@pytest.mark.parametrize("segmenter", SEGMENTERS)
def test_a_long_lesion_is_not_cut_off_at_40_mm(segmenter):
    lesion = click(phantom(ellipsoid((24, 13, 13))), segmenter=segmenter)
    assert lesion.extent_mm == pytest.approx(48, abs=3)


def test_a_click_in_the_cavity_of_a_mass_gives_all_of_it():
    mass = click(phantom(lambda points: sphere(32)(points) & ~sphere(22)(points)))
    assert mass.mask.sum() == pytest.approx(4 / 3 * np.pi * 32**3, rel=0.06)


def test_a_mass_that_a_threshold_outlined_is_not_recorded_as_learned():
    result = Retriever().query(phantom(sphere(27)), CENTRE_LPS)
    assert result.finding.nodule.source == "classic"
    assert result.finding.measurements.long_axis_mm == pytest.approx(54, abs=2)


@pytest.mark.parametrize("offset", [(0, 0, 0), (-28, 0, 0), (0, 27, 0), (14, 0, 0)])
def test_a_mass_on_the_chest_wall_must_be_outlined_by_hand(offset):
    scan = phantom(union(sphere(30), lambda points: points[..., 0] > 18))
    with pytest.raises(MassError, match="outlined by hand"):
        click(scan, offset)


def test_a_mass_that_leaves_the_scan_gets_no_size():
    with pytest.raises(MassError):
        click(phantom(sphere(30, (0, 0, 25))), (0, 0, 20))


def test_a_nodule_on_the_chest_wall_is_no_piece_of_a_mass():
    scan = phantom(union(sphere(7), lambda points: points[..., 0] > 0))
    assert click(scan, (-3, 0, 0)).extent_mm == pytest.approx(14, abs=3)


@pytest.mark.parametrize("offset", [(0, 0, 0), (5, -10, 5), (-5, -8, -5), (5, 15, 0), (9, 22, 7), (7, 8, -2)])
def test_a_real_cancer_at_the_hilum_may_be_a_mass(lidc, offset):
    scan = open_scan(lidc / "scans" / "4D-Lung-113.nrrd")
    with pytest.raises(MassError):
        from_seed(scan, tuple(np.add((65.1, 146.6, -949.0), offset)), load_segmenter("learned"))


def test_the_chest_wall_is_no_mass(dicom_folder):
    with pytest.raises(NoNoduleError, match="chest wall") as refusal:
        from_seed(open_scan(dicom_folder), (60, -74, -115), load_segmenter("learned"))
    assert not isinstance(refusal.value, MassError)
