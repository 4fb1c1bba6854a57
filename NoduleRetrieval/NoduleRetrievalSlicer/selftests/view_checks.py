"""What Slicer's window and views show, found without the module's own bookkeeping."""

from typing import Any

import numpy as np
import slicer
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy

from ..views.layouts import COLUMN_SLICE, PRIOR_VIEW
from ..views.meshes import COLOURS

_SMALLEST_SHARE = 0.25
"""Of a 3D view's shorter side, which a surface must span. The columns share one scale."""


def windowWidth() -> int:
    """The width in pixels below which the main window cannot be made."""
    return int(slicer.util.mainWindow().layout().minimumSize().width())


def shownViews(className: str) -> list[Any]:
    """The view nodes of a class that are on the screen."""
    manager = slicer.app.layoutManager()
    return [node for node in slicer.util.getNodesByClass(className) if manager.viewWidget(node).visible]


def slicesWithoutNodule() -> list[str]:
    """The names of the slice views on the screen that miss their nodule, or are black where it lies."""
    names = []
    for node in shownViews("vtkMRMLSliceNode"):
        if not _showsNodule(node):
            names.append(node.GetLayoutName())
    return names


def lostSurfaces() -> list[str]:
    """The names of the 3D views on the screen whose surface is a speck, or mostly out of sight."""
    names = []
    for node in shownViews("vtkMRMLViewNode"):
        window = slicer.app.layoutManager().viewWidget(node).threeDView().renderWindow()
        width, height = window.GetSize()
        camera = slicer.modules.cameras.logic().GetViewActiveCameraNode(node)
        fieldMm = 2 * camera.GetParallelScale() * min(width / height, 1)
        points = _surfacePoints(node)
        share = np.ptp(points, axis=0).max() / fieldMm
        offCentreMm = np.linalg.norm(points.mean(axis=0) - camera.GetFocalPoint())
        if not _SMALLEST_SHARE < share < 1 or offCentreMm > fieldMm / 3:
            names.append(node.GetLayoutName())
    return names


def _showsNodule(sliceNode: Any) -> bool:
    points = _nodulePoints(sliceNode)
    rasToView = np.linalg.inv(slicer.util.arrayFromVTKMatrix(sliceNode.GetXYToRAS()))
    inView = points @ rasToView[:3, :3].T + rasToView[:3, 3]
    if inView[:, 2].min() > 1 or inView[:, 2].max() < -1:
        return False
    x, y = inView.mean(axis=0)[:2].astype(int)
    width, height = sliceNode.GetDimensions()[:2]
    if not (0 <= x < width and 0 <= y < height):
        return False
    connection = slicer.app.layoutManager().viewWidget(sliceNode).sliceLogic().GetImageDataConnection()
    if connection is None:
        return True  # The CT of the bundled cases is not installed, so the outline is all that there is.
    connection.GetProducer().Update()
    pixels = vtk_to_numpy(connection.GetProducer().GetOutputDataObject(0).GetPointData().GetScalars())
    return bool(pixels[y * width + x, 0] > 0)


def _nodulePoints(sliceNode: Any) -> NDArray[np.float64]:
    """The surface in the view's column; for a view of the scan, the last point that was clicked."""
    name = sliceNode.GetLayoutName()
    if not name.startswith(COLUMN_SLICE):
        return np.array(slicer.util.arrayFromMarkupsControlPoints(slicer.util.getNode("Nodule points"), True)[-1:])
    column = "1" if name == PRIOR_VIEW else name[len(COLUMN_SLICE)]
    return _surfacePoints(slicer.mrmlScene.GetSingletonNode(f"NoduleSurface{column}", "vtkMRMLViewNode"))


def _surfacePoints(viewNode: Any) -> NDArray[np.float64]:
    window = slicer.app.layoutManager().viewWidget(viewNode).threeDView().renderWindow()
    for actor in window.GetRenderers().GetFirstRenderer().GetActors():
        mesh = actor.GetMapper() and actor.GetMapper().GetInput()
        if actor.GetVisibility() and mesh and mesh.GetPointData().HasArray(COLOURS):
            return np.array(vtk_to_numpy(mesh.GetPoints().GetData()))
    raise AssertionError(f"{viewNode.GetLayoutName()} shows no surface.")
