"""Asking what radiologists ask, without losing what is typed."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.images import Region
from medqa_studio.domain.items import Content, Kind
from medqa_studio.domain.views import Measurement, View
from medqa_studio.imaging.measuring import distance
from medqa_studio.project import workflows_of

from support.imaging import write_nifti, write_series
from support.projects import items_of, make_project
from support.window import click, drag, focused, named, press, with_dialogs, words_on


@pytest.fixture
def study(tmp_path):
    """One exam with 2 mm pixels: 21 slices 2 mm apart, and 11 slices 4 mm apart."""
    exam = {"PatientID": "p-17", "StudyInstanceUID": "1.2.3", "FrameOfReferenceUID": "1.2.4", "PixelSpacing": [2, 2]}
    for number, count, step in ((1, 21, 2), (2, 11, 4)):
        volume = np.arange(count, dtype=np.int16)[:, None, None] * 10 + np.arange(100, dtype=np.int16) * np.ones(
            (80, 1), np.int16
        )
        rescale = {"RescaleSlope": 1, "RescaleIntercept": 0}
        write_series(tmp_path / f"in/{number}", volume, step=step, SeriesNumber=number, **exam, **rescale)
    with make_project(tmp_path, rows=[]) as project:
        project.import_paths(tmp_path / "in")
        yield project


@pytest.fixture
def author(study, open_window):
    return open_window(study.path, "author", reader="lead").view.workspace


def type_keys(text):
    # Each goes to whatever has the keyboard by then.
    for letter in text:
        QTest.keyClicks(focused(), letter)


def write(question="Is the T12 vertebra normal?", answer="yes"):
    for text in (question, answer):
        type_keys(text)
        press("Return")


def last(study):
    return items_of(workflows_of(study))[-1]


def scroll(viewer, count):
    viewer.canvas.stepped.emit(count)


def add_other_series(author, qtbot):
    series = author.pictures.strip.series
    qtbot.waitUntil(author.pictures.strip.isVisible)
    place = series.visualItemRect(series.item(series.count() - 1)).center()
    QTest.mouseClick(series.viewport(), Qt.MouseButton.RightButton, pos=place)


def test_typing_goes_on_after_a_box_a_drag_or_a_click(study, author):
    canvas = author.viewer.canvas
    press("Ctrl+B")
    drag(canvas, (0.2, 0.2), (0.5, 0.5))
    type_keys("2 or ")
    press("Ctrl+B")
    drag(canvas, (0.2, 0.2), (0.3, 0.2))
    window = author.viewer.state.view.window
    type_keys("3 ")
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton)
    write("in T12?", "3")
    assert (last(study).content.question, last(study).content.views[0].window) == ("2 or 3 in T12?", window)


def test_a_range_takes_five_actions_and_the_verifier_sees_its_frames(study, author, open_window):
    scroll(author.viewer, -6)
    press("Ctrl+Shift+R")
    scroll(author.viewer, 12)
    press("Ctrl+Shift+R")
    named(author, "Frames").setFocus()
    type_keys("3")
    write()
    assert last(study).content.views[0].slices == (4, 10, 16)
    viewer, seen = open_window(study.path, "verify").view.workspace.viewer, []
    press("Return")
    assert (last(study).status, viewer.controls.is_playing) == ("unverified", True)
    press("0")
    for _ in range(4):
        seen.append((viewer.state.view.slice, viewer.banner.isVisible()))
        press("Down")
    assert seen == [(4, False), (10, False), (16, False), (16, False)]
    press("Return")
    assert last(study).status == "verified"


@pytest.mark.parametrize("pictures", [1, 2])
def test_another_series_replaces_a_picture_with_work_on_it_only_when_confirmed(author, qtbot, pictures):
    series = author.pictures.strip.series
    qtbot.waitUntil(author.pictures.strip.isVisible)
    if pictures == 2:
        add_other_series(author, qtbot)
    press("Ctrl+B")
    drag(author.viewer.canvases[pictures - 1], (0.3, 0.4), (0.5, 0.5))
    QTest.keyClicks(author.pictures.bar.caption, "prior")
    views = author.viewer.state.views

    def pick():
        place = series.visualItemRect(series.item(series.count() - pictures)).center()
        QTest.mouseClick(series.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def keep(dialog):
        assert "marks, caption" in words_on(dialog)
        dialog.reject()

    with_dialogs(pick, keep)
    with_dialogs(lambda: author._actions["next"].trigger(), keep)
    assert author.viewer.state.views == views
    author.leave()
    assert author.workflows.authoring.kept_draft().content.views == views
    with_dialogs(pick, lambda dialog: dialog.confirm_button.click())
    assert author.viewer.state.views[-1].image != views[-1].image


def test_series_of_one_exam_stand_side_by_side_and_scroll_together(study, author, open_window, qtbot):
    scroll(author.viewer, 4)
    add_other_series(author, qtbot)
    author.pictures.bar.caption.setFocus()
    type_keys("thick slices")
    press("Return")
    scroll(author.viewer, 1)
    write()
    assert [(view.slice, view.caption) for view in last(study).content.views] == [(16, ""), (8, "thick slices")]
    viewer = open_window(study.path, "verify").view.workspace.viewer
    assert [canvas.isVisible() for canvas in viewer.canvases] == [True, True, False, False]
    press(*["Up"] * 4)
    assert [view.slice for view in viewer.state.screens] == [12, 6]
    named(viewer, "Scroll together").click()
    press("Up", "Up")
    assert [view.slice for view in viewer.state.screens] == [10, 6]
    press("Return")
    assert last(study).status == "verified"


def test_the_strip_has_room_for_the_days_between_exams(tmp_path, open_window, qtbot):
    for number, date in enumerate(("20200101", "20250101")):
        exam = {"PatientID": "p-17", "StudyInstanceUID": f"1.2.{number}", "StudyDate": date}
        write_series(tmp_path / f"in/{number}", np.full((2, 8, 8), number, np.int16), **exam)
    with make_project(tmp_path, rows=[]) as project:
        project.import_paths(tmp_path / "in")
        strip = open_window(project.path, "author").view.workspace.pictures.strip
        qtbot.waitUntil(strip.isVisible)
        assert strip.series.item(2).text().splitlines() == ["Exam 2", "+1,827 days"]


def test_zooming_in_offers_the_crop_and_a_measurement_keeps_its_length(study, author):
    viewer = author.viewer
    press("Ctrl+R")
    drag(viewer.canvas, (0.4, 0.5), (0.6, 0.5))
    viewer.canvas.camera.zoom_by(2.5)
    assert viewer.banner.isVisible()
    click(viewer, "Crop to this")
    assert (viewer.banner.isVisible(), viewer.canvas.picture.shape[1]) == (False, 40)
    write("How wide?", "40 mm")
    (view,) = last(study).content.views
    (line,) = view.measurements
    length = distance(workflows_of(study).library.stack(view.image), view, line.start, line.end)
    assert (view.crop.left, float(length.split()[0])) == (30, pytest.approx(40, abs=0.6))


def test_a_blind_reader_measures_a_degraded_picture_and_sees_the_authors_line_last(study, open_window):
    workflows = workflows_of(study)
    line = Measurement((0.1, 0.5), (0.9, 0.5), 3)
    view = View(workflows.library.image_ids()[0], 3, crop=Region(0, 0, 50, 40), measurements=(line,))
    item = workflows.authoring.save(Draft(Content("How wide?", "80 mm", Kind.OPEN, (view,))))
    workflows.degrading.add_type(item, "gaussian_blur", 0)
    workflows.study.configure({"blind": True})
    viewer = open_window(study.path, "verify").view.workspace.viewer

    def has_a_line():
        screen, y = viewer.canvas.grab().toImage(), viewer.canvas.to_screen((0.5, 0.5)).toPoint()
        return any((c := screen.pixelColor(y.x(), y.y() + n)).red() != c.blue() for n in range(-2, 3))

    assert distance(viewer.state.own.stack, viewer.state.view, (0, 0), (0.5, 0)) == "50.0 mm"
    press("Ctrl+R")
    for _ in range(3):
        assert not has_a_line()
        drag(viewer.canvas, (0.1, 0.2), (0.3, 0.2))
        type_keys("12 mm")
        press("Return")
    assert has_a_line()
    assert [answer.text for answer in last(study).blind_answers] == ["12 mm"] * 3


def test_details_are_saved_and_the_balance_follows(study, author, qtbot):
    write()
    qtbot.waitUntil(lambda: "1 yes, 0 no" in author.balance.text())
    type_keys("How wide?")
    press("Return")
    type_keys("40 mm")
    for keys, text in (
        (["Ctrl+M"], "Cough"),
        (["Tab"], "surgery"),
        (["Shift+Tab"] * 2, "4 cm; wide"),
        (["Shift+Tab"], "1 cm"),
    ):
        press(*keys)
        type_keys(text)
    with_dialogs(lambda: press("Return"), lambda refusal: "own unit" in words_on(refusal) and refusal.reject())
    author.form.details.tolerance.setText("± 2,5 mm")
    press("Ctrl+Return")
    content = last(study).content
    assert (content.history, content.source_of_truth, content.tolerance) == ("Cough", "surgery", 2.5)
    assert sorted(last(study).accepted) == ["4 cm", "wide"]
    author.edit(last(study).id)
    author.form.answer.setText("10 mm")
    press("Ctrl+Return")
    assert last(study).accepted == ()


def test_choice_does_not_stick_and_leaving_it_keeps_yes_closed(study, author):
    click(author, "Choice")
    type_keys("Which?")
    press("Return")
    write("*one", "two")
    press("Return")
    write()
    click(author, "Choice")
    click(author, "Open")
    write()
    assert [item["kind"] for item in study.items()] == ["choice", "closed", "closed"]


@pytest.mark.parametrize(("low", "why"), [(-2000, "set its modality"), (0, "not in them")])
def test_a_preset_that_does_nothing_says_why(tmp_path, open_window, low, why):
    voxels = np.linspace(low, 9000, 800).astype(np.int16).reshape(20, 20, 2)
    with make_project(tmp_path, rows=[]) as project:
        project.import_paths(write_nifti(tmp_path / "a.nii", voxels))
        author, said = open_window(project.path, "author").view.workspace, []
        author.session.said.connect(said.append)
        author.viewer.setFocus()
        press("2")
        assert why in said[-1]


@pytest.mark.parametrize(("typed", "then"), [("3", "Ctrl+Return"), ("12", "Ctrl+L"), ("20", "Ctrl+L")])
def test_a_typed_number_of_frames_holds_without_return(study, author, typed, then):
    type_keys("Is it round?")
    press("Return")
    type_keys("yes")
    scroll(author.viewer, -10)
    press("Ctrl+Shift+R")
    scroll(author.viewer, 20)
    press("Ctrl+Shift+R")
    named(author, "Frames").setFocus()
    type_keys(typed)
    press(then)
    if not study.items():
        press("Ctrl+Return")
    assert len(last(study).content.views[0].slices) == int(typed)
