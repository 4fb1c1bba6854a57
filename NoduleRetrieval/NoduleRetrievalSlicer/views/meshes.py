"""Coloured meshes for model nodes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

from NoduleRetrievalLib.features.surface import Surface, mesh_of

from ..scene.frames import FLIP, Floats, pointsFrom

COLOURS = "Colours"
TISSUE_COLOUR, CONCAVE_COLOUR, TIP_COLOUR = (226, 219, 205), (70, 130, 230), (240, 60, 50)
READER_COLOURS = ((255, 99, 99), (110, 231, 110), (0, 214, 255), (224, 130, 255))

Part = tuple[Surface, ArrayLike, ArrayLike]
"""A surface, a shift in LPS, and one colour or one for each point."""


def meshFrom(parts: Sequence[Part], shiftRas: Floats) -> Any:
    """The parts as one `vtkPolyData` in RAS, with normals and colours."""
    mesh = vtkPolyData()
    if not parts:
        return mesh
    starts = np.cumsum([0, *(len(surface.points_lps) for surface, _, _ in parts)])
    mesh.SetPoints(pointsFrom(np.vstack([surface.points_lps + shift for surface, shift, _ in parts]) * FLIP + shiftRas))
    triangles = np.vstack([part[0].triangles + start for part, start in zip(parts, starts, strict=False)])
    cells = vtkCellArray()
    cells.SetData(3, numpy_to_vtkIdTypeArray(triangles.astype(np.int64).ravel(), deep=True))
    mesh.SetPolys(cells)
    mesh.GetPointData().SetNormals(_array(np.vstack([part[0].normals for part in parts]) * FLIP, np.float32, "Normals"))
    colours = [np.broadcast_to(colour, surface.points_lps.shape) for surface, _, colour in parts]
    mesh.GetPointData().SetScalars(_array(np.vstack(colours), np.uint8, COLOURS))
    return mesh


def markedParts(surface: Surface, tipsLps: Sequence[ArrayLike]) -> list[Part]:
    """The surface with its concave regions coloured, and a bead on each tip."""
    colours = np.where(surface.concave[:, None], CONCAVE_COLOUR, TISSUE_COLOUR)
    return [(surface, 0, colours), *((_bead(), tip, TIP_COLOUR) for tip in tipsLps)]


@cache
def _bead() -> Surface:
    """A ball about 2 mm across, at the origin."""
    ball = mesh_of(((np.indices((9, 9, 9)) - 4) ** 2).sum(axis=0) <= 12, (-4, -4, -4))
    return replace(ball, points_lps=ball.points_lps / 3.5)


def _array(values: NDArray[Any], dtype: type, name: str) -> Any:
    array = numpy_to_vtk(np.ascontiguousarray(values, dtype=dtype), deep=True)
    array.SetName(name)
    return array
