"""Nodes that exist only while the module shows them."""

from collections.abc import Sequence
from typing import Any

import slicer


class Scratch:
    """Adds nodes that no selector lists and no saved scene holds, and removes them all at once.

    Set a node up before adding it: every view hears of each later change.
    """

    def __init__(self) -> None:
        self._nodes: list[Any] = []

    def add(self, node: Any) -> Any:
        """Put a new node in the scene."""
        node.SetName("NoduleRetrieval")
        node.SetHideFromEditors(True)
        node.SetSaveWithScene(False)
        node.SetSelectable(False)
        self._nodes.append(node)
        return slicer.mrmlScene.AddNode(node)

    def displayed(self, node: Any, display: Any, views: Sequence[Any]) -> Any:
        """The same, with a display node that shows it in these views, or in all if there are none."""
        display.SetViewNodeIDs([view.GetID() for view in views])
        node.SetAndObserveDisplayNodeID(self.add(display).GetID())
        return self.add(node)

    def clear(self) -> None:
        """Remove every node that is still in the scene."""
        while self._nodes:
            node = self._nodes.pop()
            if node.GetScene() and slicer.mrmlScene.IsNodePresent(node):
                slicer.mrmlScene.RemoveNode(node)
