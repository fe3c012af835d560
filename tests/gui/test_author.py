import pytest
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from medqa_studio.domain.views import Shape
from medqa_studio.project import workflows_of
from medqa_studio.workflows.image_search import ImageFilter

from support.projects import accept_all, items_of, make_project, write_table
from support.window import click, confirming, drag, named, press, type_text, with_dialogs, words_on


@pytest.fixture
def author(project, open_window):
    return open_window(project.path, "author").view.workspace


def write(question, answer):
    type_text(question)
    press("Return")
    type_text(answer)
    press("Return")


def test_questions_are_written_one_after_another_without_the_mouse(project, author):
    write("Is it big?", "no")
    press("Ctrl+PgDown")
    write("What is 1 of 5?", "a mass")
    written = [(i["question"], i["answer"], i["kind"], i["image"], i["split"]) for i in project.items()[4:]]
    assert written == [
        ("Is it big?", "no", "closed", "a.png", "test"),
        ("What is 1 of 5?", "a mass", "open", "b.png", "test"),
    ]
    press("Ctrl+Z")
    assert len(project.items()) == 5


def test_a_choice_question(project, author):
    type_text("Which lobe?")
    click(author, "Choice")
    press("Return")
    for option in ("upper", "*middle", "lower", ""):
        type_text(option)
        press("Return")
    item = project.items()[-1]
    assert (item["kind"], item["options"], item["answer"]) == ("choice", ["upper", "middle", "lower"], "middle")


def test_a_starter_sets_the_category_and_leaves_its_blank_to_type_over(project, author):
    press("Ctrl+K", *["Down"] * 4, "Right", "Return")
    author.window().activateWindow()
    QApplication.processEvents()
    type_text("a nodule")
    press("Return")
    type_text("yes")
    press("Ctrl+Return")
    assert [project.items()[-1][key] for key in ("question", "categories")] == ["Is there a nodule?", ["presence"]]


def test_chinese_comes_through_an_input_method(project, author):
    for field, text in ((author.form.question, "肺部有结节吗？"), (author.form.answer, "有，é")):
        field.setFocus()
        QApplication.sendEvent(field, QInputMethodEvent("fei", []))
        committed = QInputMethodEvent()
        committed.setCommitString(text)
        QApplication.sendEvent(field, committed)
    press("Ctrl+Return")
    assert [project.items()[-1][key] for key in ("question", "answer")] == ["肺部有结节吗？", "有，é"]


def test_a_draft_is_in_the_file_without_any_closing(project, author, open_window, qtbot):
    type_text("Half a quest")
    qtbot.waitUntil(lambda: workflows_of(project, "reader-b").authoring.kept_draft() is not None)
    assert open_window(project.path, "author").view.workspace.form.question.text() == "Half a quest"


def test_typing_is_not_lost_to_another_item_unasked(project, author):
    type_text("Half a quest")
    with_dialogs(lambda: author.session.edit_item(project.items()[0]["id"]), lambda question: question.reject())
    assert author.form.question.text() == "Half a quest"


def test_advice_and_earlier_answers_appear_while_typing(author, qtbot):
    type_text("Is there a fractured?")
    press("Return")
    type_text("che")
    qtbot.waitUntil(lambda: author.form.answer.completer().model().stringList() == ["chest x-ray"])
    qtbot.waitUntil(lambda: "Item 1 asks nearly the same" in author.advice.text())
    assert "yes/no question" in author.advice.text()


def test_saving_an_untouched_item_keeps_it_verified(tmp_path, open_window):
    with make_project(
        tmp_path, [{"image": "a.png", "question": "Two\r\nlines,\u00a0odd  spaces?", "answer": "a\nb"}]
    ) as project:
        accept_all(workflows_of(project))
        open_window(project.path).session.edit_item(project.items()[0]["id"])
        press("Ctrl+Return")
        assert project.items()[0]["status"] == "verified"


def test_marks_are_kept_as_geometry(workflows, author):
    press("Ctrl+B")
    drag(author.viewer.canvas, (0.25, 0.25), (0.5, 0.75))
    author.form.setFocus()
    write("What is boxed?", "bone")
    (mark,) = items_of(workflows)[-1].content.views[0].marks
    assert mark.shape is Shape.BOX
    assert [*mark.points[0], *mark.points[2]] == pytest.approx([0.25, 0.25, 0.5, 0.75], abs=0.01)
    write("Is the liver large?", "no")
    assert items_of(workflows)[-1].content.views[0].marks == ()


def test_an_item_with_two_pictures(workflows, author):
    def pick_the_second(dialog):
        named(dialog, "Search").setText("b.png")
        confirming(dialog)

    with_dialogs(lambda: click(author, "Add a picture"), pick_the_second)
    author.form.setFocus()
    write("Which is later?", "the second")
    assert [view.image for view in items_of(workflows)[-1].content.views] == workflows.library.image_ids()[:2]


def test_a_paraphrase_is_linked_to_its_original(project, author):
    author.edit(project.items()[0]["id"])
    click(author, "Paraphrase")
    type_text("Is a bone broken?")
    press("Ctrl+Return")
    assert [project.items()[-1][key] for key in ("paraphrase_of", "answer")] == [project.items()[0]["id"], "yes"]


def test_the_history_shows_a_change_and_restores(project, author):
    item_id = project.items()[1]["id"]
    author.edit(item_id)
    author.form.answer.setText("right")
    press("Ctrl+Return")
    author.edit(item_id)

    def restore_the_first(dialog):
        assert "line-through'>left" in dialog.answer.text()
        assert "item 2" in words_on(dialog)
        dialog.table.selectRow(1)
        confirming(dialog)

    with_dialogs(lambda: press("Ctrl+H"), restore_the_first)
    assert project.items()[1]["answer"] == "left"


@pytest.mark.parametrize("key", ["Return", "Ctrl+Return", "Ctrl+Shift+Return"])
def test_suggestions_leave_with_their_question_and_take_no_letter_of_the_next(project, author, qtbot, key):
    type_text("What is it?")
    press("Return")
    type_text("che")
    qtbot.waitUntil(lambda: QApplication.activePopupWidget() is not None)
    press(key)
    assert QApplication.activePopupWidget() is None
    write("Which organ?", "liver")
    written = [(item["question"], item["answer"]) for item in project.items()[4:]]
    assert written == [("What is it?", "che"), ("Which organ?", "liver")]


def test_the_next_image_is_the_next_in_the_library(project, workflows, open_window, tmp_path):
    sheet = write_table(tmp_path / "labels.csv", [{"image": "c.png", "patient": "7", "findings": "Mass"}])
    project.import_labels(sheet)
    listed = workflows.library.find_images(ImageFilter())
    assert listed != workflows.library.image_ids()
    open_window(project.path, "author")
    for number in range(3):
        write(f"What is finding {number}?", "none")
        press("Ctrl+PgDown")
    assert [item.content.views[0].image for item in items_of(workflows)[4:]] == listed
