"""A whole examination in the panel: proposals, the prior, corrections, the report and the scene."""

import json
import math
import tempfile

import numpy as np
import pytest
import qt
import slicer
from module import nodes
from PySide6.QtTest import QTest
from support.visits import POINTS, PRIOR_POINTS

from NoduleRetrievalLib import Retriever
from NoduleRetrievalLib.examinations.proposals import Proposal
from NoduleRetrievalLib.scans.synthetic_patient import DAYS, synthetic_visits

RAS = np.array([-1, -1, 1])
HEART_LPS = (18.0, -38.0, -40.0)


def mark(user, points):
    for lps in points:
        user.reading.nodules.pointList().AddControlPointWorld(lps * RAS)
    user.settle()


def propose(user, points):
    proposals = [Proposal(lps, score=0.9, summary="solid") for lps in points]
    added = user.reading.proposals.add(user.reading.volume, proposals)
    user.settle()
    return added


def type_key(user, key):
    """A button's key presses it for a tenth of a second."""
    user.app.panel.activateWindow()
    user.wait()
    QTest.keyClick(user.app.panel, key)
    user.wait(0.15)


def names(user):
    return [row.partition(":")[0] for row in user.nodules()]


def report(user):
    user.press(user.ui.copyReportButton)
    assert qt.QApplication.clipboard().text() == user.ui.reportEdit.plainText
    return user.ui.reportEdit.plainText


@pytest.fixture
def comparer(newcomer, visits):
    """A user who has marked both visits, and has chosen the prior and the setting."""
    user = newcomer
    user.load(visits[1], "Then")
    mark(user, PRIOR_POINTS.values())
    user.load(visits[0], "Now")
    mark(user, POINTS.values())
    user.unfold("examine")
    user.pick(user.ui.priorCombo, "Then")
    user.ui.daysSpin.setValue(DAYS)
    user.pick(user.ui.settingCombo, "Screening")
    return user


def test_a_search_runs_beside_slicer_and_can_be_cancelled(newcomer, visits, tmp_path, monkeypatch):
    user, ui = newcomer, newcomer.ui
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    user.load(visits[0])
    user.press(ui.findButton)
    user.press(ui.cancelJobButton)
    user.finish_job()
    assert (ui.messageLabel.text, user.nodules()) == ("Cancelled.", [])

    user.press(ui.findButton)
    assert user.station.jobs.running
    user.finish_job()
    seeds = [nodule.seedRas * RAS for nodule in user.reading.proposals.open()]
    for lps in POINTS.values():
        assert min(math.dist(lps, seed) for seed in seeds) < 5
    assert ui.reviewBox.visible
    assert list(tmp_path.glob("NoduleRetrieval-*")) == [], "no copy of the CT is left"


def test_proposals_are_not_reviewed_in_empty_views(newcomer, visits):
    from NoduleRetrievalSlicer.scene.volumes import shownVolume

    user = newcomer
    user.load(visits[0], "Kept")
    user.load(visits[1], "Deleted")
    slicer.mrmlScene.RemoveNode(user.reading.volume)
    user.settle()
    propose(user, POINTS.values())
    assert user.reading.volume.GetName() == "Kept"
    assert shownVolume() is user.reading.volume


def test_only_accepted_proposals_count(newcomer, visits):
    user, ui = newcomer, newcomer.ui
    user.load(visits[0])
    propose(user, POINTS.values())
    user.unfold("examine")
    assert len(user.matches) == 5
    assert not ui.reportBox.visible, "proposals that nobody has seen are not Lung-RADS 1"
    assert slicer.util.getNodesByClass("vtkMRMLSegmentationNode") == []

    for key in "xa":
        type_key(user, key)
    assert names(user) == ["Proposal 1", "Nodule 1", "Proposal 3"]
    assert (ui.noduleList.currentRow, ui.reviewLabel.text) == (2, "1 to review")
    assert (report(user).count("\nNodule "), "INCOMPLETE" in report(user)) == (1, True)
    user.unfold("keep")
    assert list(user.station.read._exports._results()[0]) == ["Nodule 1"]

    user.unfold("examine")
    for key in "ana":
        type_key(user, key)
    assert names(user) == ["Nodule 3", "Nodule 1", "Nodule 2"]
    type_key(user, "x")
    assert user.nodules()[0] == "Proposal 1: rejected"
    assert slicer.util.getNode("Nodule outlines").GetSegmentation().GetNumberOfSegments() == 2
    assert "INCOMPLETE" not in report(user)
    assert propose(user, POINTS.values()) == [], "a second search proposes nothing twice"


def test_the_panel_reports_what_the_core_does_and_the_scene_keeps_it(comparer, visits, tmp_path):
    user, ui = comparer, comparer.ui
    retriever = Retriever()
    prior = retriever.examine(visits[1], points=dict(zip("123", PRIOR_POINTS.values(), strict=True)))
    points = dict(zip("123", POINTS.values(), strict=True))
    expected = retriever.examine(visits[0], points=points, prior=prior, days=DAYS, setting="screening")
    assert report(user) == expected.report_text
    assert f"Lung-RADS {expected.assessment.categories['3'].name}" in ui.categoryLabel.text

    user.select_nodule(0)
    user.pick(ui.lobeCombo, "right upper")
    user.pick(ui.typeCombo, "non-solid")
    user.pick(ui.partnerCombo, "none")
    user.pick(ui.sexCombo, "female")
    ui.ageSpin.setValue(66)
    corrected = report(user)
    line = corrected.splitlines()[1]
    assert line.startswith("Nodule 1 (right upper lobe")
    assert ("ground-glass" in line, " New." in line, corrected.count("has resolved")) == (True, True, 2)
    assert user.nodules()[0].startswith("Nodule 1: non-solid")

    assert slicer.mrmlScene.WriteToMRB(str(tmp_path / "scene.mrb"))
    slicer.mrmlScene.Clear(0)
    assert slicer.mrmlScene.ReadFromMRB(str(tmp_path / "scene.mrb"), True)
    user.settle()
    assert (report(user), ui.ageSpin.value, ui.priorCombo.currentText) == (corrected, 66, "Then")

    user.press(ui.exportExaminationButton, tmp_path / "out")
    assert (tmp_path / "out" / "report.txt").read_text("utf-8").strip() == corrected
    changes = [nodule["change"] for nodule in json.loads((tmp_path / "out" / "results.json").read_text())["nodules"]]
    assert changes == ["new", "stable", "new"]


def hu_in_the_middle(view, volume):
    """Of a slice view's background."""
    width, height, _ = view.GetDimensions()
    ras = view.GetXYToRAS().MultiplyPoint((width / 2, height / 2, 0, 1))
    matrix = slicer.util.vtkMatrixFromArray(np.eye(4))
    volume.GetRASToIJKMatrix(matrix)
    column, row, slice_number = np.rint(matrix.MultiplyPoint(ras)[:3]).astype(int)
    return slicer.util.arrayFromVolume(volume)[slice_number, row, column]


def test_now_and_then_are_linked(comparer):
    user = comparer
    user.select_nodule(0)
    now, then = user.red.node, user.station.comparison.prior.views
    prior_view = then.slices[0]
    now.JumpSliceByCentering(*POINTS["grown"] * RAS)
    assert hu_in_the_middle(prior_view, then.volume) > -200
    assert [column.caption.text for column in user.columns[:2]] == ["YOUR PATIENT", "PRIOR\nnow grown"]
    assert len(user.columns) == 7

    offset = now.GetSliceOffset()
    prior_view.SetSliceOffset(prior_view.GetSliceOffset() + 9)
    assert now.GetSliceOffset() == pytest.approx(offset + 9)
    now.SetFieldOfView(*np.multiply(now.GetFieldOfView(), (0.5, 0.5, 1)))
    scales = [view.GetFieldOfView()[0] / view.GetDimensions()[0] for view in (now, prior_view)]
    assert scales[0] == pytest.approx(scales[1])
    user.press(user.station.viewButtons.softTissue)
    assert then.volume.GetDisplayNode().GetLevel() == 40

    user.ui.conclusionLabel.linkActivated.emit("show:0")
    assert "resolved" in then.caption.text
    user.select_nodule(2)
    assert hu_in_the_middle(user.columns[1].slices[0], user.columns[1].volume) < -600, "a new nodule's place"

    user.select_nodule(1)
    assert user.station.read.results.solid.model.GetDisplayVisibility()
    solid_ras = user.station.read.results.solid.model.GetPolyData().GetCenter()
    assert math.dist(solid_ras, POINTS["stable"] * RAS) < 3

    slicer.mrmlScene.RemoveNode(slicer.util.getNode("Then"))
    user.settle()
    assert (user.station.comparison.prior, len(user.columns)) == (None, 6)
    assert "Compared" not in report(user)


def test_a_stranger_is_refused_as_the_prior_and_a_stale_report_is_withdrawn(newcomer, visits):
    user, ui = newcomer, newcomer.ui
    user.load(synthetic_visits(seed=1)[1], "Stranger")
    volume = user.load(visits[0], "Now")
    user.unfold("examine")
    assert not ui.reportBox.visible, "no nodule and no search is not Lung-RADS 1"
    mark(user, [POINTS["grown"]])
    user.pick(ui.priorCombo, "Stranger")
    assert "could not be registered" in ui.errorLabel.text
    assert (ui.priorCombo.currentText, ui.jobBox.visible, ui.reportBox.visible) == ("none", False, True)

    volume.SetAndObserveTransformNodeID(nodes.shift(0, 0, 2).GetID())
    user.settle()
    assert not ui.reportBox.visible
    assert "Out of date" in ui.noExaminationLabel.text


def test_a_possible_mass_is_reported_and_offered_for_outlining(newcomer, visits):
    user, ui = newcomer, newcomer.ui
    user.load(visits[0])
    mark(user, [HEART_LPS])
    assert user.nodules() == ["Nodule 1: possible mass"]
    user.unfold("examine")
    assert "possibly a mass" in report(user)
    assert ui.editButton.text == "Outline by hand"
    user.press(ui.editButton)
    assert user.app.editor.segmentation.GetSegmentation().GetSegment(user.app.editor.segment_id)


def test_a_script_examines_without_the_panel(closed, visits):
    from NoduleRetrievalSlicer.scene.volumes import addVolume

    reading = closed.app.entry.NoduleRetrievalLogic().reading
    reading.setVolume(addVolume(visits[0], "Now"))
    for proposal in reading.proposals.find():
        if math.dist(proposal.seedRas, POINTS["grown"] * RAS) < 5:
            reading.proposals.accept(proposal)
        else:
            reading.proposals.reject(proposal)
    reading.examiner.setPrior(addVolume(visits[1], "Then"))
    reading.examiner.setPatient(setting="screening")
    examination = reading.examiner.examine()
    assert [nodule.comparison.change for nodule in examination.nodules] == ["grown"]
    assert (examination.lung_rads, examination.open_proposals) == ("4B", 0)


def test_a_stored_baseline_is_the_patients_own_on_screen_as_in_the_export(newcomer, visits, tmp_path):
    """An image file has no patient id, so only the prior tells whose the case is."""
    from NoduleRetrievalLib.api.exports import add_finding

    user, retriever = newcomer, Retriever()
    baseline = retriever.measure(visits[1], PRIOR_POINTS["grown"])
    library = add_finding(tmp_path / "mine", retriever, baseline, "baseline", diagnosis="malignant")
    user.load(visits[1], "Then")
    user.load(visits[0], "Now")
    user.reading.changeSearch(libraries=(str(library.path),))
    mark(user, [POINTS["grown"]])
    assert not user.result.matches[0].same_patient

    user.unfold("examine")
    user.pick(user.ui.priorCombo, "Then")
    (exported,) = user.reading.examiner.examine().results.values()
    assert (user.result.matches[0].same_patient, exported.matches[0].same_patient) == (True, True)
    assert "own" in user.columns[2].footnote.text
