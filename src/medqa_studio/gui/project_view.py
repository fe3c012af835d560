"""An open project: the rail of workspaces, and the one that is on screen."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from importlib import import_module
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QToolButton, QWidget

from medqa_studio.domain.actions import Action, ActionKind
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em, styled_afterwards
from medqa_studio.gui.widgets.buttons import button, icon_button
from medqa_studio.gui.widgets.dialogs import confirm
from medqa_studio.gui.widgets.layout import STRETCH, boxed, column, row
from medqa_studio.gui.widgets.text import Text, set_look
from medqa_studio.gui.workspace import Workspace

WORKSPACES = ("library", "author", "degrade", "verify", "adjudicate", "report", "release")
# A packet's reader gives verdicts; the rest is the lead's.
PACKET_WORKSPACES = ("degrade", "verify", "adjudicate")
_BLIND_STANDS = "A blind answer cannot be taken back, because you have seen what follows it."
_WHERE_IT_WAS_DONE = {
    ActionKind.REVIEW: "verify",
    ActionKind.TIE_BREAK: "verify",
    ActionKind.VARIANT_REVIEW: "degrade",
    ActionKind.RULING: "adjudicate",
}


class ProjectView(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction], is_packet: bool) -> None:
        super().__init__()
        self.name = ""
        self._session = session
        self._actions = actions
        self._built: dict[str, Workspace] = {}
        self._pages = QStackedWidget()
        # Whatever the text size, the window must not outgrow a small screen.
        self._pages.setMinimumSize(640, 440)
        ways = [f"go.{name}" for name in (PACKET_WORKSPACES if is_packet else WORKSPACES)]
        ways += ["study.send-back"] if is_packet else []
        aids = row(*(icon_button(actions[name]) for name in ("study.guidelines", "help.keys")), gap=0)
        rail = boxed(
            column(*(_rail_button(actions[way]) for way in ways), STRETCH, aids, gap=3, margins=(6, 8)), "rail"
        )
        self.warning = Text(wrap=True)
        self._notice = boxed(
            row((self.warning, 1), button("Dismiss", lambda: self._notice.hide()), margins=(12, 6)), "card", "warn"
        )
        self._notice.hide()
        session.warned.connect(self._warn)
        self.setLayout(row(rail, (column(self._notice, (self._pages, 1), gap=0), 1), gap=0))
        set_look(self, "page")

    @property
    def workspace(self) -> Workspace:
        return self._built[self.name]

    def go(self, name: str, then: Callable[[Any], object] | None = None) -> None:
        # `then` is given the workspace, and takes the place of its refresh.
        try:
            self.leave()
            if name not in self._built:
                with nullcontext() if self.window().isVisible() else styled_afterwards():
                    self._built[name] = _workspace_class(name)(self._session)
                    self._pages.addWidget(self._built[name])
            self.name = name
            self._pages.setCurrentWidget(self.workspace)
        finally:
            for each in WORKSPACES:
                self._actions[f"go.{each}"].setChecked(each == self.name)
        if then:
            then(self.workspace)
        else:
            self.workspace.refresh()
        self._session.workspace_shown.emit(name)

    def leave(self) -> None:
        if self.name:
            self.workspace.leave()

    def undo(self) -> None:
        history = self._session.workflows.history
        action, latest = history.undoable(), history.latest()
        is_blind = latest is not None and latest.kind is ActionKind.BLIND_ANSWER
        if action is None:
            self._session.said.emit(_BLIND_STANDS if is_blind else "There is nothing of yours to undo.")
            return
        if is_blind and not confirm(self, f"Undo “{action.summary}” instead?", _BLIND_STANDS, "Undo it"):
            return
        question = f"This takes back “{action.summary}”. Redo brings it back."
        if action.kind is not ActionKind.IMPORT or confirm(self, "Undo the import?", question, "Undo it"):
            self._show(self._session.run_job("Undoing", lambda _: history.undo()), redone=False)

    def redo(self) -> None:
        self._show(self._session.run_job("Redoing", lambda _: self._session.workflows.history.redo()), redone=True)

    def _warn(self, text: str) -> None:
        if text:
            self.warning.setText(f"⚠ {text}")
            self._notice.show()

    def _show(self, action: Action | None, redone: bool) -> None:
        if action is None:
            self._session.said.emit("There is nothing to redo.")
            return
        self.go(_WHERE_IT_WAS_DONE.get(action.kind, self.name), lambda workspace: workspace.after_undo(action, redone))
        self._session.said.emit(f"{'Redone' if redone else 'Undone'}: {action.summary}.")


def _rail_button(action: QAction) -> QToolButton:
    made = icon_button(action)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    made.setIconSize(QSize(em(1.7), em(1.7)))
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    return made


def _workspace_class(name: str) -> Callable[[Session], Workspace]:
    """Imports a workspace on first use, so that the window opens sooner."""
    made: Callable[[Session], Workspace] = getattr(
        import_module(f"medqa_studio.gui.{name}.workspace"), f"{name.capitalize()}Workspace"
    )
    return made
