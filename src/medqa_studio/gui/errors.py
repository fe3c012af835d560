"""Waiting for dialogs, showing failures, and a log that holds no patient data."""

import platform
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox
from shiboken6 import isValid

from medqa_studio.domain.errors import Cancelled, StudioError
from medqa_studio.folders import data_folder
from medqa_studio.gui.wording import without_flags

_LARGEST_LOG = 200_000


def guarded(handler: Callable[[], object]) -> Callable[..., None]:
    """Returns a slot that takes no arguments, and shows a refusal to the user instead of printing it."""

    def slot(*_: object) -> None:
        try:
            handler()
        except Cancelled:
            pass
        except StudioError as error:
            show_message(str(error))

    return slot


def show_message(text: str) -> None:
    box = QMessageBox(QApplication.activeWindow())
    box.setWindowTitle("MedQA Studio")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(without_flags(text))
    box.addButton("OK", QMessageBox.ButtonRole.AcceptRole)  # without a stock icon
    wait_for(box)
    box.deleteLater()


def log_text() -> str:
    from importlib.metadata import version

    system = f"{platform.system()} {platform.release()}, Python {platform.python_version()}, Qt {qVersion()}"
    return f"MedQA Studio {version('medqa-studio')} on {system}\n\n{_logged() or 'No fault has been logged.'}\n"


def report_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    # For `sys.excepthook`: Qt would only print an exception that leaves a slot.
    if isinstance(error, KeyboardInterrupt):
        QApplication.exit(1)
    elif isinstance(error, StudioError):
        _show_once(str(error))
    else:
        if sys.stderr:
            traceback.print_exception(error)
        log_fault(error)
        _show_once(
            f"MedQA Studio met a fault of its own ({kind.__name__}). All that you had confirmed is saved.\n\n"
            "Help › Save the log gives a file for a bug report, with no patient data in it."
        )


def log_fault(error: BaseException) -> None:
    # Only the kind of fault and the lines of code: a message or a folder could hold a patient's name.
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"  {Path(frame.filename).name}:{frame.lineno} in {frame.name}" for frame in frames]
    entry = "\n".join([f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} {type(error).__name__}", *lines, "", ""])
    with suppress(OSError):
        data_folder().mkdir(parents=True, exist_ok=True)
        (data_folder() / "faults.log").write_text((_logged() + entry)[-_LARGEST_LOG:], "utf-8")


def _logged() -> str:
    try:
        return (data_folder() / "faults.log").read_text("utf-8", errors="replace")
    except OSError:
        return ""


def _show_once(text: str) -> None:
    # A fault in painting comes again for as long as its message is up.
    if not isinstance(QApplication.activeModalWidget(), QMessageBox):
        show_message(text)


def wait_for(dialog: QDialog) -> bool:
    """Returns whether it was accepted, and hands the keyboard back, which not every window manager does."""
    before = QApplication.activeWindow()
    accepted = bool(dialog.exec())
    if before and isValid(before) and QApplication.activeWindow() in (None, dialog):
        before.activateWindow()
    return accepted
