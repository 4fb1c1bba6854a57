"""A scene with the module logics and displayable managers that the application would give it."""

from types import SimpleNamespace

import slicer
import vtk

_EVERY_VIEW = ["vtkMRMLOrientationMarkerDisplayableManager", "vtkMRMLRulerDisplayableManager"]
_EVERY_VIEW += ["vtkMRMLMarkupsDisplayableManager"]
_SLICE_VIEW = ["vtkMRMLCrosshairDisplayableManager", "vtkMRMLModelSliceDisplayableManager"]
_SLICE_VIEW += ["vtkMRMLScalarBarDisplayableManager", "vtkMRMLSegmentationsDisplayableManager2D"]
_3D_VIEW = ["vtkMRMLCameraDisplayableManager", "vtkMRMLViewDisplayableManager", "vtkMRMLModelDisplayableManager"]
_3D_VIEW += ["vtkMRMLSegmentationsDisplayableManager3D"]


def start_mrml(temporary_folder):
    """Set `slicer.mrmlScene` and `slicer.modules`, and return the application logic."""
    scene = slicer.mrmlScene = slicer.vtkMRMLScene()
    crosshair = slicer.vtkMRMLCrosshairNode()
    crosshair.SetCrosshairName("default")
    scene.AddNode(crosshair)
    slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(scene, True)

    cache, io = slicer.vtkCacheManager(), slicer.vtkDataIOManager()
    cache.SetRemoteCacheDirectory(str(temporary_folder / "cache"))
    cache.SetMRMLScene(scene)
    io.SetCacheManager(cache)
    scene.SetCacheManager(cache)
    scene.SetDataIOManager(io)

    logic = slicer.vtkSlicerApplicationLogic()
    logic.SetTemporaryPath(str(temporary_folder))
    logic.SetMRMLScene(scene)
    logic.SetSliceLogics(vtk.vtkCollection())
    logic.SetViewLogics(vtk.vtkCollection())
    _start_module_logics(logic, scene)
    for factory, names in (
        (slicer.vtkMRMLSliceViewDisplayableManagerFactory.GetInstance(), _SLICE_VIEW),
        (slicer.vtkMRMLThreeDViewDisplayableManagerFactory.GetInstance(), _3D_VIEW),
    ):
        factory.SetMRMLApplicationLogic(logic)
        for name in names + _EVERY_VIEW:
            factory.RegisterDisplayableManager(name)
    return logic


def _start_module_logics(application_logic, scene):
    slicer.modules = SimpleNamespace()
    for name, logic in {
        "Colors": application_logic.GetColorLogic(),
        "Units": slicer.vtkSlicerUnitsLogic(),
        "SubjectHierarchy": slicer.vtkSlicerSubjectHierarchyModuleLogic(),
        "Volumes": slicer.vtkSlicerVolumesLogic(),
        "Markups": slicer.vtkSlicerMarkupsLogic(),
        "Segmentations": slicer.vtkSlicerSegmentationsModuleLogic(),
        "Tables": slicer.vtkSlicerTablesLogic(),
        "Plots": slicer.vtkSlicerPlotsLogic(),
        "Cameras": slicer.vtkSlicerCamerasModuleLogic(),
    }.items():
        logic.SetMRMLApplicationLogic(application_logic)
        logic.SetMRMLScene(scene)
        application_logic.SetModuleLogic(name, logic)
        setattr(slicer.modules, name.lower(), SimpleNamespace(logic=lambda logic=logic: logic))
    application_logic.GetColorLogic().AddDefaultColorNodes()
