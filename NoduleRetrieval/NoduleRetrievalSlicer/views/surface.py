"""A nodule's surface in a 3D view."""

from typing import Any

from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper


class SurfaceActor:
    """Draws straight into one view. A model node would be slower, since every view of the scene prepares for it."""

    def __init__(self, view: Any, palette: Any) -> None:
        self._view = view
        self._mapper = vtkPolyDataMapper()
        self._mapper.SetLookupTable(palette.GetLookupTable())
        self._mapper.UseLookupTableScalarRangeOn()
        self._actor = vtkActor()
        self._actor.SetMapper(self._mapper)
        self._actor.GetProperty().SetAmbient(0.15)
        self._actor.GetProperty().SetSpecular(0.15)
        self._renderer = view.renderWindow().GetRenderers().GetFirstRenderer()
        self._renderer.AddViewProp(self._actor)

    @property
    def mesh(self) -> Any:
        """The `vtkPolyData` on show."""
        return self._mapper.GetInput()

    def show(self, mesh: Any) -> None:
        """Replace the mesh."""
        self._mapper.SetInputData(mesh)
        self._view.scheduleRender()

    def close(self) -> None:
        """Take the surface out of the view."""
        self._renderer.RemoveViewProp(self._actor)
