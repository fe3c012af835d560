"""Driving the real window."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMainWindow, QWidget
from shiboken6 import isValid


def press(*keys):
    """Real key presses, such as "Return" or "Ctrl+Z", to whatever has the focus."""
    for key in keys:
        combination = QKeySequence(key)[0]
        QTest.keyClick(focused(), combination.key(), combination.keyboardModifiers())
        QApplication.processEvents()


def type_text(text):
    QTest.keyClicks(focused(), text)


def drag(canvas, start, end, button=Qt.MouseButton.LeftButton):
    """Between two points of the picture, given as shares of its size."""
    first, last = canvas.to_screen(start).toPoint(), canvas.to_screen(end).toPoint()
    QTest.mousePress(canvas, button, pos=first)
    QTest.mouseMove(canvas, last)
    QTest.mouseRelease(canvas, button, pos=last)


def focused():
    QApplication.processEvents()
    # On a slow computer a job shows its dialog, and afterwards no window manager hands the keyboard back.
    active, modal = QApplication.activeWindow(), QApplication.activeModalWidget()
    if not active or (modal and modal is not active):
        windows = (each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow))
        (modal or next(each for each in windows if each.isVisible())).activateWindow()
        QApplication.processEvents()
    widget = QApplication.activePopupWidget() or QApplication.focusWidget() or QApplication.activeWindow()
    assert widget, "no window has the keyboard"
    return widget


def named(parent, name):
    """The visible widget with this accessible name."""
    return next(
        widget for widget in parent.findChildren(QWidget) if widget.accessibleName() == name and widget.isVisible()
    )


def click(parent, label):
    buttons = [
        each for each in parent.findChildren(QAbstractButton) if each.isVisible() and each.text().startswith(label)
    ]
    buttons[0].click()
    QApplication.processEvents()


def words_on(parent):
    return "\n".join(label.text() for label in parent.findChildren(QLabel) if label.isVisible())


def with_dialogs(act, *answers):
    """Runs `act`, and gives each dialog that opens to the next of `answers`, which must close it."""
    waiting, failures, seen = list(answers), [], []

    def look():
        dialog = QApplication.activeModalWidget()
        if dialog is None or type(dialog).__name__ == "JobDialog" or any(dialog is each for each in seen):
            return
        seen.append(dialog)
        # Answered outside this timer's own slot, which would not fire again for a dialog within the dialog.
        QTimer.singleShot(0, lambda: answer(dialog))

    def answer(dialog):
        try:
            assert waiting, f"an unexpected dialog: {words_on(dialog)}"
            waiting.pop(0)(dialog)
            assert not dialog.isVisible(), f"the dialog stayed open: {words_on(dialog)}"
        except Exception as failure:
            failures.append(failure)
            dialog.reject()

    window, timer = QApplication.activeWindow(), QTimer(interval=5, timeout=look)
    timer.start()
    try:
        act()
        QApplication.processEvents()
    finally:
        timer.stop()
    if failures:
        raise failures[0]
    assert not waiting, "a dialog did not open"
    if window and isValid(window):  # on a slow computer it may have been a job's dialog
        window.activateWindow()
        QTest.qWaitForWindowActive(window)


def confirming(dialog):
    dialog.confirm_button.click()
