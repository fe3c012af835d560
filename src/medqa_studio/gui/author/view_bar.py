"""What an author sets for the picture that takes the keys: its caption, range, scale bar and crop."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QSpinBox, QWidget

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.views import LONGEST_CAPTION, MOST_FRAMES, View
from medqa_studio.gui.actions import bind
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em
from medqa_studio.gui.viewer.viewer import Viewer
from medqa_studio.gui.widgets.buttons import action_button, button
from medqa_studio.gui.widgets.inputs import RETURNS, Field, KeptKeys
from medqa_studio.gui.widgets.layout import row


class _FrameCount(QSpinBox):
    """A number typed here replaces the old one, and a letter begins the question."""

    def __init__(self, field: Callable[[], QWidget]) -> None:
        super().__init__(minimum=2, maximum=MOST_FRAMES, suffix=" frames")
        self._field = field
        self.setAccessibleName("Frames")
        self.setToolTip("How many evenly spaced frames of the range a model gets")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        KeptKeys(self)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self.selectAll)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().isalpha():
            self._field().setFocus()
            QApplication.sendEvent(self._field(), event)
        elif event.key() in RETURNS:
            self._field().setFocus()
        else:
            super().keyPressEvent(event)


class ViewBar(QWidget):
    def __init__(self, session: Session, viewer: Viewer, field: Callable[[], QWidget], *ends: QWidget) -> None:
        # `field` gives the form's field in which typing goes on.
        super().__init__()
        self._session, self._viewer = session, viewer
        self._first: tuple[int, View] | None = None  # the position and slice at which a range was begun
        self.caption = Field("Caption", "Caption")
        self.caption.setMaxLength(LONGEST_CAPTION - 25)  # an export adds a range's words, and must come back
        self.caption.setMinimumWidth(em(6))
        self.caption.setToolTip("Such as “prior” or “T2”. A model gets it too")
        self.frames = _FrameCount(field)
        self._range = bind(self, "author.range", self._mark_end)
        self._scale = bind(self, "author.scale-bar", lambda: self._change(scale_bar=self._scale.isChecked()), True)
        self._range_button, self._scale_button = action_button(self._range), action_button(self._scale)
        self._uncrop = button("Uncrop", lambda: viewer.crop(None))
        parts = self._range_button, self.frames, self._scale_button, self._uncrop, *ends
        self.setLayout(row((self.caption, 1), *parts, gap=5, margins=(8, 4)))
        self.caption.textEdited.connect(lambda text: self._change(caption=" ".join(text.split())))
        self.caption.returnPressed.connect(lambda: field().setFocus())
        self.frames.valueChanged.connect(self._set_frames)
        viewer.controls.changed.connect(self._follow)

    @property
    def is_marking(self) -> bool:
        """Whether a range has its first slice, and waits for its last."""
        return self._first is not None

    def forget_start(self) -> None:
        self._first = None

    def _follow(self) -> None:
        if (state := self._viewer.state) is None:
            return
        view, has_slices = state.own.view, len(state.slices) > 1
        if self._first and self._first != (state.position, _at(state.view, self._first[1])):
            self._first = None
        if " ".join(self.caption.text().split()) != view.caption:
            self.caption.setText(view.caption)
        if view.last_slice is not None:
            self._range.setText(f"Range {view.slice + 1}–{view.last_slice + 1}  ×")
            self.frames.blockSignals(True)
            self.frames.setMaximum(min(view.last_slice - view.slice + 1, MOST_FRAMES))
            self.frames.setValue(len(view.slices))
            self.frames.blockSignals(False)
        else:
            self._range.setText(f"From {self._first[1].slice + 1} to here" if self._first else "Range from here")
        self.frames.setVisible(view.last_slice is not None)
        self._range.setEnabled(has_slices)
        self._range_button.setVisible(has_slices)
        has_spacing = state.own.stack.grid(view.plane).spacing is not None
        self._scale.setChecked(view.scale_bar)
        self._scale.setEnabled(has_spacing)
        self._scale_button.setVisible(has_spacing)
        self._uncrop.setVisible(view.crop is not None)

    def _change(self, **changes: Any) -> None:
        if state := self._viewer.state:
            state.set_view(replace(state.own.view, **changes))
            self._viewer.controls.announce()

    def _set_frames(self, count: int) -> None:
        if state := self._viewer.state:
            state.set_frames(count)
            self._viewer.controls.announce()

    def _mark_end(self) -> None:
        if (state := self._viewer.state) is None:
            return
        here, first, self._first = state.view, self._first, None
        if state.own.view.last_slice is not None:
            state.set_range(here.slice, here.slice)
        elif first is None:
            self._first = state.position, _at(here, here)
            self._session.said.emit("Scroll to the other end of the range, and mark that too.")
        elif first[1].slice != here.slice:
            self._viewer.controls.pause()
            if not set(range(*sorted((first[1].slice, here.slice)))) <= set(state.slices):
                raise StudioError("This packet does not hold all the slices of that range.")
            state.set_range(first[1].slice, here.slice)
            self._session.said.emit(f"A model gets {len(state.own.view.slices)} evenly spaced frames of this range.")
        self._viewer.controls.announce()


def _at(view: View, slice_of: View) -> View:
    return View(view.image, slice_of.slice, view.volume, view.plane)
