"""One column of the comparison: its views, and the nodes shown in them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import slicer
from slicer.i18n import tr as _
from slicer.util import NodeModify
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkImageData

from NoduleRetrievalLib.api.display import QUERY_COLOUR, SOLID_COLOUR, NoduleDisplay, ScanPlace

from ..scene.frames import FLIP, Floats, filled, ijkToRasOf
from ..scene.scratch import Scratch
from . import layouts
from .axes import Axes
from .captions import Caption
from .meshes import COLOURS, READER_COLOURS, TISSUE_COLOUR, Part, markedParts, meshFrom, plainPart, showMesh
from .placement import CENTRE_RAS
from .surface import SurfaceActor

Colour = tuple[int, int, int]
NEUTRAL: Colour = (190, 190, 190)


@dataclass(frozen=True)
class Column:
    """What one column is to show."""

    title: str = ""
    """In the views' headers, which Qt may read as markup: never the user's text."""
    caption: str = ""
    """Over the first slice view."""
    footnote: str = ""
    """Over the surface, where it hides no CT."""
    nodule: NoduleDisplay | None = None
    colour: Colour = NEUTRAL
    scanVoxels: Any = None
    """The image data of the user's volume, if the nodule is theirs."""
    place: ScanPlace | None = None
    """What to show if there is no nodule."""


@dataclass(frozen=True)
class Look:
    """The planes, and what is drawn besides the CT."""

    planes: tuple[str, ...]
    outlines: str
    surfaceMarks: bool
    surfaces: bool = True
    highlights: bool = True
    fieldMm: float | None = None
    """How much the slice views show, where that must not follow the nodules' size."""


class SliceViews:
    """Slice views that show one CT with its outlines. The nodes are made once and filled again."""

    def __init__(self, scratch: Scratch, palette: Any, names: Sequence[str]) -> None:
        manager = slicer.app.layoutManager()
        self._scratch = scratch
        self.slices = []
        self.composites = []
        for name in names:
            widget = manager.sliceWidget(name)
            _prepareSliceView(widget)
            self.slices.append(widget.mrmlSliceNode())
            self.composites.append(widget.mrmlSliceCompositeNode())
        self.volume = _volume(scratch, self.slices)
        self.outline = _outlineModel(scratch, palette, self.slices)
        self.axes: Axes | None = None
        """Made when first needed, since most columns show library cases, which have none."""
        self.caption = Caption(manager.viewWidget(self.slices[0]).sliceView())

    def fill(self, ct: tuple[Any, Floats] | None, nodule: NoduleDisplay | None, look: Look, shiftRas: Floats) -> None:
        """Show image data with its matrix from indices to RAS, and a nodule's outlines, all shifted."""
        parts: list[Part] = []
        if nodule:
            parts = _outlineParts(nodule, look) + _highlightParts(nodule, look)
        self._showCt(ct, shiftRas)
        showMesh(self.outline, meshFrom(parts, shiftRas))
        if nodule and nodule.axes_lps and parts and look.planes[0] == "Axial":
            self.axes = self.axes or Axes(self._scratch, self.slices[:1])
            self.axes.show(nodule.axes_lps, shiftRas)
        elif self.axes:
            self.axes.show(())

    def label(self, title: str, colour: Colour, caption: str) -> None:
        """Fill the headers, and the corner of the first view."""
        for view in self.slices:
            _setHeader(view, title, colour)
        self.volume.SetName(title)  # The Data Probe shows it.
        self.caption.show(caption)

    def close(self) -> None:
        """Empty the views, which stay in the scene as those of every layout do."""
        self.caption.close()
        self._setBackground(None)

    def _showCt(self, ct: tuple[Any, Floats] | None, shiftRas: Floats) -> None:
        if ct is None:
            # In this order, since a view logs errors while its background has no image.
            self._setBackground(None)
            self.volume.SetAndObserveImageData(None)
            return
        imageData, ijkToRas = ct
        ijkToRas[:3, 3] += shiftRas
        with NodeModify(self.volume):
            self.volume.SetAndObserveImageData(imageData)
            self.volume.SetIJKToRASMatrix(slicer.util.vtkMatrixFromArray(ijkToRas))
        self._setBackground(self.volume.GetID())

    def _setBackground(self, volumeId: str | None) -> None:
        for composite in self.composites:
            composite.SetBackgroundVolumeID(volumeId)


class ColumnViews(SliceViews):
    """Slice views over a 3D view."""

    def __init__(self, scratch: Scratch, palette: Any, index: int, planes: int) -> None:
        names = [layouts.sliceName(index, row) for row in range(planes)]
        super().__init__(scratch, palette, names)
        self.threeD = slicer.mrmlScene.GetSingletonNode(layouts.threeDName(index), "vtkMRMLViewNode")
        self.camera = slicer.modules.cameras.logic().GetViewActiveCameraNode(self.threeD)
        self.camera.SetSaveWithScene(False)
        threeDWidget = slicer.app.layoutManager().viewWidget(self.threeD)
        _prepareSurfaceView(threeDWidget)
        self.surfaceWindow = threeDWidget.threeDView().renderWindow()
        self.surface = SurfaceActor(threeDWidget.threeDView(), palette)
        self.footnote = Caption(threeDWidget.threeDView())
        self._shown: tuple[NoduleDisplay | ScanPlace | None, Look] | None = None

    def show(self, column: Column, look: Look) -> None:
        """Fill the views."""
        subject = column.nodule or column.place
        if self._shown != (subject, look):
            self._shown = (subject, look)
            shiftRas = CENTRE_RAS - FLIP * subject.centre_lps if subject else CENTRE_RAS
            self.fill(_ctOf(column), column.nodule, look, shiftRas)
            surfaceParts = _surfaceParts(column.nodule, look) if column.nodule else []
            self.surface.show(meshFrom(surfaceParts, shiftRas))
        caption = column.caption
        if column.nodule and self.volume.GetImageData() is None:
            caption += "\n" + _("CT not installed")
        self.label(column.title, column.colour, caption)
        _setHeader(self.threeD, column.title, column.colour)
        self.footnote.show(column.footnote)

    def close(self) -> None:
        """Empty the views."""
        super().close()
        self.surface.close()
        self.footnote.close()


def _setHeader(view: Any, title: str, colour: Colour) -> None:
    with NodeModify(view):
        view.SetLayoutLabel(title)
        view.SetLayoutColor(np.divide(colour, 255))


def _prepareSliceView(widget: Any) -> None:
    """Slicer's corner text would repeat the title, and run into the ruler."""
    widget.sliceView().cornerAnnotation().SetVisibility(False)
    with NodeModify(widget.mrmlSliceCompositeNode()) as composite:
        composite.SetSaveWithScene(False)
        composite.SetDoPropagateVolumeSelection(False)
        composite.SetLinkedControl(False)
        composite.SetForegroundVolumeID(None)
        composite.SetLabelVolumeID(None)
    with NodeModify(widget.mrmlSliceNode()) as node:
        node.SetSaveWithScene(False)
        node.SetViewGroup(layouts.VIEW_GROUP)
        node.SetRulerType(node.RulerTypeThin)
        node.SetRulerColor(node.RulerColorYellow)
        node.SetPrescribedSliceSpacing(1, 1, 1)
        node.SetSliceSpacingModeToPrescribed()


def _prepareSurfaceView(widget: Any) -> None:
    with NodeModify(widget.mrmlViewNode()) as view:
        view.SetSaveWithScene(False)
        view.SetViewGroup(layouts.VIEW_GROUP)
        view.SetLinkedControl(False)
        view.SetBoxVisible(False)
        view.SetAxisLabelsVisible(False)
        view.SetBackgroundColor(0.07, 0.08, 0.1)
        view.SetBackgroundColor2(0.16, 0.18, 0.22)
        view.SetRenderMode(view.Orthographic)


def _ctOf(column: Column) -> tuple[Any, Floats] | None:
    """The CT and the matrix from its indices to RAS. The user's own voxels are shared wherever they are regular."""
    subject = column.nodule or column.place
    if subject is None:
        return None
    ijkToLps = subject.scan_index_to_lps
    if ijkToLps is not None:
        return column.scanVoxels, np.diag([*FLIP, 1]) @ ijkToLps
    cube = subject.cube()
    if cube is None:
        return None
    return filled(vtkImageData(), cube), ijkToRasOf(cube)


def _outlineParts(nodule: NoduleDisplay, look: Look) -> list[Part]:
    if look.outlines == "off":
        return []
    if look.outlines == "readers" and nodule.reader_surfaces:
        return list(map(plainPart, nodule.reader_surfaces, itertools.cycle(READER_COLOURS)))
    parts = [plainPart(nodule.surface, nodule.colour)]
    if nodule.solid_surface:
        parts.append(plainPart(nodule.solid_surface, SOLID_COLOUR))
    return parts


def _highlightParts(nodule: NoduleDisplay, look: Look) -> list[Part]:
    if not look.highlights:
        return []
    return [plainPart(surface, QUERY_COLOUR) for surface in nodule.highlights]


def _surfaceParts(nodule: NoduleDisplay, look: Look) -> list[Part]:
    if not look.surfaces:
        return []
    if look.surfaceMarks:
        return markedParts(nodule.surface, nodule.tip_beads)
    return [plainPart(nodule.surface, TISSUE_COLOUR)]


def _volume(scratch: Scratch, views: list[Any]) -> Any:
    display = slicer.vtkMRMLScalarVolumeDisplayNode()
    display.AutoWindowLevelOff()
    volume = scratch.displayed(slicer.vtkMRMLScalarVolumeNode(), display, views)
    display.SetAndObserveColorNodeID("vtkMRMLColorTableNodeGrey")
    return volume


def _outlineModel(scratch: Scratch, palette: Any, views: list[Any]) -> Any:
    display = slicer.vtkMRMLModelDisplayNode()
    display.SetVisibility2D(True)
    display.SetVisibility3D(False)
    display.SetSliceIntersectionThickness(2)
    display.SetActiveScalar(COLOURS, vtkDataObject.POINT)
    display.SetAndObserveColorNodeID(palette.GetID())
    display.SetScalarRangeFlag(display.UseColorNodeScalarRange)
    display.SetScalarVisibility(True)
    return scratch.displayed(slicer.vtkMRMLModelNode(), display, views)
