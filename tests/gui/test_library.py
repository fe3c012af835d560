import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPushButton, QTreeWidget

from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.items import Content, Kind
from medqa_studio.domain.reviews import Status, Verdict
from medqa_studio.domain.views import View
from medqa_studio.gui.dialogs import importing

from support.imaging import noise, write_dicom, write_series
from support.projects import items_of, write_items, write_table
from support.window import click, confirming, drag, named, press, type_text, with_dialogs, words_on


@pytest.fixture
def library(project, open_window, qtbot):
    workspace = open_window(project.path).view.workspace
    qtbot.waitUntil(lambda: workspace.filters.split.count() == 2)
    return workspace


def questions(library):
    return [library.items.entry(row).content.question for row in range(library.items.rowCount())]


@pytest.mark.parametrize(("typed", "found"), [("SIDE left", 1), ("#3", 1), ("a.png", 2), ("%", 0), ("' OR 1=1", 0)])
def test_search(library, qtbot, typed, found):
    press("Ctrl+F")
    type_text(typed)
    qtbot.waitUntil(lambda: not library.is_reading)
    assert len(questions(library)) == found


def test_filters_carry_counts(library, workflows, qtbot):
    workflows.reviewing.review(items_of(workflows)[2], Verdict.ACCEPT)
    library.refresh()
    status = library.filters.status
    qtbot.waitUntil(lambda: status.itemText(2) == "Verified (1)")
    status.setFocus()
    press("Down", "Down")
    qtbot.waitUntil(lambda: not library.is_reading)
    assert (status.value, questions(library)) == (Status.VERIFIED, ["What modality is this?"])


def test_many_are_tagged_and_moved_in_one_step_each(project, library):
    def tag(dialog):
        categories = dialog.findChild(QTreeWidget)
        categories.findItems("Size", Qt.MatchFlag.MatchExactly)[0].setCheckState(0, Qt.CheckState.Checked)
        named(dialog, "New tags").setText("hard, 骨")
        confirming(dialog)

    def move(dialog):
        named(dialog, "A new split").setText("Pilot")
        confirming(dialog)

    press("Ctrl+A")
    with_dialogs(lambda: press("Ctrl+T"), tag)
    with_dialogs(lambda: press("Ctrl+M"), move)
    assert {(*item["tags"], item["split"]) for item in project.items()} == {("hard", "骨", "pilot")}
    assert project.items()[0]["categories"] == ["presence", "size"]
    press("Ctrl+Z")
    assert {(*item["tags"], item["split"]) for item in project.items()} == {("hard", "骨", "test")}


def test_removing_is_undone(project, library):
    press("Down", "Del")
    assert len(project.items()) == len(questions(library)) == 3
    press("Ctrl+Z")
    assert len(questions(library)) == 4


def test_undoing_an_import_asks_first(project, open_window):
    window = open_window(project.path, reader="lead")
    with_dialogs(lambda: press("Ctrl+Z"), lambda question: question.reject())
    assert len(project.items()) == 4
    with_dialogs(lambda: press("Ctrl+Z"), confirming)
    assert "Bring in images" in words_on(window)


def test_a_flagged_image_is_masked_in_every_frame(project, workflows, library, tmp_path, qtbot):
    frames = np.full((3, 40, 60), 90, np.uint8)
    frames[:, :8, :30], frames[:, -1] = 250, 0
    project.import_paths(write_dicom(tmp_path / "echo.dcm", frames, Modality="US"))
    library.refresh()
    click(library, "Images")
    qtbot.waitUntil(lambda: library.images.rowCount() == 4)
    library.select(0)  # images of an exam come first
    qtbot.waitUntil(lambda: "May carry burned-in text" in words_on(library))

    def mask(dialog):
        drag(dialog.canvas, (0.55, 0.25), (-0.05, -0.05))
        click(dialog, "No identifying text")
        confirming(dialog)

    with_dialogs(lambda: click(library, "Mask text"), mask)
    stack = workflows.library.stack(workflows.library.image_ids()[-1])
    assert [stack.frame(number).max() for number in range(3)] == [90, 90, 90]
    assert workflows.privacy.flagged_images() == []


def test_unknown_columns_and_missing_images_are_asked_for(project, library, tmp_path, monkeypatch):
    write_items(tmp_path / "elsewhere", [{"image": "z.png", "question": "?"}])
    (tmp_path / "tables").mkdir()
    table = write_table(
        tmp_path / "tables" / "t.csv", [{"Zeichen": "z.png", "Was": "Wo?", "Soll": "links", "split": "test"}]
    )
    monkeypatch.setattr(importing, "choose_folder", lambda *_: tmp_path / "elsewhere")

    def map_columns(dialog):
        for role, column in (("image", "Zeichen"), ("question", "Was"), ("answer", "Soll")):
            named(dialog, f"Column for {role}").choose(column)
        confirming(dialog)

    with_dialogs(lambda: importing.import_paths(library.session, [table]), map_columns, confirming)
    assert [project.items()[-1][key] for key in ("image", "question", "answer")] == ["z.png", "Wo?", "links"]


def test_new_items_without_a_split_are_offered_one(project, library, tmp_path):
    table = write_items(tmp_path / "more", [{"image": "z.png", "question": "Where?", "answer": "left"}])

    def to_holdout(dialog):
        named(dialog, "A new split").setText("holdout")
        confirming(dialog)

    with_dialogs(
        lambda: importing.import_paths(library.session, [table]), lambda told: click(told, "Choose"), to_holdout
    )
    assert [item["split"] for item in project.items()] == ["test"] * 4 + ["holdout"]


def test_images_are_found_by_their_series_and_by_having_no_questions(project, library, tmp_path, qtbot):
    header = {"Modality": "MR", "PatientID": "ZX81942", "SeriesDescription": "t2_flair"}
    project.import_paths(write_series(tmp_path / "series", noise(3, 16, 16), **header))
    library.refresh()
    click(library, "Images")
    qtbot.waitUntil(lambda: "Patient 1 › Exam 1 › MR, axial T2 FLAIR" in words_on(library) and not library.is_reading)
    status = library.filters.status
    assert [status.itemText(n) for n in (1, 2)] == ["No questions yet (1)", "Unverified (3)"]
    for choice in (status, library.filters.word):
        library.filters.reset()
        qtbot.waitUntil(lambda: not library.is_reading and library.images.rowCount() == 4)
        choice.setFocus()
        press("Down")
        qtbot.waitUntil(lambda: not library.is_reading and library.images.rowCount() == 1)
    click(library, "Items")
    assert (len(questions(library)), library.filters.word.isVisible()) == (4, False)


def test_an_items_thumbnail_is_its_own_slice(project, workflows, library, tmp_path, qtbot):
    volume = np.zeros((5, 16, 16), np.int16)
    volume[0] = 100
    project.import_paths(write_series(tmp_path / "series", volume))
    workflows.authoring.save(Draft(Content("Bright?", "yes", Kind.CLOSED, (View(workflows.library.image_ids()[-1]),))))
    library.refresh()

    def grey():
        return library.items.index(4, 0).data(Qt.ItemDataRole.DecorationRole).pixmap(9).toImage().pixelColor(4, 4).red()

    qtbot.waitUntil(lambda: library.items.rowCount() == 5 and grey() > 250)


def test_the_library_takes_its_picture_away_when_the_study_turns_blind(project, workflows, open_window, qtbot):
    workflows.degrading.add_type(items_of(workflows)[0], "gaussian_blur", 0)
    window = open_window(project.path, "library")
    viewer = window.view.workspace.details.viewer
    qtbot.waitUntil(lambda: viewer.state is not None)
    window.session.workflows.study.configure({"blind": True})
    window.session.changed.emit()
    qtbot.waitUntil(lambda: viewer.state is None)


def test_rarer_actions_are_under_more(project, open_window, qtbot):
    window = open_window(project.path, "library")
    qtbot.waitUntil(lambda: window.view.workspace.details.viewer.state is not None)
    menu = next(each for each in window.findChildren(QPushButton) if each.isVisible() and each.text() == "More").menu()
    menu.popup(QPoint())
    next(entry for entry in menu.actions() if entry.text().startswith("Remove")).trigger()
    menu.close()
    assert len(project.items()) == 3
