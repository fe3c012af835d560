import os

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from medqa_studio.bundled import resource_path
from medqa_studio.gui import theme
from medqa_studio.gui.window import MainWindow

from support.window import words_on

# Without a screen, Qt on Windows finds none of the system's fonts, and warns.
os.environ.setdefault("QT_QPA_FONTDIR", str(resource_path("style/fonts")))


@pytest.fixture(autouse=True)
def no_dialog_waits_for_ever(qapp):
    """An unexpected message fails its test, where it would hang the run."""
    unanswered = []

    def close_any():
        if dialog := QApplication.activeModalWidget():
            unanswered.append(words_on(dialog))
            dialog.reject()

    timer = QTimer(interval=90_000, timeout=close_any)
    timer.start()
    yield
    timer.stop()
    assert not unanswered


@pytest.fixture
def open_window(qtbot, qapp):
    """Opens the real window on a project's file, or on the start page."""
    theme.apply_theme(qapp)

    def opened(path=None, workspace=None, reader="reader-b"):
        window = MainWindow(reader)
        qtbot.addWidget(window)
        window.resize(1366, 768)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        if path:
            window.open_project(path, workspace)
        qapp.processEvents()
        return window

    return opened
