"""Lobes from another program's label map. They are never guessed."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..choices import LOBES
from ..errors import MaskError, UsageError
from ..scans.ct_box import CtBox
from ..scans.images import as_volume, image_suffix, read_image
from ..scans.limits import enough_memory
from ..scans.masks.binary import Label, cropped
from ..scans.masks.labels import labels_of
from ..scans.scan import Scan
from ..scans.voi import Point, Voi, as_point
from ..scans.voxels import distances_to, grown
from ..segmentation.nodule import Nodule
from .lungs import Lungs, find_lungs

LobeMasks = dict[str, sitk.Image]

NUMBERED_LOBES = ("left upper", "left lower", "right upper", "right middle", "right lower")
FIRST_NUMBERS = {"TotalSegmentator": 10, "lungmask": 1}
"""Both number the lobes in the order of `NUMBERED_LOBES`."""
OTHER_SIDE = {"left": "right", "right": "left"}
LEAST_IN_LOBE = 0.3
"""The share of each lobe that must lie in the lungs; it may be mostly collapsed."""
LEAST_IN_LUNG = 0.9
"""The share of a map's lobes, where the scan covers them, that must lie in its lungs."""
LEAST_OF_LUNG = 0.05
"""The share of the lungs that a map must label."""
REACH_MM = 15
"""How far around a nodule that the map leaves out its lobe is looked for."""

UNCLEAR = (
    "The lobe map's labels are not those of TotalSegmentator (10 to 14) or of lungmask's lobe "
    "model (1 to 5). Give such a map, or name its segments like `right upper lobe`."
)
MISFIT = "The lobe map does not lie on this scan's lungs. Give the map that was made from this scan."


@dataclass(frozen=True, eq=False)
class Lobes:
    """A mask for each of `choices.LOBES` that the map holds, on the map's own grid."""

    masks: LobeMasks

    def lobe_at(self, centre_lps: Point, nodule: Nodule | None = None) -> str | None:
        """The lobe that holds most of a nodule, or else most of what is nearest around it."""
        voxels_lps = np.array([centre_lps])
        if nodule is not None:
            voxels_lps = nodule.voi.to_lps(nodule.voxels_zyx)
        origin_lps = voxels_lps.min(axis=0) - REACH_MM
        index = np.rint(voxels_lps - origin_lps).astype(int)[:, ::-1]
        inside = np.zeros(index.max(axis=0) + REACH_MM + 1, dtype=bool)
        inside[tuple(index.T)] = True
        grid = Voi(np.zeros(inside.shape, np.float32), as_point(origin_lps), inside)
        distances_mm = distances_to(inside, (1, 1, 1))

        by_lobe = {}
        for lobe, mask in self.masks.items():
            by_lobe[lobe] = distances_mm[_on_grid(mask, grid)]
        for reach_mm in range(0, REACH_MM + 1, 3):
            counts = {lobe: np.count_nonzero(found <= reach_mm) for lobe, found in by_lobe.items()}
            if any(counts.values()):
                return max(counts, key=counts.__getitem__)
        return None


def read_lobes(source: str | os.PathLike[str] | sitk.Image, scan: Scan, *, lungs: Lungs | None = None) -> Lobes:
    """Read a map of the lobes, on any grid.

    Args:
        source: A label map numbered as by TotalSegmentator or lungmask; a Slicer or DICOM
            segmentation whose segments are named after lobes; or a folder with a file for each.
        scan: The scan that the map was made from.
        lungs: From `find_lungs` on this scan, if the caller has them already.

    Returns:
        The lobes.

    Raises:
        MaskError: The map cannot be read, its numbering is unclear, or it does not fit the scan.
        ScanError: The scan holds no lung.
        UsageError: The source is neither a path nor an image.
    """
    with enough_memory("the lobe map", MaskError):
        readings = _readings(source)
    if not readings:
        raise MaskError(UNCLEAR)
    lungs = lungs or find_lungs(scan)
    problems = []
    for masks in readings:
        problem = _problem(masks, lungs)
        if problem is None:
            return Lobes(masks)
        problems.append(problem)
    raise MaskError(problems[0])


def lobe_named(name: str) -> str | None:
    """The lobe meant by a name like `lung_upper_lobe_left`, `superior lobe of left lung`, `LUL`."""
    words = set(re.findall(r"[a-z]+", name.lower()))
    if words & {"nodule", "mass", "tumor", "tumour", "lesion", "bronchus", "artery", "vein"}:
        return None
    if "superior" in words:
        words.add("upper")
    if "inferior" in words:
        words.add("lower")
    if "middle" in words and "left" not in words:
        words.add("right")
    for lobe in LOBES:
        side, level = lobe.split()
        if {side, level, "lobe"} <= words or f"{side[0]}{level[0]}l" in words:
            return lobe
    return None


def _readings(source: str | os.PathLike[str] | sitk.Image) -> list[LobeMasks]:
    """The ways in which the source can be read as lobes."""
    if isinstance(source, sitk.Image):
        return _readings_of_image(source)
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"A lobe map is a path or a SimpleITK image, not {type(source).__name__}.")
    path = Path(source)
    if path.is_dir():
        return _readings_of_folder(path)
    if image_suffix(path):
        return _readings_of_image(read_image(path, MaskError))
    from ..scans.masks.dicom_seg import read_segments

    return _readings_of_names(read_segments(path))


def _readings_of_folder(folder: Path) -> list[LobeMasks]:
    labels = []
    for path in sorted(folder.iterdir()):
        if image_suffix(path) and lobe_named(path.name) and not path.name.startswith("."):
            volume = as_volume(read_image(path, MaskError), "The lobe map", MaskError)
            mask = cropped(sitk.GetArrayViewFromImage(volume) > 0, volume)
            if mask is not None:
                labels.append(Label(path.name, path.name, mask))
    return _readings_of_names(labels)


def _readings_of_names(labels: list[Label]) -> list[LobeMasks]:
    masks: LobeMasks = {}
    for label in labels:
        lobe = lobe_named(label.name)
        if lobe in masks:
            raise MaskError(f"The lobe map names the {lobe} lobe twice. Keep one of the two.")
        if lobe is not None:
            masks[lobe] = label.image
    return [masks] if masks else []


def _readings_of_image(image: sitk.Image) -> list[LobeMasks]:
    if image.HasMetaDataKey("Segment0_Name"):
        named = _readings_of_names(labels_of(image))
        if named or image.GetNumberOfComponentsPerPixel() > 1:
            return named
    volume = as_volume(image, "The lobe map", MaskError)
    values = sitk.GetArrayViewFromImage(volume)
    readings = []
    for first_number in FIRST_NUMBERS.values():
        masks = {}
        for number, lobe in enumerate(NUMBERED_LOBES, first_number):
            mask = cropped(values == number, volume)
            if mask is not None:
                masks[lobe] = mask
        # With 1 and 2 alone, lungmask means the right and the left lung.
        is_clear = first_number > 1 or (len(masks) > 2 and values.max() <= len(LOBES))
        if masks and is_clear:
            readings.append(masks)
    return readings


def _problem(masks: LobeMasks, lungs: Lungs) -> str | None:
    """Why these cannot be the scan's lobes, if so."""
    near_lung = grown(lungs.mask)
    labelled = np.zeros_like(near_lung)
    heights = {}
    for lobe, mask in masks.items():
        voxels = _on_grid(mask, lungs.ct) & lungs.ct.covered
        labelled |= voxels
        if not voxels.any():
            continue
        if near_lung[voxels].mean() < LEAST_IN_LOBE:
            return MISFIT
        heights[lobe] = np.nonzero(voxels)[0].mean()
        other_lung = lungs.parts.get(OTHER_SIDE[lobe.split()[0]])
        if other_lung is not None and other_lung[voxels].mean() > 0.5:
            return f"The lobe map's {lobe} lobe lies in the other lung. {UNCLEAR}"
    if labelled[lungs.aerated].mean() < LEAST_OF_LUNG or near_lung[labelled].mean() < LEAST_IN_LUNG:
        return MISFIT
    for side in OTHER_SIDE:
        if heights.get(f"{side} upper", np.inf) + 1 < heights.get(f"{side} lower", -np.inf):
            return f"The lobe map's {side} upper lobe lies below the lower one. {UNCLEAR}"
    return None


def _on_grid(mask: sitk.Image, grid: Voi | CtBox) -> np.ndarray:
    reference = grid.image(grid.covered.view(np.uint8))
    resampled = sitk.Resample(mask, reference, interpolator=sitk.sitkNearestNeighbor)
    return sitk.GetArrayFromImage(resampled) > 0
