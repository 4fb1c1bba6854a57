"""The long and short axis, drawn on the slices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import slicer
from numpy.typing import ArrayLike

from ..scene.frames import FLIP
from ..scene.nodules import OUTLINE_COLOUR
from ..scene.scratch import Scratch
from .meshes import showMesh, triangleMesh

_RIBBONS = np.array([(0, 2, 3), (0, 3, 1), (4, 6, 7), (4, 7, 5)])


class Axes:
    """Two upright ribbons, which an axial slice cuts as lines. Markups lines are far slower to make."""

    def __init__(self, scratch: Scratch, views: Sequence[Any] = ()) -> None:
        display = slicer.vtkMRMLModelDisplayNode()
        display.SetVisibility2D(True)
        display.SetVisibility3D(False)
        display.SetColor(OUTLINE_COLOUR)
        self.model = scratch.displayed(slicer.vtkMRMLModelNode(), display, views)

    def show(self, axesLps: Sequence[Any], shiftRas: ArrayLike = 0, sliceMm: float = 1) -> None:
        """Draw the two axes on the slice of that thickness that holds them, or nothing if there are none."""
        ends = np.reshape(axesLps, (-1, 1, 3)) * FLIP + np.asarray(shiftRas)
        corners = ends + np.outer((-0.51, 0.51), (0, 0, sliceMm))
        showMesh(self.model, triangleMesh(corners, _RIBBONS[: len(ends)]))
