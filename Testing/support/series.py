"""DICOM series made to order: from phantoms, and from the real series."""

import copy
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom import uid
from pydicom.dataset import Dataset
from scipy.spatial.transform import Rotation
from support.phantoms import CENTRE_LPS, LUNG_HU

AXIAL = np.eye(3)
BALL_HU, BALL_RADIUS = 30.0, 7.0
BALL_MM3 = 4 / 3 * np.pi * BALL_RADIUS**3
NAME, BIRTH_DATE = "Müller^王小明", "19570214"
EVEN = np.arange(-15, 15.1, 1.25)
TILTED = Rotation.from_euler("x", 25, degrees=True).as_matrix().T
LAYOUTS = {
    "head first": {},
    "feet first": {"axes": [(-1, 0, 0), (0, 1, 0), (0, 0, -1)]},
    "prone": {"axes": [(-1, 0, 0), (0, -1, 0), (0, 0, 1)]},
    "numbered downwards": {"depths": EVEN[::-1]},
    "coronal": {"axes": [(1, 0, 0), (0, 0, -1), (0, 1, 0)]},
    "sagittal": {"axes": [(0, 1, 0), (0, 0, -1), (-1, 0, 0)]},
    "oblique": {"axes": Rotation.from_euler("xyz", (20, -35, 50), degrees=True).as_matrix()},
    "gantry tilt": {"axes": TILTED, "through": (0, 0, 1)},
    "spacing changes": {"depths": [*np.arange(-14, 0, 0.7), *np.arange(0, 15, 2)]},
    "spacing alternates": {"depths": np.cumsum([0.8, 1.6] * 12) - 15},
    "tilted and uneven": {"axes": TILTED, "through": (0, 0, 1), "depths": np.cumsum([1, 1.4, 1.2] * 8) - 15},
    "overlapping slices": {"SliceThickness": 2.5},
    "wrong stated spacing": {"SliceThickness": 0.5, "SpacingBetweenSlices": -3},
}


def ball(points_lps):
    """HU of a ball at `CENTRE_LPS`, with an edge as soft as a scanner's."""
    outside = np.linalg.norm(points_lps - CENTRE_LPS, axis=-1) - BALL_RADIUS
    return LUNG_HU + (BALL_HU - LUNG_HU) * np.clip(0.5 - outside / 2.5, 0, 1)


def assert_is_the_ball(scan, tolerance=0.04):
    """The scan shows the ball at its place, round, with its volume and density."""
    voi = scan.voi(CENTRE_LPS, 24)
    inside = voi.to_lps(np.argwhere(voi.hu > (BALL_HU + LUNG_HU) / 2))
    assert abs(len(inside) / BALL_MM3 - 1) < tolerance
    assert np.abs(inside.mean(axis=0) - CENTRE_LPS).max() < 0.15
    assert np.abs(np.cov(inside.T) / (BALL_RADIUS**2 / 5) - np.eye(3)).max() < 2 * tolerance
    assert abs(voi.hu.max() - BALL_HU) <= 1


def slices(depths=EVEN, axes=AXIAL, spacing=(0.8, 0.7), through=None, field=ball, size=(44, 48), **elements):
    """Datasets of a field around `CENTRE_LPS`.

    `axes` has the directions of rows, columns and normal as its rows. Slices lie at `depths` along
    `through`, which is the normal unless the gantry is tilted. `spacing` and `size` give rows first.
    """
    along, down = np.asarray(axes[0]) * spacing[1], np.asarray(axes[1]) * spacing[0]
    rows, columns = np.indices(size)
    plane = (columns[..., None] - size[1] // 2) * along + (rows[..., None] - size[0] // 2) * down
    shared = {
        "SOPClassUID": uid.CTImageStorage,
        "Modality": "CT",
        "SpecificCharacterSet": "GB18030",
        "PatientName": NAME,
        "PatientBirthDate": BIRTH_DATE,
        "PatientID": "P7",
        "StudyInstanceUID": "2.25.1",
        "FrameOfReferenceUID": "2.25.2",
        "SeriesInstanceUID": uid.generate_uid(),
        "SeriesNumber": 2,
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "ImageOrientationPatient": _decimals([*axes[0], *axes[1]]),
        "PixelSpacing": list(spacing),
        "SliceThickness": 1.25,
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
        **elements,
    }
    datasets = []
    for number, depth in enumerate(depths, 1):
        points = plane + CENTRE_LPS + depth * np.asarray(axes[2] if through is None else through)
        dataset = Dataset()
        dataset.update({**shared, "InstanceNumber": number, "ImagePositionPatient": _decimals(points[0, 0])})
        store(dataset, np.rint(field(points) + 1024).astype(np.uint16))
        datasets.append(dataset)
    return datasets


def store(dataset, pixels):
    """Replace the pixels, and give the dataset a new identity."""
    dataset.set_pixel_data(pixels, "MONOCHROME2", 8 * pixels.itemsize)
    dataset.SOPInstanceUID = dataset.file_meta.MediaStorageSOPInstanceUID = uid.generate_uid()


def save(datasets, folder, name="{}.dcm"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, dataset in enumerate(datasets):
        pydicom.dcmwrite(folder / name.format(number), dataset, enforce_file_format=True)
    return folder


def real_slices(dicom_folder):
    """The 21 slices around the real nodule, from the lowest up, cropped to 96 pixels a side."""
    return copy.deepcopy(_real_slices(dicom_folder))


@cache
def _real_slices(dicom_folder):
    datasets = (pydicom.dcmread(path) for path in dicom_folder.glob("CT_*/*"))
    near = sorted((d for d in datasets if -141 < d.SliceLocation < -89), key=lambda d: d.SliceLocation)
    for dataset in near:
        # 256 and 320 pixels are 180 and 225 mm, so the cubes' lattice stays where it was.
        dataset.ImagePositionPatient = _decimals(np.add(dataset.ImagePositionPatient, (180, 225, 0)))
        store(dataset, dataset.pixel_array[320:416, 256:352])
    return near


def compress(dataset, syntax):
    """pydicom has no encoder for lossless JPEG or JPEG 2000, so those frames come from GDCM."""
    if syntax in (uid.RLELossless, uid.JPEGLSLossless):
        dataset.compress(syntax)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "frame.dcm")
        compressor = "JPEG2000" if syntax == uid.JPEG2000Lossless else "JPEG"
        sitk.WriteImage(sitk.GetImageFromArray(dataset.pixel_array), path, useCompression=True, compressor=compressor)
        encoded = pydicom.dcmread(path)
    assert encoded.file_meta.TransferSyntaxUID == syntax
    dataset["PixelData"] = encoded["PixelData"]
    dataset.file_meta.TransferSyntaxUID = syntax


def enhanced(datasets):
    """One multi-frame object with the slices' frames, in their order, compressed if they are."""
    merged = copy.deepcopy(datasets[0])
    merged.SOPClassUID = merged.file_meta.MediaStorageSOPClassUID = uid.EnhancedCTImageStorage
    merged.NumberOfFrames = len(datasets)
    shared = {
        "PlaneOrientationSequence": ["ImageOrientationPatient"],
        "PixelMeasuresSequence": ["PixelSpacing", "SliceThickness"],
    }
    own = {
        "PlanePositionSequence": ["ImagePositionPatient"],
        "PixelValueTransformationSequence": ["RescaleSlope", "RescaleIntercept"],
    }
    merged.SharedFunctionalGroupsSequence = [_groups(datasets[0], shared)]
    merged.PerFrameFunctionalGroupsSequence = [_groups(dataset, own) for dataset in datasets]
    for keywords in (*shared.values(), *own.values()):
        for keyword in keywords:
            del merged[keyword]
    if merged.file_meta.TransferSyntaxUID.is_compressed:
        merged.PixelData = pydicom.encaps.encapsulate([pydicom.encaps.get_frame(d.PixelData, 0) for d in datasets])
    else:
        merged.PixelData = b"".join(dataset.PixelData for dataset in datasets)
    return merged


def _groups(dataset, layout):
    groups = Dataset()
    for sequence, keywords in layout.items():
        item = Dataset()
        item.update({keyword: dataset[keyword].value for keyword in keywords})
        setattr(groups, sequence, [item])
    return groups


def _decimals(values):
    return [f"{value:.6f}" for value in values]
