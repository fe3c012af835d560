"""`resources/actions.json` is the one table of labels and keys. Menus, buttons, tooltips and the key sheet read it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QWindow
from PySide6.QtWidgets import QWidget

from medqa_studio.bundled import resource_json
from medqa_studio.gui import theme
from medqa_studio.gui.errors import guarded

_SHORT_NAMES = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓", "PgUp": "Page Up", "PgDown": "Page Down"}


@cache
def _by_id() -> dict[str, Any]:
    return {name: entry for group in resource_json("actions.json").values() for name, entry in group.items()}


def actions_in(group: str) -> list[str]:
    return list(resource_json("actions.json")[group])


def bind(owner: QWidget, action_id: str, handler: Callable[[], object], checkable: bool = False) -> QAction:
    """Makes an action whose keys work while `owner` is visible and the action is enabled."""
    entry = _by_id()[action_id]
    action = QAction(entry["label"], owner)
    action.setObjectName(action_id)
    action.setShortcuts([QKeySequence(key) for key in entry.get("keys", ())])
    # A held key would otherwise give a verdict on fifty items.
    action.setAutoRepeat(entry.get("repeats", False))
    action.setCheckable(checkable)
    action.setToolTip(f"{entry['label']} ({key_of(action_id)})" if "keys" in entry else entry["label"])
    draw_icon(action)
    action.triggered.connect(guarded(handler if action.autoRepeat() else lambda: HeldKey.is_repeating or handler()))
    owner.addAction(action)
    return action


def draw_icon(action: QAction) -> None:
    if name := _by_id()[action.objectName()].get("icon"):
        action.setIcon(theme.icon(name, action.isCheckable()))
        action.setIconVisibleInMenu(False)


def key_of(action_id: str) -> str:
    """Returns the action's key as this system writes it; empty if it has none."""
    keys = _by_id()[action_id].get("keys")
    if not keys:
        return ""
    return _SHORT_NAMES.get(keys[0]) or QKeySequence(keys[0]).toString(QKeySequence.SequenceFormat.NativeText)


def key_sheet() -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yields each group's name, with its keys and their labels."""
    for group, entries in resource_json("actions.json").items():
        yield group, [(key_of(name), entry["label"].rstrip("…")) for name, entry in entries.items() if "keys" in entry]


class HeldKey(QObject):
    """X11 repeats a key as a release and a press at one instant. Qt misses the pair when it reads the two apart."""

    is_repeating = False

    def __init__(self, window: QWindow) -> None:
        super().__init__(window)
        self._released = 0, 0
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.FocusOut):
            HeldKey.is_repeating = False
        elif isinstance(event, QKeyEvent) and event.nativeScanCode():
            stroke = event.nativeScanCode(), event.timestamp()
            if event.type() == QEvent.Type.KeyRelease:
                HeldKey.is_repeating, self._released = False, stroke
            else:
                HeldKey.is_repeating = stroke == self._released
        return False
