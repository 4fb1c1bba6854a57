"""The comparison layouts, and getting into and out of them."""

from dataclasses import dataclass
from typing import Any

import qt
import slicer

VIEW_GROUP = 7341
PLOT_VIEW = "NodulePlot"
SCAN_VIEW = "Red"
MOST_COLUMNS = 7
_FIRST_ID = 734100
_PREVIOUS = "NoduleRetrieval.PreviousLayout"


@dataclass(frozen=True)
class Shape:
    """Columns of slice views over a 3D view. A lone column is laid out two by two."""

    columns: int
    planes: int
    withScan: bool
    """Whether the user's scan and the plot lie above the columns."""

    @property
    def id(self) -> int:
        """The layout's number, which saved scenes refer to."""
        return _FIRST_ID + 10 * self.columns + 2 * self.planes + self.withScan

    @property
    def description(self) -> str:
        """The layout's XML."""
        rows = [[_view("Slice", sliceName(c, row)) for c in range(self.columns)] for row in range(self.planes)]
        rows.append([_view("View", threeDName(column)) for column in range(self.columns)])
        if self.columns == 1 and self.planes == 3:
            rows = [rows[0] + rows[3], rows[1] + rows[2]]
        columns = _box("vertical", [_box("horizontal", row) for row in rows])
        if not self.withScan:
            return columns
        scan = f'<view class="vtkMRMLSliceNode" singletontag="{SCAN_VIEW}"/>'
        above = _box("horizontal", [scan, _view("PlotView", PLOT_VIEW)], (600, 400))
        return _box("vertical", [above, columns], (470, 530) if self.planes == 1 else (240, 760))


SHAPES = [
    Shape(columns, planes, withScan)
    for columns in range(1, MOST_COLUMNS + 1)
    for planes in (1, 3)
    for withScan in (False, True)
]


def sliceName(column: int, row: int) -> str:
    """The layout name of a slice view."""
    return f"NoduleSlice{column}{row}"


def threeDName(column: int) -> str:
    """The layout name of a 3D view."""
    return f"NoduleSurface{column}"


def _view(kind: str, name: str) -> str:
    className = "vtkMRMLPlotViewNode" if kind == "PlotView" else f"vtkMRML{kind}Node"
    group = f'<property name="viewgroup" action="default">{VIEW_GROUP}</property>'
    return f'<view class="{className}" singletontag="{name}">{group}</view>'


def _box(direction: str, items: list[str], sizes: tuple[int, ...] = ()) -> str:
    if not sizes:
        return f'<layout type="{direction}">{"".join(f"<item>{item}</item>" for item in items)}</layout>'
    parts = "".join(f'<item splitSize="{size}">{item}</item>' for item, size in zip(items, sizes, strict=True))
    return f'<layout type="{direction}" split="true">{parts}</layout>'


def layoutNode() -> Any:
    """The scene's layout; None without a main window."""
    return slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLLayoutNode") if slicer.app.layoutManager() else None


def comparing() -> bool:
    """Whether one of these layouts is shown."""
    node = layoutNode()
    return bool(node) and node.GetViewArrangement() in {shape.id for shape in SHAPES}


def enter(shape: Shape) -> None:
    """Show a layout, and note the user's own on the layout node, with which it is saved."""
    node = layoutNode()
    _register(node)
    if not comparing():
        node.SetAttribute(_PREVIOUS, str(node.GetViewArrangement()))
    if node.GetViewArrangement() != shape.id:
        node.RemoveAllMaximizedViewNodes()
        node.SetViewArrangement(shape.id)


def leave() -> None:
    """Show the user's own layout again, unless they have chosen another since."""
    if comparing():
        node = layoutNode()
        previous = node.GetAttribute(_PREVIOUS) or ""
        known = previous.isdecimal() and node.IsLayoutDescription(int(previous))
        node.RemoveAllMaximizedViewNodes()
        node.SetViewArrangement(int(previous) if known else node.SlicerLayoutFourUpView)


def prepareForSavedScenes() -> None:
    """Let a scene that was saved in a comparison open in it, even before the module was first shown."""
    if node := layoutNode():
        _register(node)
        slicer.mrmlScene.AddObserver(
            slicer.mrmlScene.EndImportEvent, lambda *unused: qt.QTimer.singleShot(0, _showModule)
        )


def _showModule() -> None:
    """Runs from the event loop, once the views exist and an open panel has read the scene's state."""
    if comparing():
        slicer.util.selectModule("NoduleRetrieval")


def _register(node: Any) -> None:
    with slicer.util.NodeModify(node):
        for shape in SHAPES:
            if not node.IsLayoutDescription(shape.id):
                node.AddLayoutDescription(shape.id, shape.description)
