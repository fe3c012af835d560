"""An image's findings and structures beside a viewer, and their outlines over its picture. A model gets neither."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from medqa_studio.domain.annotations import FindingBox, ImageFindings
from medqa_studio.domain.images import Image
from medqa_studio.domain.views import Mark, View
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.pictures import Shown
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em
from medqa_studio.gui.viewer.canvas import Canvas
from medqa_studio.gui.viewer.viewer import Viewer
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import KeptKeys
from medqa_studio.gui.widgets.layout import STRETCH, boxed, column, row
from medqa_studio.gui.widgets.text import Text
from medqa_studio.imaging.geometry import Grid
from medqa_studio.imaging.outlines import box_around, box_mark, edges_of
from medqa_studio.imaging.voxels import Section
from medqa_studio.workflows.annotations import Annotations, Structure, Words


class _Known(NamedTuple):
    findings: ImageFindings
    structures: list[Structure]
    words: Words


class AnnotationPanel(QWidget):
    """Out of sight unless the image on screen has findings or structures that the reader may see."""

    def __init__(self, session: Session, viewer: Viewer, authoring: bool = False) -> None:
        super().__init__()
        self._session, self._viewer, self._reading = session, viewer, session.background()
        self._key: tuple[object, ...] = ()
        self._image, self._rows = "", 6 if authoring else 4
        self._entries: list[Structure | FindingBox] = []
        self._paths: dict[tuple[object, ...], list[QPainterPath]] = {}  # of the last slice that was painted
        self._findings, self.list = Text(wrap=True), QListWidget()
        self.list.setAccessibleName("Structures")
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        KeptKeys(self.list)
        self._outlines, self._marking = (
            QCheckBox("Outlines, on screen only"),
            button("Make it a mark", self._mark_here if authoring else self._mark_in_author),
        )
        self._outlines.setChecked(True)
        self._outlines.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._listing = boxed(column(row(self._outlines, STRETCH, self._marking), self.list, gap=4))
        self.setLayout(column(self._findings, self._listing, gap=6))
        self.hide()
        self._outlines.toggled.connect(self._repaint)
        self.list.currentRowChanged.connect(guarded(self._go))
        self.list.itemClicked.connect(guarded(self._go))
        viewer.controls.changed.connect(guarded(self._follow))
        session.changed.connect(guarded(self._follow))
        viewer.overlays.append(self._paint)

    def _follow(self) -> None:
        state, workflows = self._viewer.state, self._session.workflows
        image = state.own.image if state else None
        # Any action, an undo too, may have changed what is known or what must be hidden.
        key = (image.id, workflows.annotations.version()) if image else ()
        if key == self._key:
            return
        self._key = key
        self._reading.drop()
        is_shown = image and workflows.annotations.exist() and not workflows.blinding.hidden([image.id]).references
        if not is_shown or (image and image.id != self._image):
            self._image, self._entries = "", []
            self.hide()
            self._repaint()
        if image and is_shown:
            self._reading.ask(partial(_read, workflows.annotations, image), partial(self._show, image.id))

    def _show(self, image: str, known: _Known) -> None:
        findings, words, chosen = known.findings, known.words, self.list.currentRow() if image == self._image else -1
        self._image, self._paths = image, {}
        self._entries = [*findings.boxes, *sorted(known.structures, key=lambda each: each.words.casefold())]
        groups = ("Findings", findings.present), ("Uncertain", findings.uncertain), ("Absent", findings.absent)
        lines = [f"{title}: {', '.join(map(words, names))}" for title, names in groups if names]
        self._findings.say("\n".join(["Findings: none", *lines] if findings.absent and not findings.present else lines))
        self.list.blockSignals(True)
        self.list.clear()
        for place, entry in enumerate(self._entries):
            swatch = QPixmap(em(0.8), em(0.8))
            swatch.fill(_colour(place))
            if isinstance(entry, FindingBox):
                text = words(entry.finding)
            else:
                text = entry.words if entry.confirmed else f"{entry.words} (name not confirmed)"
            self.list.addItem(QListWidgetItem(QIcon(swatch), text))
        self.list.setCurrentRow(chosen)
        self.list.blockSignals(False)
        self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 0) * min(len(self._entries), self._rows) + 8)
        self._marking.setEnabled(self.list.currentRow() >= 0)
        self._listing.setVisible(bool(self._entries))
        if lines or self._entries:
            self._session.workflows.blinding.note_findings_shown(image)
        self.setVisible(bool(lines or self._entries))
        self._repaint()

    def _chosen(self) -> Structure | FindingBox | None:
        return self._entries[self.list.currentRow()] if 0 <= self.list.currentRow() < len(self._entries) else None

    def _go(self) -> None:
        self._marking.setEnabled(self._chosen() is not None)
        self._go_to(self._chosen())

    def _go_to(self, entry: Structure | FindingBox | None) -> None:
        state = self._viewer.state
        if state and isinstance(entry, Structure):
            grid = state.own.stack.grid(state.view.plane)
            largest = int(entry.voxels.areas_across(grid.axes[0])[:: grid.signs[0]].argmax())
            if largest in state.slices:
                state.go(state.view.still(largest))
                self._viewer.controls.announce()
        self._repaint()

    def _mark_here(self) -> None:
        self.mark(self._image, self._chosen())

    def _mark_in_author(self) -> None:
        image, entry = self._image, self._chosen()
        self._session.write_about(image)
        self._session.workspace_wanted.emit("author", lambda page: page.findChild(AnnotationPanel).mark(image, entry))

    def mark(self, image: str, entry: Structure | FindingBox | None) -> None:
        state = self._viewer.state
        if state is None or entry is None or state.own.image.id != image:
            return
        grid = state.own.stack.grid(state.view.plane)
        if isinstance(entry, FindingBox):
            mark = box_mark(entry.left, entry.top, entry.right, entry.bottom)
        else:
            if _section(entry, grid, state.view) is None:
                self._go_to(entry)
            if (section := _section(entry, grid, state.view)) is None:
                return
            mark = box_around(section.bounds, grid.columns, grid.rows)
        state.set_marks([*state.view.marks, _within_crop(mark, grid, state.view)])
        self._viewer.controls.announce()

    def _repaint(self) -> None:
        for canvas in self._viewer.canvases:
            canvas.update()

    def _paint(self, painter: QPainter, canvas: Canvas, shown: Shown) -> None:
        view = shown.view
        if shown.image.id != self._image or not self._outlines.isChecked():
            return
        grid, key = shown.stack.grid(view.plane), (view.plane, view.slice)
        if key not in self._paths:
            self._paths = {key: [_outline(entry, grid, view) for entry in self._entries]}
        frame = QRectF(canvas.to_screen((0, 0)), canvas.to_screen((1, 1)))
        (left, top), (right, bottom) = grid.in_whole(view, (0, 0)), grid.in_whole(view, (1, 1))
        painter.setClipRect(frame)
        placing = QTransform().translate(frame.left(), frame.top())
        painter.setTransform(
            placing.scale(frame.width() / (right - left), frame.height() / (bottom - top)).translate(-left, -top)
        )
        for place, path in enumerate(self._paths[key]):
            pen = QPen(_colour(place), 3 if place == self.list.currentRow() else 1)
            pen.setCosmetic(True)
            painter.strokePath(path, pen)


def _read(annotations: Annotations, image: Image) -> _Known:
    return _Known(annotations.findings(image.id), annotations.structures(image), annotations.words())


def _colour(place: int) -> QColor:
    # Never the red of marks.
    return QColor.fromHsv(35 + (85 + place * 107) % 280, 190, 255)


def _section(structure: Structure, grid: Grid, view: View) -> Section | None:
    return structure.voxels.cut(grid.axes, grid.signs, view.slice)


def _within_crop(mark: Mark, grid: Grid, view: View) -> Mark:
    return grid.recropped(View(view.image, plane=view.plane, marks=(mark,)), view.crop).marks[0] if view.crop else mark


def _outline(entry: Structure | FindingBox, grid: Grid, view: View) -> QPainterPath:
    """Returns it in shares of the whole picture."""
    path = QPainterPath()
    if isinstance(entry, FindingBox):
        if view.plane is None:
            path.addRect(QRectF(QPointF(entry.left, entry.top), QPointF(entry.right, entry.bottom)))
    elif section := _section(entry, grid, view):
        for x0, y0, x1, y1 in (edges_of(section) / ((grid.columns, grid.rows) * 2)).tolist():
            path.moveTo(x0, y0)
            path.lineTo(x1, y1)
    return path
