"""The long and short axis, drawn on the slices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import slicer
from numpy.typing import ArrayLike

from ..scene.frames import FLIP
from ..scene.marks import OUTLINE_COLOUR
from ..scene.scratch import Scratch


class Axes:
    """Two locked lines in some slice views, or in all."""

    def __init__(self, scratch: Scratch, views: Sequence[Any] = ()) -> None:
        className = "vtkMRMLMarkupsLineNode"
        self.lines = [scratch.displayed(className, "vtkMRMLMarkupsDisplayNode", list(views)) for _ in range(2)]
        for line in self.lines:
            line.SetLocked(True)
            display = line.GetDisplayNode()
            with slicer.util.NodeModify(display):
                display.SetVisibility3D(False)
                display.SetSelectedColor(OUTLINE_COLOUR)
                display.SetPropertiesLabelVisibility(False)
                display.SetPointLabelsVisibility(False)
                display.SetGlyphScale(0.8)
                display.SetLineThickness(0.35)
                display.SetLineColorFadingStart(2)
                display.SetLineColorFadingEnd(4)

    def show(self, axesLps: Sequence[ArrayLike], shiftRas: ArrayLike = 0) -> None:
        """Draw the two axes, or nothing if there are none."""
        for index, line in enumerate(self.lines):
            line.SetDisplayVisibility(bool(axesLps))
            if axesLps:
                slicer.util.updateMarkupsControlPointsFromArray(line, FLIP * np.asarray(axesLps[index]) + shiftRas)
