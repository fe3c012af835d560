"""Fields. Each has an accessible name, and keeps the keys that it needs from the window's shortcuts."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSlider,
    QSpinBox,
    QWidget,
)

from medqa_studio.domain.items import LONGEST_TEXT
from medqa_studio.domain.text import shortened
from medqa_studio.gui.widgets.text import set_look, without_mnemonics

ARROWS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right)
RETURNS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class KeptKeys(QObject):
    """While `widget` has the focus, these keys go to it and not to a shortcut."""

    def __init__(self, widget: QWidget, keys: Iterable[Qt.Key] = ARROWS) -> None:
        super().__init__(widget)
        self._keys = set(keys)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        if event.key() in self._keys and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.accept()
            return True
        return False


def _is_undo_or_redo(event: QEvent) -> bool:
    return (
        event.type() == QEvent.Type.ShortcutOverride
        and isinstance(event, QKeyEvent)
        and (event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo))
    )


class Field(QLineEdit):
    def __init__(self, name: str, hint: str = "", text: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self.setMaxLength(LONGEST_TEXT)
        self.setText(text)
        self.setCursorPosition(0)
        KeptKeys(self, RETURNS)

    def event(self, event: QEvent) -> bool:
        # With no typing to take back, Ctrl+Z is the project's.
        if _is_undo_or_redo(event) and not (self.isUndoAvailable() or self.isRedoAvailable()):
            return False
        return super().event(event)


class Paragraphs(QPlainTextEdit):
    """With `return_submits`, Return ends the entry and Shift+Return starts a new line."""

    submitted = Signal()

    def __init__(self, name: str, hint: str = "", return_submits: bool = False) -> None:
        super().__init__()
        self._return_submits = return_submits
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self.setTabChangesFocus(True)

    def text(self) -> str:
        # toPlainText would turn a no-break space into a space, and so make an edit of an untouched item.
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def event(self, event: QEvent) -> bool:
        if _is_undo_or_redo(event) and not (self.document().isUndoAvailable() or self.document().isRedoAvailable()):
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            self._return_submits
            and event.key() in RETURNS
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self.submitted.emit()
        else:
            super().keyPressEvent(event)


class Choice(QComboBox):
    """Holds Python values as they are; Qt's own item data would turn enums and tuples into other things."""

    def __init__(self, name: str, entries: Iterable[tuple[str, Any]] = (), letters: int = 8) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(24)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        KeptKeys(self)
        self.offer(entries)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def offer(self, entries: Iterable[tuple[str, Any]]) -> None:
        """Keeps the present value if it is still on offer. Emits no `activated`."""
        before, pairs = self.value, list(entries)
        self._values = [value for _, value in pairs]
        self.clear()
        self.addItems([label for label, _ in pairs])
        self.choose(before)

    def choose(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()


class Several(QPushButton):
    """A choice of any number of entries, ticked in a menu."""

    def __init__(self, name: str, entries: Iterable[tuple[str, Any]]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAutoDefault(False)
        self.setProperty("menu", True)
        set_look(self, "choice")
        menu = QMenu(self)
        menu.setStyleSheet("menu-scrollable: 1")
        self._entries = [(menu.addAction(without_mnemonics(label)), value) for label, value in entries]
        for action, _ in self._entries:
            action.setCheckable(True)
        menu.triggered.connect(self._name_the_ticked)
        self.setMenu(menu)
        self._name_the_ticked()

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(value for action, value in self._entries if action.isChecked())

    def _name_the_ticked(self) -> None:
        ticked = ", ".join(action.text() for action, _ in self._entries if action.isChecked())
        # Qt ignores the padding of a button with a menu.
        self.setText(f"  {shortened(ticked, 50) or 'Any'}")


def number_field(name: str, value: int, low: int, high: int, suffix: str = "") -> QSpinBox:
    field = QSpinBox()
    field.setAccessibleName(name)
    field.setRange(low, high)
    field.setValue(value)
    field.setSuffix(suffix)
    KeptKeys(field)
    return field


def slider(name: str) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setAccessibleName(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    KeptKeys(made)
    return made


def progress_bar(name: str) -> QProgressBar:
    bar = QProgressBar()
    bar.setAccessibleName(name)
    bar.setTextVisible(False)
    return bar
