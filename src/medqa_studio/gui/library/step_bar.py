"""The line above the Library: where the study stands, and its next step."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from medqa_studio.domain.stages import Standpoint, Step
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.session import Session
from medqa_studio.gui.steps import take_step
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import progress_bar
from medqa_studio.gui.widgets.layout import row
from medqa_studio.gui.widgets.text import Line, Text, set_look, without_mnemonics


class StepBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.step: Step | None = None
        self._state: object = None  # of the study, when the step was worked out
        self._session, self._reading = session, session.background()
        self._summary, self._done = Text(role="muted"), progress_bar("Items decided")
        self._done.setFixedWidth(em(6))
        self._says, self._take = Line(role="strong"), button("Next step", self._take_next, "accent")
        self._later, self._all = button("Not now", self._put_off), button("All steps", self._list_steps)
        for quiet in (self._later, self._all):
            set_look(quiet, "segment")
        self._says.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        parts = self._done, self._summary, 12, (self._says, 1), self._take, self._later, self._all
        self.setLayout(row(*parts, margins=(12, 5)))
        # The list must not move when the words arrive.
        self.setFixedHeight(self.sizeHint().height())
        set_look(self, "panel")
        for waiting in (self._done, self._take, self._later):
            waiting.hide()
        if session.workflows.addressee:
            self.hide()

    def refresh(self) -> None:
        self.stop()
        if self._session.is_open and not self._session.workflows.addressee:
            self._reading.ask(self._read, self._show)

    def stop(self) -> None:
        self._reading.drop()

    def _read(self) -> tuple[object, Standpoint | None]:
        overview = self._session.workflows.overview
        state = overview.state()
        return state, None if state == self._state else overview.standpoint()

    def _show(self, read: tuple[object, Standpoint | None]) -> None:
        self._state, found = read
        if found is None:
            return
        self.step = found.next
        self._summary.setText(found.summary)
        self._done.setRange(0, max(found.items, 1))
        self._done.setValue(found.verified + found.rejected)
        self._done.setVisible(found.items > 0)
        self._says.setText(f"Next: {found.next.says}")
        self._take.setText(found.next.verb)
        self._take.show()
        self._later.setVisible(found.next.is_optional)

    def _take_next(self) -> None:
        if self.step:
            self._take_step(self.step)

    def _take_step(self, step: Step) -> None:
        if step.is_optional:
            self._session.workflows.overview.put_off(step.stage, False)
        try:
            take_step(self._session, step)
        finally:
            if self.isVisible():
                self.refresh()

    def _put_off(self) -> None:
        if self.step:
            self._session.workflows.overview.put_off(self.step.stage)
            self.refresh()

    def _list_steps(self) -> None:
        menu = QMenu(self)
        for step in self._session.read(self._session.workflows.overview.steps):
            entry = menu.addAction(f"{without_mnemonics(step.says)}\t{step.verb}")
            entry.triggered.connect(guarded(partial(self._take_step, step)))
        menu.aboutToHide.connect(menu.deleteLater)
        corner = self._all.mapToGlobal(self._all.rect().bottomRight())
        menu.popup(corner - QPoint(menu.sizeHint().width(), 0))
