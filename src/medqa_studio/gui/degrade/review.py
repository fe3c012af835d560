"""Judging an item's planned variants, one type at a time."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from medqa_studio.degradations import find_type
from medqa_studio.domain.advice import turns_on_side
from medqa_studio.domain.items import Item
from medqa_studio.domain.text import shortened
from medqa_studio.domain.variants import LEVELS, DropReason, PlannedType, Variant
from medqa_studio.gui.actions import bind
from medqa_studio.gui.degrade.stage import Stage, Types
from medqa_studio.gui.degrade.verdicts import LevelSwitch, TypeStrip, TypeVerdict
from medqa_studio.gui.item_card import about, lettered_options, reference_of
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.buttons import KeyButton, action_button
from medqa_studio.gui.widgets.layout import STRETCH, boxed, column, row
from medqa_studio.gui.widgets.queue_header import QueueHeader, changing_item
from medqa_studio.gui.widgets.reasons import ReasonPicker
from medqa_studio.gui.widgets.text import Line, Text
from medqa_studio.workflows.blinding import images_of
from medqa_studio.workflows.degrading import Judgement

_SIDE_WARNING = "⚠ This item is about left and right, and a rotation can make its reference wrong."


class Reviewer(QWidget):
    """Its `bar` is placed by the workspace, in one row with the choice of mode."""

    finished = Signal()
    counted = Signal(int)  # the items that still wait

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._workflows = session, session.workflows
        self.item: Item | None = None
        self.verdicts: list[TypeVerdict] = []
        self._current = 0
        self._queue: list[str] = []
        self._waiting: set[str] = set()
        self._judged: set[str] = set()  # by this reader, wholly or in part
        self.hidden: set[str] = set()  # until this reader has read them blind
        self._about, self._question, self._answer = Line(role="small"), Text(role="heading", wrap=True), Text(wrap=True)
        self._history, self._type, self._strength = Text(wrap=True), Line(role="heading"), Line(role="small")
        self.warning = Text(role="note", tone="warn", wrap=True)
        self._keys, self.strip = QWidget(), TypeStrip(self._show_type)
        self.switches = [
            LevelSwitch(bind(self._keys, f"degrade.{name}", partial(self._toggle, level)))
            for name, level in zip(("moderate", "severe"), LEVELS, strict=True)
        ]
        self.tiles = Stage(session, [boxed(column(self._type, self._strength, gap=0)), *self.switches])
        self._lay_out()

    def _lay_out(self) -> None:
        keys = partial(bind, self._keys)
        self.header = QueueHeader(self, self._step)
        self.header.setFixedWidth(em(22))
        difference: QAction = bind(
            self, "degrade.difference", lambda: self.tiles.show_difference(difference.isChecked()), True
        )
        self.bar = boxed(row(action_button(difference), self.tiles.page_button, STRETCH, self.header, 8))
        keys("degrade.previous-type", partial(self._turn, -1))
        keys("degrade.next-type", partial(self._turn, 1))
        drop = KeyButton(keys("degrade.drop", partial(self._offer_reasons, True)), tall=True)
        keep = KeyButton(keys("degrade.confirm", partial(self._record, None)), "accent", tall=True)
        self._keys.setLayout(row((self.strip, 1), drop, keep))
        self._reasons = ReasonPicker(
            "Why drop this type?", DropReason, self._record, partial(self._offer_reasons, False), across=3
        )
        words = column(self._about, self._history, self._question, self._answer, self.warning, gap=3, margins=(12, 8))
        lower = column(self._keys, self._reasons, margins=(10, 6))
        self.setLayout(column(boxed(words, "panel"), (self.tiles, 1), boxed(lower, "panel"), gap=1))

    def load_queue(self) -> int:
        """Returns how many items wait for this reader."""
        self.tiles.forget()
        planned = self._session.read(self._workflows.degrading.planned_items)
        self.hidden = self._session.read(partial(self._workflows.blinding.held_back, planned))
        self._queue = [item for item in planned if item not in self.hidden]
        self._waiting = set(self._session.read(self._workflows.reviewing.items_with_unjudged_variants)) - self.hidden
        self._judged = set(self._session.read(self._workflows.degrading.judged_items)) - self.hidden
        return len(self._waiting)

    @property
    def has_items(self) -> bool:
        return bool(self._queue)

    def resume(self, item_id: str = "") -> bool:
        """Shows the item, or else the next that waits. Returns False if there is none."""
        wanted = item_id or (self.item.id if self.item and self.item.id in self._waiting else "")
        found = wanted if wanted in self._queue else self._next_waiting()
        if found:
            self._show_item(found)
        else:
            self.item = None
        return bool(found)

    def look_back(self) -> None:
        self._show_item(self._queue[-1])

    def _next_waiting(self) -> str | None:
        return next(iter(self._waiting_in_turn(1)), None)

    def _waiting_in_turn(self, count: int) -> list[str]:
        start = self._queue.index(self.item.id) + 1 if self.item and self.item.id in self._queue else 0
        return list(islice(filter(self._waiting.__contains__, self._queue[start:] + self._queue[:start]), count))

    def _show_item(self, item_id: str) -> None:
        item = self.item = self._workflows.library.item(item_id)
        self._workflows.blinding.note_shown(images_of([item]), reference_of=item)
        self.verdicts = [self._verdict(item, plan) for plan in self._workflows.degrading.plans(item)]
        self.header.show_progress(len(self._judged - self._waiting), len(self._waiting))
        self.counted.emit(len(self._waiting))
        self._about.setText(about(item))
        self._history.say(item.content.history and shortened(f"Clinical history: {item.content.history}", 600))
        self._question.setText(shortened(item.content.question, 600))
        options = item.content.options and f"      Options: {shortened(lettered_options(item, ' · '), 400)}"
        self._answer.setText(f"Reference: {shortened(reference_of(item), 600)}{options or ''}")
        self._show_type(next((n for n, each in enumerate(self.verdicts) if each.waits), 0))

    def _verdict(self, item: Item, plan: PlannedType) -> TypeVerdict:
        variants = self._workflows.degrading.variants(item, plan)
        if own := plan.review_by(self._workflows.reader):
            return TypeVerdict(variants, list(own.answerable), own.dropped, True)
        return TypeVerdict(variants, [True] * len(LEVELS), is_settled=plan.is_settled)

    def _show_type(self, place: int) -> None:
        self._current = place % len(self.verdicts)
        shown = self.verdicts[self._current]
        is_risky = self.item is not None and shown.type == "object_rotation" and turns_on_side(self.item.content)
        self.warning.say(_SIDE_WARNING if is_risky else "")
        self._type.setText(f"Judging: {find_type(shown.type).credited_label}")
        self._strength.setText(shown.strength)
        self._strength.setToolTip(self._strength.text())
        self._offer_reasons(False)
        self._show_verdicts()
        left = [each.variants for each in self.verdicts if each.waits and each is not shown]
        self.tiles.show_type(shown.variants, partial(self._upcoming, left, self._waiting_in_turn(2)))

    def _upcoming(self, left: Sequence[Sequence[Variant]], following: Sequence[str]) -> Types:
        """Returns the types that come next: this item's, then those of the following items. For the background."""
        degrading, reader, types = self._workflows.degrading, self._workflows.reader, list(left)
        for item in self._workflows.library.items(following):
            types += [degrading.variants(item, plan) for plan in degrading.plans(item) if plan.awaits(reader)]
        return types

    def _show_verdicts(self) -> None:
        self.strip.show_verdicts(self.verdicts, self._current)
        for switch, is_answerable in zip(self.switches, self.verdicts[self._current].answerable, strict=True):
            switch.show_answerable(is_answerable)

    def _offer_reasons(self, offered: bool) -> None:
        self._keys.setVisible(not offered)
        self._reasons.setVisible(offered)
        self.tiles.setFocus()

    def _toggle(self, level: int) -> None:
        self.verdicts[self._current].toggle(level)
        self._session.said.emit("Not recorded yet: keep this type with Return, or drop it with X.")
        self._show_verdicts()

    def _turn(self, count: int) -> None:
        self._show_type(self._current + count)

    def _step(self, count: int) -> None:
        place = self._queue.index(self.item.id) + count if self.item else -1
        if 0 <= place < len(self._queue):
            self._show_item(self._queue[place])

    def _record(self, dropped: DropReason | None) -> None:
        # Only once all three tiles are on screen.
        if self.item is None or not self.tiles.is_complete:
            return
        if self.tiles.has_unseen and not dropped:
            self.tiles.turn_page()
            self._session.said.emit("This item has more pictures. Press Return again once you have seen them.")
            return
        with changing_item(self):
            self._judge(self.item, self.verdicts[self._current], dropped)

    def _judge(self, item: Item, shown: TypeVerdict, dropped: DropReason | None) -> None:
        if dropped is DropReason.TOO_DEGRADED:
            shown.answerable[-1] = False
        judgement = Judgement(shown.variants, self.tiles.encoded(), tuple(shown.answerable), dropped)
        self._workflows.degrading.judge(item, [judgement])
        shown.dropped, shown.is_recorded = dropped, True
        self._judged.add(item.id)
        label = find_type(shown.type).label
        self._session.said.emit(f"{'Dropped' if dropped else 'Kept'} “{label}” for item {item.number}.")
        if left := [place for place, each in enumerate(self.verdicts) if each.waits]:
            self._show_type(left[0])
            return
        self._waiting.discard(item.id)
        if following := self._next_waiting():
            self._show_item(following)
        else:
            self.finished.emit()
