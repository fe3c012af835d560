"""Starting the program."""

import builtins
import gc
import signal
import sys
from builtins import __import__ as plain_import
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from medqa_studio.gui import theme
from medqa_studio.gui.errors import guarded, report_uncaught
from medqa_studio.project import Project


class _FinderOpens(QObject):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def __init__(self, parent: QObject, open_project: Callable[[Path], object]) -> None:
        super().__init__(parent)
        self._open_project = open_project

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            path = Path(event.file())
            guarded(lambda: self._open_project(path))()
        return False


def run(project: Project | Path | None, reader: str | None, workspace: str | None) -> int:
    """`reader` works on every project that the window opens. One that is open already has its own."""
    # PySide's own importer reads the source of every module, to look for a feature that we do not use.
    builtins.__import__ = plain_import
    from medqa_studio.gui.window import MainWindow

    app = QApplication(sys.argv[:1])
    app.setApplicationName("MedQA Studio")
    app.setDesktopFileName("medqa-studio")
    app.setWindowIcon(theme.app_icon())
    theme.apply_theme(app)
    sys.excepthook = report_uncaught
    # Every decision is committed already, so Ctrl+C may simply end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow(reader)
    sys.excepthook = window.report_fault
    if sys.platform == "darwin":
        app.installEventFilter(_FinderOpens(window, window.open_project))
    if isinstance(project, Project):
        guarded(lambda: window.show_project(project, workspace))()
    window.show()
    if isinstance(project, Path):
        # The question of who is reading needs a window behind it.
        guarded(lambda: window.open_project(project, workspace))()
    window.activateWindow()
    gc.freeze()
    gc.enable()
    return app.exec()
