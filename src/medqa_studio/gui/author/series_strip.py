"""The patient's other series, each a click away."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from medqa_studio.domain.images import Image
from medqa_studio.domain.text import counted
from medqa_studio.domain.views import View
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em, small_font
from medqa_studio.gui.widgets.layout import column
from medqa_studio.gui.widgets.text import Text, plain_tooltip

_MOST_LISTED = 100
_IMAGE = Qt.ItemDataRole.UserRole


class _SeriesList(QListWidget):
    picked = Signal(str, bool)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The selection shows which series are on screen, so a click does not make it.
        if (entry := self.itemAt(event.position().toPoint())) and entry.data(_IMAGE):
            is_beside = event.button() != Qt.MouseButton.LeftButton or bool(event.modifiers())
            self.picked.emit(entry.data(_IMAGE), is_beside)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()


class SeriesStrip(QWidget):
    picked = Signal(str, bool)  # an image, and whether it goes beside those on screen

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._reading = session, session.background()
        self.series = _SeriesList()
        self.series.setAccessibleName("The patient’s series")
        self.series.setViewMode(QListView.ViewMode.IconMode)
        self.series.setFlow(QListView.Flow.TopToBottom)
        self.series.setMovement(QListView.Movement.Static)
        self.series.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.series.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.series.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.series.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.series.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.series.setWrapping(False)
        self.series.setWordWrap(True)
        self.series.setFont(small_font())
        self.series.setIconSize(QSize(em(5), em(5)))
        self.series.picked.connect(self.picked)
        hint = Text("Right-click one to compare", "small", wrap=True)
        self.setLayout(column((self.series, 1), hint, gap=4, margins=4))
        self.setFixedWidth(em(10))
        self.hide()

    def show_for(self, views: Sequence[View]) -> None:
        self._reading.drop()
        self._reading.ask(partial(self._read, views[0].image), partial(self._fill, {view.image for view in views}))

    def _read(self, image_id: str) -> list[tuple[Image, str]]:
        """Returns the series that this reader may see, each with its name."""
        images = self._session.workflows.library.series_beside(image_id)
        place = next((n for n, image in enumerate(images) if image.id == image_id), 0)
        images = images[max(place - _MOST_LISTED // 2, 0) :][:_MOST_LISTED]
        hidden = self._session.workflows.blinding.hidden([image.id for image in images])
        return [
            (image, image.summary if hidden.references else image.description or image.label)
            for image in images
            if image.id not in hidden.images
        ]

    def _fill(self, on_screen: set[str], named: list[tuple[Image, str]]) -> None:
        scrolled, exam = self.series.verticalScrollBar().value(), None
        self.series.clear()
        self.setVisible(len(named) > 1)
        for image, name in named if len(named) > 1 else ():
            if image.exam and image.exam != exam:
                # On a line of their own: cut short, "+102" would read as "+10".
                exam, later = image.exam, "" if image.days is None else f"\n+{counted(image.days, 'day')}"
                heading = self._add(f"Exam {exam}{later}", 2.8 if later else 1.6)
                heading.setToolTip(image.exam_title)
                heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
                font = small_font()
                font.setWeight(font.Weight.DemiBold)
                heading.setFont(font)
            entry, thumbnail = self._add(name, 9.4), self._session.pictures.thumbnail(image.id)
            icon = QIcon(thumbnail)
            icon.addPixmap(thumbnail, QIcon.Mode.Selected)  # or Qt would tint it
            entry.setIcon(icon)
            entry.setData(_IMAGE, image.id)
            entry.setToolTip(plain_tooltip(f"{name}\n{image.summary}"))
            entry.setSelected(image.id in on_screen)
        self.series.doItemsLayout()
        self.series.verticalScrollBar().setValue(scrolled)
        for entry in self.series.selectedItems()[-1:]:
            self.series.scrollToItem(entry)

    def _add(self, text: str, ems: float) -> QListWidgetItem:
        entry = QListWidgetItem(text, self.series)
        entry.setSizeHint(QSize(em(8.8), em(ems)))
        return entry
