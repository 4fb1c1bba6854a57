"""Slice, 3D and plot views in off-screen VTK windows, drawn only when a picture is asked for."""

import slicer
import vtk
from vtk.util.numpy_support import vtk_to_numpy


class View:
    def __init__(self, node):
        self.node = node
        self.window = vtk.vtkRenderWindow()
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.renderer = vtk.vtkRenderer()
        self.window.AddRenderer(self.renderer)
        self.interactor = vtk.vtkGenericRenderWindowInteractor()
        self.interactor.SetRenderWindow(self.window)
        self.interactor.EnableRenderOff()

    def renderWindow(self):
        return self.window

    def scheduleRender(self):
        pass

    def resize(self, width, height):
        self.window.SetSize(width, height)
        self.interactor.SetSize(width, height)

    def pixels(self):
        """The view as rows of RGB, top first."""
        self.window.Render()
        grab = vtk.vtkWindowToImageFilter()
        grab.SetInput(self.window)
        grab.ReadFrontBufferOff()
        grab.ShouldRerenderOff()
        grab.Update()
        width, height, _ = grab.GetOutput().GetDimensions()
        return vtk_to_numpy(grab.GetOutput().GetPointData().GetScalars()).reshape(height, width, 3)[::-1].copy()

    def send(self, event, position, control=False):
        self.interactor.SetEventInformation(*map(round, position), control, False)
        self.interactor.InvokeEvent(event)

    def click(self, position):
        for event in ("MouseMoveEvent", "LeftButtonPressEvent", "LeftButtonReleaseEvent"):
            self.send(event, position)

    def drag(self, *positions, button="Left"):
        self.send("MouseMoveEvent", positions[0])
        self.send(f"{button}ButtonPressEvent", positions[0])
        for position in positions[1:]:
            self.send("MouseMoveEvent", position)
        self.send(f"{button}ButtonReleaseEvent", positions[-1])

    def _manage(self, factory, style):
        self.managers = slicer.vtkMRMLDisplayableManagerGroup()
        self.managers.Initialize(factory.GetInstance(), self.renderer)
        self.managers.SetMRMLDisplayableNode(self.node)
        self.style = style
        style.SetDisplayableManagers(self.managers)
        style.SetInteractor(self.interactor)


class SliceView(View):
    def __init__(self, node, application_logic):
        super().__init__(node)
        self.renderer.GetActiveCamera().ParallelProjectionOn()
        self.logic = slicer.vtkMRMLSliceLogic()
        self.logic.SetMRMLApplicationLogic(application_logic)
        self.logic.SetMRMLScene(node.GetScene())
        self.logic.SetSliceNode(node)
        application_logic.GetSliceLogics().AddItem(self.logic)
        self.mapper = vtk.vtkImageMapper()
        self.mapper.SetColorWindow(255)
        self.mapper.SetColorLevel(127.5)
        self.image = vtk.vtkActor2D()
        self.image.SetMapper(self.mapper)
        self.image.GetProperty().SetDisplayLocationToBackground()
        self.renderer.AddViewProp(self.image)
        self.interactor.SetInteractorStyle(vtk.vtkInteractorStyleUser())
        style = slicer.vtkMRMLSliceViewInteractorStyle()
        style.SetSliceLogic(self.logic)
        self._manage(slicer.vtkMRMLSliceViewDisplayableManagerFactory, style)

    def discard(self, application_logic):
        nodes = self.logic.GetSliceCompositeNode(), self.node
        self.style.SetInteractor(None)
        self.managers.SetMRMLDisplayableNode(None)
        application_logic.GetSliceLogics().RemoveItem(self.logic)
        self.logic.SetMRMLScene(None)
        for node in nodes:
            slicer.mrmlScene.RemoveNode(node)

    def sliceView(self):
        return self

    def resize(self, width, height):
        super().resize(width, height)
        self.logic.ResizeSliceNode(width, height)

    def pixels(self):
        connection = self.logic.GetImageDataConnection()
        self.mapper.SetInputConnection(connection)
        self.image.SetVisibility(connection is not None)
        return super().pixels()

    def position_of(self, ras):
        to_view = vtk.vtkMatrix4x4()
        vtk.vtkMatrix4x4.Invert(self.node.GetXYToRAS(), to_view)
        return to_view.MultiplyPoint((*ras, 1))[:2]


class ThreeDView(View):
    def __init__(self, node, application_logic):
        super().__init__(node)
        self.logic = slicer.vtkMRMLViewLogic()
        self.logic.SetMRMLApplicationLogic(application_logic)
        self.logic.SetMRMLScene(node.GetScene())
        self.logic.SetName(node.GetLayoutName())
        application_logic.GetViewLogics().AddItem(self.logic)
        self.interactor.SetInteractorStyle(vtk.vtkInteractorStyle3D())
        self._manage(slicer.vtkMRMLThreeDViewDisplayableManagerFactory, slicer.vtkMRMLThreeDViewInteractorStyle())

    def drag(self, *positions, button="Left"):
        self.window.Render()  # Picking reads the depth buffer.
        super().drag(*positions, button=button)

    def pixels(self):
        self.renderer.ResetCameraClippingRange()
        return super().pixels()


class PlotView(View):
    """Draws the view node's chart. The application's own plot view is a Qt widget."""

    def __init__(self, node, application_logic):
        super().__init__(node)
        self.renderer.SetBackground(1, 1, 1)
        self.actor = vtk.vtkContextActor()
        self.actor.GetScene().SetRenderer(self.renderer)
        self.renderer.AddActor(self.actor)

    def pixels(self):
        self.actor.GetScene().ClearItems()
        if chart_node := self.node.GetPlotChartNode():
            self.actor.GetScene().AddItem(_chart(chart_node))
        return super().pixels()


def _chart(node):
    chart = vtk.vtkChartXY()
    chart.SetTitle(node.GetTitle())
    chart.GetTitleProperties().SetFontSize(node.GetTitleFontSize())
    chart.SetShowLegend(node.GetLegendVisibility())
    chart.GetLegend().SetLabelSize(node.GetLegendFontSize())
    for axis, title in ((vtk.vtkAxis.BOTTOM, node.GetXAxisTitle()), (vtk.vtkAxis.LEFT, node.GetYAxisTitle())):
        chart.GetAxis(axis).SetTitle(title)
        chart.GetAxis(axis).SetGridVisible(node.GetGridVisibility())
    for series in map(node.GetNthPlotSeriesNode, range(node.GetNumberOfPlotSeriesNodes())):
        plot = chart.AddPlot(vtk.vtkChart.LINE)
        plot.SetInputData(series.GetTableNode().GetTable(), series.GetXColumnName(), series.GetYColumnName())
        plot.SetColorF(*series.GetColor())
        plot.SetWidth(series.GetLineWidth())
        plot.SetLabel(series.GetName())
    return chart
