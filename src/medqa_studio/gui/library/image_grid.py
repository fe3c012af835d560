"""Thumbnails in a grid under their patient and exam, and a dialog to pick one."""

from functools import partial

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QAbstractItemView, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.exams import exam_title
from medqa_studio.domain.images import Image
from medqa_studio.domain.items import ItemFilter
from medqa_studio.gui.library.models import ImageModel, Index, draw_fitted
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import colour, em, small_font
from medqa_studio.gui.widgets.dialogs import Dialog
from medqa_studio.gui.widgets.inputs import Field, KeptKeys
from medqa_studio.workflows.image_search import ImageFilter

_PICTURE_EMS = 11.6
_MARGIN_EMS = 0.5
_ROWS_IN_A_BATCH = 200


class ImageGrid(QListView):
    def __init__(self, images: ImageModel) -> None:
        super().__init__()
        self._tiles = _Tiles(images, self)
        self.setAccessibleName("Images")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(_ROWS_IN_A_BATCH)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(em(3))
        self.setUniformItemSizes(True)
        self.setSelectionRectVisible(True)
        self.setFont(small_font())
        self.setItemDelegate(self._tiles)
        self.setModel(images)
        images.modelReset.connect(self._fit_tiles)
        self._fit_tiles()
        KeptKeys(self)

    def _fit_tiles(self) -> None:
        self._tiles.fit(self.fontMetrics().height())
        self.setGridSize(self._tiles.size)


class _Tiles(QStyledItemDelegate):
    """A tile names its patient and exam where they begin, and a line above the tiles runs as far as the exam does."""

    def __init__(self, images: ImageModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._images = images
        self.size, self._line, self._heading = QSize(), 0, 0

    def fit(self, line: int) -> None:
        # Images that are in a group come first, so the first tells whether any is.
        first = self._images.entry(0) if self._images.ids else None
        self._line, self._heading = line, 2 * line + em(1) if first and first.exam_title else 0
        side = em(_PICTURE_EMS) + 2 * em(_MARGIN_EMS)
        self.size = QSize(side, self._heading + side + (3 if self._heading else 2) * line + em(_MARGIN_EMS))

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (image := self._images.entry(index.row())) is None:
            return
        margin, tile = em(_MARGIN_EMS), option.rect.adjusted(0, self._heading, 0, 0)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing)
        painter.setFont(option.font)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setBrush(colour("accent_soft"))
            painter.setPen(colour("accent" if option.state & QStyle.StateFlag.State_HasFocus else "accent_soft"))
            painter.drawRoundedRect(tile.adjusted(1, 1, -1, -1), 5, 5)
        picture = QRect(tile.left() + margin, tile.top() + margin, em(_PICTURE_EMS), em(_PICTURE_EMS))
        draw_fitted(painter, picture, self._images.thumbnail(image.id))
        name, facts = index.data().split("\n")
        lines = _in_two_lines(name, option.fontMetrics, picture.width() + margin) if self._heading else [name]
        tones = [*["text"] * len(lines), "warn" if image.may_carry_text else "muted"]
        for number, (text, tone) in enumerate(zip([*lines, facts], tones, strict=True)):
            self._write(painter, picture, picture.bottom() + margin + number * self._line, text, tone)
        if self._heading:
            starts_a_row = option.rect.left() < self.size.width() // 2
            before = None if starts_a_row or not index.row() else self._images.entry(index.row() - 1)
            self._paint_heading(painter, picture, image, before)
        painter.restore()

    def _paint_heading(self, painter: QPainter, picture: QRect, image: Image, before: Image | None) -> None:
        margin = em(_MARGIN_EMS)
        rule = picture.top() - margin - 3
        goes_on = before is not None and (before.patient, before.exam) == (image.patient, image.exam)
        lead = 2 * margin * goes_on
        painter.fillRect(picture.left() - lead, rule, picture.width() + lead, 1, colour("outline"))
        if goes_on:
            return
        exam = exam_title(None, image.exam, image.days) or ("" if image.patient else "In no exam")
        self._write(painter, picture, rule - 2 - self._line, exam, "muted")
        if before is None or before.patient != image.patient:
            font = painter.font()
            font.setWeight(font.Weight.DemiBold)
            painter.setFont(font)
            patient = exam_title(image.patient, None, None) or ("No patient id" if image.exam else "")
            self._write(painter, picture, rule - 2 - (2 if exam else 1) * self._line, patient, "text")

    def _write(self, painter: QPainter, picture: QRect, top: int, text: str, tone: str) -> None:
        painter.setPen(colour(tone))
        width = picture.width() + em(_MARGIN_EMS)
        fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width)
        painter.drawText(QRect(picture.left(), top, width, self._line), Qt.AlignmentFlag.AlignLeft, fitted)


def _in_two_lines(text: str, metrics: QFontMetrics, width: int) -> list[str]:
    words = text.split(" ")
    count = next((n for n in range(len(words), 1, -1) if metrics.horizontalAdvance(" ".join(words[:n])) <= width), 1)
    return list(filter(None, [" ".join(words[:count]), " ".join(words[count:])]))


def style_grid(grid: QListView, name: str, ems: float = 10.5) -> None:
    """Makes a plain grid of captioned pictures."""
    grid.setAccessibleName(name)
    grid.setViewMode(QListView.ViewMode.IconMode)
    grid.setMovement(QListView.Movement.Static)
    grid.setResizeMode(QListView.ResizeMode.Adjust)
    grid.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    grid.verticalScrollBar().setSingleStep(em(3))
    grid.setUniformItemSizes(True)
    grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    grid.setFont(small_font())
    grid.setIconSize(QSize(em(ems), em(ems)))
    grid.setGridSize(QSize(em(ems + 1.6), em(ems + 4)))
    KeptKeys(grid)


def pick_image(parent: QWidget, session: Session, title: str) -> str:
    model, search = ImageModel(session), Field("Search", "Search series, labels and questions, or patient 12")
    grid = ImageGrid(model)

    def fill() -> None:
        wanted = ImageFilter(ItemFilter(search.text().strip()))
        model.set_ids(session.read(partial(session.workflows.library.find_images, wanted)))
        grid.setCurrentIndex(model.index(0, 0))
        dialog.confirm_button.setEnabled(bool(model.ids))

    dialog = Dialog(parent, title, search, (grid, 1), confirm="Choose").sized(68, 48)
    search.textChanged.connect(fill)
    grid.doubleClicked.connect(dialog.accept)
    fill()
    if not dialog.ask():
        raise Cancelled
    model.deleteLater()
    return model.ids[grid.currentIndex().row()]
