"""One dispute in words, with the other disputed answers to its item."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from medqa_studio.degradations import find_type
from medqa_studio.domain.disputes import Case
from medqa_studio.domain.grades import FAMILY_LABELS, Outcome
from medqa_studio.domain.text import counted, shortened
from medqa_studio.domain.variants import Recipe
from medqa_studio.grading.extraction import final_answer
from medqa_studio.gui.item_card import ItemCard
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import colour
from medqa_studio.gui.widgets.differences import Highlighted
from medqa_studio.gui.widgets.layout import STRETCH, boxed, clear, column, row
from medqa_studio.gui.widgets.text import Text, caption, set_look

_LONG_ANSWER, _LONGEST_REPLY = 140, 6000
_FEW_WORDS = 5  # in a longer answer, the question's own words are not worth underlining
_LONGEST_LABEL = len("**Final answer:** .")
_LONGEST_OTHER, _MOST_OTHERS = 160, 40
_MARKS = {
    None: ("○", "muted"),
    Outcome.CORRECT: ("✓", "good"),
    Outcome.PARTIAL: ("½", "warn"),
    Outcome.INCORRECT: ("✗", "bad"),
}


class DisputePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.card, self.answer = ItemCard(session), Highlighted("large")
        self._why, self._warning = Text(role="small", wrap=True), Text(role="note", tone="warn", wrap=True)
        self._reply = Text(role="muted", wrap=True)
        self.grades = Text(role="note", wrap=True)
        self._heading, self._others = caption(""), column(gap=5)
        answer_box = boxed(column(self._heading, self.answer, gap=3, margins=(14, 11)), "card", "accent")
        notes = self._why, self._warning, self.grades
        self.setLayout(column(self.card, answer_box, *notes, self._others, self._reply, STRETCH))

    def show_case(self, case: Case, recipe: Recipe | None, together: Sequence[Case]) -> None:
        """Shows the case to be ruled. `together` are the item's cases in the queue's order, this one among them."""
        self.card.show_item(case.item)
        place = f"Answer {together.index(case) + 1} of {len(together)}" if together[1:] else "The model’s answer"
        self._heading.setText(place.upper())
        self._show_others([each for each in together if each is not case])
        content, answer = case.item.content, _said(case)
        echoed = content.question if len(answer.split()) > _FEW_WORDS else ""
        self.answer.show_against(answer, f"{content.answer} {echoed}")
        set_look(self.answer, "large" if len(answer) < _LONG_ANSWER else "")
        says_more = len(case.text.strip()) > len(answer) + _LONGEST_LABEL
        self._reply.say(f"The whole reply: {shortened(case.text, _LONGEST_REPLY)}" if says_more else "")
        runs = len({answer.prediction.run for answer in case.answers})
        why = [
            *(reason.label for reason in case.reasons),
            "routine" if case.is_routine else "",
            f"given in {counted(runs, 'run')}" if runs > 1 else "",
            "could change the ranking" if case.could_change_ranking else "",
            f"{find_type(recipe.type).label.lower()} at L{recipe.level}" if recipe else "",
        ]
        self._why.setText(" · ".join(filter(None, why)))
        is_old = any(answer.to_older_revision for answer in case.answers)
        is_ruled = case.ruled_outcome is not None
        warnings = [
            "The options were reordered after this answer was given." if is_old else "",
            f"{case.ruling.summary} Your ruling settles it." if case.ruling and not is_ruled else "",
        ]
        self._warning.say("\n".join(filter(None, warnings)))
        self.grades.say(revealed(case) if is_ruled or case.item.settings.show_grades else "")

    def _show_others(self, others: Sequence[Case]) -> None:
        clear(self._others)
        if others:
            self._others.addSpacing(6)
            self._others.addWidget(caption("Other answers to this item"))
        for other in others[:_MOST_OTHERS]:
            sign, tone = _MARKS[other.ruled_outcome]
            mark = Text(sign)
            mark.setAlignment(Qt.AlignmentFlag.AlignTop)
            mark.setStyleSheet(f"color: {colour(tone).name()}")
            mark.setAccessibleName(other.ruled_outcome or "to be ruled")
            text = Text(shortened(_said(other), _LONGEST_OTHER), "muted" if other.ruled_outcome else "", wrap=True)
            self._others.addLayout(row(mark, (text, 1)))
        if more := len(others[_MOST_OTHERS:]):
            self._others.addWidget(Text(f"and {more:,} more", "muted"))


def _said(case: Case) -> str:
    # A harness's "ANSWER:" would tell which run this is.
    return final_answer(case.text) or case.text.strip() or "(an empty reply)"


def revealed(case: Case) -> str:
    """Returns what is hidden until the ruling."""
    ruling = [f"{case.ruling.reader} ruled it {case.ruled_outcome}."] if case.ruling and case.ruled_outcome else []
    grades = [f"{grade.label}: {grade.verdict}. {shortened(grade.reason, 200)}".strip() for grade in case.grades]
    return "\n".join([*ruling, f"Given by {_models(case)}.", *grades])


def in_brief(case: Case) -> str:
    verdicts = dict.fromkeys(f"{FAMILY_LABELS[grade.family]}: {grade.verdict}." for grade in case.grades)
    return " ".join([f"It was by {_models(case)}.", *verdicts])


def _models(case: Case) -> str:
    return ", ".join(sorted({answer.model for answer in case.answers}))
