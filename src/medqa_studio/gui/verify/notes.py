"""What a reader should know about the item on screen, beyond its content."""

from PySide6.QtWidgets import QGridLayout, QWidget

from medqa_studio.domain.items import Cause, Item
from medqa_studio.domain.reviews import Review, Verdict
from medqa_studio.gui.widgets.layout import STRETCH, boxed, clear, column
from medqa_studio.gui.widgets.text import Text

_TONES = {Verdict.ACCEPT: "good", Verdict.REJECT: "bad", Verdict.PASS: ""}
_HISTORY = {
    Cause.DOUBTED: "An adjudicator ruled this reference wrong. Edit it, or accept it if it is right after all.",
    Cause.MASKED: "Part of the picture was masked. Is the question still answerable?",
}
_TWO_EDITS = "Two people edited this item separately. Press Return to compare the edits and choose one."


class Notes(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._history, self._blind, self._own = (Text(role="note", wrap=True) for _ in range(3))
        self._opinions = QGridLayout()
        self.setLayout(column(self._blind, self._history, self._own, self._opinions))

    def show_item(self, item: Item, reader: str, as_tie_breaker: bool) -> None:
        # Others' verdicts are shown to a tie-breaker only.
        self._history.say(_TWO_EDITS if item.edits_conflict else _HISTORY.get(item.revision.cause, ""), "warn")
        answers = item.blind_answers_by(reader)
        said = [f"{f'At L{a.level}' if a.level else 'You answered'}: {a.text or 'cannot tell'}" for a in answers]
        self._blind.say("\n".join(said), "accent")
        own = item.tie_break if as_tie_breaker else item.review_by(reader)
        who = own.reader if own and as_tie_breaker else "You"
        self._own.say(
            f"{who} {own.summary}. A new verdict replaces this." if own else "", _TONES[own.verdict] if own else ""
        )
        clear(self._opinions)
        for position, review in enumerate(item.reviews if as_tie_breaker else ()):
            self._opinions.addWidget(_opinion(item, review), *divmod(position, 2))


def _opinion(item: Item, review: Review) -> QWidget:
    blind = [a.text for a in item.blind_answers_by(review.reader) if not a.level]
    lines = [Text(review.reader, "strong", wrap=True), Text(review.summary, wrap=True)]
    lines += [Text(f"Blind answer: {text or 'cannot tell'}", "muted", wrap=True) for text in blind]
    return boxed(column(*lines, STRETCH, gap=3, margins=10), "card", _TONES[review.verdict])
