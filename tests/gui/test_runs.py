"""Importing answers after a preview, and asking a model, in the real window."""

import threading

from PySide6.QtWidgets import QApplication

from medqa_studio.endpoint.server import Endpoint
from medqa_studio.gui.asking.activity import AskingActivity
from medqa_studio.gui.dialogs.run_import import import_run_file
from medqa_studio.project import workflows_of

from support.judge_server import JudgeServer, prose
from support.projects import ROWS, make_project, write_table
from support.window import click, confirming, named, press, with_dialogs, words_on


def test_the_preview_ties_by_hand_and_names_the_model(open_window, tmp_path, qtbot):
    twins = [{"image": f"{name}.png", "question": "Is it normal?", "answer": "no"} for name in "ab"]
    rows = [{"question": question, "pred": "yes"} for question in ("Is it normal?", ROWS[0]["question"])]
    with make_project(tmp_path, [*ROWS, *twins]) as project:
        window = open_window(project.path)

        def previewing(dialog):
            assert named(dialog, "How the answers were tied").item(0, 0).text() == "Not tied: several items fit"
            assert dialog.confirm_button.text() == "Import 1 answer"
            named(dialog, "Model").selectAll()
            qtbot.keyClicks(named(dialog, "Model"), "Seer")
            click(dialog, "Tie by hand")
            confirming(dialog)

        def tying(dialog):
            qtbot.waitUntil(lambda: QApplication.activeWindow() is dialog)
            press("Down", "Return")

        with_dialogs(
            lambda: import_run_file(window.session, write_table(tmp_path / "run.csv", rows)), previewing, tying
        )
        found = [(row["model"], row["item"], row["tied_by"]) for row in workflows_of(project).runs.answers()]
        assert found == [("Seer", project.items()[5]["id"], "person"), ("Seer", project.items()[0]["id"], "text")]


def test_a_name_given_in_the_preview_holds_for_each_of_the_models_conditions(open_window, project, tmp_path, qtbot):
    rows = [{"question": ROWS[0]["question"], "pred": "yes", "condition": saw} for saw in ("real", "blank")]
    window = open_window(project.path)

    def previewing(dialog):
        named(dialog, "Model").selectAll()
        qtbot.keyClicks(named(dialog, "Model"), "Seer")
        confirming(dialog)

    with_dialogs(lambda: import_run_file(window.session, write_table(tmp_path / "run.csv", rows)), previewing)
    assert [run.title for run in workflows_of(project).runs.all()] == ["Seer", "Seer (no-image)"]


def test_a_model_is_tried_and_then_asked_while_the_reader_works(open_window, project, qtbot, monkeypatch):
    monkeypatch.setattr(Endpoint, "is_local", False)
    monkeypatch.setattr("keyring.get_password", lambda *_: None)
    window, go_on = open_window(project.path, "verify"), threading.Event()

    def asking(dialog):
        named(dialog, "Key").setText("for-another-address")
        named(dialog, "Server").setCurrentText(server.url)
        click(dialog, "List its models")
        qtbot.waitUntil(lambda: "4 requests to send" in words_on(dialog), timeout=20_000)
        assert not dialog.confirm_button.isEnabled()
        click(dialog, "I may send")
        click(dialog, "Try one item")
        assert "The model said: yes" in words_on(dialog)
        confirming(dialog)

    with JudgeServer(prose("yes"), lambda _: go_on.wait(60) and prose("left")) as server:
        with_dialogs(lambda: window.session.trigger("study.ask"), asking)
        press("Return")
        assert project.items()[0]["status"] == "verified"
        go_on.set()
        qtbot.waitUntil(lambda: not AskingActivity.of(window.session).is_running, timeout=20_000)
    assert "seer gave 4 answers." in words_on(window)
    assert [request.headers.get("authorization") for request in server.requests] == [None] * 4
    press("Ctrl+1")
    assert AskingActivity.of(window.session)
    press("Ctrl+5")
    assert "seer gave" not in words_on(window)
