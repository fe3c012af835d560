"""A contact sheet of every suitable type."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from medqa_studio.degradations import find_type
from medqa_studio.domain.variants import Recipe
from medqa_studio.gui.degrade.live import Source
from medqa_studio.gui.library.image_grid import style_grid
from medqa_studio.gui.pictures import to_qimage
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em
from medqa_studio.imaging.codec import Picture

_SIDE = 384  # parameters scale with the picture, so a small copy shows the same artifact
_LEAST_EMS = 10


class ContactSheet(QListWidget):
    type_chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._work = session.background()
        self._types: list[str] = []
        self._lines = 1  # of the longest caption
        style_grid(self, "All suitable types")
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        for picked in (self.itemActivated, self.itemClicked):
            picked.connect(lambda entry: self.type_chosen.emit(self._types[self.row(entry)]))

    def show_recipes(self, source: Source, recipes: Sequence[Recipe], chosen_type: str) -> None:
        self._work.drop()
        self.clear()
        self._types = [recipe.type for recipe in recipes]
        captions = [f"{find_type(r.type).credited_label}, L{r.level}\n{source.limit(r)}".strip() for r in recipes]
        self._lines = max(len(caption.splitlines()) for caption in captions)
        blank = _icon_of(to_qimage(np.zeros((_SIDE, _SIDE), np.uint8)))
        for recipe, caption in zip(recipes, captions, strict=True):
            entry = QListWidgetItem(blank, caption, self)
            entry.setTextAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
            self._work.ask(partial(_drawn, source.quick(_SIDE), recipe), partial(_set_picture, entry))
        self._fit()
        self.setCurrentRow(self._types.index(chosen_type) if chosen_type in self._types else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        """Makes the pictures as large as they can be with all in view."""
        count, room = max(self.count(), 1), self.maximumViewportSize() - QSize(em(1.5), em(0.3))
        around = QSize(em(0.8), self._lines * self.fontMetrics().lineSpacing() + em(0.9))
        cells = (QSize(room.width() // n, room.height() // math.ceil(count / n)) for n in range(1, count + 1))
        cell = max(cells, key=lambda cell: _shorter(cell - around))
        side = min(max(_shorter(cell - around), em(_LEAST_EMS)), _SIDE)
        cell = QSize(max(cell.width(), side + around.width()), side + around.height())
        self.setIconSize(QSize(side, side))
        self.setGridSize(cell)
        for row in range(self.count()):
            self.item(row).setSizeHint(cell - QSize(2, 2))


def _shorter(size: QSize) -> int:
    return min(size.width(), size.height())


def _drawn(draw: Callable[[Recipe], Picture], recipe: Recipe) -> QImage:
    # An icon is never enlarged, and a coarse scan would stay tiny.
    smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    return to_qimage(draw(recipe)).scaled(QSize(_SIDE, _SIDE), *smoothly)


def _icon_of(image: QImage) -> QIcon:
    pixmap = QPixmap.fromImage(image)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def _set_picture(entry: QListWidgetItem, image: QImage) -> None:
    entry.setIcon(_icon_of(image))
