"""A model being asked, as a line in the status bar, while the window stays in use."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow, QWidget

from medqa_studio.domain.errors import Cancelled, StudioError
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.runs import REAL
from medqa_studio.domain.text import counted, shortened
from medqa_studio.gui.errors import log_fault
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import progress_bar
from medqa_studio.gui.widgets.layout import row
from medqa_studio.gui.widgets.text import Text
from medqa_studio.workflows.asking.plans import Plan
from medqa_studio.workflows.asking.sittings import Tally


class AskingActivity(QWidget):
    """It changes no workspace by itself: a reader's next key must land on the item that they saw."""

    def __init__(self, session: Session, plan: Plan, tally: Tally, ask: Callable[[Progress], None]) -> None:
        super().__init__()
        self._session, self._plan, self._tally = session, plan, tally
        self._name = shortened(plan.order.endpoint.model, 30)
        self._is_stopped, self.is_running = False, True
        self._label, self._bar = Text(role="muted"), progress_bar("Answers so far")
        self._bar.setFixedWidth(em(8))
        self._bar.setMaximum(plan.requests)
        self._stop = button("Stop", self._request_stop)
        self._leads_to = "adjudicate" if plan.order.condition == REAL else "report"
        self._next = button("Rule on its answers" if plan.order.condition == REAL else "See the report", self._go_on)
        self._next.hide()
        self.setLayout(row(self._label, self._bar, self._stop, self._next))
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._follow)
        self._timer.start()
        self._follow()
        if isinstance(session.window, QMainWindow):
            session.window.statusBar().addPermanentWidget(self)
        session.destroyed.connect(self.deleteLater)
        # Closing the project waits for this, which by then has stopped and kept what had arrived.
        session.background().ask(partial(self._work, ask), self._finish)

    @classmethod
    def of(cls, session: Session) -> "AskingActivity | None":
        return next((one for one in session.window.findChildren(cls) if one._session is session), None)

    def dismiss(self) -> None:
        self.setParent(None)
        self.deleteLater()

    def _work(self, ask: Callable[[Progress], None]) -> str:
        """Returns what went wrong, if anything."""
        try:
            ask(self._check)
            self._session.workflows.grading.grade(self._check)
        except Cancelled:
            pass
        except StudioError as error:
            return f"{error} The answers so far are kept."
        except Exception as error:
            log_fault(error)
            return f"Asking met a fault of this program ({type(error).__name__}). The answers so far are kept."
        return self._tally.failures

    def _check(self, *_: object) -> None:
        if self._is_stopped or not self._session.is_open:
            raise Cancelled

    def _request_stop(self) -> None:
        self._is_stopped = True
        self._stop.setEnabled(False)

    def _follow(self) -> None:
        self._label.setText(f"Asking {self._name}: {self._tally.answers:,} of {self._plan.requests:,}")
        self._bar.setValue(self._tally.answers)

    def _finish(self, trouble: str) -> None:
        self.is_running = False
        self._timer.stop()
        self._session.said.emit(self._tally.summary + " Ask again to go on from there." * self._is_stopped)
        if trouble:
            self._session.warned.emit(trouble)
        if not self._tally.answers:
            self.dismiss()
            return
        self._label.setText(f"{self._name} gave {counted(self._tally.answers, 'answer')}.")
        self._bar.hide()
        self._stop.hide()
        self._next.show()
        self._session.workspace_shown.connect(self._leave_if_followed)

    def _go_on(self) -> None:
        self._session.go(self._leads_to)

    def _leave_if_followed(self, workspace: str) -> None:
        if workspace in (self._leads_to, "report"):
            self.dismiss()
