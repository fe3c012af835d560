"""Work that is done off the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QWidget

from medqa_studio.domain.abandoning import abandoned_if
from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.progress import Progress
from medqa_studio.gui.errors import guarded, wait_for
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import progress_bar
from medqa_studio.gui.widgets.layout import STRETCH, column, row
from medqa_studio.gui.widgets.text import Line, Text

Result = TypeVar("Result")

_SECONDS_BEFORE_A_DIALOG = 0.15


def run_job(parent: QWidget, title: str, work: Callable[[Progress], Result]) -> Result:
    """Returns or raises what `work` does. Meanwhile the window stays live, behind a dialog with progress and Cancel."""
    state = _JobState()
    with ThreadPoolExecutor(1, "job") as worker:
        future = worker.submit(work, state.report)
        if not wait([future], _SECONDS_BEFORE_A_DIALOG).done:
            dialog = JobDialog(parent, title, state, future)
            wait_for(dialog)
            # The dialog also ends when the program is told to quit.
            state.cancelled.set()
            dialog.deleteLater()
        return future.result()


def after_a_pause(parent: QObject, milliseconds: int, handler: Callable[[], object]) -> QTimer:
    # Each `start` puts the call off again.
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(guarded(handler))
    return timer


class _JobState:
    def __init__(self) -> None:
        self.latest = "", 0, 0
        self.cancelled = threading.Event()

    def report(self, step: str, done: int, total: int) -> None:
        self.latest = step, done, total
        if self.cancelled.is_set():
            raise Cancelled


class JobDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, state: _JobState, future: Future[Any]) -> None:
        super().__init__(parent)
        self._state, self._future = state, future
        self._step, self._count, self._bar = Line(role="muted"), Text(role="muted"), progress_bar(title)
        self._cancel = button("Cancel", self.reject)
        self.setWindowTitle(title)
        parts = Text(title, "heading"), row((self._step, 1), self._count), self._bar, 4, row(STRETCH, self._cancel)
        self.setLayout(column(*parts, gap=10, margins=18))
        self.setFixedWidth(em(34))
        # Keys that were meant for the workspace must not press Cancel.
        self.setFocus()
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._follow)
        self._timer.start()

    def reject(self) -> None:
        self._state.cancelled.set()
        self._cancel.setEnabled(False)
        self._cancel.setText("Stopping…")

    def _follow(self) -> None:
        step, done, total = self._state.latest
        self._step.setText(step)
        self._count.setText(f"{done:,} of {total:,}" if total else f"{done:,}" if done else "")
        self._bar.setMaximum(1000 if total else 0)
        self._bar.setValue(1000 * done // total if total else 0)
        if self._future.done():
            self._timer.stop()
            self.accept()


class BackgroundTask(QObject):
    """Background work of which only the newest request matters. Results arrive on the window's thread."""

    _finished = Signal(int, object, object)

    def __init__(self, pool: ThreadPoolExecutor, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = pool
        self._generation = 0
        self._futures: list[Future[None]] = []
        self._waiting = 0
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._waiting > 0

    def drop(self) -> None:
        """Forgets everything that was asked for so far."""
        self._generation += 1
        self._waiting = 0
        for future in self._futures:
            future.cancel()
        self._futures = []

    def ask(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        generation = self._generation

        def run() -> None:
            outcome = Future[Result]()
            try:
                with abandoned_if(lambda: generation != self._generation):
                    outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)
            self._finished.emit(generation, outcome, then)

        self._waiting += 1
        self._futures.append(self._pool.submit(run))

    def _deliver(self, generation: int, outcome: Future[Any], then: Callable[[Any], object]) -> None:
        if generation == self._generation:
            self._waiting -= 1
            then(outcome.result())
