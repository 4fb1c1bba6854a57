"""The Practice and Atlas tabs."""

import numpy as np
import pytest
import qt
import slicer
from module import nodes

from NoduleRetrievalLib.cohorts.lidc.diagnosis_table import install_diagnoses
from NoduleRetrievalLib.teaching.history import history_path, read_history

LUNG, SOFT_TISSUE = (1500, -600), (400, 40)


def everything_shown(user):
    texts = [label.text for label in user.app.panel.findChildren(qt.QLabel) if label.visible]
    for column in user.columns:
        texts += [column.caption.text, column.footnote.text, column.volume.GetName()]
    return " ".join(texts)


def windows(user):
    displays = [column.volume.GetDisplayNode() for column in user.columns]
    return {(display.GetWindow(), display.GetLevel()) for display in displays}


def start_round(user, *skills):
    tab = user.station.practice
    tab.chance.seed(1)
    user.open_tab("Practice")
    for key, check in tab.skillChecks.items():
        check.setChecked(key in skills)
    user.press(user.ui.startRoundButton)
    return tab


def draw_line(user, first_mm, second_mm):
    """Click two places in the axial view, given from its centre."""
    node = user.columns[0].slices[0]
    view = user.view(node)
    centre_ras = np.array(node.GetSliceToRAS().MultiplyPoint((0, 0, 0, 1))[:3])
    for offset_mm in (first_mm, second_mm):
        view.click(view.position_of(centre_ras + np.append(offset_mm, 0)))
        user.wait(0.05)


def test_a_card_hides_its_case_and_its_lesson_shows_the_answer_given(user):
    ui, tab = user.ui, start_round(user, "spiculation")
    card = tab.round.card
    (column,) = user.columns
    assert column.volume.GetImageData() is not None
    assert column.outline.GetMesh().GetNumberOfPoints() == column.surface.mesh.GetNumberOfPoints() == 0
    assert card.case_id not in everything_shown(user)

    wrong = 1 if card.kind > 2 else 5
    user.press(tab.question.buttons[wrong - 1])
    assert "Missed" in ui.outcomeLabel.text
    assert ui.lessonLabel.text.count("●") == 1 + len(card.panel)
    assert "you 0%" in ui.standingLabel.text
    example = tab.round.lesson.example.entry.case
    assert wrong in example.ratings["spiculation"]
    assert [column.caption.text.split()[0] for column in user.columns] == [card.case_id, example.id]
    assert user.columns[0].outline.GetMesh().GetNumberOfPoints() > 0

    user.press(ui.lookAlikesCheck)
    assert len(user.columns) == 6
    assert card.entry.case.patient not in {match.case.patient for match in tab.gallery.matches}

    user.press(ui.nextCardButton)
    assert "Card 2 of 10" in ui.cardNumberLabel.text
    assert "LIDC-IDRI-" not in everything_shown(user)
    user.press(ui.endRoundButton)
    assert "Spiculation" in ui.progressLabel.text
    assert len(read_history()) == 1
    assert nodes.arrangement() == nodes.FOUR_UP


def test_nodules_and_mimics_differ_in_their_ct_alone(user):
    tab = start_round(user, "nodule")
    by_answer = {card.kind: position for position, card in enumerate(tab.round.cards)}
    looks = []
    for tab.round.position in by_answer.values():
        tab.activate()
        user.wait()
        (column,) = user.columns
        looks.append(
            (
                everything_shown(user).replace(user.ui.cardNumberLabel.text, ""),
                column.volume.GetImageData().GetDimensions(),
                np.round(column.outline.GetMesh().GetBounds(), 1).tolist(),
                column.surface.mesh.GetNumberOfPoints(),
                column.slices[0].GetFieldOfView(),
                windows(user),
            )
        )
    first, second = looks
    assert first == second

    user.press(tab.question.buttons[tab.round.card.kind - 1])
    assert "Right" in user.ui.outcomeLabel.text
    assert all(column.surface.mesh.GetNumberOfPoints() for column in user.columns)


def test_a_size_is_measured_with_two_lines_that_leave_nothing_behind(user):
    ui, tab = user.ui, start_round(user, "size")
    draw_line(user, (-6, 0), (6, 0))
    assert not ui.submitSizeButton.enabled
    draw_line(user, (0, -4), (0, 4))
    assert tab.question.callipers.lengthsMm == pytest.approx([12, 8], abs=0.3)
    user.press(ui.submitSizeButton)
    assert read_history()[0].answers["size"] == pytest.approx(10, abs=0.3)

    user.press(ui.nextCardButton)
    interaction = user.app.applicationLogic().GetInteractionNode()
    assert interaction.GetCurrentInteractionMode() == interaction.Place
    user.open_tab("Read")
    assert interaction.GetCurrentInteractionMode() == interaction.ViewTransform
    assert slicer.mrmlScene.GetNumberOfNodesByClass("vtkMRMLMarkupsLineNode") == 0


def test_a_round_of_diagnosed_patients_shows_the_diagnosis_after_the_answer(user, lidc):
    user.open_tab("Practice")
    assert not user.ui.diagnosedOnlyCheck.enabled
    user.open_tab("Read")
    install_diagnoses(lidc / "tcia-diagnosis-data-2012-04-20.xls")
    user.open_tab("Practice")
    user.press(user.ui.diagnosedOnlyCheck)
    tab = start_round(user, "lung_rads")
    disease = tab.round.card.entry.diagnosis.disease
    assert disease not in everything_shown(user)
    user.press(tab.question.buttons[0])
    assert disease in everything_shown(user)


def test_practice_says_that_it_needs_the_ct(newcomer):
    start_round(newcomer, "type")
    assert "needs the CT" in newcomer.ui.errorLabel.text


def test_an_unreadable_history_is_named_in_the_panel(user):
    history_path().write_text("[]")
    start_round(user, "type")
    assert "practice.json" in user.ui.errorLabel.text
    assert history_path().read_text() == "[]"


def test_the_atlas_fills_every_grade_and_shows_calcium_in_the_soft_tissue_window(user):
    ui, tab = user.ui, user.station.atlas
    user.open_tab("Atlas")
    first = tab.examples
    assert [column.slices[0].GetLayoutLabel()[-1] for column in user.columns] == list("12345")
    user.press(ui.atlasNextButton)
    assert tab.examples[0] != first[0]
    assert windows(user) == {LUNG}

    user.pick(ui.atlasCombo, "Calcification")
    assert len(user.columns) == 6
    assert all(column.volume.GetImageData() for column in user.columns)
    assert windows(user) == {SOFT_TISSUE}
    assert "1 of 4 readers chose it" in ui.atlasLabel.text
    user.open_tab("Read")
    assert user.station.comparison.window == LUNG


def test_the_atlas_shows_the_outlines_of_a_dispute_even_without_the_ct(newcomer):
    newcomer.open_tab("Atlas")
    newcomer.pick(newcomer.ui.atlasCombo, "Cavitary")
    assert not newcomer.columns[0].outline.GetMesh().GetNumberOfPoints()
    newcomer.pick(newcomer.ui.atlasCombo, "Readers disagree on the outline")
    assert all(column.outline.GetMesh().GetNumberOfPoints() for column in newcomer.columns)
