"""The prior beside the scan's axial view, linked to it at one place."""

from typing import Any

import numpy as np
import slicer
from slicer.i18n import tr as _
from slicer.util import NodeModify
from vtkmodules.vtkCommonDataModel import vtkImageData

from NoduleRetrievalLib.api.display import regular_index_to_lps

from ..earlier import Earlier
from ..scene.frames import FLIP, Floats, filled, ijkToRasOf
from ..scene.scratch import Scratch
from . import layouts
from .columns import Column, Look, SliceViews
from .links import Link, WindowLink
from .placement import CENTRE_RAS, inComparison


class PriorView:
    """Like a column, it looks at the prior's voxels far from the patient, where the user's nodes are not."""

    def __init__(self, scratch: Scratch, palette: Any) -> None:
        self.views = SliceViews(scratch, palette, [layouts.PRIOR_VIEW])
        self._scanSlice = slicer.mrmlScene.GetSingletonNode(layouts.AXIAL_VIEW, "vtkMRMLSliceNode")
        self._link = VisitLink(self._scanSlice, self.views.slices[0])
        self._windowLink: WindowLink | None = None
        self._resampled: tuple[object, Any, Floats] | None = None

    def show(self, earlier: Earlier, column: Column, look: Look, scanDisplay: Any) -> None:
        """Show the whole prior with a column's outline, in the window of the scan's display node."""
        shiftRas = CENTRE_RAS - FLIP * earlier.thenLps
        self.views.fill(self._ctOf(earlier), column.nodule, look, shiftRas)
        self.views.label(_("Prior"), column.colour, column.caption)
        self._link.align(CENTRE_RAS - FLIP * earlier.nowLps)
        self._closeWindowLink()
        window = (scanDisplay.GetWindow(), scanDisplay.GetLevel())
        display = self.views.volume.GetDisplayNode()
        display.SetWindowLevel(*window)
        self._windowLink = WindowLink([scanDisplay, display], window)

    def close(self) -> None:
        """Empty the view, and leave the scan's to itself."""
        self._link.close()
        self._closeWindowLink()
        self.views.close()

    def _closeWindowLink(self) -> None:
        if self._windowLink:
            self._windowLink.close()
            self._windowLink = None

    def _ctOf(self, earlier: Earlier) -> tuple[Any, Floats]:
        """The prior's own voxels are shared wherever they are regular."""
        ijkToLps = regular_index_to_lps(earlier.scan)
        if ijkToLps is not None:
            return earlier.volume.GetImageData(), np.diag([*FLIP, 1]) @ ijkToLps
        if self._resampled is None or self._resampled[0] is not earlier.scan:
            image = earlier.scan.whole_volume().image()
            self._resampled = earlier.scan, filled(vtkImageData(), image), ijkToRasOf(image)
        _scan, imageData, ijkToRas = self._resampled
        return imageData, ijkToRas.copy()


class VisitLink(Link):
    """Two slice views share a plane, a scale and a pan, a fixed shift apart."""

    def __init__(self, scanSlice: Any, priorSlice: Any) -> None:
        super().__init__([scanSlice, priorSlice])
        self._scanSlice = scanSlice
        self._priorSlice = priorSlice
        self._priorSize = priorSlice.GetDimensions()
        self._shiftRas = CENTRE_RAS
        self._takePosition(scanSlice)

    def align(self, shiftRas: Floats) -> None:
        """From now on, the prior's view looks this far from where the scan's does."""
        self._shiftRas = shiftRas
        self._takePosition(self._scanSlice)
        self.apply()

    def _take(self, source: Any) -> bool:
        """Of the prior's view, refuses a resize, and the move to offset 0 that its new header makes."""
        if source is self._priorSlice:
            origin = source.GetSliceToRAS().MultiplyPoint((0, 0, 0, 1))[:3]
            if source.GetDimensions() != self._priorSize or not inComparison(origin):
                return False
        self._takePosition(source)
        return True

    def _takePosition(self, source: Any) -> None:
        self._sliceToRas = np.array(slicer.util.arrayFromVTKMatrix(source.GetSliceToRAS()))
        if source is self._priorSlice:
            self._sliceToRas[:3, 3] -= self._shiftRas
        self._pan = source.GetXYZOrigin()
        self._mmPerPixel = source.GetFieldOfView()[0] / max(source.GetDimensions()[0], 1)

    def _give(self, node: Any) -> None:
        sliceToRas = self._sliceToRas.copy()
        if node is self._priorSlice:
            sliceToRas[:3, 3] += self._shiftRas
            self._priorSize = node.GetDimensions()
        width, height = node.GetDimensions()[:2]
        with NodeModify(node):
            node.SetFieldOfView(width * self._mmPerPixel, height * self._mmPerPixel, node.GetFieldOfView()[2])
            node.GetSliceToRAS().DeepCopy(slicer.util.vtkMatrixFromArray(sliceToRas))
            node.SetXYZOrigin(self._pan)
            node.UpdateMatrices()
