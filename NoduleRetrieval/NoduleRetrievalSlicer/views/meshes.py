"""Coloured meshes for the views."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import slicer
from numpy.typing import NDArray
from slicer.util import NodeModify
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from NoduleRetrievalLib.api.display import MATCH_COLOUR, QUERY_COLOUR, SOLID_COLOUR, Surface

from ..scene.frames import FLIP, Floats, pointsFrom
from ..scene.scratch import Scratch

COLOURS = "Colours"
TISSUE_COLOUR, CONCAVE_COLOUR, TIP_COLOUR = (226, 219, 205), (96, 146, 226), (240, 60, 50)
READER_COLOURS = ((255, 99, 99), (110, 231, 110), (90, 160, 255), (224, 130, 255))
PALETTE = (TISSUE_COLOUR, CONCAVE_COLOUR, TIP_COLOUR, QUERY_COLOUR, MATCH_COLOUR, *READER_COLOURS, SOLID_COLOUR)


class Part(NamedTuple):
    """A surface, and a place in the palette for each of its points."""

    surface: Surface
    colours: NDArray[Any]


def paletteNode(scratch: Scratch) -> Any:
    """The colour table of all these meshes."""
    node = slicer.vtkMRMLColorTableNode()
    node.SetTypeToUser()
    node.SetNumberOfColors(len(PALETTE))
    for index, colour in enumerate(PALETTE):
        node.SetColor(index, str(index), *np.divide(colour, 255))
    node.GetLookupTable().SetTableRange(-0.5, len(PALETTE) - 0.5)
    return scratch.add(node)


def plainPart(surface: Surface, colour: tuple[int, int, int]) -> Part:
    """A surface in one of the palette's colours."""
    return Part(surface, np.full(len(surface.points_lps), PALETTE.index(colour)))


def markedParts(surface: Surface, beads: Sequence[Surface]) -> list[Part]:
    """The surface with its concave regions coloured, and a bead on each tip."""
    colours = np.where(surface.concave, PALETTE.index(CONCAVE_COLOUR), PALETTE.index(TISSUE_COLOUR))
    parts = [Part(surface, colours)]
    for bead in beads:
        parts.append(plainPart(bead, TIP_COLOUR))
    return parts


def meshFrom(parts: Sequence[Part], shiftRas: Floats) -> Any:
    """The parts as one `vtkPolyData` in RAS, with normals and colours."""
    if not parts:
        return vtkPolyData()
    points, triangles, normals, colours = [], [], [], []
    firstPoint = 0
    for part in parts:
        points.append(part.surface.points_lps * FLIP + shiftRas)
        triangles.append(part.surface.triangles + firstPoint)
        normals.append(part.surface.normals * FLIP)
        colours.append(part.colours)
        firstPoint += len(part.colours)
    mesh = triangleMesh(np.vstack(points), np.vstack(triangles))
    mesh.GetPointData().SetNormals(_array(np.vstack(normals), "Normals"))
    mesh.GetPointData().SetScalars(_array(np.concatenate(colours), COLOURS))
    return mesh


def triangleMesh(points: Floats, triangles: NDArray[Any]) -> Any:
    """Points, and rows of three point numbers, as `vtkPolyData`."""
    mesh, cells = vtkPolyData(), vtkCellArray()
    cells.SetData(3, numpy_to_vtkIdTypeArray(triangles.astype(np.int64).ravel(), deep=True))
    mesh.SetPoints(pointsFrom(points))
    mesh.SetPolys(cells)
    return mesh


def showMesh(model: Any, mesh: Any) -> None:
    """Give a model its mesh as one change, since the slice views cut it anew for each."""
    with NodeModify(model):
        model.SetAndObserveMesh(mesh)


def _array(values: NDArray[Any], name: str) -> Any:
    array = numpy_to_vtk(np.ascontiguousarray(values, dtype=np.float32), deep=True)
    array.SetName(name)
    return array
