"""Making and inspecting MRML nodes without the module's own bridge."""

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk

FOUR_UP = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView
VIEW_PARTS = ("vtkMRMLAbstractViewNode", "vtkMRMLSliceCompositeNode", "vtkMRMLCameraNode")


def arrangement():
    return slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLLayoutNode").GetViewArrangement()


def content():
    """The ids of all nodes but the views' own, which Slicer keeps for every layout that was ever shown."""
    return {
        node.GetID()
        for node in slicer.mrmlScene.GetNodes()
        if not any(map(node.IsA, VIEW_PARTS))
        and not slicer.vtkMRMLSliceLogic.IsSliceModelNode(node)
        and not node.GetName().startswith("NoduleSl")
        and not (node.IsA("vtkMRMLDisplayNode") and slicer.vtkMRMLSliceLogic.IsSliceModelDisplayNode(node))
    }


def python_observers(*objects):
    """Observers are numbered in order, so a new one tells how far to look."""
    count = 0
    for each in objects:
        each.RemoveObserver(last := each.AddObserver("UserEvent", print))
        commands = filter(None, map(each.GetCommand, range(last)))
        count += sum(command.GetClassName() == "vtkPythonCommand" for command in commands)
    return count


def linear(matrix):
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    slicer.util.updateTransformMatrixFromArray(node, np.array(matrix, dtype=float))
    return node


def shift(right, anterior, superior):
    matrix = np.eye(4)
    matrix[:3, 3] = right, anterior, superior
    return linear(matrix)


def grid_transform(displacements_kji, origin, spacing):
    """A transform to parent, as Slicer's DICOM loader builds one."""
    image = vtk.vtkImageData()
    image.SetDimensions(displacements_kji.shape[2::-1])
    image.SetOrigin(origin)
    image.SetSpacing(spacing)
    image.GetPointData().SetScalars(numpy_to_vtk(displacements_kji.reshape(-1, 3).astype(float), deep=True))
    transform = slicer.vtkOrientedGridTransform()
    transform.SetDisplacementGridData(image)
    transform.SetInterpolationModeToLinear()
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLGridTransformNode")
    node.SetAndObserveTransformToParent(transform)
    return node


def segmentation(volume, **masks):
    """A user's segmentation, with a segment for each (k, j, i) array."""
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", "Mine")
    node.CreateDefaultDisplayNodes()
    node.SetReferenceImageGeometryParameterFromVolumeNode(volume)
    for name, mask in masks.items():
        paint(node, node.GetSegmentation().AddEmptySegment(name, name), volume, mask)
    return node


def paint(node, segment_id, volume, mask):
    slicer.util.updateSegmentBinaryLabelmapFromArray(mask.astype(np.uint8), node, segment_id, volume)


def voxels(node, segment_id, volume):
    return slicer.util.arrayFromSegmentBinaryLabelmap(node, segment_id, volume) > 0
