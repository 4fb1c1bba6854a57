"""The comparison: several nodules side by side, at one scale and window."""

from collections.abc import Sequence

import numpy as np

from NoduleRetrievalLib.api.display import LUNG_WINDOW, NoduleDisplay

from ..scene.scratch import Scratch
from .columns import Column, ColumnViews, Look
from .layout_switch import LayoutSwitch, layoutNode
from .layouts import Layout, TopRow
from .links import CameraLink, SliceLink, WindowLink
from .meshes import paletteNode
from .plot import RniPlot
from .prior import PriorView

NARROWEST_FIELD_MM = 30
WIDEST_FIELD_MM = 44
"""Library cubes are 50 mm across. Only a larger nodule widens the field beyond this."""


class Comparison:
    """Owns the layout while it shows something. Without a main window it does nothing."""

    def __init__(self) -> None:
        self._switch = LayoutSwitch()
        self._grid: ViewGrid | None = None
        self._window = LUNG_WINDOW

    @property
    def views(self) -> list[ColumnViews]:
        """The columns on show."""
        return self._grid.views if self._grid else []

    @property
    def plot(self) -> RniPlot | None:
        """The plot, if it is on show."""
        return self._grid.plot if self._grid else None

    @property
    def prior(self) -> PriorView | None:
        """The prior's view, if it is on show."""
        return self._grid.prior if self._grid else None

    @property
    def window(self) -> tuple[float, float]:
        """The columns' width and level in HU."""
        return self._grid.windowLink.window if self._grid else self._window

    def show(self, columns: Sequence[Column], look: Look, topRow: TopRow = TopRow.NOTHING) -> None:
        """Show the columns. Scroll, zoom and rotation start afresh when the first column or the planes change."""
        if not layoutNode():
            return
        layout = Layout(len(columns), len(look.planes), topRow)
        if self._grid and self._grid.layout != layout:
            self._closeGrid()
        self._switch.enter(layout)
        if self._grid is None:
            self._grid = ViewGrid(layout, self._window)
        self._grid.show(columns, look)

    def setWindow(self, window: tuple[float, float]) -> None:
        """Give all columns a width and level in HU, from now on."""
        self._window = window
        if self._grid:
            self._grid.windowLink.window = window
            self._grid.windowLink.apply()

    def resetViews(self) -> None:
        """Undo scrolling, panning, zooming and rotation."""
        if self._grid:
            self._grid.resetViews()

    def close(self) -> None:
        """Remove every node, and give the user's layout back."""
        self._closeGrid()
        self._switch.leave()

    def _closeGrid(self) -> None:
        if self._grid:
            self._window = self._grid.windowLink.window
            self._grid.close()
            self._grid = None


class ViewGrid:
    """The linked views of one layout, and the nodes shown in them."""

    def __init__(self, layout: Layout, window: tuple[float, float]) -> None:
        self.layout = layout
        self._scratch = Scratch()
        self._planes: tuple[str, ...] = ()
        self._leading: list[NoduleDisplay] = []
        palette = paletteNode(self._scratch)
        self.views = [ColumnViews(self._scratch, palette, index, layout.planes) for index in range(layout.columns)]
        self.plot = None
        if layout.topRow is TopRow.SCAN_AND_PLOT:
            self.plot = RniPlot(self._scratch, layout.columns)
        self.prior = None
        if layout.topRow is TopRow.SCAN_AND_PRIOR:
            self.prior = PriorView(self._scratch, palette)

        rows: list[list[object]] = [[] for row in range(layout.planes)]
        cameras, renderWindows, displays = [], [], []
        for views in self.views:
            for row, node in zip(rows, views.slices, strict=True):
                row.append(node)
            cameras.append(views.camera)
            renderWindows.append(views.surfaceWindow)
            displays.append(views.volume.GetDisplayNode())
        self._sliceLink = SliceLink(rows)
        self._cameraLink = CameraLink(cameras, renderWindows)
        self.windowLink = WindowLink(displays, window)
        self.windowLink.apply()

    def show(self, columns: Sequence[Column], look: Look) -> None:
        """Fill the views, at a scale that holds the largest nodule."""
        for views, column in zip(self.views, columns, strict=True):
            views.show(column, look)
        if self.plot:
            self.plot.show(columns)
        nodules = [column.nodule for column in columns if column.nodule]
        self._fit(nodules, look.fieldMm)
        if nodules[:1] != self._leading or look.planes != self._planes:
            self._leading = nodules[:1]
            self._planes = look.planes
            self.resetViews()
        else:
            self._sliceLink.apply()
            self._cameraLink.apply()

    def resetViews(self) -> None:
        """Centre every view on its nodule."""
        self._sliceLink.reset(self._planes)
        self._sliceLink.apply()
        self._cameraLink.reset()
        self._cameraLink.apply()

    def close(self) -> None:
        """Empty the views, and remove the nodes."""
        for link in (self._sliceLink, self._cameraLink, self.windowLink):
            link.close()
        if self.plot:
            self.plot.close()
        if self.prior:
            self.prior.close()
        for views in self.views:
            views.close()
        self._scratch.clear()

    def _fit(self, nodules: Sequence[NoduleDisplay], fieldMm: float | None) -> None:
        largestMm = max((nodule.size_mm for nodule in nodules), default=NARROWEST_FIELD_MM)
        withSurroundingsMm = np.clip(2.5 * largestMm, NARROWEST_FIELD_MM, WIDEST_FIELD_MM)
        if self.layout.columns == 1:
            withSurroundingsMm = WIDEST_FIELD_MM
        self._sliceLink.fit(fieldMm or max(withSurroundingsMm, 1.1 * largestMm))
        self._cameraLink.fit(1.2 * largestMm + 2)
