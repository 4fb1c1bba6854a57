"""Keeps scroll, pan, zoom, window and rotation the same in all columns.

Slicer's own linking would also copy one column's volume to the rest, and would not link windows.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import qt
from slicer.util import NodeModify, VTKObservationMixin
from vtkmodules.vtkCommonCore import vtkCommand

CENTRE_RAS = np.array([5000.0, 0.0, 0.0])
"""Where every nodule's centre is put. It is far from any patient, so the user's nodes stay out of these views."""
_EYE = np.array([-110.0, 250.0, 90.0])


def inComparison(ras: Sequence[float]) -> bool:
    """Whether a point lies where the comparison's views look."""
    return bool(np.abs(ras - CENTRE_RAS).max() < 1000)


class Links(VTKObservationMixin):
    """`rows` holds the slice nodes of each plane; `windows` the volumes' display nodes."""

    def __init__(self, rows: Sequence[Sequence[Any]], cameras: Sequence[Any], windows: Sequence[Any]) -> None:
        super().__init__()
        self._rows, self._cameras, self._windows = rows, cameras, windows
        self._sizes = {node: node.GetDimensions() for row in rows for node in row}
        self._fieldMm, self._copying = 50.0, False
        self._resized = qt.QTimer()
        self._resized.setSingleShot(True)
        self._resized.timeout.connect(self._zoomAll)
        for nodes, copy in ((self._sizes, self._copySlice), (cameras, self._copyCamera), (windows, self._copyWindow)):
            for node in nodes:
                self.addObserver(node, vtkCommand.ModifiedEvent, copy)

    def reset(self, planes: Sequence[str], fieldMm: float) -> None:
        """Centre every view on its nodule, with `fieldMm` across its shorter side."""
        self._fieldMm = fieldMm
        with self._quietly():
            for row, plane in zip(self._rows, planes, strict=True):
                for node in row:
                    with NodeModify(node):
                        node.SetOrientation(plane)
                        node.SetXYZOrigin(0, 0, 0)
                        node.JumpSliceByCentering(*CENTRE_RAS)
                        self._zoom(node)
            for node in self._cameras:
                _aim(node, CENTRE_RAS + _EYE, CENTRE_RAS, (0, 0, 1), fieldMm / 2)

    def close(self) -> None:
        """Stop linking. While connected, PythonQt would keep this object and its nodes alive."""
        self._resized.stop()
        self._resized.timeout.disconnect(self._zoomAll)
        self.removeObservers()

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        self._copying = True
        try:
            yield
        finally:
            self._copying = False

    def _zoomAll(self) -> None:
        with self._quietly():
            for node in self._sizes:
                self._zoom(node)

    def _zoom(self, node: Any) -> None:
        width, height, _ = self._sizes[node] = node.GetDimensions()
        scale = self._fieldMm / max(min(width, height), 1)
        node.SetFieldOfView(width * scale, height * scale, node.GetFieldOfView()[2])

    def _copySlice(self, source: Any, event: str) -> None:
        if self._copying:
            return
        with self._quietly():
            if source.GetDimensions() != self._sizes[source]:
                # The node is in the middle of updating its matrices, and would not do so again.
                self._resized.start(0)
                return
            self._fieldMm = min(source.GetFieldOfView()[:2])
            for row in self._rows:
                for node in (node for node in row if node is not source):
                    with NodeModify(node):
                        self._zoom(node)
                        if source in row:
                            node.GetSliceToRAS().DeepCopy(source.GetSliceToRAS())
                            node.SetXYZOrigin(source.GetXYZOrigin())
                            node.UpdateMatrices()

    def _copyCamera(self, source: Any, event: str) -> None:
        if not self._copying:
            with self._quietly():
                view = source.GetPosition(), source.GetFocalPoint(), source.GetViewUp(), source.GetParallelScale()
                for node in (node for node in self._cameras if node is not source):
                    _aim(node, *view)

    def _copyWindow(self, source: Any, event: str) -> None:
        if not self._copying:
            with self._quietly():
                for node in self._windows:
                    node.SetWindowLevel(source.GetWindow(), source.GetLevel())


def _aim(camera: Any, position: Any, focalPoint: Any, up: Any, scale: float) -> None:
    with NodeModify(camera):
        camera.SetPosition(*position)
        camera.SetFocalPoint(*focalPoint)
        camera.SetViewUp(*up)
        camera.SetParallelScale(scale)
    camera.ResetClippingRange()
