"""A volume node as a scan in the world's frame, without copying its voxels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import slicer
from slicer.i18n import tr as _

from NoduleRetrievalLib.errors import ScanError
from NoduleRetrievalLib.scans.gaps import gaps_of
from NoduleRetrievalLib.scans.grid import REGULAR_MM, Grid
from NoduleRetrievalLib.scans.grid_scan import GridScan, thickness_warnings
from NoduleRetrievalLib.scans.hounsfield import check_hounsfield, sparse_sample, without_padding
from NoduleRetrievalLib.scans.images import check_geometry
from NoduleRetrievalLib.scans.sampling import Box, Voxels
from NoduleRetrievalLib.scans.scan import Scan, ScanInfo

from .frames import FLIP, Floats, applied, imageFrom, matrixFrom, toWorld, transformed, voxelsOf
from .warped import WarpedScan


class VolumeScan(GridScan):
    """Reads boxes straight from the node's image."""

    def __init__(self, volume: Any, grid: Grid) -> None:
        self.imageData = volume.GetImageData()
        gaps = gaps_of(grid)
        thickness = float(max(np.diff(grid.depths_mm)[~gaps].max(initial=0), *np.linalg.norm(grid.steps_lps, axis=1)))
        info = ScanInfo(thickness, patient_id=_dicom(volume, "PatientID"), warnings=thickness_warnings(thickness))
        super().__init__(grid, info, gaps)

    def read_box(self, box: Box) -> Voxels:
        """A new array of the stored voxels in HU, with padding as air."""
        return without_padding(voxelsOf(self.imageData)[box])


def scanOf(volume: Any) -> Scan:
    """The volume where the views show it, under whatever transforms. Raises `ScanError` unless it is a CT."""
    _check(volume)
    size, ijkToRas = volume.GetImageData().GetDimensions(), matrixFrom(volume.GetIJKToRASMatrix)
    corners = np.stack(np.meshgrid([0, size[0] - 1], [0, size[1] - 1], range(size[2]), indexing="ij"), axis=-1)
    own = applied(ijkToRas, corners)
    if all(map(_movesWholeSlices, _transformsAbove(volume))) and (
        grid := _gridThrough(transformed(toWorld(volume), own) * FLIP, size)
    ):
        return VolumeScan(volume, grid)
    steps = ijkToRas[:3, :2].T * FLIP
    return WarpedScan(VolumeScan(volume, Grid(size, steps, own[0, 0] * FLIP)), toWorld(volume))


def scanStamp(volume: Any) -> tuple[object, ...]:
    """Equal for as long as the volume's voxels and place are."""
    image = volume.GetImageData()
    transforms = [(node.GetID(), node.GetTransformToWorldMTime()) for node in _transformsAbove(volume)]
    return (image and image.GetMTime(), matrixFrom(volume.GetIJKToRASMatrix).tobytes(), *transforms)


def _check(volume: Any) -> None:
    image = volume.GetImageData()
    if image is None or not image.GetPointData().GetScalars():
        raise ScanError(_("The volume holds no image. Load the CT again."))
    if (modality := _dicom(volume, "Modality")) not in (None, "CT"):
        raise ScanError(_("The volume is {modality}, not CT. Choose a CT volume.").format(modality=modality))
    if image.GetNumberOfScalarComponents() != 1:
        raise ScanError(_("The volume is a colour or vector image, not CT. Choose a CT volume."))
    if min(image.GetDimensions()) < 2:
        raise ScanError(_("The volume is a single slice. Load the whole CT series."))
    check_geometry(imageFrom(np.zeros((1, 1, 1)), matrixFrom(volume.GetIJKToRASMatrix)), "The volume", ScanError)
    check_hounsfield(sparse_sample(voxelsOf(image)))


def _dicom(volume: Any, name: str) -> str | None:
    """What Slicer's DICOM loader noted on the series or its patient."""
    hierarchy = slicer.mrmlScene.GetSubjectHierarchyNode()
    item = hierarchy.GetItemByDataNode(volume)
    while item and item != hierarchy.GetSceneItemID():
        if value := hierarchy.GetItemAttribute(item, f"DICOM.{name}"):
            return str(value)
        item = hierarchy.GetItemParent(item)
    return None


def _transformsAbove(node: Any) -> Iterator[Any]:
    while node := node.GetParentTransformNode():
        yield node


def _movesWholeSlices(node: Any) -> bool:
    """True of linear transforms, and of the grid by which Slicer places tilted or uneven DICOM slices."""
    if node.IsLinear():
        return True
    grid = node.GetTransformToParentAs("vtkOrientedGridTransform", False)
    return bool(grid and grid.GetDisplacementGrid() and grid.GetDisplacementGrid().GetDimensions()[:2] == (2, 2))


def _gridThrough(cornersLps: Floats, size: tuple[int, int, int]) -> Grid | None:
    """The grid with these corners, indexed by column, row and slice; None unless the slices are alike and in order."""
    offsets = cornersLps - cornersLps[0, 0]
    across, down = offsets[1, 0, 0], offsets[0, 1, 0]
    alike = np.array([[np.zeros(3), down], [across, across + down]])[:, :, None]
    grid = Grid(size, np.array([across / (size[0] - 1), down / (size[1] - 1)]), cornersLps[0, 0])
    return grid if np.abs(offsets - alike).max() < REGULAR_MM and (np.diff(grid.depths_mm) > 0).all() else None
