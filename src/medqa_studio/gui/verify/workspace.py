"""Verify: one item at a time, one key a verdict."""

import time
from functools import cached_property, partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from medqa_studio.domain.actions import Action, ActionKind
from medqa_studio.domain.blindness import CLEAR
from medqa_studio.domain.errors import DecidedElsewhere
from medqa_studio.domain.items import Item
from medqa_studio.domain.reviews import RejectReason, Review, Verdict, same_reader
from medqa_studio.domain.text import counted
from medqa_studio.gui.actions import bind
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.item_card import ItemCard
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.session import Session
from medqa_studio.gui.verify.blind import BlindAnswerBox
from medqa_studio.gui.verify.notes import Notes
from medqa_studio.gui.verify.queues import OwnQueue, TieQueue
from medqa_studio.gui.verify.suspects_first import OwnQueues
from medqa_studio.gui.viewer.viewer import Viewer
from medqa_studio.gui.widgets.buttons import KeyButton, Segments
from medqa_studio.gui.widgets.inputs import Choice, Field
from medqa_studio.gui.widgets.layout import STRETCH, beside, boxed, column, row, scrolling
from medqa_studio.gui.widgets.queue_header import QueueHeader, changing_item
from medqa_studio.gui.widgets.reasons import ReasonPicker
from medqa_studio.gui.workspace import Workspace
from medqa_studio.workflows.blinding import images_of
from medqa_studio.workflows.reviewing import QueueCounts

_PAST_TENSE = {Verdict.ACCEPT: "Accepted", Verdict.REJECT: "Rejected", Verdict.PASS: "Passed"}


class VerifyWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "verify")
        self.item: Item | None = None
        self._queue: OwnQueue | TieQueue = OwnQueue(self.workflows, None)
        self._own_queues = OwnQueues(session)
        self._turn: Item | None = None  # whose turn it is; a blind reader may be asked others on its pictures first
        self._blind_level: int | None = None
        self._shown_at = 0.0
        self._counts = QueueCounts(0, 0, 0, 0)
        self._was_away = True
        self._comments: dict[tuple[str, int], str] = {}  # by revision and queue; they outlast a move or an undo
        self._counting = session.background()
        self._recount = after_a_pause(self, 1000, self._count)
        self.viewer, self.card, self._notes = Viewer(session), ItemCard(session), Notes()
        self._mode = Segments(["My queue", "Disagreements"])
        self._split = Choice("Split", [("All splits", None)], letters=7)
        self._mode.hide()
        self._mode.chosen.connect(guarded(self.refresh))
        self._split.activated.connect(guarded(self.refresh))
        self.header = QueueHeader(self, self._step)
        reading = scrolling(column(self.card, self._notes, STRETCH, gap=10))
        top = row(self._mode, STRETCH, self._split)
        self._offered = self._verdicts = self._build_verdicts()
        self._panel = column(top, self.header, 2, (reading, 1), self._verdicts, gap=10, margins=(18, 12))
        self.set_content(beside(self.viewer, boxed(self._panel, "panel"), "verify"))
        self.viewer.keep_typing_in(self._answer_field, lends_keys=False)

    def _build_verdicts(self) -> QWidget:
        verdicts = QWidget()
        own = partial(bind, verdicts)
        self._pass = own("verify.pass", partial(self._decide, Verdict.PASS))
        self.comment = Field("Comment", "Comment, if any  ( / )")
        self.comment.textEdited.connect(self._keep_comment)
        self.comment.returnPressed.connect(guarded(self._end_comment))
        self._commenting = own("verify.comment", self._begin_comment)
        accept = KeyButton(own("verify.accept", self._accept), "good", tall=True)
        reject = KeyButton(own("verify.reject", lambda: self._offer(self._reasons)), "bad", tall=True)
        lesser = row((KeyButton(own("verify.edit", self._edit)), 1), (KeyButton(self._pass), 1))
        verdicts.setLayout(column(self.comment, row((accept, 1), (reject, 1)), lesser))
        return verdicts

    @cached_property
    def _reasons(self) -> ReasonPicker:
        return ReasonPicker(
            "Why reject it?", RejectReason, partial(self._decide, Verdict.REJECT), lambda: self._offer(self._verdicts)
        )

    @cached_property
    def _blind(self) -> BlindAnswerBox:
        box = BlindAnswerBox(self._answer_blind, self._pass)
        box.addActions([self._pass, self._commenting])
        return box

    def _answer_field(self) -> QWidget | None:
        return self._blind.typed if self._blind_level is not None and self._blind.typed.isVisible() else None

    def refresh(self) -> None:
        self._open_queue()
        urgent, self._was_away = self._queue.urgent() if self._was_away else None, False
        item = urgent or (self._turn and self.workflows.library.find_item(self._turn.id))
        self._show(item if item and self._queue.holds(item) else self._queue.next_waiting(item))

    def leave(self) -> None:
        self._was_away = True

    def break_ties(self) -> None:
        self._mode.choose(1)
        self.refresh()

    def after_undo(self, action: Action, redone: bool) -> None:
        item = self.workflows.library.find_item(action.focus)
        if item and action.kind is not ActionKind.VARIANT_REVIEW:
            self._mode.choose(int(action.kind is ActionKind.TIE_BREAK))
            self._split.choose(item.split if self._split.value is not None else None)
            self._turn, self._was_away = item, False
        self.refresh()

    def _open_queue(self) -> None:
        split = self._split.value
        if self._mode.current:
            conflicts = self.session.read(partial(self.workflows.reviewing.conflicts, split))
            self._queue = TieQueue(self.workflows, split, conflicts)
            self._mode.show()
        else:
            self._queue = self._own_queues.open(split, self._was_away)
        self._pass.setEnabled(not self._mode.current)
        # Counting a large project takes longer than showing an item, so it follows.
        QTimer.singleShot(0, self, self._count)

    def _count(self) -> None:
        if not self.session.is_open:
            return
        self._counting.drop()
        self._counting.ask(self._queue.counts, self._show_counts)
        self._counting.ask(
            self.workflows.library.splits,
            lambda names: self._split.offer([("All splits", None), *((n, n) for n in names)]),
        )

    def _show_counts(self, counts: QueueCounts) -> None:
        self._counts = counts
        self.header.show_progress(counts.done, counts.waiting)
        self._mode.buttons[1].setText(f"Disagreements ({counts.conflicts:,})")
        self._mode.setVisible(bool(counts.conflicts or self._mode.current))

    def _show(self, item: Item | None) -> None:
        with changing_item(self):
            self.item, self._turn = None, item
            if item is None:
                self._show_finished()
                return
            read = self.workflows.blinding.next_read(item)
            item, self._blind_level = read or (item, None)
            self.workflows.blinding.note_shown(images_of([item]), self._blind_level or CLEAR, None if read else item)
            self.show_content()
            self.card.show_item(item, with_reference=not read)
            self._notes.show_item(item, self.workflows.reader, as_tie_breaker=bool(self._mode.current))
            self._notes.setVisible(not read)
            own = self._verdict_on(item)
            self.comment.setText(self._comments.get((item.revision.id, self._mode.current), own.comment if own else ""))
            self._offer(self._blind if read else self._verdicts)
            self._show_pictures(item)
            if read:
                before = item.blind_answers_by(self.workflows.reader)
                self._blind.ask(item, read.level, before[0].text if before else None)
            self.item = item
        self._shown_at = time.monotonic()
        QTimer.singleShot(0, self, self._prefetch)

    def _verdict_on(self, item: Item) -> Review | None:
        return item.tie_break if self._mode.current else item.review_by(self.workflows.reader)

    def _show_pictures(self, item: Item) -> None:
        if self._blind_level and (plan := self.workflows.blinding.plan_for(item)):
            self.viewer.show_pictures([])
            variant = next(
                v for v in self.workflows.degrading.variants(item, plan) if v.recipe.level == self._blind_level
            )
            shown = self.session.run_job("Degrading", lambda _: self.session.pictures.shown_variant(variant))
            self.viewer.show_pictures(shown)
        else:
            self.viewer.show_views(item.content.views, measurements=self._blind_level is None)

    def _prefetch(self) -> None:
        if self.item and self.session.is_open and (following := self._queue.next_waiting(self.item)):
            self.session.pictures.prefetch(following.content.views[0])

    def _offer(self, controls: QWidget) -> None:
        # One set of controls is visible, and only its keys work.
        if controls is not self._offered:
            self._offered.hide()
            self._panel.addWidget(controls)
            self._offered = controls
            controls.show()
        self.viewer.setFocus()

    def _begin_comment(self) -> None:
        # An item that is still hidden takes no comment, so one that is begun there is about the item before.
        if self._blind_level is not None:
            self._step(-1)
        if self._blind_level is None:
            self.comment.setFocus()

    def _keep_comment(self, text: str) -> None:
        if self.item:
            self._comments[self.item.revision.id, self._mode.current] = text

    def _end_comment(self) -> None:
        # On an item that has its verdict, the comment is added to that.
        self.viewer.setFocus()
        item = self.item
        own = item and self._verdict_on(item)
        if item and own and same_reader(own.reader, self.workflows.reader):
            self._queue.decide(item, own.verdict, own.reason, self.comment.text().strip(), own.seconds)
            self.session.said.emit(f"Saved your comment on item {item.number}.")
            self._show(self.workflows.library.item(item.id))

    def _accept(self) -> None:
        if self.item and self.item.edits_conflict:
            self.session.settle_edits(self.item.id)
        elif not self._show_unseen_picture("Press Return again"):
            self._decide(Verdict.ACCEPT)

    def _show_unseen_picture(self, advice: str) -> bool:
        """Returns whether the item had a picture that the reader had not seen."""
        state, controls = self.viewer.state, self.viewer.controls
        if not (state and (state.unseen or state.unscrolled)):
            return False
        if state.unseen:
            controls.next_picture()
            self.session.said.emit(f"This item has another picture. {advice} once you have seen it.")
        else:
            controls.turn_to_picture(min(state.unscrolled))
            controls.step(1, wrap=True)
            controls.play()
            self.session.said.emit(
                f"This item has {len(state.own.view.slices)} frames. {advice} once you have seen them."
            )
        return True

    def _decide(self, verdict: Verdict, reason: str = "") -> None:
        if (item := self.item) is None:
            return
        try:
            if self._blind_level is None:
                self._queue.decide(
                    item, verdict, reason, self.comment.text().strip(), time.monotonic() - self._shown_at
                )
            else:
                self.workflows.reviewing.review(item, verdict)
        except DecidedElsewhere as refusal:
            self._show(self.workflows.library.item(item.id))
            self.session.said.emit(str(refusal))
            return
        except Exception:
            self._show_if_changed(item)
            raise
        self.session.said.emit(f"{_PAST_TENSE[verdict]} item {item.number}. Ctrl+Z takes it back.")
        if self._counting.is_busy:
            # The count under way may have missed this verdict.
            self._recount.start()
        if (counts := self._counts).waiting and not self._queue.is_done(item):
            self._show_counts(counts._replace(done=counts.done + 1, waiting=counts.waiting - 1))
        if self._turn and self._turn.id != item.id:
            self._show(self._turn)
        else:
            self._show((self._queue.urgent() if item.reference_in_doubt else None) or self._queue.next_waiting(item))

    def _show_if_changed(self, item: Item) -> None:
        now = self.workflows.library.find_item(item.id)
        if now is None or now.revision.id != item.revision.id:
            self.refresh()

    def _answer_blind(self, text: str) -> None:
        if self.item and self._turn and self._blind_level is not None and not self._show_unseen_picture("Answer again"):
            self.workflows.reviewing.answer_blind(self.item, text, self._blind_level)
            self._show(self.workflows.library.find_item(self._turn.id))

    def _step(self, direction: int) -> None:
        if (self.item or direction < 0) and (item := self._queue.neighbour(self._turn, direction)):
            self._show(item)
        elif self.item and direction > 0 and self._queue.next_waiting(self.item) is None:
            self._show(None)

    def _edit(self) -> None:
        if self.item:
            self.session.edit_item(self.item.id, then_back_to="verify")

    def _show_finished(self) -> None:
        workflows, session, split = self.workflows, self.session, self._split.value
        if self._mode.current or split is not None:
            done = "No disagreement is left" if self._mode.current else f"Nothing in {split} waits for you"
            self.show_empty(done, "Press ← to look back over your verdicts.", ("Back to my whole queue", self._widen))
            return
        counts = session.read(workflows.reviewing.counts)
        if workflows.addressee:
            advice = "Send back writes a small file with your decisions. Mail it to the study’s lead."
            self.show_empty(
                "Nothing is left to verify", advice, ("Send back…", partial(session.trigger, "study.send-back"))
            )
        elif counts.own:
            self.show_empty(
                f"You wrote or edited the {counted(counts.own, 'item')} left",
                "Nobody verifies their own work. Send a packet to a second reader, or, if you work alone, allow it; "
                "the dataset card will then say so.",
                ("Make a packet…", partial(session.trigger, "study.packet")),
                ("Let authors verify their own items", self._allow_self_verify),
            )
        elif counts.conflicts:
            advice = f"Readers disagree on {counted(counts.conflicts, 'item')}."
            self.show_empty("Your queue is done", advice, ("Settle the disagreements", self.break_ties))
        elif workflows.library.item_ids(limit=1):
            advice = f"You gave {counted(counts.done, 'verdict')}. Press ← to look back over them."
            self.show_empty("Nothing waits for you", advice, ("Go to Release", partial(session.go, "release")))
        else:
            steps = (
                ("Import files…", partial(session.trigger, "import.files")),
                ("Go to Author", partial(session.go, "author")),
            )
            self.show_empty("There is nothing to verify yet", "Import a benchmark, or write questions.", *steps)

    def _widen(self) -> None:
        self._mode.choose(0)
        self._split.choose(None)
        self.refresh()

    def _allow_self_verify(self) -> None:
        self.session.run_job("Applying the setting", lambda _: self.workflows.study.configure({"self-verify": True}))
        self.session.did("Authors may now verify their own items.")
