"""Training examples: a manifest's cubes with their readers' outlines and ratings, in memory."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

APPEARANCE = ("subtlety", "sphericity", "margin", "lobulation", "spiculation", "texture")
NO_CALCIFICATION = 6
POINTS_KEPT = 200


@dataclass(frozen=True)
class Example:
    """One nodule. Arrays are ``[S, P, L]`` at 1 mm, and points are indices into them."""

    case_id: str
    fold: int
    hu: np.ndarray
    label: np.ndarray
    """Above 0.5 exactly in the consensus; graded by the share of readers."""
    ratings: np.ndarray
    """The network's targets. Malignancy is left out, so that no network can memorise it."""
    inside: np.ndarray
    """The consensus voxels, deepest first."""
    centre: np.ndarray
    extent_mm: int
    elsewhere: tuple[np.ndarray, ...]
    """Points with no nodule, one array for each kind of tissue that the cube has."""


def read_examples(manifest: Path) -> list[Example]:
    """Read every row's cube, and its readers' masks from ``outlines/<id>.nrrd``."""
    with manifest.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return [
        _example(row, [r for r in rows if r["patient"] == row["patient"] and r is not row], manifest.parent)
        for row in rows
    ]


def _example(row: dict[str, str], siblings: list[dict[str, str]], folder: Path) -> Example:
    cube = sitk.DICOMOrient(sitk.ReadImage(folder / row["scan"]), "LPS")
    outlines = sitk.DICOMOrient(sitk.ReadImage(folder / "outlines" / f"{row['id']}.nrrd"), "LPS")
    hu = sitk.GetArrayFromImage(cube).clip(-1024, 3071).astype(np.int16)
    share = np.bitwise_count(sitk.GetArrayFromImage(outlines)) / int(row["readers"])
    consensus = share >= 0.5
    inside = np.argwhere(consensus)
    box = tuple(slice(a, b + 1) for a, b in zip(inside.min(0), inside.max(0), strict=True))
    depth = ndimage.distance_transform_edt(np.pad(consensus[box], 1))[1:-1, 1:-1, 1:-1]
    away = ~ndimage.maximum_filter(share > 0, 7)
    for sibling in siblings:
        seed = [float(sibling[f"seed_{axis}"]) for axis in "lps"]
        index = np.array(cube.TransformPhysicalPointToIndex(seed)[::-1])
        reach = int(float(sibling["reader_volume_mm3"]) ** (1 / 3)) + 3
        away[tuple(slice(max(i - reach, 0), max(i + reach + 1, 0)) for i in index)] = False
    return Example(
        case_id=row["id"],
        fold=int(row["fold"]),
        hu=hu,
        label=(0.6 * consensus + 0.4 * share).astype(np.float16),
        ratings=_targets(row),
        inside=inside[np.argsort(-depth[consensus[box]], kind="stable")],
        centre=(inside.min(0) + inside.max(0)) / 2,
        extent_mm=int(np.ptp(inside, axis=0).max()) + 1,
        elsewhere=_points_elsewhere(hu, away),
    )


def _targets(row: dict[str, str]) -> np.ndarray:
    ratings = {name: np.array(row[name].split(), float) for name in (*APPEARANCE, "calcification")}
    calcified = np.mean(ratings["calcification"] != NO_CALCIFICATION)
    solid = np.mean(ratings["texture"] >= 4)
    return np.array([*(ratings[name].mean() - 3 for name in APPEARANCE), calcified, solid], np.float32)


def _points_elsewhere(hu: np.ndarray, away: np.ndarray) -> tuple[np.ndarray, ...]:
    away = np.pad(away[6:-6, 6:-6, 6:-6], 6)
    dense = hu > -400
    core = ndimage.uniform_filter(dense.astype(np.float32), 3) > 0.7
    surroundings = ndimage.uniform_filter(dense.astype(np.float32), 13)
    kinds = (
        ~dense,  # lung
        dense & (surroundings < 0.25),  # small vessels
        core & (surroundings < 0.45),  # large vessels
        core & (surroundings >= 0.45),  # chest wall, mediastinum, hilum
    )
    rng = np.random.default_rng(0)
    points = (np.argwhere(kind & away) for kind in kinds)
    return tuple(rng.choice(found, POINTS_KEPT) for found in points if len(found) >= 20)
