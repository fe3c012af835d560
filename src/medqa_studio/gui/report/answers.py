"""A run's answers, where one that was graded wrongly can be flagged."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from medqa_studio.domain.disputes import Answer, Case, Reason
from medqa_studio.domain.grades import Outcome
from medqa_studio.domain.text import counted, fold, shortened
from medqa_studio.gui import theme
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import Choice, Field
from medqa_studio.gui.widgets.layout import STRETCH, beside, boxed, clear, column, row, scrolling
from medqa_studio.gui.widgets.tables import style_table
from medqa_studio.gui.widgets.text import Text

_HEADINGS = ("Item", "Question", "Reference", "Answer", "Verdict")
_DISPUTED, _DOUBTED = ("? In dispute", "warn"), ("≠ Reference doubted", "muted")
_LOOKS = {
    Outcome.CORRECT: ("✓ Correct", "good"),
    Outcome.PARTIAL: ("½ Partial", "warn"),
    Outcome.INCORRECT: ("✗ Incorrect", "bad"),
}
_HIDDEN = "(hidden until it is ruled)"
_LONGEST_CELL, _LONGEST_DETAIL = 200, 4000
_TOP = QModelIndex()
_HEADING = Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole


def _look(case: Case) -> tuple[str, str]:
    return _DOUBTED if case.item.reference_in_doubt else _DISPUTED if case.needs_person else _LOOKS[case.outcome]


def _is_hidden(case: Case) -> bool:
    # Whoever rules a dispute must not know the model. A flag is set with the model in view.
    return case.needs_person and Reason.FLAGGED not in case.reasons and not case.item.settings.show_grades


def _texts(answer: Answer) -> tuple[str, ...]:
    content, said = answer.item.content, _HIDDEN if _is_hidden(answer.case) else answer.prediction.text
    return f"#{answer.item.number}", content.question, content.answer, said, _look(answer.case)[0]


def _remarks(answer: Answer) -> list[str]:
    """Returns what tells an answer from the others to its item."""
    remarks = {
        "to a degraded picture": bool(answer.case.variant),
        "to the options in another order": answer.to_older_revision,
        f"epoch {answer.prediction.epoch}": answer.prediction.epoch > 1,
    }
    return [remark for remark, holds in remarks.items() if holds]


class _Answers(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: Sequence[Answer] = ()

    def show(self, answers: Sequence[Answer]) -> None:
        self.beginResetModel()
        self.rows = answers
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: QModelIndex | QPersistentModelIndex = _TOP) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return _HEADINGS[section] if (orientation, role) == _HEADING else None

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        answer, heading = self.rows[index.row()], _HEADINGS[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            text, remarks = shortened(_texts(answer)[index.column()], _LONGEST_CELL), ", ".join(_remarks(answer))
            return f"{text}  ({remarks})" if remarks and heading == "Answer" else text
        if role == Qt.ItemDataRole.ForegroundRole and heading == "Verdict":
            return theme.colour(_look(answer.case)[1])
        if role == Qt.ItemDataRole.ForegroundRole and heading == "Answer" and _is_hidden(answer.case):
            return theme.colour("muted")
        return None


class AnswersPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._by_run: Mapping[str, Sequence[Answer]] = {}
        self._hidden_counts: Mapping[str, int] = {}
        self.run, self.search = Choice("Run", letters=24), Field("Search the answers", "Search")
        looks = [*_LOOKS.values(), _DISPUTED, _DOUBTED]
        self.verdict = Choice("Verdict", [("Any verdict", None), *((look[0], look) for look in looks)], 13)
        self._count, self._model, self.table = Text(role="muted"), _Answers(self), QTableView()
        self._set_up_table()
        self.flag_button = button("Flag for a ruling", self._flag, "accent")
        self._open_button = button("Open the item", self._open)
        self._details = column(gap=4, margins=14)
        for signal in (self.run.activated, self.verdict.activated, self.search.textChanged):
            signal.connect(self._list)
        filters = row(self.run, self.verdict, (self.search, 1), self._count, margins=(12, 10))
        buttons = row(self.flag_button, self._open_button, STRETCH, margins=14)
        panel = boxed(column(scrolling(self._details), buttons, gap=0), "panel")
        self.setLayout(column(beside(boxed(column(filters, self.table, gap=0)), panel, "report-answers", 25)))

    def show_runs(self, answers_by_run: Mapping[str, Sequence[Answer]], hidden: Collection[str]) -> None:
        """Keeps the place in the list. `hidden` has the items that this reader has yet to answer blind."""
        self._by_run = {
            run: [answer for answer in answers if answer.item.id not in hidden] if hidden else answers
            for run, answers in answers_by_run.items()
        }
        self._hidden_counts = {run: len(answers) - len(self._by_run[run]) for run, answers in answers_by_run.items()}
        place = self.table.currentIndex().row()
        self.run.offer((name, name) for name in answers_by_run)
        self._list()
        self.table.selectRow(max(0, min(place, len(self._model.rows) - 1)))

    @property
    def _current(self) -> Answer | None:
        index = self.table.currentIndex()
        return self._model.rows[index.row()] if index.isValid() else None

    def _set_up_table(self) -> None:
        style_table(self.table, "The run's answers")
        self.table.setModel(self._model)
        self.table.setWordWrap(False)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for heading, ems in (("Item", 6), ("Reference", 11), ("Verdict", 10)):
            header.setSectionResizeMode(_HEADINGS.index(heading), QHeaderView.ResizeMode.Interactive)
            header.resizeSection(_HEADINGS.index(heading), theme.em(ems))
        self.table.selectionModel().currentRowChanged.connect(self._describe)
        self.table.activated.connect(guarded(self._open))

    def _list(self) -> None:
        look, wanted = self.verdict.value, fold(self.search.text())
        answers = [
            answer
            for answer in self._by_run.get(self.run.value, ())
            if (look is None or _look(answer.case) == look) and (not wanted or wanted in fold(" ".join(_texts(answer))))
        ]
        self._model.show(sorted(answers, key=lambda answer: answer.item.number))
        hidden = self._hidden_counts.get(self.run.value)
        self._count.setText(
            counted(len(answers), "answer") + (f"; {hidden:,} hidden until you read blind" if hidden else "")
        )
        self.table.selectRow(0)
        self._describe()

    def _describe(self) -> None:
        answer = self._current
        clear(self._details)
        self._open_button.setEnabled(answer is not None)
        self.flag_button.setEnabled(answer is not None and _can_be_flagged(answer.case))
        for heading, text in _details(answer) if answer else [("No answer fits", "Change the verdict or the search.")]:
            cut = text if len(text) <= _LONGEST_DETAIL else f"{text[:_LONGEST_DETAIL]}…"
            self._details.addWidget(Text(heading.upper(), "caption", wrap=True))
            self._details.addWidget(Text(cut.strip() or "(nothing)", wrap=True))
            self._details.addSpacing(8)
        self._details.addStretch(1)

    def _flag(self) -> None:
        if answer := self._current:
            self._session.workflows.adjudicating.flag(answer.case)
            answer.case.call_for_person(Reason.FLAGGED)
            self.table.viewport().update()
            self._describe()
            self._session.said.emit(f"Flagged the answer to item {answer.item.number}. It now waits in Adjudicate.")

    def _open(self) -> None:
        if answer := self._current:
            self._session.show_items([answer.item.id], f"Item {answer.item.number}")


def _can_be_flagged(case: Case) -> bool:
    return case.is_real and not (case.needs_person or case.ruled_outcome or case.item.reference_in_doubt)


def _details(answer: Answer) -> list[tuple[str, str]]:
    case, (_, question, reference, said, verdict) = answer.case, _texts(answer)
    options = [f"{chr(ord('A') + n)}. {option}" for n, option in enumerate(answer.item.content.options)]
    details = [
        ("Question", "\n".join([question, *options])),
        ("Reference", reference),
        (", ".join(["Answer", *_remarks(answer)]), said),
        ("Verdict", f"{verdict}, ruled by {case.ruling.reader}" if case.ruling and case.ruled_outcome else verdict),
    ]
    if not _is_hidden(case):
        # The case holds the verdicts of every run that gave this answer.
        grades = [*answer.prediction.grades, *(grade for grade in case.grades if grade.family != "imported")]
        details += [(grade.label, f"{grade.verdict.capitalize()}. {grade.reason}") for grade in grades]
    return details
