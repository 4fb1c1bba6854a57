"""The comparison layout."""

import re

import numpy as np
import pytest
import qt
import SimpleITK as sitk
import slicer
from module import nodes
from NoduleRetrievalSlicer.scene.frames import flipped
from NoduleRetrievalSlicer.views.meshes import CONCAVE_COLOUR, PALETTE, READER_COLOURS, TIP_COLOUR
from NoduleRetrievalSlicer.views.placement import CENTRE_RAS
from vtk.util.numpy_support import vtk_to_numpy

from NoduleRetrievalLib.features.boundary import largest_contour, radial_normal_index
from NoduleRetrievalLib.library.library import Library


def mm_per_pixel(node):
    return np.linalg.norm(slicer.util.arrayFromVTKMatrix(node.GetXYToRAS())[:3, 0])


def middle(node):
    return np.array(node.GetXYToRAS().MultiplyPoint((*np.divide(node.GetDimensions()[:2], 2), 0, 1))[:3])


def colours(mesh):
    scalars = mesh.GetPointData().GetScalars()
    return set() if scalars is None else {PALETTE[int(index)] for index in np.unique(vtk_to_numpy(scalars))}


def test_scroll_pan_zoom_window_and_rotation_are_linked_and_spare_the_scan(reader):
    slices, volume = [column.slices[0] for column in reader.columns], reader.reading.volume

    def red():
        return reader.red.node.GetSliceOffset(), reader.red.node.GetFieldOfView(), volume.GetDisplayNode().GetWindow()

    before, scale, view = red(), mm_per_pixel(slices[0]), reader.view(slices[2])
    assert all(np.allclose(middle(node), CENTRE_RAS, atol=0.2) for node in slices)

    view.send("MouseMoveEvent", (100, 100))
    for _ in range(3):
        view.send("MouseWheelForwardEvent", (100, 100))
    view.drag((100, 100), (110, 100), (130, 100), button="Middle")
    view.drag((100, 100), (100, 90), (100, 60), button="Right")
    reader.columns[4].volume.GetDisplayNode().SetWindowLevel(400, 40)
    start = reader.columns[0].camera.GetPosition()
    reader.view(reader.columns[5].threeD).drag((100, 100), (120, 100), (160, 110))

    assert middle(slices[2])[2] == pytest.approx(3)
    assert abs(middle(slices[2])[0] - CENTRE_RAS[0]) > 2
    assert abs(np.log(mm_per_pixel(slices[2]) / scale)) > 0.1
    assert np.linalg.norm(np.subtract(reader.columns[5].camera.GetPosition(), start)) > 20
    for column, node in zip(reader.columns, slices, strict=True):
        assert middle(node) == pytest.approx(middle(slices[2]), abs=0.2)
        assert mm_per_pixel(node) == pytest.approx(mm_per_pixel(slices[2]), rel=0.01)
        assert column.volume.GetDisplayNode().GetWindow() == 400
        assert column.camera.GetPosition() == pytest.approx(reader.columns[5].camera.GetPosition())
    assert len({column.composites[0].GetBackgroundVolumeID() for column in reader.columns}) == 6
    assert red() == before


def test_each_column_holds_its_cases_ct_about_its_outline(reader):
    for column, case_id in zip(reader.columns[1:], reader.matches, strict=True):
        assert np.array_equal(
            slicer.util.arrayFromVolume(column.volume), sitk.GetArrayFromImage(Library.open().cube(case_id))
        )
        bounds = np.reshape(column.outline.GetMesh().GetBounds(), (3, 2))
        assert (bounds[:, 0] < CENTRE_RAS).all()
        assert (bounds[:, 1] > CENTRE_RAS).all()


@pytest.mark.parametrize("case", ["LIDC-IDRI-0001_1"], indirect=True)
def test_planes_outlines_and_marks(reader):
    reader.unfold("view")
    reader.pick(reader.ui.planeCombo, "Coronal")
    assert {column.slices[0].GetOrientation() for column in reader.columns} == {"Coronal"}
    reader.pick(reader.ui.planeCombo, "All three")
    reader.app.layoutManager().size = (1000, 1040)
    reader.wait()
    assert [node.GetOrientation() for node in reader.columns[3].slices] == ["Axial", "Coronal", "Sagittal"]
    scales = [mm_per_pixel(node) for column in reader.columns for node in column.slices]
    assert scales == pytest.approx([scales[0]] * 18, rel=0.01)

    match, query = reader.columns[1], reader.columns[0]
    reader.pick(reader.ui.outlinesCombo, "Each reader")
    assert colours(match.outline.GetMesh()) == set(
        READER_COLOURS[: len(reader.result.matches[0].case.ratings["malignancy"])]
    )
    assert len(colours(query.outline.GetMesh())) == 1
    reader.pick(reader.ui.outlinesCombo, "Off")
    assert colours(match.outline.GetMesh()) == colours(query.outline.GetMesh()) == set()

    assert {TIP_COLOUR, CONCAVE_COLOUR} <= set().union(*(colours(column.surface.mesh) for column in reader.columns))
    reader.press(reader.ui.marksCheck)
    assert len(colours(query.surface.mesh)) == 1


def test_no_surface_stays_in_a_view_after_leaving(reader):
    renderers = [reader.view(column.threeD).renderer for column in reader.columns]
    meshes = [column.surface.mesh for column in reader.columns]

    def drawn():
        actors = [actor for renderer in renderers for actor in renderer.GetActors() if actor.GetMapper()]
        return [actor for actor in actors if actor.GetMapper().GetInput() in meshes]

    assert len(drawn()) == 6
    reader.app.select_module("Data")
    assert not drawn()


def test_the_axes_are_drawn_on_the_scan_and_the_plot_holds_the_rni(reader):
    assert reader.station.comparison.plot is None
    reader.unfold("view")
    reader.press(reader.ui.plotCheck)
    measured, plot = reader.result.measurements, reader.station.comparison.plot
    on_scan, in_column = (
        slicer.util.arrayFromModelPoints(axes.model).reshape(2, 2, 2, 3).mean(axis=2)
        for axes in (reader.station.read.results.axes, reader.columns[0].axes)
    )
    assert on_scan == pytest.approx(np.multiply([measured.long_axis_lps, measured.short_axis_lps], (-1, -1, 1)))
    lengths = np.linalg.norm(in_column[:, 0] - in_column[:, 1], axis=1)
    assert lengths == pytest.approx([measured.long_axis_mm, measured.short_axis_mm], abs=0.01)
    assert in_column[..., 2] == pytest.approx(CENTRE_RAS[2]), "on the slice that is shown first"

    assert plot.chart.GetNumberOfPlotSeriesNodes() == 6
    shown = slicer.util.arrayFromTableColumn(plot.table, plot.series[0].GetYColumnName())
    assert shown == pytest.approx(
        100 * radial_normal_index(largest_contour(reader.result.finding.nodule.level)).histogram
    )


def test_leaving_gives_the_layout_back_unless_the_user_chose_another(user, case):
    layout = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    layout.SetViewArrangement(layout.SlicerLayoutConventionalView)
    user.load(case["scan"])
    user.click_nodule(case["seed"])
    comparing = nodes.arrangement()
    user.app.select_module("Data")
    assert nodes.arrangement() == layout.SlicerLayoutConventionalView != comparing

    user.app.select_module("NoduleRetrieval")
    assert nodes.arrangement() == comparing
    user.unfold("view")
    user.press(user.ui.compareCheck)
    assert nodes.arrangement() == layout.SlicerLayoutConventionalView
    user.press(user.ui.compareCheck)
    layout.SetViewArrangement(layout.SlicerLayoutOneUpRedSliceView)
    user.settle()
    user.app.select_module("Data")
    assert nodes.arrangement() == layout.SlicerLayoutOneUpRedSliceView


def test_the_scan_is_shown_in_three_planes_and_gets_its_sliders_back(reader, case):
    manager = reader.app.layoutManager()
    for name, axis in (("Red", 2), ("Green", 1), ("Yellow", 0)):
        assert manager.sliceWidget(name).visible
        assert middle(manager.sliceWidget(name).node)[axis] == pytest.approx(flipped(case["seed"])[axis], abs=0.01)
    slider = manager.sliceWidget("Green").sliceController().sliceOffsetSlider()
    assert slider.isHidden()
    manager.logic.GetLayoutNode().SetViewArrangement(nodes.FOUR_UP)
    assert not slider.isHidden()


def test_the_window_buttons_act_on_all_columns_and_outlast_the_layout(reader):
    def windows(volumes):
        return {(volume.GetDisplayNode().GetWindow(), volume.GetDisplayNode().GetLevel()) for volume in volumes}

    scan, buttons = reader.reading.volume, reader.station.viewButtons
    reader.press(buttons.softTissue)
    assert windows([scan, *(column.volume for column in reader.columns)]) == {(400, 40)}
    reader.open_tab("Atlas")
    reader.open_tab("Read")
    assert windows(column.volume for column in reader.columns) == {(400, 40)}
    reader.press(buttons.lung)
    assert windows([scan, *(column.volume for column in reader.columns)]) == {(1500, -600)}
    reader.open_tab("Atlas")
    reader.press(buttons.softTissue)
    assert windows(column.volume for column in reader.columns) == {(400, 40)}
    assert windows([scan]) == {(1500, -600)}


def test_a_zoom_outlasts_paging_until_the_views_are_centred(reader):
    camera = reader.columns[0].camera
    fitted = camera.GetParallelScale()
    reader.columns[2].camera.SetParallelScale(fitted / 2)
    reader.press(reader.ui.nextButton)
    reader.press(reader.ui.previousButton)
    assert camera.GetParallelScale() == pytest.approx(fitted / 2)
    reader.press(reader.station.viewButtons.centre)
    assert camera.GetParallelScale() == pytest.approx(fitted)


def test_text_takes_its_colour_from_the_theme(reader):
    usual = qt.QApplication.palette()
    dark = qt.QPalette(usual)
    dark.setColor(qt.QPalette.WindowText, qt.QColor("white"))
    qt.QApplication.setPalette(dark)
    reader.wait()
    labels = reader.app.widget.panel.widget.findChildren(qt.QLabel)
    text_colours = {label.palette.color(qt.QPalette.WindowText).name() for label in labels}
    qt.QApplication.setPalette(usual)
    assert text_colours == {"#ffffff"}
    assert [label.objectName for label in labels if re.search(r"(?<!background-)color:", label.text)] == []


def test_the_views_are_drawn_when_the_comparison_returns(reader):
    reader.app.select_module("Data")
    reader.wait()
    reader.app.select_module("NoduleRetrieval")
    reader.wait()
    assert [reader.view(column.threeD).drawn for column in reader.columns] == [True] * 6


def test_the_panel_asks_for_the_height_that_its_cards_need(reader):
    panel = reader.app.widget.panel.widget
    reader.settle()
    folded = panel.minimumHeight
    reader.unfold("filters")
    reader.settle()
    assert panel.minimumHeight == panel.heightForWidth(panel.width) > folded + 200
