"""Finding a CT series in a folder, and refusing what is not one."""

import copy
import random

import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import uid
from support.phantoms import CENTRE_LPS
from support.series import BIRTH_DATE, assert_is_the_ball, ball, save, slices, store

from NoduleRetrievalLib.errors import ScanError
from NoduleRetrievalLib.scans.dicom import scan as dicom_scan
from NoduleRetrievalLib.scans.opening import open_scan


def empty_lung(points):
    return np.full(points.shape[:-1], -900.0)


def refusal(path, series=None):
    with pytest.raises(ScanError) as caught:
        open_scan(path, series).voi(CENTRE_LPS)
    message = str(caught.value)
    assert not any(private in message for private in ("\n", "ller", "王", BIRTH_DATE))
    return message


def test_the_real_series_gives_the_voxels_of_its_published_cube(dicom_folder, dicom_seed, lidc_rows):
    scan = open_scan(dicom_folder)
    voi, published = scan.voi(dicom_seed), open_scan(lidc_rows["LIDC-IDRI-0001_1"]["scan"]).voi(dicom_seed)
    assert voi.origin_lps == pytest.approx(published.origin_lps, abs=1e-4)
    # The cube was cut to whole numbers.
    assert np.abs(voi.hu - published.hu)[published.covered].max() <= 1.001
    assert (scan.info.slice_thickness_mm, scan.info.patient_id, scan.info.warnings) == (2.5, "LIDC-IDRI-0001", ())


def test_indices_are_those_of_simpleitk_and_slicer(tmp_path):
    folder = save(slices(axes=[(0, 1, 0), (0, 0, -1), (-1, 0, 0)])[::-1], tmp_path)
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))
    assert open_scan(folder).index_to_lps((3, 17, 9)) == pytest.approx(image.TransformIndexToPhysicalPoint((3, 17, 9)))


def test_only_the_slices_needed_are_decoded_and_each_once(dicom_folder, dicom_seed, monkeypatch):
    decoded, decode = [], dicom_scan.stored_pixels
    monkeypatch.setattr(dicom_scan, "stored_pixels", lambda piece: decoded.append(piece) or decode(piece))
    scan = open_scan(dicom_folder)
    scan.voi(dicom_seed), scan.voi(dicom_seed)
    assert len(decoded) == len(set(decoded)) <= 3 + 18


def test_the_series_is_found_in_a_messy_folder(tmp_path):
    root = tmp_path / "Étude 肺 1"
    datasets = slices()
    random.Random(0).shuffle(datasets)
    save(datasets[:9], root / "a" / "b", "IM{}")
    save(datasets[9:], root, "{}.IMA")
    same_series = {"SeriesInstanceUID": datasets[0].SeriesInstanceUID}
    save(slices([0, 5], ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"], field=empty_lung), root / "scout")
    save(slices([0], axes=[(1, 0, 0), (0, 0, -1), (0, 1, 0)], **same_series), root / "reference")
    for modality in ("SEG", "SR", "PT"):
        save(slices([0, 2], Modality=modality), root / modality)
    (root / "README.txt").write_text("Open with the viewer.")
    (root / "viewer.exe").write_bytes(random.Random(0).randbytes(5000))
    (root / "._0.dcm").write_bytes(b"\0\5\x16\7")
    (root / "empty").touch()
    scan = open_scan(root)
    assert_is_the_ball(scan)
    assert scan.info.warnings == ()


def test_several_series_are_listed_and_one_can_be_chosen(tmp_path):
    wanted = slices(SeriesNumber=3, SeriesDescription="肺 1.25")
    save(wanted, tmp_path / "thin")
    save(slices([-5, 0, 5], field=empty_lung), tmp_path / "thick")
    message = refusal(tmp_path)
    assert "2 CT series" in message and "--series" in message
    assert "2 (3 slices 5 mm apart" in message and "3 (25 slices 1.25 mm apart, '肺 1.25'" in message
    for key in ("3", wanted[0].SeriesInstanceUID, "肺 1.25"):
        assert_is_the_ball(open_scan(tmp_path, key))
    assert "no CT series '9'" in refusal(tmp_path, "9")


def test_series_with_one_number_are_listed_by_uid(tmp_path):
    save(slices([0, 1], SeriesInstanceUID="2.25.10"), tmp_path / "a")
    save(slices([0, 1], SeriesInstanceUID="2.25.11"), tmp_path / "b")
    assert "2.25.10 (2 slices 1 mm apart); 2.25.11 (" in refusal(tmp_path, "2")


@pytest.mark.parametrize("name", ["0{}", "z{}"])
def test_of_two_slices_at_one_position_the_lower_number_is_kept(tmp_path, name):
    datasets = slices()
    twin = copy.deepcopy(datasets[12])
    twin.InstanceNumber = 99
    store(twin, np.zeros((44, 48), np.uint16))
    scan = open_scan(save([twin], save(datasets, tmp_path, "m{}"), name))
    assert_is_the_ball(scan)
    assert "Duplicate slices" in scan.info.warnings[0]


def test_a_folder_copied_into_itself_is_one_series(tmp_path):
    datasets = slices()
    save(datasets, save(datasets, tmp_path) / "copy")
    assert_is_the_ball(open_scan(tmp_path))


@pytest.mark.parametrize(("numbered", "offset"), [(True, 0), (True, 0.6), (False, 0)])
def test_a_repeated_stack_asks_which_acquisition(tmp_path, numbered, offset):
    first = slices(AcquisitionNumber=1, field=empty_lung, SeriesInstanceUID="2.25.9")
    second = slices(np.arange(-15, 15.1, 1.25) + offset, AcquisitionNumber=1 + numbered, SeriesInstanceUID="2.25.9")
    for dataset in second:
        dataset.InstanceNumber += 25
    message = refusal(save(second + first, tmp_path))
    assert "2 acquisitions" in message and "2:1 (25 slices" in message and "2:2 (25 slices" in message
    assert_is_the_ball(open_scan(tmp_path, "2:2"))
    assert open_scan(tmp_path, "2:1").voi(CENTRE_LPS).hu.max() == -900


def test_acquisition_numbers_that_rise_within_one_sweep_split_nothing(tmp_path):
    datasets = slices()
    for number, dataset in enumerate(datasets):
        dataset.AcquisitionNumber = number // 4
    assert_is_the_ball(open_scan(save(datasets, tmp_path)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"Modality": "MR"}, "no CT series, only MR"),
        ({"Modality": "PT"}, "no CT series, only PT"),
        ({"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]}, "only localizers"),
        ({"RescaleIntercept": 0, "field": lambda p: ball(p * 0.4 + np.multiply(CENTRE_LPS, 0.6))}, "shifted by 1024"),
        ({"PixelSpacing": None}, "no position"),
        ({"PixelSpacing": [0, 0]}, "voxels of 0 x 0"),
        ({"ImageOrientationPatient": [1, 0, 0, 0.6, 0.8, 0]}, "impossible orientation"),
        ({"depths": [0]}, "single slice"),
    ],
)
def test_what_is_not_a_ct_volume_is_refused(tmp_path, options, cause):
    assert cause in refusal(save(slices(**{"depths": [-1, 0, 1], **options}), tmp_path))


def test_colour_pictures_one_file_and_other_paths_are_refused(tmp_path):
    datasets = slices([0, 1])
    assert "single slice" in refusal(save(datasets, tmp_path / "two") / "0.dcm")
    for dataset in datasets:
        dataset.set_pixel_data(np.zeros((8, 8, 3), np.uint8), "RGB", 8)
    assert "RGB" in refusal(save(datasets, tmp_path / "rgb"))
    (tmp_path / "text").mkdir()
    (tmp_path / "text" / "scan.zip").write_text("PK")
    assert "holds no DICOM files" in refusal(tmp_path / "text")
    assert "is not a DICOM, NRRD" in refusal(tmp_path / "text" / "scan.zip")
    assert "There is no file or folder" in refusal(tmp_path / ("x" * 300))


@pytest.mark.parametrize("kept_bytes", [0, 140, 500, 3000])
def test_a_truncated_file_is_named(tmp_path, kept_bytes):
    folder = save(slices(), tmp_path)
    far = folder / "2.dcm"
    far.write_bytes(far.read_bytes()[:kept_bytes])
    scan = open_scan(folder)
    assert_is_the_ball(scan)
    assert scan.info.warnings == ("Truncated or damaged files were left out: 2.dcm.",)
    voi = scan.voi(CENTRE_LPS)
    with pytest.raises(ScanError, match=r"Slices are missing.*2\.dcm"):
        scan.check_gaps(voi, voi.covered)


def test_a_truncated_compressed_file_is_named(tmp_path):
    datasets = slices()
    datasets[11].compress(uid.RLELossless)
    path = save(datasets, tmp_path) / "11.dcm"
    path.write_bytes(path.read_bytes()[:-200])
    assert "11.dcm is truncated" in refusal(tmp_path)


def test_damaged_headers_give_a_cube_or_a_refusal(tmp_path):
    path = save(slices([-1, 0, 1]), tmp_path) / "1.dcm"
    clean, chance, noticed = path.read_bytes(), random.Random(0), 0
    for _ in range(150):
        damaged = bytearray(clean)
        for _ in range(3):
            damaged[chance.randrange(132, len(clean) - 44 * 48 * 2)] = chance.randrange(256)
        path.write_bytes(damaged)
        try:
            scan = open_scan(tmp_path)
            assert np.isfinite(scan.voi(CENTRE_LPS, 8).hu).all()
            noticed += bool(scan.info.warnings)
        except ScanError:
            noticed += 1
    assert noticed > 30
