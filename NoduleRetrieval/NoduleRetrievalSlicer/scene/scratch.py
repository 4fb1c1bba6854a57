"""Nodes that exist only while the module shows them."""

from typing import Any

import slicer


class Scratch:
    """Makes nodes that no selector lists and no saved scene holds, and removes them all at once."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []

    def add(self, className: str, display: Any = None) -> Any:
        """A new node in the scene. It gets its display node first, or Slicer would make it another."""
        node = getattr(slicer, className)()
        node.SetName("NoduleRetrieval")
        node.SetHideFromEditors(True)
        node.SetSaveWithScene(False)
        node.SetSelectable(False)
        if display:
            node.SetAndObserveDisplayNodeID(display.GetID())
        self._nodes.append(node)
        return slicer.mrmlScene.AddNode(node)

    def displayed(self, className: str, displayClassName: str, views: list[Any]) -> Any:
        """A new node with a display node that shows it in these views, or in all if there are none."""
        display = self.add(displayClassName)
        display.SetViewNodeIDs([view.GetID() for view in views])
        return self.add(className, display)

    def clear(self) -> None:
        """Remove every node that is still in the scene."""
        while self._nodes:
            node = self._nodes.pop()
            if node.GetScene() and slicer.mrmlScene.IsNodePresent(node):
                slicer.mrmlScene.RemoveNode(node)
