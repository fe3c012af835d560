"""Rows, columns and panels in one expression."""

from typing import TypeAlias, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QSplitter, QVBoxLayout, QWidget

from medqa_studio.gui import preferences
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.text import set_look

STRETCH = None
# A pair gives a part its share of the spare room; a number is a gap in pixels.
Part: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
Margins: TypeAlias = int | tuple[int, int]
Box = TypeVar("Box", bound=QBoxLayout)


def row(*parts: Part, gap: int = 8, margins: Margins = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margins)


def column(*parts: Part, gap: int = 8, margins: Margins = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margins)


def boxed(layout: QLayout, role: str = "plain", tone: str = "") -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    set_look(widget, role, tone)
    return widget


def rule() -> QWidget:
    line = boxed(row(), "line")
    line.setFixedHeight(1)
    return line


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(boxed(layout))
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def beside(main: QWidget, panel: QWidget, name: str, panel_ems: float = 31) -> QSplitter:
    """Returns a picture or list with a panel at its right, whose width is remembered under `name`."""
    splitter = QSplitter()
    splitter.addWidget(main)
    splitter.addWidget(panel)
    splitter.setStretchFactor(0, 1)
    # `panel_ems` suits a laptop. A wider screen has some to spare.
    widening = min(max(splitter.screen().size().width() / em(105), 1), 1.3)
    splitter.setSizes([1, em(panel_ems * widening)])
    splitter.restoreState(preferences.layout(name))
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(1)
    splitter.splitterMoved.connect(lambda: preferences.remember_layout(name, splitter.saveState()))
    return splitter


def clear(layout: QLayout) -> None:
    while (entry := layout.takeAt(0)) is not None:
        if widget := entry.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := entry.layout():
            clear(inner)


def _filled(layout: Box, parts: tuple[Part, ...], gap: int, margins: Margins) -> Box:
    across, down = margins if isinstance(margins, tuple) else (margins, margins)
    layout.setContentsMargins(across, down, across, down)
    layout.setSpacing(gap)
    for entry in parts:
        part, share = entry if isinstance(entry, tuple) else (entry, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QWidget):
            layout.addWidget(part, share)
        else:
            layout.addLayout(part, share)
    return layout
