"""Buttons."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QButtonGroup, QMenu, QPushButton, QToolButton, QWidget

from medqa_studio.gui.actions import key_of
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.layout import STRETCH, column, row
from medqa_studio.gui.widgets.text import Line, Text, set_look, without_mnemonics


def button(label: str, handler: Callable[[], object], tone: str = "") -> QPushButton:
    made = QPushButton(without_mnemonics(label))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    made.clicked.connect(guarded(handler))
    set_look(made, tone=tone)
    return made


def action_button(action: QAction, tone: str = "") -> QPushButton:
    made = button(action.text(), action.trigger, tone)
    made.setCheckable(action.isCheckable())

    def follow() -> None:
        made.setText(action.text())
        made.setToolTip(action.toolTip())
        made.setEnabled(action.isEnabled())
        made.setChecked(action.isChecked())

    action.changed.connect(follow)
    follow()
    return made


def list_actions(menu: QMenu, actions: Iterable[QAction]) -> None:
    # Stand-ins, since the menu would keep a real action's key alive after its widget has left the screen.
    menu.clear()
    for action in actions:
        entry = menu.addAction(f"{action.text()}\t{action.shortcut().toString()}")
        entry.setEnabled(action.isEnabled())
        entry.triggered.connect(action.trigger)


def menu_button(label: str, actions: Sequence[QAction]) -> QPushButton:
    made = QPushButton(label)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setProperty("menu", True)
    made.setMenu(menu := QMenu(made))
    menu.aboutToShow.connect(lambda: list_actions(menu, actions))
    return made


def icon_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(QSize(em(1.4), em(1.4)))
    made.setAccessibleName(action.text())
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


class KeyButton(QPushButton):
    """Shows its key. It takes no focus: Return on a focused Reject must not be able to mean Accept."""

    def __init__(self, action: QAction, tone: str = "", tall: bool = False) -> None:
        super().__init__()
        self._action = action
        self._label = Text(role="strong" if tall else "")
        key = Text(key_of(action.objectName()), "key")
        self._parts = row(self._label, STRETCH, key, gap=6, margins=(11, 11 if tall else 7))
        self.setLayout(self._parts)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_look(self, tone=tone)
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def sizeHint(self) -> QSize:
        return self._parts.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._parts.sizeHint()

    def _follow(self) -> None:
        self._label.setText(self._action.text())
        self.setAccessibleName(self._action.toolTip())
        self.setEnabled(self._action.isEnabled())


class Card(QPushButton):
    """A large button with a title, and lines that describe it."""

    def __init__(self, title: str, lines: Sequence[str], handler: Callable[[], object], leads: bool = False) -> None:
        super().__init__()
        self._lines = [Line(role="" if leads else "muted") for _ in lines]
        self.parts = row((column(Line(title, "strong"), *self._lines, gap=3), 1), margins=(16, 13))
        self.setLayout(self.parts)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(True)
        self.clicked.connect(guarded(handler))
        set_look(self, tone="accent" if leads else "")
        self.describe(*lines)
        self.setMinimumHeight(self.parts.sizeHint().height())

    def describe(self, *lines: str) -> None:
        for label, text in zip(self._lines, lines, strict=True):
            label.setText(text)
        self.setAccessibleDescription(". ".join(filter(None, lines)))


class Segments(QWidget):
    """A row of exclusive choices."""

    chosen = Signal(int)

    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__()
        self.buttons = [QPushButton(label) for label in labels]
        self._group = QButtonGroup(self)
        for position, choice in enumerate(self.buttons):
            choice.setCheckable(True)
            choice.setAutoDefault(False)
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            set_look(choice, "segment")
            self._group.addButton(choice, position)
        self.setLayout(row(*self.buttons, gap=2))
        self.choose(0)
        self._group.idClicked.connect(self.chosen)

    @property
    def current(self) -> int:
        return self._group.checkedId()

    def choose(self, position: int) -> None:
        self.buttons[position].setChecked(True)
