"""However the real series' pixels are stored, they come back as the same HU."""

import numpy as np
import pydicom
import pytest
from pydicom import uid
from support.series import compress, enhanced, real_slices, save, store

from NoduleRetrievalLib.errors import ScanError
from NoduleRetrievalLib.scans.opening import open_scan

SYNTAXES = [uid.JPEGLosslessSV1, uid.JPEG2000Lossless, uid.JPEGLSLossless, uid.RLELossless]


@pytest.fixture
def datasets(dicom_folder):
    return real_slices(dicom_folder)


@pytest.fixture(scope="module")
def assert_same_hu(dicom_folder, dicom_seed):
    expected = open_scan(dicom_folder).voi(dicom_seed)

    def check(path):
        voi = open_scan(path).voi(dicom_seed)
        assert voi.origin_lps == pytest.approx(expected.origin_lps)
        np.testing.assert_allclose(voi.hu, expected.hu, atol=0.01)

    return check


def rescale_each_differently(datasets):
    for number, dataset in enumerate(datasets):
        slope, intercept = (1, 0.5, 0.25)[number % 3], -1024 + 300 * (number % 4)
        store(dataset, ((dataset.pixel_array - 1024 - intercept) / slope).astype(np.int16))
        dataset.RescaleSlope, dataset.RescaleIntercept = slope, intercept


@pytest.mark.parametrize("multi_frame", [False, True])
@pytest.mark.parametrize("syntax", [None, *SYNTAXES], ids=lambda syntax: syntax.keyword if syntax else "plain")
def test_compressed_and_multi_frame_series_with_a_rescale_for_each_slice(
    tmp_path, datasets, assert_same_hu, syntax, multi_frame
):
    rescale_each_differently(datasets)
    for dataset in datasets if syntax else ():
        compress(dataset, syntax)
    folder = tmp_path / "肺 é"
    assert_same_hu(save([enhanced(datasets[::-1])], folder) / "0.dcm" if multi_frame else save(datasets, folder))


@pytest.mark.parametrize(
    "syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRBigEndian, uid.DeflatedExplicitVRLittleEndian]
)
def test_other_encodings(tmp_path, datasets, assert_same_hu, syntax):
    for number, dataset in enumerate(datasets):
        if not syntax.is_little_endian:
            dataset.PixelData = dataset.pixel_array.byteswap().tobytes()
        fresh = pydicom.Dataset({element.tag: element for element in dataset if not element.is_private})
        fresh.file_meta = dataset.file_meta
        fresh.file_meta.TransferSyntaxUID = syntax
        pydicom.dcmwrite(tmp_path / str(number), fresh, enforce_file_format=True)
    assert_same_hu(tmp_path)


def test_files_without_a_preamble_and_with_decimal_commas(tmp_path, datasets, assert_same_hu):
    for number, dataset in enumerate(datasets):
        path = tmp_path / str(number)
        pydicom.dcmwrite(path, pydicom.Dataset({element.tag: element for element in dataset}), implicit_vr=True)
        assert path.read_bytes().startswith(b"\x08\0")
        path.write_bytes(path.read_bytes().replace(b"0.703125", b"0,703125"))
    assert_same_hu(tmp_path)


@pytest.mark.parametrize(("kind", "padding"), [("i2", -2000), ("i2", -976), ("u2", 63536), ("u2", 4095)])
def test_padding_is_air(tmp_path, datasets, dicom_seed, kind, padding):
    for dataset in datasets:
        pixels = dataset.pixel_array.astype(kind)
        pixels[:, :45] = padding
        store(dataset, pixels)
        dataset.add_new("PixelPaddingValue", "US" if kind == "u2" else "SS", padding)
    hu = open_scan(save(datasets, tmp_path)).voi(dicom_seed).hu
    assert (hu[:, :, :10] == -1000).all()
    assert hu.min() >= -1024 and 0 < hu.max() < 1500


def test_a_jpeg_with_an_impossible_precision_is_kept_from_the_decoder(tmp_path, datasets):
    for dataset in datasets[:3]:
        compress(dataset, uid.JPEGLosslessSV1)
        dataset.PixelData = dataset.PixelData.replace(b"\xff\xc3\0\x0b\x10", b"\xff\xc3\0\x0b\x33")
    with pytest.raises(ScanError, match=r"0\.dcm is truncated or damaged"):
        open_scan(save(datasets[:3], tmp_path))


def test_an_unknown_compression_is_named(tmp_path, datasets):
    for dataset in datasets[:3]:
        compress(dataset, uid.RLELossless)
        dataset.file_meta.TransferSyntaxUID = uid.MPEG2MPML
    with pytest.raises(ScanError, match=r"compressed as 'MPEG2.*Export the series uncompressed"):
        open_scan(save(datasets[:3], tmp_path))
