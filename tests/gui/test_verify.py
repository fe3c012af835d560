import gc
import threading
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QApplication

from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.reviews import Verdict
from medqa_studio.project import workflows_of

from support.copies import edit
from support.projects import items_of, make_project
from support.window import click, press, type_text, with_dialogs, words_on


def statuses(project):
    return [item["status"] for item in project.items()]


def test_each_verdict_is_in_the_file_before_the_next_item(project, open_window):
    verify = open_window(project.path, "verify").view.workspace
    press("Return")
    assert statuses(project)[0] == "verified"
    assert verify.card.question.text() == "Which side is affected?"


def test_undo_returns_to_the_item_and_redo_repeats_the_verdict(project, open_window):
    verify = open_window(project.path, "verify").view.workspace
    press("Return", "Return", "Ctrl+Z")
    assert (verify.item.number, statuses(project)[:2]) == (2, ["verified", "unverified"])
    press("Ctrl+Shift+Z")
    assert statuses(project)[:2] == ["verified", "verified"]


def test_the_queue_resumes_after_the_last_verdict_and_comes_back_to_what_was_skipped(project, open_window):
    first = open_window(project.path, "verify")
    press("Right", "Return")
    first.close()
    verify = open_window(project.path, "verify").view.workspace
    assert verify.item.number == 3
    press("Return", "Return")
    assert verify.item.number == 1


def test_a_rejection_takes_its_reason_and_comment(project, workflows, open_window):
    open_window(project.path, "verify")
    press("/")
    type_text("exposed <b>twice</b>")
    press("Return", "X", "Return", "Esc")
    assert statuses(project)[0] == "unverified"
    press("X", "P")
    (review,) = items_of(workflows)[0].reviews
    assert (review.verdict, review.reason, review.comment) == ("reject", "poor-image", "exposed <b>twice</b>")


def test_a_pass_leaves_the_item_to_other_readers(project, open_window):
    verify = open_window(project.path, "verify").view.workspace
    press("S", "Return", "Return", "Return")
    assert verify.is_empty
    assert statuses(project)[0] == "unverified"
    assert workflows_of(project, "another").reviewing.resume().number == 1


def test_a_held_key_gives_no_second_verdict(project, open_window):
    window = open_window(project.path, "verify")
    press("Ctrl+5", "Ctrl+3")
    verdicts = [a for a in window.findChildren(QAction) if a.objectName().startswith(("verify.", "rule.", "reason."))]
    assert len(verdicts) > 15
    assert not any(action.autoRepeat() for action in verdicts)


def test_a_lone_author_is_told_and_offered_the_setting(project, workflows, open_window):
    for item in items_of(workflows):
        workflows.authoring.save(replace(Draft.of(item), content=replace(item.content, question=f"{item.number}?")))
    verify = open_window(project.path, "verify", reader="LEAD").view.workspace
    assert "You wrote or edited the 4 items left" in words_on(verify)
    click(verify, "Let authors verify")
    press("Return")
    assert statuses(project)[0] == "verified"


def test_a_verdict_is_refused_if_the_item_changed_behind_the_screen(project, workflows, open_window):
    verify = open_window(project.path, "verify").view.workspace
    item = items_of(workflows)[0]
    workflows.authoring.save(replace(Draft.of(item), content=replace(item.content, answer="no")))
    messages = []
    with_dialogs(lambda: press("Return"), lambda box: (messages.append(box.text()), box.accept()))
    assert "changed elsewhere" in messages[0]
    assert (statuses(project)[0], verify.card.reference.text()) == ("unverified", "no")


def test_text_that_looks_like_markup_is_shown_as_typed(tmp_path, open_window):
    row = {"image": "a.png", "question": "Is it <b>big</b> &amp; round?", "answer": "<5 mm"}
    with make_project(tmp_path, [row]) as project:
        card = open_window(project.path, "verify").view.workspace.card
    assert (card.question.text(), card.reference.text()) == (row["question"], row["answer"])
    assert card.question.textFormat() == card.reference.textFormat() == Qt.TextFormat.PlainText


@pytest.mark.parametrize(("number", "keys", "answer"), [(1, ["N"], "no"), (4, ["C"], "kidney"), (2, [], "both")])
def test_a_blind_reader_answers_before_the_reference_shows(project, workflows, open_window, number, keys, answer):
    workflows.library.remove([item.id for item in items_of(workflows) if item.number != number])
    workflows.study.configure({"blind": True})
    verify = open_window(project.path, "verify").view.workspace
    press("Return")
    assert (verify.card.reference.text(), statuses(project)) == ("", ["unverified"])
    if not keys:
        type_text(answer)
    press(*keys or ["Return"])
    assert items_of(workflows)[0].content.answer in verify.card.reference.text()
    assert [(each.reader, each.text) for each in items_of(workflows)[0].blind_answers] == [("reader-b", answer)]
    press("Return")
    assert statuses(project) == ["verified"]


def test_a_blind_reader_sees_the_severe_level_first(project, workflows, open_window):
    workflows.library.remove([item.id for item in items_of(workflows)[1:]])
    workflows.degrading.plan(ItemFilter(), ["gaussian_noise"])
    workflows.study.configure({"blind": True})
    canvas = open_window(project.path, "verify").view.workspace.viewer.canvas
    seen = []
    for key in "NYY":
        seen.append(canvas.picture.astype(float))
        press(key)
    errors = [np.abs(picture - canvas.picture).mean() for picture in seen]
    assert errors[0] > errors[1] > errors[2] == 0
    assert {(a.level, a.text) for a in items_of(workflows)[0].blind_answers} == {(2, "no"), (1, "yes"), (0, "yes")}


def test_others_verdicts_are_seen_only_by_the_tie_breaker(project, workflows, open_window):
    workflows.library.remove([item.id for item in items_of(workflows)[1:]])
    workflows.study.configure({"readers": 3})
    workflows_of(project, "ann").reviewing.review(items_of(workflows)[0], Verdict.ACCEPT)
    workflows_of(project, "bo").reviewing.review(items_of(workflows)[0], Verdict.REJECT, "ambiguous", "which bone?")
    window = open_window(project.path, "verify")
    assert "which bone?" not in words_on(window)
    press("Return")
    assert statuses(project) == ["conflict"]
    click(window, "Settle the disagreements")
    assert "rejected (ambiguous, which bone?)" in words_on(window)
    press("X", "M")
    assert (statuses(project), len(project.items()[0]["reviews"])) == (["rejected"], 3)


def test_undo_passes_over_a_blind_answer(project, workflows, open_window):
    workflows.library.remove([item.id for item in items_of(workflows)[1:]])
    workflows.study.configure({"blind": True})
    window = open_window(project.path, "verify")
    press("N", "Ctrl+Z")
    assert "cannot be taken back" in window.status.text()
    press("Return", "Ctrl+Z")
    assert (statuses(project), [each.text for each in items_of(workflows)[0].blind_answers]) == (["unverified"], ["no"])


def test_a_fifth_picture_is_seen_before_the_item_is_accepted(project, workflows, open_window):
    first, *others = items_of(workflows)
    edit(workflows, first, views=(*first.content.views * 4, *others[-1].content.views))
    verify = open_window(project.path, "verify").view.workspace
    press("Return")
    assert (statuses(project)[0], verify.viewer.state.position) == ("unverified", 4)
    press("Return")
    assert statuses(project)[0] == "verified"


def test_a_comment_waits_for_its_item_and_can_follow_the_verdict(project, workflows, open_window):
    open_window(project.path, "verify")
    press("/")
    type_text("faint")
    press("Return", "Right", "Left", "Return", "Left", "/", "End")
    type_text(" line")
    press("Return")
    assert [(review.verdict, review.comment) for review in items_of(workflows)[0].reviews] == [("accept", "faint line")]


def test_a_repeat_that_x11_sends_as_a_release_and_a_press_is_no_second_verdict(project, open_window):
    window = open_window(project.path, "verify")

    def stroke(kind, time):
        event = QKeyEvent(kind, Qt.Key.Key_Shift, Qt.KeyboardModifier.NoModifier, 36, 0, 0)
        event.setTimestamp(time)
        QApplication.sendEvent(window.windowHandle(), event)

    accept = window.findChild(QAction, "verify.accept")
    for pressed_again_at, expected in ((100, "unverified"), (180, "verified")):
        stroke(QEvent.Type.KeyRelease, 100)
        stroke(QEvent.Type.KeyPress, pressed_again_at)
        accept.trigger()
        assert statuses(project)[0] == expected


def test_undo_gives_the_comment_back(project, open_window):
    verify = open_window(project.path, "verify").view.workspace
    press("/")
    type_text("faint")
    press("Return", "Return", "Ctrl+Z")
    assert verify.comment.text() == "faint"


def test_a_comment_begun_on_a_hidden_item_is_about_the_one_before_and_no_answer(project, workflows, open_window):
    workflows.library.remove([item.id for item in items_of(workflows) if item.content.has_one_right_answer])
    workflows.study.configure({"blind": True})
    verify = open_window(project.path, "verify").view.workspace
    first = verify.item.id
    press("Ctrl+Return", "Return", "/")
    type_text("name in corner")
    press("Return")
    assert [review.comment for review in workflows.library.item(first).reviews] == ["name in corner"]
    press("Right", "Ctrl+Shift+S")
    (second,) = (item for item in items_of(workflows) if item.id != first)
    assert ([review.verdict for review in second.reviews], len(second.blind_answers)) == (["pass"], 0)


def test_pictures_do_not_pile_up_while_the_workers_are_busy(tmp_path, open_window):
    rows = [{"image": f"{n}.png", "question": "Is it normal?", "answer": "no"} for n in range(20)]
    with make_project(tmp_path, rows) as project:
        verify = open_window(project.path, "verify").view.workspace
        go_on, stacks = threading.Event(), weakref.WeakSet()
        for _ in range(2):
            verify.session.background().ask(go_on.wait, lambda _: None)
        for _ in range(15):
            stacks.add(verify.viewer.state.own.stack)
            press("Return")
        gc.collect()
        kept = len(stacks)
        go_on.set()
        assert kept < 8
