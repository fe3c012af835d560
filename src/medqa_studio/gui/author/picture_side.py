"""The left of Author: the pictures that the question is about, and the ways to add, change and remove one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from medqa_studio.domain.errors import Cancelled, StudioError
from medqa_studio.domain.views import View
from medqa_studio.gui.actions import bind
from medqa_studio.gui.author.series_strip import SeriesStrip
from medqa_studio.gui.author.view_bar import ViewBar
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.library.image_grid import pick_image
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.panes import AT_ONCE
from medqa_studio.gui.viewer.viewer import Viewer
from medqa_studio.gui.widgets.buttons import action_button
from medqa_studio.gui.widgets.dialogs import confirm
from medqa_studio.gui.widgets.layout import boxed, column, row
from medqa_studio.gui.widgets.text import set_look
from medqa_studio.imaging.linking import matching_view


class PictureSide(QWidget):
    rearranged = Signal()  # a picture was added, removed or put in another's place

    def __init__(
        self, session: Session, field: Callable[[], QWidget], move_to: Callable[[tuple[View, ...]], object]
    ) -> None:
        """`field` gives the form's field in which typing goes on. `move_to` is called to replace the only picture."""
        super().__init__()
        self._session, self._move_to = session, move_to
        self._is_packet = session.workflows.addressee is not None
        self._follows = True
        self.viewer, self.strip = Viewer(session, authoring=True), SeriesStrip(session)
        self._add_action = bind(self, "author.add-picture", self._add_from_the_library)
        self._remove_action = bind(self, "author.remove-picture", self._remove)
        self._remove_action.setText("Remove")
        self._remove_button = action_button(self._remove_action)
        buttons = boxed(row(action_button(self._add_action), self._remove_button, gap=5))
        self.bar = ViewBar(session, self.viewer, field, buttons)
        if self._is_packet:
            buttons.hide()
        self.setLayout(row(self.strip, (column((self.viewer, 1), self.bar, gap=0), 1), gap=0))
        set_look(self, "panel")
        self.viewer.keep_typing_in(field)
        self.strip.picked.connect(lambda image_id, is_beside: guarded(partial(self._pick, image_id, is_beside))())

    @property
    def views(self) -> tuple[View, ...]:
        return self.viewer.state.views if self.viewer.state else ()

    def load(self, views: tuple[View, ...], follows: bool) -> None:
        """With `follows`, a view is whatever slice and window are on screen."""
        self._follows = follows
        self.bar.forget_start()
        self._show(views, 0)

    def check(self, is_new: bool) -> None:
        """Refuses a half-marked range, and a new question that may not be about the picture on screen."""
        if self.bar.is_marking:
            raise StudioError("The range has only one end. Mark the other, or mark the same slice again to drop it.")
        state, controls = self.viewer.state, self.viewer.controls
        if is_new and state and (state.is_astray or (controls.is_playing and not state.own.view.last_slice)):
            is_astray = state.is_astray
            controls.pause()
            if is_astray:
                controls.reset()
            raise StudioError("This is the picture that the question will be about. Save again if it is the right one.")

    def confirm_replacing(self, views: tuple[View, ...]) -> None:
        if work := ", ".join(dict.fromkeys(name for view in views for name in work_on(view))):
            text = f"What you added to this picture will be lost: {work}."
            if not confirm(self, "Change the picture?", text, "Change it"):
                raise Cancelled

    def _show(self, views: tuple[View, ...], position: int) -> None:
        self.viewer.show_views(views, follows=self._follows, position=position)
        self._remove_action.setEnabled(len(views) > 1)
        self._remove_button.setVisible(len(views) > 1)
        self._add_action.setEnabled(len(views) < AT_ONCE and not self._is_packet)
        if not self._is_packet:
            self.strip.show_for(views)

    def _rearrange(self, views: tuple[View, ...], position: int) -> None:
        self._show(views, position)
        self.rearranged.emit()

    def _pick(self, image_id: str, is_beside: bool) -> None:
        if is_beside:
            self._add(image_id)
        elif (state := self.viewer.state) and image_id != state.own.image.id:
            view, place = self._matching_view(image_id), state.position
            if len(state.views) > 1:
                self.confirm_replacing((state.views[place],))
                self._rearrange((*state.views[:place], view, *state.views[place + 1 :]), place)
            else:
                self._move_to((view,))

    def _add_from_the_library(self) -> None:
        self._add(pick_image(self, self._session, "Add a picture to this item"))

    def _add(self, image_id: str) -> None:
        if len(views := self.views) >= AT_ONCE:
            raise StudioError(f"An item shows at most {AT_ONCE} pictures side by side.")
        self._rearrange((*views, self._matching_view(image_id)), len(views))

    def _remove(self) -> None:
        if state := self.viewer.state:
            self._rearrange(state.views[: state.position] + state.views[state.position + 1 :], 0)

    def _matching_view(self, image_id: str) -> View:
        image, state = self._session.workflows.library.image(image_id), self.viewer.state
        return matching_view(state.own.image, state.view, image) if state else View.default(image)


def work_on(view: View) -> list[str]:
    """Names what was typed or drawn on a picture."""
    parts = view.marks, view.measurements, view.caption, view.crop, view.last_slice
    return [
        name for name, part in zip(("marks", "measurements", "caption", "crop", "range"), parts, strict=True) if part
    ]
