"""Giving each answer that found no single item its item by hand."""

from functools import partial

from PySide6.QtWidgets import QWidget

from medqa_studio.domain.runs import TiedBy
from medqa_studio.domain.text import shortened
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.viewer import Viewer
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog
from medqa_studio.gui.widgets.inputs import Field
from medqa_studio.gui.widgets.layout import boxed, column, row
from medqa_studio.gui.widgets.tables import TextTable
from medqa_studio.gui.widgets.text import Text, caption
from medqa_studio.workflows.runs.matching import Candidate
from medqa_studio.workflows.runs.previews import FilePreview, RunPreview


class TyingDialog(Dialog):
    """Changes only the preview. Return ties the answer on screen and shows the next."""

    def __init__(self, parent: QWidget, session: Session, preview: FilePreview, run: RunPreview) -> None:
        self._session, self._preview, self._run = session, preview, run
        self._waiting, self._at = run.untied(), 0
        self._offered: list[Candidate] = []
        self._hidden: set[str] = set()
        self._place, self._question = Text(role="small", wrap=True), Text(role="strong", wrap=True)
        self._reply, self._clues = Text(wrap=True), Text(role="muted", wrap=True)
        self._search = Field("Search items", "Search by question, item number, id or image")
        self._items = TextTable("Items", ["Item", "Question", "Image", "In this run"], wide=1)
        self._viewer, self._reference = Viewer(session), Text(wrap=True)
        self._back = button("Back", partial(self._step, -1))
        card = boxed(column(self._place, self._question, self._reply, self._clues, gap=4, margins=(14, 11)), "card")
        left = column(card, caption("Which item is it?"), self._search, (self._items, 1))
        super().__init__(
            parent,
            "Tie answers by hand",
            (row((left, 3), (column((self._viewer, 1), self._reference), 2), gap=16), 1),
            confirm="Tie to this item",
            extra=[self._back, button("Leave it untied", self._leave)],
        )
        self.cancel_button.setText("Done")
        self._pause = after_a_pause(self, 250, self._offer)
        self._search.textEdited.connect(lambda: self._pause.start())
        self._items.itemSelectionChanged.connect(self._show_item)
        self._items.activated.connect(self.confirm_button.click)
        self._step(0)

    def accept(self) -> None:
        self._waiting[self._at].settle(self._offered[self._items.currentRow()], TiedBy.PERSON)
        self._step(1)

    def _leave(self) -> None:
        self._waiting[self._at].unsettle()
        self._step(1)

    def _step(self, by: int) -> None:
        self._at += by
        if self._at == len(self._waiting):
            super().accept()
            return
        answer = self._waiting[self._at].answer
        self._place.setText(f"{self._at + 1:,} of {len(self._waiting):,} · {answer.place}{self._neighbours()}")
        self._question.setText(shortened(answer.question, 300) or "The file gives no question.")
        self._reply.setText(f"Answer: {shortened(answer.text, 200)}")
        self._back.setEnabled(self._at > 0)
        self._search.clear()
        self._offer()
        self._items.setFocus()

    def _neighbours(self) -> str:
        ties = self._run.ties
        at = next(n for n, tie in enumerate(ties) if tie is self._waiting[self._at])
        around = ("after", ties[max(at - 1, 0) : at]), ("before", ties[at + 1 : at + 2])
        return "".join(f" · {side} item {tie.match.item.number}" for side, near in around for tie in near if tie.match)

    def _offer(self) -> None:
        tie, typed = self._waiting[self._at], self._search.text().strip()

        def look() -> tuple[list[Candidate], set[str]]:
            found = self._preview.suggestions(tie, typed)
            return found, self._session.workflows.blinding.held_back([match.item.id for match in found])

        found, self._hidden = self._session.read(look)
        taken = {other.match.item.id for other in self._run.ties if other.match and other is not tie}
        self._offered = sorted(found, key=lambda match: match.item.id in taken) if tie.asked and not typed else found
        answer = tie.answer
        # The file's reference is the item's, which a blind reader must not see yet.
        reference = "" if self._hidden else "; ".join(answer.references)
        clues = ("Id", answer.item or answer.sample_id), ("Image", answer.image_name), ("Reference", reference)
        self._clues.say(" · ".join(f"{name}: {shortened(text, 60)}" for name, text in clues if text))
        self._items.clearSelection()
        self._items.fill(
            (str(item.number), item.content.question, shortened(item.image, 18), "answered" * (item.id in taken))
            for item in (match.item for match in self._offered)
        )
        # A mere likeness is not chosen in advance, so that Return alone cannot tie an answer to it.
        if tie.asked or typed:
            self._items.selectRow(0)
        self._show_item()

    def _show_item(self) -> None:
        chosen = [self._offered[index.row()].item for index in self._items.selectionModel().selectedRows()]
        shown = [item for item in chosen if item.id not in self._hidden]
        self.confirm_button.setEnabled(bool(chosen))
        self._viewer.setVisible(bool(shown))
        self._reference.setText("Hidden until you have answered it in Verify." if chosen else "Choose an item.")
        for item in shown:
            self._session.workflows.blinding.note_shown((), reference_of=item)
            self._viewer.show_views(item.content.views)
            self._reference.setText(f"Its reference: {shortened(item.content.answer, 200)}")
