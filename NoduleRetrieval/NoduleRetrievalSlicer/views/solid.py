"""The solid component of a part-solid nodule, drawn on the scan's slices."""

import numpy as np
import slicer

from NoduleRetrievalLib.api.display import SOLID_COLOUR, Surface

from ..scene.frames import FLIP
from ..scene.scratch import Scratch
from .meshes import showMesh, triangleMesh


class SolidOutline:
    """It follows from the outline and the CT, so it is no segment to edit or save."""

    def __init__(self, scratch: Scratch) -> None:
        display = slicer.vtkMRMLModelDisplayNode()
        display.SetVisibility2D(True)
        display.SetVisibility3D(False)
        display.SetColor(np.divide(SOLID_COLOUR, 255))
        self.model = scratch.displayed(slicer.vtkMRMLModelNode(), display, views=())

    def show(self, surface: Surface | None) -> None:
        """Draw a component, or with None nothing."""
        if surface:
            showMesh(self.model, triangleMesh(surface.points_lps * FLIP, surface.triangles))
        self.model.SetDisplayVisibility(surface is not None)
