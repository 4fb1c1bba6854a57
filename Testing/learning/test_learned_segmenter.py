"""The bundled network saw the real cases, so these tests guard behaviour and are no measure of quality."""

import sys

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage
from support.phantoms import CENTRE_LPS, images, sphere, union

from NoduleRetrievalLib.errors import LibraryError, MissingPackageError, NoNoduleError
from NoduleRetrievalLib.features.grain import grain_features
from NoduleRetrievalLib.features.network import NETWORK_KEYS, network_features
from NoduleRetrievalLib.library.case_nodules import dice
from NoduleRetrievalLib.scans.opening import open_scan
from NoduleRetrievalLib.segmentation.drawn import from_mask, from_stored_outline
from NoduleRetrievalLib.segmentation.learned import LearnedSegmenter
from NoduleRetrievalLib.segmentation.messages import DOUBT
from NoduleRetrievalLib.segmentation.network import BUNDLED_NETWORK, Network
from NoduleRetrievalLib.segmentation.pipeline import from_seed
from NoduleRetrievalLib.segmentation.views import view_of
from NoduleRetrievalLib.study.learning.acquisition import thick_slices
from NoduleRetrievalLib.study.learning.empty_clicks import find_empty_clicks
from NoduleRetrievalLib.study.learning.robustness import try_click
from NoduleRetrievalLib.study.subjects import SubjectImages, manifest_subjects


def scanned(shape, hu=30.0, noise_hu=20, size_mm=44):
    """A phantom with a scanner's blur and noise, and its mask."""
    image, mask = images(shape, hu=hu, size_mm=size_mm)
    voxels = ndimage.gaussian_filter(sitk.GetArrayFromImage(image).astype(float), 0.6)
    noisy = sitk.GetImageFromArray(voxels + np.random.default_rng(0).normal(0, noise_hu, voxels.shape))
    noisy.CopyInformation(image)
    return open_scan(noisy), mask


def click(scan, offset=(0, 0, 0)):
    return from_seed(scan, tuple(np.add(CENTRE_LPS, offset)), LearnedSegmenter())


@pytest.fixture(scope="module")
def real(lidc):
    return [SubjectImages(subject) for subject in manifest_subjects(lidc / "cases.csv")[::60]]


@pytest.mark.parametrize(("radius", "hu"), [(3, 30), (6, 30), (13, 30), (6, -550)])
def test_a_ball_is_outlined_from_its_middle_and_from_its_rim(radius, hu):
    scan, mask = scanned(sphere(radius), hu, size_mm=70)
    middle, rim = click(scan), click(scan, (radius - 1, 0, 0))
    assert dice(middle, from_mask(scan, mask)) > 0.8
    assert dice(middle, rim) > 0.96
    assert middle.warnings == rim.warnings == ()


@pytest.mark.parametrize(("extent", "side"), [(4, 16), (9, 16), (10, 24), (19, 24), (20, 32), (38, 40)])
def test_a_window_leaves_room_around_the_outline(extent, side):
    voxels = np.argwhere(np.ones((3, 3, extent))) + 20 - np.array([1, 1, extent // 2])
    window = view_of(voxels, (40, 40, 40)).window
    assert window.side == side
    assert (voxels > window.corner).all()
    assert (voxels < np.add(window.corner, side - 1)).all()


def test_only_the_clicked_nodule_is_kept():
    scan, _ = scanned(union(sphere(3.5), sphere(3.5, (11, 0, 0))))
    for offset in ((0, 0, 0), (11, 0, 0)):
        assert click(scan, offset).centre_lps == pytest.approx(np.add(CENTRE_LPS, offset), abs=0.5)


def test_the_boundary_lies_between_voxels_and_is_the_same_each_time():
    scan, _ = scanned(sphere(5))
    level = click(scan).level
    assert ((level > 0.1) & (level < 0.9)).sum() > 30
    assert np.array_equal(level, click(scan).level)


@pytest.mark.parametrize("hu", [-1000, -850, -100, 40])
def test_uniform_air_lung_fat_and_muscle_are_refused(hu):
    scan, _ = scanned(lambda points: points[..., 0] > -35, hu, size_mm=80)
    with pytest.raises(NoNoduleError, match=r"no nodule under the click|in thick tissue"):
        click(scan)


def test_real_nodules_are_outlined_alike_from_a_good_and_a_careless_click(real):
    segmenter = LearnedSegmenter()
    good = [from_seed(case.scan, case.seed_lps, segmenter) for case in real]
    careless = [from_seed(case.scan, case.subject.clicks["careless"], segmenter) for case in real]
    assert np.mean([dice(found, case.reference) for found, case in zip(good, real, strict=True)]) > 0.8
    assert np.mean(list(map(dice, good, careless))) > 0.975


def test_clicks_beside_the_nodule_of_a_whole_scan_are_refused_or_flagged(dicom_folder, dicom_seed):
    scan, segmenter = open_scan(dicom_folder), LearnedSegmenter()
    for kind, points in find_empty_clicks(scan, [dicom_seed], count=8).items():
        found = [try_click(scan, point, segmenter) for point in points]
        assert sum(nodule is None or DOUBT in nodule.warnings for nodule in found) >= 7, kind


def test_a_series_and_its_cube_give_the_same_volume(dicom_folder, dicom_seed, lidc_rows):
    sources = (dicom_folder, lidc_rows["LIDC-IDRI-0001_1"]["scan"])
    series, cube = (from_seed(open_scan(source), dicom_seed, LearnedSegmenter()) for source in sources)
    assert series.mask.sum() == pytest.approx(cube.mask.sum(), rel=0.05)
    assert series.warnings == ()


def test_the_network_tells_ground_glass_from_solid_and_calcified_in_drawn_masks():
    faint, solid, calcified = (network_features(from_mask(*scanned(sphere(4), hu))) for hu in (-600, 30, 900))
    assert faint["network_texture"] < 2.5 < 4 < solid["network_texture"]
    assert solid["network_calcified"] < 0 < calcified["network_calcified"]


def test_features_that_reuse_the_segmenters_last_look_equal_fresh_ones():
    for hu in (30, -500):
        nodule = click(scanned(sphere(4), hu)[0])
        assert network_features(nodule) == network_features(nodule, Network(BUNDLED_NETWORK))


@pytest.mark.parametrize("radius", [0.7, 24])
def test_one_voxel_and_a_mass_beyond_the_largest_window_have_network_features(radius):
    features = network_features(from_stored_outline(*scanned(sphere(radius), size_mm=60)))
    assert tuple(features) == NETWORK_KEYS
    assert np.isfinite(list(features.values())).all()


def test_grain_is_the_median_second_difference_of_the_noise():
    grain = grain_features(from_mask(*scanned(sphere(4), noise_hu=30)))
    assert grain["noise_hu"] == pytest.approx(0.6745 * 6**0.5 * 30 + 1, rel=0.1)
    assert grain["noise_anisotropy"] == pytest.approx(1, abs=0.1)
    assert grain_features(from_mask(scanned(sphere(22))[0], images(sphere(2))[1])) == {}


def test_thick_slices_spread_a_thin_plate_and_keep_its_mass():
    plate = np.zeros((40, 2, 2), np.float32)
    plate[21] = 1000
    thick = thick_slices(plate, 5)
    assert thick.max() == pytest.approx(200)
    assert thick.sum() == pytest.approx(plate.sum())


def test_a_missing_network_is_named(tmp_path):
    with pytest.raises(LibraryError, match=r"gone\.onnx"):
        Network(tmp_path / "gone.onnx")


def test_an_onnxruntime_that_does_not_load_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(MissingPackageError, match=r"Visual C\+\+"):
        from_seed(scanned(sphere(4))[0], CENTRE_LPS, LearnedSegmenter(Network(BUNDLED_NETWORK)))


def part_solid(halo_mm, halo_hu, core_mm, core_offset, noise_hu):
    halo = scanned(sphere(halo_mm / 2), halo_hu, noise_hu, size_mm=60)[0].image
    core = scanned(sphere(core_mm / 2, core_offset), 30, noise_hu, size_mm=60)[0].image
    return open_scan(sitk.Maximum(halo, core))


@pytest.mark.parametrize(
    ("halo_mm", "halo_hu", "core_mm", "core_offset", "noise_hu"),
    [
        (20, -600, 6, (0, 0, 0), 0),
        (20, -600, 6, (0, 0, 0), 30),
        (12, -500, 4, (2, 0, 0), 20),
        (30, -650, 8, (0, 0, 0), 20),
        (26, -700, 10, (0, 6, 0), 20),
    ],
)
def test_a_click_in_the_core_of_a_part_solid_nodule_gives_its_halo(halo_mm, halo_hu, core_mm, core_offset, noise_hu):
    nodule = click(part_solid(halo_mm, halo_hu, core_mm, core_offset, noise_hu), core_offset)
    assert nodule.mask.sum() == pytest.approx(np.pi / 6 * halo_mm**3, rel=0.25)


@pytest.mark.parametrize(("radius", "wall_mm"), [(7, 2), (13, 2), (13, 5)])
def test_a_click_in_the_air_of_a_cyst_gives_all_of_it(radius, wall_mm):
    scan, _ = scanned(lambda points: sphere(radius)(points) & ~sphere(radius - wall_mm)(points), size_mm=60)
    assert click(scan).mask.sum() == pytest.approx(4 / 3 * np.pi * radius**3, rel=0.25)
