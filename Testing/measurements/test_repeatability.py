"""A clicked nodule's size against the truth, after a crop, and on another scan.

With `-s` this prints the table of spheres in docs/measurements.md.
"""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage
from support.phantoms import CENTRE_LPS, sphere
from support.scanner import as_image, scanned

from NoduleRetrievalLib.errors import MassError
from NoduleRetrievalLib.measurements.measure import measure
from NoduleRetrievalLib.scans.image_scan import ImageScan
from NoduleRetrievalLib.segmentation.pipeline import from_seed, load_segmenter

DIAMETERS_MM = (4, 6, 8, 12, 20)
THICKNESSES_MM = (0.7, 1.25, 2.5, 5)
POSITIONS = 3
EVERY_NTH_CASE = 20


def clicked(image, seed_lps=CENTRE_LPS, segmenter="learned"):
    scan = ImageScan(image)
    return measure(scan, from_seed(scan, seed_lps, load_segmenter(segmenter)))


def rescanned(cube, spacing, chance):
    """The cube shifted by part of a voxel and resampled by cubic splines, with 20 HU of new noise."""
    upright = sitk.DICOMOrient(cube, "LPS")
    hu = sitk.GetArrayFromImage(upright).clip(min=-1024).astype(np.float32)
    shift_mm = chance.random(3)
    for axis, size in enumerate(hu.shape):
        positions = np.arange(shift_mm[2 - axis], size - 1, spacing[2 - axis])
        weights = [ndimage.map_coordinates(voxel, [positions], mode="nearest") for voxel in np.eye(size)]
        hu = np.moveaxis(np.tensordot(hu, np.float32(weights), (axis, 0)), -1, axis)
    hu += chance.normal(0, 20, hu.shape)
    return as_image(hu.round(), spacing, upright.GetOrigin() + shift_mm)


@pytest.mark.parametrize("segmenter", ["learned", "classic"])
def test_a_crop_does_not_change_a_small_ball(segmenter):
    image, _ = scanned([(sphere(2.5), 30)], (0.7, 0.7, 1.25))
    whole = clicked(image, segmenter=segmenter)
    for x, y, z in [(1, 0, 0), (2, 3, 1), (5, 1, 2)]:
        cropped = clicked(image[x:, y:, z:], segmenter=segmenter)
        assert cropped.volume_mm3 == pytest.approx(whole.volume_mm3, rel=0.002)
        assert cropped.mean_diameter_mm == pytest.approx(whole.mean_diameter_mm, abs=0.02)


def test_real_nodules_keep_their_volume_after_a_crop_another_click_and_another_scan(lidc_rows):
    chance = np.random.default_rng(0)
    changes = []
    for row in list(lidc_rows.values())[::EVERY_NTH_CASE]:
        cube = sitk.ReadImage(row["scan"])
        first = rescanned(cube, (0.7, 0.7, 1.25), chance)
        second = rescanned(cube, (0.7, 0.7, 1.25), chance)
        other_click = tuple(float(row[f"second_{axis}"]) for axis in "lps")
        try:
            volume = clicked(first, row["seed"]).volume_mm3
            others = [
                clicked(first[2:, 1:, 1:], row["seed"]),
                clicked(first, other_click),
                clicked(second, row["seed"]),
            ]
        except MassError:  # A lesion of 30 mm or more may be taken for a mass. That counts as a miss.
            changes.append([1, 1, 1])
            continue
        changes.append([abs(other.volume_mm3 / volume - 1) for other in others])
    crop, click, rescan = np.percentile(changes, 90, axis=0)
    assert crop < 0.005
    assert click < 0.05
    assert rescan < 0.08


def test_true_spheres_by_size_and_slice_thickness():
    print("\n| Sphere |", " | ".join(f"{thickness} mm slices" for thickness in THICKNESSES_MM), "|")
    for diameter in DIAMETERS_MM:
        cells = []
        for thickness in THICKNESSES_MM:
            errors = []
            for position in range(POSITIONS):
                ball = [(sphere(diameter / 2), 30)]
                image, _ = scanned(ball, (0.7, 0.7, thickness), seed=position, extent_mm=diameter + 1)
                sizes = clicked(image)
                volume_error = sizes.volume_mm3 / (np.pi * diameter**3 / 6) - 1
                errors.append((sizes.mean_diameter_mm - diameter, volume_error))
            diameter_error, volume_error = np.mean(errors, axis=0)
            cells.append(f"{diameter_error:+.1f} mm, {volume_error:+.0%}")
            assert abs(diameter_error) < 1.5
        print(f"| {diameter} mm |", " | ".join(cells), "|")
