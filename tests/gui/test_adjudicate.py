import pytest
from PySide6.QtWidgets import QApplication

from medqa_studio.gui.dialogs import judge
from medqa_studio.gui.report.answers import AnswersPage
from medqa_studio.project import workflows_of

from support.judge_server import JudgeServer, verdict
from support.projects import add_run
from support.window import click, confirming, named, press, with_dialogs, words_on


@pytest.fixture
def disputed(project):
    for model in ("secret-model", "twin"):
        add_run(project, model, ["yes", "<i>sinistral</i>", "a roentgen plate", "B"], [1, 1, 1, 1])
    return project


def at_the_answer(window, text):
    """The two disputes weigh the same, so either may come first."""
    if window.view.workspace.case.text != text:
        press("Right")
    return window.view.workspace


def test_models_and_grades_are_hidden_until_the_ruling(disputed, open_window):
    window = open_window(disputed.path, "adjudicate")
    assert "secret-model" not in words_on(window)
    assert "Exact match:" not in words_on(window)
    press("P", "Left")
    assert "Given by secret-model, twin" in words_on(window)
    assert "Exact match:" in words_on(window)


def test_a_study_may_show_them_first(disputed, workflows, open_window):
    workflows.study.configure({"show-grades": True})
    assert "secret-model" in words_on(open_window(disputed.path, "adjudicate"))


def test_one_ruling_serves_every_run_and_can_be_undone(disputed, open_window):
    workspace = open_window(disputed.path, "adjudicate").view.workspace
    first = workspace.case.id
    press("P", "C")
    assert [run["adjudicated"]["overall"] for run in disputed.report()["runs"]] == [0.875, 0.875]
    press("Ctrl+Z", "Ctrl+Z")
    assert (workspace.case.id, len(disputed.disputes())) == (first, 2)


def test_an_answer_is_escaped_where_it_is_highlighted(disputed, open_window):
    label = at_the_answer(open_window(disputed.path, "adjudicate"), "<i>sinistral</i>").panel.answer
    assert "<i>" not in label.text()
    assert "underline'>sinistral" in label.text()


def test_a_wordy_answer_is_not_underlined_throughout(project, open_window):
    wordy = "Possibly left, though rotation, poor inspiration, overlying leads and clothing limit any firm opinion"
    add_run(project, "m", ["yes", wordy, None, "B"], [1, 1, 1, 1])
    shown = open_window(project.path, "adjudicate").view.workspace.panel.answer.text()
    assert (wordy in shown, "underline" in shown) == (True, False)


def test_a_ruling_can_add_an_accepted_answer(disputed, open_window):
    at_the_answer(open_window(disputed.path, "adjudicate"), "a roentgen plate")
    press("Shift+C")
    assert disputed.items()[2]["accepted_answers"] == ["a roentgen plate"]


def test_a_yes_or_no_item_takes_no_second_right_answer(project, open_window):
    add_run(project, "model", ["no", None, None, None], [1, 1, 1, 1])
    open_window(project.path, "adjudicate")
    press("Shift+C")
    assert (project.items()[0]["accepted_answers"], len(project.disputes())) == ([], 1)


def test_undoing_a_doubted_reference_brings_the_dispute_back(disputed, open_window):
    workspace = open_window(disputed.path, "adjudicate").view.workspace
    first = workspace.case.id
    press("W")
    assert len(disputed.disputes()) == 1
    press("Ctrl+Z")
    assert (workspace.case.id, len(disputed.disputes())) == (first, 2)


def test_the_judge_is_set_up_in_the_window_and_its_key_stays_out_of_the_file(disputed, open_window):
    window = open_window(disputed.path, "adjudicate")
    with JudgeServer(verdict("correct"), verdict("correct")) as server:

        def start(dialog):
            assert not dialog.confirm_button.isEnabled()
            named(dialog, "Server").setCurrentText(server.url)
            named(dialog, "Model").setCurrentText("referee")
            named(dialog, "Key").setText("sk-planted")
            assert "2 answers to send" in words_on(dialog)
            assert server.url in words_on(dialog)
            assert not server.requests
            confirming(dialog)

        with_dialogs(lambda: judge.ask_judge(window.session), start)
    assert len(server.requests) == 2
    assert all(any(g["grader"] == "judge:referee" for g in dispute["grades"]) for dispute in disputed.disputes())
    assert b"sk-planted" not in disputed.path.read_bytes()


def test_an_items_answers_are_ruled_together_on_a_picture_that_stays(project, open_window):
    add_run(project, "a", [None, "sinistral", "a roentgen plate", None])
    add_run(project, "b", [None, "larboard", None, None])
    window = open_window(project.path, "adjudicate")
    workspace = window.view.workspace
    state = workspace.viewer.state
    assert all(words in words_on(window) for words in ("ANSWER 1 OF 2", "sinistral", "larboard"))
    press("C")
    assert all(words in words_on(window) for words in ("ANSWER 2 OF 2", "✓"))
    assert workspace.viewer.state is state
    press("I")
    assert (workspace.case.text, "larboard" in words_on(window)) == ("a roentgen plate", False)


def choose(choice, label):
    place = next(n for n in range(choice.count()) if choice.itemText(n).startswith(label))
    choice.setCurrentIndex(place)
    choice.activated.emit(place)


def test_the_queue_is_filtered_and_routine_disputes_come_only_when_asked_for(project, open_window):
    add_run(project, "a", ["There is a fracture.", "sinistral", "a roentgen plate", None])
    window = open_window(project.path, "adjudicate")
    workspace = window.view.workspace
    assert "0 done · 2 to go" in workspace.header.count.text()
    choose(named(window, "Category"), "Modality")
    assert workspace.case.text == "a roentgen plate"
    press("C")
    click(window, "Show all")
    assert workspace.case.text == "sinistral"
    press("C")
    assert "No dispute needs you" in words_on(window)
    click(window, "Look at the routine ones")
    assert workspace.case.text == "There is a fracture."


def test_the_answers_page_gives_a_run_only_its_own_score(project, open_window):
    add_run(project, "scored", ["yes", None, None, None], [1])
    add_run(project, "unscored", ["yes", None, None, None])
    page = AnswersPage(open_window(project.path, "library").session)
    graded = workflows_of(project).adjudicating.graded_answers()
    page.show()
    shown = []
    for run in graded.runs:
        page.show_runs({run.model: graded.answers[run.id]}, ())
        QApplication.processEvents()
        shown.append("OWN SCORE" in words_on(page))
    assert shown == [True, False]
