import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from medqa_studio.domain.images import Region
from medqa_studio.gui.dialogs import importing

from support.burned_text import NAME, captioned_project, with_text
from support.window import click, confirming, drag, press, with_dialogs, words_on


def opened(open_window, folder, texts, workspace):
    captioned_project(folder, texts).close()
    window = open_window(folder / "study.medqa", reader="lead")
    window.view.go(workspace)
    return window, window.session.workflows


def test_release_scans_and_one_key_masks_or_clears(open_window, tmp_path, qtbot):
    window, workflows = opened(open_window, tmp_path, [NAME, "PNEUMOTHORAX", "R", f"{NAME}3"], "release")
    ids = workflows.library.image_ids()

    def work_through(queue):
        qtbot.waitUntil(lambda: "TESTPATIENT" in queue.image_page.lines.item(0).text())
        press("C")
        qtbot.waitUntil(lambda: "gives away the answer of item 2" in words_on(queue))
        press("Ctrl+Z")
        assert "0.png" in words_on(queue)
        press("M")
        press("C", "M")

    with_dialogs(lambda: click(window, "Scan them"), work_through, confirming)
    assert [workflows.library.stack(image).frame(0).max() > 128 for image in ids] == [False, True, True, False]
    assert workflows.privacy.flagged_images() == []
    assert "burned-in text" not in words_on(window)


def test_boxes_are_moved_resized_added_and_removed(open_window, tmp_path):
    window, workflows = opened(open_window, tmp_path, [NAME], "library")

    def adjust(queue):
        editor = queue.image_page.editor
        drag(editor.canvas, (0.2, 0.17), (0.2, 0.17))
        press("Del")
        assert editor.boxes == []
        drag(editor.canvas, (72.5 / 288, 48.5 / 96), (143.5 / 288, 71.5 / 96))
        drag(editor.canvas, (0.4, 0.6), (0.4 + 36 / 288, 0.6))
        drag(editor.canvas, (180 / 288, 0.6), (216 / 288, 0.6))
        assert editor.boxes == [Region(108, 48, 216, 72)]
        queue.reject()

    with_dialogs(lambda: window.session.trigger("privacy.text"), adjust)
    assert len(workflows.privacy.flagged_images()) == 1


@pytest.mark.parametrize("key", ["C", pytest.param("M", marks=pytest.mark.slow)])
def test_a_stamp_is_settled_once_for_all_but_those_that_are_unticked(open_window, tmp_path, key):
    window, workflows = opened(open_window, tmp_path, [*["TEACHING ARCHIVE"] * 5, NAME], "library")
    ids = workflows.library.image_ids()

    def settle(queue):
        assert "same place on 6 images" in words_on(queue)
        sheet = queue.stamp_page.lines
        QTest.mouseClick(sheet.viewport(), Qt.MouseButton.LeftButton, pos=sheet.visualItemRect(sheet.item(0)).center())
        press(key)
        assert "5.png" in words_on(queue), "the odd one came first"
        queue.reject()

    with_dialogs(lambda: window.session.trigger("privacy.text"), settle, *[confirming] * (key == "M"))
    assert [image.id for image in workflows.privacy.flagged_images()] == ids[5:]
    assert [bool(workflows.library.image(image).masks) for image in ids] == [*[key == "M"] * 5, False]


def test_an_import_suggests_a_scan_and_author_shows_the_flag(open_window, tmp_path, qtbot):
    window, workflows = opened(open_window, tmp_path, ["R"], "library")
    with_text(NAME).save(tmp_path / "new.png")
    importing.import_paths(window.session, [tmp_path / "new.png"])
    qtbot.waitUntil(lambda: "Scan 2 images" in words_on(window))
    assert len(workflows.scanning.unscanned()) == 2
    with_dialogs(lambda: click(window, "Scan now"), lambda queue: queue.reject())
    qtbot.waitUntil(lambda: "Scan 2 images" not in words_on(window))
    window.session.write_about(workflows.library.image_ids()[-1])
    qtbot.waitUntil(lambda: "burned-in text" in words_on(window))


def test_a_box_over_the_middle_of_the_picture_is_never_masked_by_one_key(open_window, tmp_path):
    window, workflows = opened(open_window, tmp_path, [NAME, f"{NAME}2"], "library")

    def work_through(queue):
        press("M")
        drag(queue.image_page.editor.canvas, (0.6, 0.95), (0.4, 0.05))
        press("M")
        queue.reject()

    def decline(question):
        assert "text, or anatomy?" in words_on(question)
        press("Return")

    with_dialogs(lambda: window.session.trigger("privacy.text"), work_through, confirming, decline)
    assert [bool(workflows.library.image(image).masks) for image in workflows.library.image_ids()] == [True, False]


def test_menus_open_without_a_warning_from_qt_after_the_queue(open_window, tmp_path):
    window, _ = opened(open_window, tmp_path, [NAME], "library")
    with_dialogs(lambda: window.session.trigger("privacy.text"), lambda queue: queue.reject())
    click(window, "All steps")
    press("Esc")
    assert window.view.windowHandle() is None
