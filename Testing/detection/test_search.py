"""`find_nodules` with the bundled detector. It has seen the real cases, so these measure nothing."""

from unittest.mock import Mock

import numpy as np
import pytest
import SimpleITK as sitk
from support.chests import chest, image_of

from NoduleRetrievalLib import Retriever, find_nodules
from NoduleRetrievalLib.detection.bulges import bulges_in
from NoduleRetrievalLib.detection.candidates import Sighting, candidates_of
from NoduleRetrievalLib.detection.looks import with_second_opinion
from NoduleRetrievalLib.detection.lungs import find_lungs
from NoduleRetrievalLib.detection.network import BUNDLED_DETECTOR, Detector
from NoduleRetrievalLib.detection.tiles import searched_region, tiles_of
from NoduleRetrievalLib.errors import ScanError, UsageError
from NoduleRetrievalLib.scans.chest_phantom import NODULE_LPS, chest_phantom
from NoduleRetrievalLib.scans.opening import open_scan
from NoduleRetrievalLib.scans.synthetic_patient import NODULES


def near(candidates, point, reach_mm):
    return [one for one in candidates if np.linalg.norm(np.subtract(one.centre_lps, point)) < reach_mm]


@pytest.fixture(scope="module")
def cube(lidc_rows):
    row = lidc_rows["LIDC-IDRI-0063_2"]
    return sitk.ReadImage(row["scan"]), row["seed"]


def test_an_examination_without_points_finds_the_painted_nodules(visits):
    current, _ = visits
    examination = Retriever().examine(current)
    for painted in NODULES:
        assert len(near(examination.nodules, painted.centre_lps, 3)) == (painted.diameter_mm > 0)
    assert len(examination.nodules) == 3


def test_the_example_has_one_nodule():
    (candidate,) = find_nodules(chest_phantom())
    assert candidate.centre_lps == pytest.approx(NODULE_LPS, abs=3)


@pytest.mark.parametrize(("trail_logit", "sphericity"), [(-1, 1), (-9, -1)])
def test_an_outline_that_trails_off_or_is_long_lowers_the_score(cube, trail_logit, sphericity):
    image, seed = cube
    ct = open_scan(image).box(np.rint(seed) - 16, np.rint(seed) + 16, 1)

    def logit(trail_logit, sphericity):
        answer = Mock(outline=np.full((24, 24, 24), -9.0), presence=4)
        answer.outline[9:15, 9:15, :] = trail_logit
        answer.outline[9:15, 9:15, 9:15] = 5
        answer.describe.return_value = ([0, sphericity, 0, 0, 0, 0], None)
        one_click = Mock(run=Mock(return_value=answer))
        return with_second_opinion(ct, Detector(BUNDLED_DETECTOR, one_click)).logit

    assert logit(trail_logit, sphericity) < logit(-9, 1) - 3


def test_a_real_series_gives_its_nodule_once_and_few_others(dicom_folder, dicom_seed):
    candidates = find_nodules(dicom_folder)
    assert len(near(candidates, dicom_seed, 18)) == 1
    assert len(candidates) < 10


def test_a_mass_against_the_wall_is_one_candidate():
    image = image_of(chest(balls=[((-98, 0, 0), 32)]))[:, :, 25:76]
    candidates = find_nodules(image)
    assert len(near(candidates, (-98, 0, 0), 20)) == len(near(candidates, (-98, 0, 0), 40)) == 1


def test_a_real_hilar_mass_of_another_hospital_is_reported(lidc):
    examination = Retriever().examine(lidc / "scans" / "4D-Lung-113.nrrd")
    (mass,) = [nodule for nodule in examination.nodules if nodule.may_be_mass]
    half_extents_mm = np.array([50, 90, 81]) / 2
    assert (np.abs(np.subtract(mass.centre_lps, (65.1, 146.6, -949.0))) < half_extents_mm).all()


@pytest.mark.parametrize("patient", ["0028", "0063", "0306"])
def test_normal_hila_are_no_mass(lidc, patient):
    assert not bulges_in(find_lungs(open_scan(lidc / "scans" / f"LIDC-IDRI-{patient}.nrrd")))


def test_the_order_of_the_voxels_does_not_matter(cube):
    image, seed = cube
    candidates = find_nodules(image, 0)
    assert near(candidates[:1], seed, 4)
    assert [one.score for one in candidates] == sorted((one.score for one in candidates), reverse=True)
    turned = find_nodules(sitk.DICOMOrient(image, "SAR"), 0)
    assert np.allclose([one.centre_lps for one in turned], [one.centre_lps for one in candidates], atol=0.01)


def test_an_oblique_scan_with_other_voxels(cube):
    image, seed = cube
    direction = np.reshape(sitk.VersorTransform((1, 2, 0), 0.4).GetMatrix(), (3, 3))
    origin = seed - direction @ (12, 15, 14)
    oblique = sitk.Resample(
        image, (48, 48, 13), sitk.Transform(), sitk.sitkLinear, origin, (0.6, 0.6, 2.5), direction.ravel(), -1000
    )
    assert near(find_nodules(oblique)[:1], seed, 4)


def test_threads_change_nothing_and_progress_can_cancel(cube):
    def cancel(task, done, total):
        raise KeyboardInterrupt

    usual = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    answers = []
    try:
        for threads in (1, 3):
            sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
            answers.append(find_nodules(cube[0], 0))
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(usual)
    assert answers[0] == answers[1]
    with pytest.raises(KeyboardInterrupt):
        find_nodules(cube[0], progress=cancel)


@pytest.mark.parametrize("score", [-0.1, 50, float("nan"), "0.5", None])
def test_an_impossible_score_is_refused(score):
    with pytest.raises(UsageError, match="from 0 to 1"):
        find_nodules(image_of(chest()), score)


def test_a_scan_without_lungs_is_refused():
    with pytest.raises(ScanError, match="No lungs"):
        find_nodules(image_of(chest(sides=[])))


def test_the_tiles_leave_no_lung_out():
    lungs = find_lungs(open_scan(image_of(chest())))
    region = searched_region(lungs)
    points = lungs.ct.to_lps(np.argwhere(region))
    counts = sum(((tile.low_lps <= points) & (points <= tile.high_lps)).all(axis=1) for tile in tiles_of(lungs, region))
    assert (counts == 1).all()


def test_peaks_in_one_lesion_merge_and_neighbours_do_not():
    def sighting(left_mm, logit, half_length_mm):
        body = [(left_mm + step, 0, 0) for step in range(-half_length_mm, half_length_mm + 1, 2)]
        return Sighting(np.array([left_mm, 0.0, 0.0]), logit, np.array(body, float), 2)

    candidates = candidates_of([sighting(9, 1, 0), sighting(0, 3, 10), sighting(17, 2, 2), sighting(-15, 0, 16)])
    assert [one.centre_lps[0] for one in candidates] == [0, 17]
