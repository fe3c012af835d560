"""Degrade: exploring the types on any image, and reviewing those planned for items."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from medqa_studio.domain.actions import Action, ActionKind
from medqa_studio.gui.degrade import planning
from medqa_studio.gui.degrade.explore import Explorer
from medqa_studio.gui.degrade.review import Reviewer
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import Segments, action_button
from medqa_studio.gui.widgets.empty import EmptyState
from medqa_studio.gui.widgets.layout import STRETCH, boxed, column, row
from medqa_studio.gui.workspace import Workspace

_EXPLORE, _REVIEW = 0, 1


class DegradeWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "degrade")
        self.explorer, self.reviewer, self._nothing = Explorer(session), Reviewer(session), EmptyState("degrade")
        self.mode, self._modes = Segments(["Explore", "Review"]), QStackedWidget()
        self._is_packet = self.workflows.addressee is not None
        for page in (self.explorer, self.reviewer, self._nothing):
            self._modes.addWidget(page)
        self._tally = action_button(self.bind("degrade.tally", partial(planning.show_tally, session)))
        plan = self.bind("degrade.plan", self.plan)
        plan.setEnabled(not self._is_packet)
        top = row(
            self.mode,
            6,
            (self.explorer.bar, 100),
            (self.reviewer.bar, 100),
            STRETCH,
            self._tally,
            action_button(plan),
            gap=5,
            margins=(10, 6),
        )
        self.set_content(boxed(column(boxed(top, "panel"), (self._modes, 1), gap=1)))
        self.mode.choose(_REVIEW if self._is_packet or self.reviewer.load_queue() else _EXPLORE)
        self.mode.chosen.connect(guarded(self.refresh))
        # Exploring would show a blind reader the clean pictures.
        self.mode.buttons[_EXPLORE].setHidden(self._is_packet)
        self.reviewer.counted.connect(self._show_count)
        self.reviewer.finished.connect(guarded(self.refresh))

    def refresh(self, item_id: str = "") -> None:
        library = self.workflows.library
        if not library.has_images():
            step = "Import a folder…", partial(self.session.trigger, "import.folder")
            self.show_empty("There is no image to degrade", "Any image will do, with or without a question.", step)
            return
        self.show_content()
        self._show_count(self.reviewer.load_queue())
        if self.mode.current == _REVIEW:
            self._turn_to(self.reviewer)
            if not self.reviewer.resume(item_id):
                self._say_why_nothing()
            return
        self._turn_to(self.explorer)
        if library.is_present(self.explorer.image_id):
            self.explorer.reload()
        elif self.may_show_unasked(first := self.session.read(library.image_ids)[0]):
            self.explorer.show_image(first)

    def explore(self, image_id: str, item_id: str) -> None:
        self.mode.choose(_EXPLORE)
        self.explorer.show_image(image_id, item_id)
        self.refresh()

    def review(self) -> None:
        self.mode.choose(_REVIEW)
        self.refresh()

    def after_undo(self, action: Action, redone: bool) -> None:
        if action.kind is ActionKind.VARIANT_REVIEW:
            self.mode.choose(_REVIEW)
        self.refresh(action.focus)

    def _show_count(self, waiting: int) -> None:
        self.mode.buttons[_REVIEW].setText(f"Review ({waiting:,})" if waiting else "Review")

    def _turn_to(self, page: Explorer | Reviewer | EmptyState) -> None:
        self._modes.setCurrentWidget(page)
        self.explorer.bar.setVisible(page is self.explorer)
        self.reviewer.bar.setVisible(page is self.reviewer)
        self._tally.setVisible(page is not self.explorer and not self._is_packet)
        if not isinstance(page, EmptyState):
            page.tiles.setFocus()

    def _say_why_nothing(self) -> None:
        self._turn_to(self._nothing)
        if self.reviewer.hidden:
            advice = "The study is blind, so an item’s variants come here after you have answered it."
            self._nothing.say("Verify first", advice, ("Go to Verify", partial(self.session.go, "verify")))
        elif self.reviewer.has_items:
            advice = "The types that readers kept will be exported with their items."
            self._nothing.say("No variant waits for you", advice, ("Look back over them", self._look_back))
        elif self._is_packet:
            self._nothing.say("This packet holds no variants", "", ("Go to Verify", partial(self.session.go, "verify")))
        else:
            advice = "A plan gives each item one to three suitable types. You then say where it stops being answerable."
            self._nothing.say("No variants are planned yet", advice, ("Plan…", self.plan))

    def _look_back(self) -> None:
        self._turn_to(self.reviewer)
        self.reviewer.look_back()

    def plan(self, chosen_items: Sequence[str] = ()) -> None:
        if planning.plan(self.session, chosen_items):
            self.mode.choose(_REVIEW)
            self.refresh()
        elif self._modes.currentWidget() is self.explorer:
            self.refresh()  # its image's modality may have been set meanwhile
