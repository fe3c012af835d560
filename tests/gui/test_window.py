import sys
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QLineEdit, QSlider, QWidget

from medqa_studio.bundled import resource_json
from medqa_studio.domain.errors import Cancelled, StudioError
from medqa_studio.gui import errors, preferences
from medqa_studio.gui import window as main_window
from medqa_studio.gui.dialogs import backups, packets
from medqa_studio.gui.jobs import JobDialog, after_a_pause, run_job
from medqa_studio.gui.project_view import WORKSPACES
from medqa_studio.gui.widgets import dialogs

from support.copies import opened, packet_for
from support.projects import items_of, make_project
from support.window import click, confirming, named, press, with_dialogs, words_on


def unnamed_controls(window):
    kinds = QAbstractButton, QLineEdit, QComboBox, QSlider, QAbstractItemView
    controls = [each for each in window.findChildren(QWidget) if isinstance(each, kinds) and each.isVisible()]
    ours = [each for each in controls if not isinstance(each.parent(), kinds)]
    return [each for each in ours if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))]


def test_the_demo_has_something_in_every_workspace_with_every_control_named(open_window):
    window = open_window()
    window.commands["project.demo"].trigger()
    for number, name in enumerate(WORKSPACES, 1):
        press(f"Ctrl+{number}")
        assert (window.view.name, window.view.workspace.is_empty) == (name, False)
        assert unnamed_controls(window) == []
        assert window.width() <= 1366
    assert "near copy" in words_on(window)


def test_every_workspace_of_an_empty_project_says_what_to_do_next(tmp_path, open_window):
    with make_project(tmp_path, rows=[]) as project:
        window = open_window(project.path)
    for number in range(1, 8):
        press(f"Ctrl+{number}")
        assert window.view.workspace.is_empty
        assert any(step.isVisible() for step in window.view.workspace.empty.findChildren(QAbstractButton))


def test_a_new_project_asks_for_the_reader_and_is_then_recent(tmp_path, open_window, monkeypatch):
    monkeypatch.setattr(main_window, "choose_new_file", lambda *_: tmp_path / "new.medqa")
    window = open_window(reader=None)

    def give_name(dialog):
        confirming(dialog)
        assert "needs a name" in words_on(dialog)
        named(dialog, "Your name").setText("  Reader  C ")
        confirming(dialog)

    with_dialogs(lambda: press("Ctrl+N"), give_name)
    assert (window.session.project.reader, window.windowTitle()) == ("Reader C", "new – MedQA Studio")
    press("Ctrl+W")
    assert str(tmp_path) in words_on(window)


def test_a_file_that_is_no_project_leaves_the_open_one_open(project, tmp_path, open_window):
    window = open_window(project.path)
    (tmp_path / "notes.medqa").write_text("not a database" * 100)
    with pytest.raises(StudioError, match=r"notes\.medqa"):
        window.open_project(tmp_path / "notes.medqa")
    assert window.session.project.path == project.path


def test_a_packet_goes_out_is_read_and_comes_back(project, tmp_path, open_window, monkeypatch):
    names = iter([tmp_path / "packet.medqa", tmp_path / "back.medqa"])
    monkeypatch.setattr(packets, "choose_new_file", lambda *_: next(names))
    monkeypatch.setattr(packets, "choose_files", lambda *_: [tmp_path / "back.medqa"])

    def address(dialog):
        named(dialog, "For").setText("Reader Z")
        confirming(dialog)

    def merge(dialog):
        assert "Reader Z" in named(dialog, "What it will add").text()
        confirming(dialog)

    lead = open_window(project.path, reader="lead")
    with_dialogs(lead.commands["study.packet"].trigger, address)
    reader = open_window(tmp_path / "packet.medqa", reader=None)
    assert (reader.view.name, reader.session.project.reader) == ("verify", "Reader Z")
    press(*["Return"] * 4)
    with_dialogs(lambda: click(reader.view.workspace, "Send back"), lambda told: told.reject())
    with_dialogs(lead.commands["study.merge"].trigger, merge)
    assert {(item["status"], item["reviews"][0]["reader"]) for item in project.items()} == {("verified", "Reader Z")}


def test_settings_and_guidelines(project, workflows, open_window):
    def settings(dialog):
        named(dialog, "Undisputed answers to audit").setValue(25)
        named(dialog, "Synonyms").setPlainText("GGO = hazy opacity\nalone")
        confirming(dialog)

    def write(dialog):
        named(dialog, "Guidelines").setPlainText("Left is the patient’s.")
        confirming(dialog)

    def edit(dialog):
        click(dialog, "Edit")
        dialog.reject()

    open_window(project.path)
    with_dialogs(lambda: press("Ctrl+,"), settings)
    with_dialogs(lambda: press("F3"), edit, write)
    assert (workflows.study.settings().audit_size, workflows.study.synonyms()) == (25, [["GGO", "hazy opacity"]])
    assert workflows.study.guidelines() == "Left is the patient’s."


def test_the_key_sheet_lists_every_key(open_window):
    open_window()
    shown = []
    with_dialogs(lambda: press("F1"), lambda sheet: (shown.append(words_on(sheet)), sheet.reject()))
    entries = [entry for group in resource_json("actions.json").values() for entry in group.values()]
    assert [entry for entry in entries if "keys" in entry and entry["label"].rstrip("…") not in shown[0]] == []


def test_theme_and_text_size_change_in_place_and_are_remembered(project, open_window):
    window = open_window(project.path, "verify")
    points = QApplication.font().pointSizeF()
    window.commands["view.theme"].trigger()
    window.commands["view.text"].trigger()
    assert QApplication.palette().window().color().lightness() > 200
    assert QApplication.font().pointSizeF() > points
    assert window.view.name == "verify"
    assert open_window().commands["view.theme"].text() == "Dark theme"


def test_a_long_job_leaves_the_window_live_and_can_be_cancelled(open_window):
    window, pause = open_window(), threading.Event()

    def endless(progress):
        while True:
            progress("Working", 1, 2)
            pause.wait(0.01)

    after_a_pause(window, 200, lambda: window.findChild(JobDialog).reject()).start()
    with pytest.raises(Cancelled):
        run_job(window, "A job", endless)


def test_the_log_has_the_fault_but_not_its_message(tmp_path):
    try:
        (tmp_path / "Planted Patient.dcm").read_bytes()
    except OSError as error:
        errors.log_fault(error)
    assert "FileNotFoundError" in errors.log_text()
    assert "Planted" not in errors.log_text()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open file be deleted")
def test_a_project_that_was_deleted_while_open_is_rescued_on_closing(project, tmp_path, open_window, monkeypatch):
    monkeypatch.setattr(backups, "choose_new_file", lambda *_: tmp_path / "rescued.medqa")
    window = open_window(project.path, "verify")
    press("Return")
    project.path.unlink()
    with_dialogs(window.close_project, confirming)
    with opened(tmp_path / "rescued.medqa") as workflows:
        assert items_of(workflows)[0].status == "verified"


def test_a_project_opens_in_the_workspace_where_it_was_left(project, open_window):
    open_window(project.path, "verify").close()
    assert open_window(project.path).view.name == "verify"


def test_a_packet_is_cut_by_several_categories(project, tmp_path, open_window, monkeypatch):
    monkeypatch.setattr(packets, "choose_new_file", lambda *_: tmp_path / "packet.medqa")

    def tick_two(dialog):
        named(dialog, "For").setText("Reader Z")
        for category in named(dialog, "Categories or tags").menu().actions()[:2]:
            category.trigger()
        confirming(dialog)

    with_dialogs(open_window(project.path).commands["study.packet"].trigger, tick_two)
    with opened(tmp_path / "packet.medqa") as workflows:
        assert {item.content.answer for item in items_of(workflows)} == {"chest x-ray", "left"}


def test_a_backup_is_kept_on_request(project, workflows, open_window):
    open_window(project.path).commands["project.backup"].trigger()
    assert len(workflows.backups.list()) == 1


@pytest.mark.parametrize(("keys", "confirms"), [([], False), (["Tab"], True), (["Right"], True), (["Tab"] * 2, False)])
def test_return_presses_the_button_that_the_user_went_to(open_window, keys, confirms):
    window, answers = open_window(), []

    def ask():
        answers.append(dialogs.confirm(window, "Erase it?", "It cannot be undone.", "Erase"))

    with_dialogs(ask, lambda _: press(*keys, "Return"))
    assert answers == [confirms]


@pytest.mark.parametrize(("keys", "readers"), [([], 2), (["Shift+Tab"] * 2, 1)])
def test_return_saves_a_form_unless_it_is_pressed_on_cancel(project, workflows, open_window, keys, readers):
    def change(dialog):
        named(dialog, "Readers who must agree on an item").setValue(2)
        press(*keys, "Return")

    with_dialogs(open_window(project.path).commands["study.settings"].trigger, change)
    assert workflows.study.settings().readers == readers


def test_sending_back_again_proposes_a_name_that_is_free(workflows, open_window, tmp_path):
    preferences.remember("folder", str(tmp_path))
    window = open_window(packet_for(workflows, "reader-b"))
    for _ in range(2):
        press("Return")
        with_dialogs(
            window.commands["study.send-back"].trigger, lambda files: files.accept(), lambda told: told.reject()
        )
    sent = {path.name for path in tmp_path.glob("Decisions*")}
    assert sent == {"Decisions of reader-b.medqa", "Decisions of reader-b (2).medqa"}


def test_quitting_leaves_no_list_without_its_model_for_qt_to_warn_of(project, open_window, qtbot):
    window = open_window(project.path, "library")
    qtbot.waitUntil(lambda: "Next:" in words_on(window))
    window.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert all(each.model() is not None for each in window.findChildren(QAbstractItemView))
