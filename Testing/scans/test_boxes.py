"""A scan's bounds, its native boxes, its whole volume, and whose it is."""

import datetime
import tracemalloc

import numpy as np
import pytest
import SimpleITK as sitk
from support.phantoms import CENTRE_LPS, images, sphere
from support.series import LAYOUTS, NAME, ball, save, slices

from NoduleRetrievalLib.errors import UsageError
from NoduleRetrievalLib.scans.opening import open_scan
from NoduleRetrievalLib.scans.warped_scan import Placement, WarpedScan

LOW, HIGH = np.subtract(CENTRE_LPS, 9), np.add(CENTRE_LPS, 9)
INTERPOLATED = {"oblique", "gantry tilt", "spacing changes", "spacing alternates", "tilted and uneven"}


def errors_hu(box, field=ball):
    points = box.to_lps(np.argwhere(box.covered))
    return np.abs(box.hu[box.covered] - field(points))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_native_box_and_the_whole_volume_show_the_ball_in_its_place(tmp_path, layout):
    scan = open_scan(save(slices(**LAYOUTS[layout]), tmp_path))
    box = scan.native_box(LOW, HIGH)
    assert (box.to_index(LOW) >= -0.01).all() and (box.to_index(HIGH) <= np.array(box.hu.shape) - 0.99).all()
    assert sorted(box.spacing_mm)[1] == pytest.approx(0.8, abs=0.01) or layout == "spacing changes"
    assert errors_hu(box).mean() < (10 if layout in INTERPOLATED else 0.3)
    whole = scan.whole_volume((1.0, 1.5, 0.8))
    assert whole.origin_lps == scan.bounds_lps[0]
    assert (whole.hu > -410).sum() * 1.2 == pytest.approx(4 / 3 * np.pi * 7**3, rel=0.06)
    assert errors_hu(whole).mean() < 3


def test_a_native_box_is_air_outside_the_scan():
    scan = open_scan(images(sphere(5), (0.7, 0.7, 2.0))[0])
    corner = np.array(scan.bounds_lps[1])
    box = scan.native_box(corner - 2.1, corner + 2.1)
    assert box.hu.shape == (5, 7, 7) and box.covered.sum() == 3 * 4 * 4
    assert set(box.hu[~box.covered]) == {-1000} and set(box.hu[box.covered]) == {-850}


def test_a_warped_scan_gives_its_boxes_where_they_are_shown(tmp_path):
    def bend(points, sign):
        return points + sign * np.sin(points[..., 2:] / 10) * (3, 0, 0)

    plain = open_scan(save(slices(), tmp_path))
    scan = WarpedScan(plain, Placement(lambda points: bend(points, 1), lambda points: bend(points, -1), False))
    for box in (scan.native_box(LOW, HIGH), scan.whole_volume()):
        assert errors_hu(box, lambda points: ball(bend(points, -1))).mean() < 10 < errors_hu(box).max()
    assert scan.bounds_lps[1][0] == pytest.approx(plain.bounds_lps[1][0] + 3, abs=0.1)


def test_the_whole_volume_is_the_vois_and_is_not_held_twice():
    voxels = np.random.default_rng(0).integers(-1000, 0, (200, 300, 300), dtype=np.int16)
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing((0.8, 0.8, 1.25))
    scan = open_scan(image)
    tracemalloc.start()
    whole = scan.whole_volume()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.7 * whole.hu.nbytes and whole.covered.all()
    voi = scan.voi((100, 100, 100))
    z, y, x = whole.to_index(voi.origin_lps).astype(int)
    assert np.allclose(whole.hu[z : z + 40, y : y + 40, x : x + 40], voi.hu, atol=0.01)
    with pytest.raises(UsageError, match="spacing"):
        scan.whole_volume(0)


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ({"StudyDate": "20210304", "SeriesDate": "20210305"}, datetime.date(2021, 3, 4)),
        ({"StudyDate": "", "AcquisitionDate": "20210305"}, datetime.date(2021, 3, 5)),
        ({"StudyDate": "19000101"}, None),
    ],
)
def test_the_date_and_identifiers_are_known_and_never_shown(tmp_path, dates, expected):
    info = open_scan(save(slices(AccessionNumber="A0042", **dates), tmp_path)).info
    assert (info.date, info.patient_id, info.patient_name, info.accession_number) == (expected, "P7", NAME, "A0042")
    assert repr(info) == "ScanInfo(slice_thickness_mm=1.25, warnings=())"


def test_a_voi_passes_through_its_anchor_except_where_voxels_are_1_mm():
    scan = open_scan(images(sphere(5), (1, 0.7, 2.0))[0])
    anchor = np.add(CENTRE_LPS, 0.45)
    index = scan.voi(CENTRE_LPS, anchor_lps=anchor).to_index(anchor)
    assert index - np.rint(index) == pytest.approx((0, 0, 0.25), abs=1e-9)
