"""The pictures with their controls, as every workspace shows them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.images import Region
from medqa_studio.domain.views import Mark, Measurement, Point, Shape, View
from medqa_studio.formats.saving import whole_file
from medqa_studio.gui.actions import bind
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.pictures import Shown
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.canvas import BOTTOM_RIGHT, Canvas
from medqa_studio.gui.viewer.controls import Controls
from medqa_studio.gui.viewer.panes import AT_ONCE, Pane, Panes
from medqa_studio.gui.viewer.state import ViewState
from medqa_studio.gui.viewer.strokes import Tool, is_a_slip, mark_of, paint_stroke
from medqa_studio.gui.viewer.typing_keeper import TypingKeeper
from medqa_studio.gui.widgets.buttons import KeyButton, button, icon_button
from medqa_studio.gui.widgets.dialogs import choose_new_file
from medqa_studio.gui.widgets.layout import boxed, column, row
from medqa_studio.gui.widgets.text import Line
from medqa_studio.imaging import measuring
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.encoding import to_png

# Paints over a picture, for the screen only. It is given the slice on screen; `Canvas.to_screen` places a point.
Overlay: TypeAlias = Callable[[QPainter, Canvas, Shown], None]

_SMALLEST_CROP = 16
_MOSTLY_VISIBLE = 0.8  # of a picture's area; with less on screen, its author has zoomed in on a part


class Viewer(QWidget):
    views_changed = Signal()

    def __init__(self, session: Session, authoring: bool = False) -> None:
        super().__init__()
        self.overlays: list[Overlay] = [self._paint_lines]
        self._session, self._authoring = session, authoring
        self._tool = Tool.WINDOW
        self._stroke: tuple[Mark, View] | None = None  # with the slice that it is drawn on
        self._pointer: tuple[Pane, Point] | None = None
        self._last_views: tuple[View, ...] = ()
        self._shows_measurements = False
        self._panes = Panes()
        self.canvases = [pane.canvas for pane in self._panes.all]
        self.controls = Controls(session, *(canvas.camera for canvas in self.canvases))
        tools = list(Tool) if authoring else [Tool.WINDOW, Tool.RULER]
        self._tools = {tool: bind(self.controls, f"tool.{tool}", partial(self._take, tool), True) for tool in tools}
        self._erase = bind(self.controls, "tool.erase", self._erase_last) if authoring else None
        for action in filter(None, [*self._tools.values(), self._erase]):
            self.controls.tools.addWidget(icon_button(action))
        bind(self.controls, "picture.save", lambda: save_picture(self, self.canvas.picture))
        self.setLayout(column((self._panes, 1), boxed(row(self.controls), "panel"), gap=0))
        self._build_banner()
        self.setFocusProxy(self.canvases[0])
        self.controls.changed.connect(self._show)
        for pane in self._panes.all:
            self._connect(pane)
        self._take(Tool.WINDOW)

    def _connect(self, pane: Pane) -> None:
        canvas = pane.canvas
        canvas.touched.connect(lambda: self.controls.turn_to_picture(pane.position))
        canvas.window_dragged.connect(self.controls.drag_window)
        canvas.stepped.connect(self.controls.step)
        canvas.hovered.connect(lambda point: self._read_out((pane, point) if point else None))
        canvas.stroked.connect(lambda points, finished: guarded(partial(self._stroked, points, finished))())
        canvas.camera.moved.connect(self._warn)
        canvas.paint_over = partial(self._paint_over, pane)

    def _build_banner(self) -> None:
        # It floats, so that the picture does not jump when it appears.
        self.warning = Line(role="strong")
        self._use, self._back = button("Use this picture", self._adopt), KeyButton(self.controls.reset_action)
        self._cut = button("Crop to this", self._crop_to_screen)
        self.banner = boxed(row((self.warning, 1), self._use, self._back, self._cut, margins=(12, 4)), "card", "warn")
        self.banner.setParent(self)
        self.banner.hide()

    @property
    def state(self) -> ViewState | None:
        return self.controls.state

    @property
    def canvas(self) -> Canvas:
        """That of the picture which takes the keys."""
        return self.canvases[self.state.position % AT_ONCE if self.state else 0]

    @property
    def zoomed_in(self) -> list[int]:
        """The positions of the pictures of which the screen shows only a part."""
        parts = [(pane.position, pane.canvas.visible_part()) for pane in self._panes.all]
        return [position for position, part in parts if part.width() * part.height() < _MOSTLY_VISIBLE]

    def keep_typing_in(self, field: Callable[[], QWidget | None], lends_keys: bool = True) -> None:
        TypingKeeper(self.canvases, field, lends_keys)

    def show_views(
        self, views: Sequence[View], follows: bool = False, position: int = 0, measurements: bool | None = None
    ) -> None:
        """A measurement gives an answer away, so by default none is shown while a blind read of its image waits."""
        if measurements is None:
            measured = {view.image for view in views if view.measurements}
            measurements = self._authoring or not (
                measured and self._session.workflows.blinding.hidden(measured).references
            )
        self.show_pictures([self._session.pictures.shown(view) for view in views], follows, position, measurements)

    def show_pictures(
        self, pictures: Sequence[Shown], follows: bool = False, position: int = 0, measurements: bool = False
    ) -> None:
        self._last_views = tuple(picture.view for picture in pictures)
        self._stroke, self._pointer, self._shows_measurements = None, None, measurements
        try:
            self.controls.open(pictures, follows, position)
        except BaseException:
            # The last item's picture must never stay beside another item's question.
            self.controls.open([])
            raise

    def crop(self, crop: Region | None) -> None:
        if self.state:
            self.state.set_crop(crop)
            self.canvas.camera.fit()
            self.controls.announce()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._warn()

    def _show(self) -> None:
        state = self.state
        self._panes.show_state(state, self._shows_measurements)
        self._warn()
        if state is None:
            return
        if self._stroke and self._stroke[1] != state.view:
            self._stroke = None
        if self._erase:
            self._erase.setEnabled(bool(state.view.marks or state.own.view.measurements))
        self._read_out(self._pointer)
        if state.views != self._last_views:
            self._last_views = state.views
            self.views_changed.emit()

    def _warn(self) -> None:
        departure = self.state.departure if self.state else ""
        is_zoomed = self._authoring and not departure and bool(self.zoomed_in)
        self.banner.setVisible(bool(departure) or is_zoomed)
        if departure or is_zoomed:
            zoomed = "A model will get the whole picture, not just this part."
            self.warning.setText(
                zoomed if is_zoomed else f"Not the picture that a model will get: this is {departure}."
            )
            self._use.setVisible(self._authoring and not is_zoomed)
            self._back.setVisible(not is_zoomed)
            self._cut.setVisible(is_zoomed)
            below_the_letter = self.canvases[0].y() + self.fontMetrics().height() + 12
            self.banner.setGeometry(8, below_the_letter, self.width() - 16, self.banner.sizeHint().height())

    def _read_out(self, pointer: tuple[Pane, Point] | None) -> None:
        self._pointer = pointer
        for pane in self._panes.all:
            shown = self._on_screen(pane) if pointer and pointer[0] is pane else None
            value = measuring.value_under(shown.image, shown.stack, shown.view, pointer[1]) if shown and pointer else ""
            if value != pane.canvas.corners.get(BOTTOM_RIGHT, ""):
                pane.canvas.corners[BOTTOM_RIGHT] = value
                pane.canvas.update()

    def _on_screen(self, pane: Pane) -> Shown | None:
        if self.state is None or pane.canvas.picture is None:
            return None
        return replace(self.state.pictures[pane.position], view=self.state.screens[pane.position])

    def _take(self, tool: Tool) -> None:
        self._tool = Tool.WINDOW if tool is self._tool else tool
        self._stroke = None
        for each, action in self._tools.items():
            action.setChecked(each is self._tool)
        for canvas in self.canvases:
            canvas.draws = self._tool is not Tool.WINDOW
            canvas.setCursor(Qt.CursorShape.CrossCursor if canvas.draws else Qt.CursorShape.ArrowCursor)
            canvas.update()

    def _stroked(self, points: Sequence[Point], finished: bool) -> None:
        mark, state = mark_of(self._tool, points), self.state
        self._stroke = (mark, state.view) if state and not is_a_slip(self.canvas, mark) else None
        self.canvas.update()
        if not (finished and self._stroke and self._authoring and state):
            return
        if self._tool is Tool.CROP:
            self._take(Tool.WINDOW)
            self._crop_between(points[0], points[-1])
        elif self._tool is not Tool.RULER:
            state.set_marks([*state.view.marks, mark])
        elif state.measure(Measurement(points[0], points[-1], state.view.slice)):
            self._stroke = None
        else:
            self._session.said.emit("This measurement is not kept: it is in another plane or volume than the item.")
        self.controls.announce()

    def _crop_to_screen(self) -> None:
        for position in self.zoomed_in:
            self.controls.turn_to_picture(position)
            part = self.canvas.visible_part()
            self._crop_between((part.left(), part.top()), (part.right(), part.bottom()))

    def _crop_between(self, corner: Point, opposite: Point) -> None:
        if state := self.state:
            grid = state.own.stack.grid(state.view.plane)
            (width, height), ends = grid.square_size, [grid.in_whole(state.view, end) for end in (corner, opposite)]
            left, right = sorted(round(x * width) for x, _ in ends)
            top, bottom = sorted(round(y * height) for _, y in ends)
            if min(right - left, bottom - top) < _SMALLEST_CROP:
                raise StudioError(f"A crop needs at least {_SMALLEST_CROP} pixels on each side.")
            self.crop(Region(left, top, right, bottom))

    def _paint_over(self, pane: Pane, painter: QPainter) -> None:
        if shown := self._on_screen(pane):
            for overlay in reversed(self.overlays):
                painter.save()
                overlay(painter, pane.canvas, shown)
                painter.restore()

    def _paint_lines(self, painter: QPainter, canvas: Canvas, shown: Shown) -> None:
        if self.state is None:
            return
        own, view = self.state.views[self.state.page[self.canvases.index(canvas)]], shown.view
        length = partial(measuring.distance, shown.stack, view)
        if self._shows_measurements and (own.plane, own.volume) == (view.plane, view.volume):
            for line in (line for line in own.measurements if line.slice == view.slice):
                paint_stroke(painter, canvas, Mark(Shape.ARROW, (line.start, line.end)), length(line.start, line.end))
        if self._stroke and canvas is self.canvas:
            mark = self._stroke[0]
            paint_stroke(painter, canvas, mark, length(*mark.points[:2]) if self._tool is Tool.RULER else "")

    def _erase_last(self) -> None:
        if state := self.state:
            own = state.own.view
            if own.measurements and (self._tool is Tool.RULER or not state.view.marks):
                state.set_view(replace(own, measurements=own.measurements[:-1]))
            else:
                state.set_marks(state.view.marks[:-1])
            self.controls.announce()

    def _adopt(self) -> None:
        if self.state:
            self.state.adopt()
            self.controls.announce()


def save_picture(parent: QWidget, picture: Picture | None) -> None:
    if picture is not None:
        with whole_file(choose_new_file(parent, "Save the picture", "picture.png", "PNG pictures (*.png)")) as path:
            path.write_bytes(to_png(picture))
