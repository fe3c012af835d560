"""Importing a model's answers, after a preview of how each found its item."""

from functools import partial
from pathlib import Path

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.model_names import model_name
from medqa_studio.domain.runs import TiedBy, condition_entries
from medqa_studio.domain.text import counted, shortened
from medqa_studio.formats.runs import columns_in_use
from medqa_studio.formats.tables import ColumnsNeeded
from medqa_studio.gui.dialogs.mapping import ask_columns, ask_encodings
from medqa_studio.gui.dialogs.tying import TyingDialog
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog, choose_files, form
from medqa_studio.gui.widgets.inputs import Choice, Field
from medqa_studio.gui.widgets.layout import boxed, row
from medqa_studio.gui.widgets.tables import TextTable
from medqa_studio.gui.widgets.text import Line, Text
from medqa_studio.workflows.runs.matching import Tie
from medqa_studio.workflows.runs.previews import FilePreview, RunPreview, Untied, why_untied

_ROWS_SHOWN = 200
_TIED = {
    TiedBy.ID: "Tied by their id",
    TiedBy.TEXT: "Tied by their question",
    TiedBy.ORDER: "Tied by the file’s order",
    TiedBy.PERSON: "Tied by hand",
}
_UNTIED = {
    Untied.SEVERAL: "Not tied: several items fit",
    Untied.CONTRADICTED: "Not tied: the details differ",
    Untied.UNKNOWN: "Not tied: no item fits",
}
_JOINING = [
    ("Add to its run, unless items are answered again", None),
    ("Add to its run; repeats are averaged", True),
    ("Keep as a run of its own", False),
]
_Cells = tuple[str, str, str, str]


def import_run(session: Session) -> None:
    for path in choose_files(session.window, "Import a harness’s log or a table of answers"):
        import_run_file(session, path)


def import_run_file(session: Session, path: Path) -> None:
    encoding = ask_encodings(session, [path]).get(path, "")
    if not PreviewDialog(session, _preview(session, path, None, encoding), encoding).sized(76, 46).ask():
        raise Cancelled


def _preview(session: Session, path: Path, columns: dict[str, str] | None, encoding: str) -> FilePreview:
    while True:
        work = partial(session.workflows.runs.preview, path, "", columns, encoding=encoding)
        try:
            return session.run_job("Reading answers", work)
        except ColumnsNeeded as needed:
            columns = _ask_columns(session, needed)


def _ask_columns(session: Session, needed: ColumnsNeeded) -> dict[str, str]:
    columns = ask_columns(session.window, needed, "Continue")
    # No column for it is an answer only where one was suggested; otherwise conditions could be pooled unasked.
    if not columns["condition"] and "condition" not in needed.guess:
        del columns["condition"]
    return columns


class PreviewDialog(Dialog):
    def __init__(self, session: Session, preview: FilePreview, encoding: str) -> None:
        self._session, self._preview, self._encoding = session, preview, encoding
        self._groups: list[tuple[str, list[_Cells]]] = []
        self._which = Choice("Run in this file", letters=24)
        self._model, self._condition = Field("Model"), Choice("The model saw", letters=18)
        self._joining = Choice("This model has a run", _JOINING, letters=30)
        self._which_row = boxed(form(("This file holds several runs", self._which)))
        self._joining_row = boxed(form(("This model has a run", self._joining)))
        self._counts = TextTable("How the answers were tied", ["What happens", "Answers"])
        self._rows = TextTable("Answers", ["Place", "Question", "Answer", "Item"], wide=1)
        self._more, self._notes = Text(role="small"), Text(role="muted", wrap=True)
        self._columns_button = button("Columns…", self._change_columns)
        self._hand_button = button("Tie by hand…", self._tie_by_hand)
        super().__init__(
            session.window,
            "Import answers",
            Line(preview.path.name, "muted"),
            self._which_row,
            row((form(("Model", self._model)), 3), (form(("It saw", self._condition)), 2), gap=24),
            self._joining_row,
            (row((self._counts, 2), (self._rows, 4), gap=12), 1),
            self._more,
            self._notes,
            confirm="Import",
            apply=self._import,
            extra=[self._columns_button, self._hand_button],
        )
        self._which.activated.connect(self._show_run)
        self._model.textEdited.connect(self._relabel)
        self._condition.activated.connect(self._relabel)
        self._joining.activated.connect(self._relabel)
        self._counts.itemSelectionChanged.connect(self._show_group)
        self._model.returnPressed.connect(self.confirm_button.click)
        self._show_file()

    @property
    def _run(self) -> RunPreview:
        return self._preview.runs[self._which.currentIndex()]

    def _show_file(self) -> None:
        runs = self._preview.runs
        self._which.offer((_title(run), n) for n, run in enumerate(runs))
        self._which_row.setVisible(len(runs) > 1)
        self._columns_button.setVisible(bool(runs[0].record.columns))
        self._show_run()

    def _show_run(self) -> None:
        run = self._run
        self._model.setText(run.model)
        self._model.setCursorPosition(0)
        self._condition.offer(condition_entries(run.record.condition))
        self._condition.choose(run.condition)
        self._joining.choose(run.extend)
        self._notes.say(" ".join(run.record.notes))
        self._relabel()
        self._show_counts()

    def _relabel(self) -> None:
        run = self._run
        # A model's conditions are compared by its name, so they change it together.
        for same in [
            one for one in self._preview.runs if (one.record.model, one.model) == (run.record.model, run.model)
        ]:
            same.model = self._model.text()
        run.condition = self._condition.value
        for place, one in enumerate(self._preview.runs):
            self._which.setItemText(place, _title(one))
        is_known = (model_name(run.model), run.condition) in {
            (old.model, old.condition) for old in self._preview.existing
        }
        run.extend = self._joining.value if is_known else None
        self._joining_row.setVisible(is_known and not run.present)

    def _show_counts(self) -> None:
        self._groups = _groups(self._run)
        self._counts.fill((title, len(rows)) for title, rows in self._groups)
        self._counts.selectRow(0)
        self._show_group()
        self._hand_button.setVisible(bool(self._run.untied()))
        new = sum(run.tied().total() for run in self._preview.runs)
        self.confirm_button.setText(f"Import {counted(new, 'answer')}")
        self.confirm_button.setEnabled(new > 0)

    def _show_group(self) -> None:
        rows = self._groups[self._counts.currentRow()][1] if self._counts.currentRow() < len(self._groups) else []
        self._rows.fill(rows[:_ROWS_SHOWN])
        self._more.say(f"The first {_ROWS_SHOWN} of {len(rows):,} are listed." if len(rows) > _ROWS_SHOWN else "")

    def _change_columns(self) -> None:
        path, roles = self._preview.path, self._run.record.roles
        in_use = self._session.read(partial(columns_in_use, path, roles, self._encoding))
        before, self._preview = (
            self._preview,
            _preview(self._session, path, _ask_columns(self._session, in_use), self._encoding),
        )
        for old, new in zip(before.runs, self._preview.runs, strict=False):
            if (old.record.model, old.record.condition) == (new.record.model, new.record.condition):
                new.model, new.condition, new.extend = old.model, old.condition, old.extend
                _keep_hand_ties(old, new)
        self._show_file()

    def _tie_by_hand(self) -> None:
        TyingDialog(self, self._session, self._preview, self._run).sized(94, 48).ask()
        self._show_counts()

    def _import(self) -> None:
        summary = self._session.run_job("Importing answers", lambda _: self._session.workflows.runs.add(self._preview))
        later = " Import the file again to tie those by hand." if summary.skipped else ""
        self._session.did(summary.headline + later)


def _title(run: RunPreview) -> str:
    return shortened(f"{run.model} ({run.condition})", 80)


def _keep_hand_ties(old: RunPreview, new: RunPreview) -> None:
    by_hand = {tie.answer.place: tie.match for tie in old.ties if tie.by is TiedBy.PERSON}
    for tie in new.ties:
        if match := by_hand.get(tie.answer.place):
            tie.settle(match, TiedBy.PERSON)


def _groups(run: RunPreview) -> list[tuple[str, list[_Cells]]]:
    """Returns the file's rows by what becomes of them, those that would be lost first."""
    failed, present = "Failed calls", "Already in the project"
    groups: dict[str, list[_Cells]] = {title: [] for title in (*_UNTIED.values(), failed, *_TIED.values(), present)}
    groups[failed] = [(call.name, "", shortened(call.cause, 40), "") for call in run.record.unanswered]
    for position, tie in enumerate(run.ties):
        title = present if position in run.present else _TIED[tie.by] if tie.match else _UNTIED[why_untied(tie)]
        groups[title].append(_cells(tie))
    return [(title, rows) for title, rows in groups.items() if rows]


def _cells(tie: Tie) -> _Cells:
    answer, numbers = tie.answer, sorted(match.item.number for match in tie.fits)
    question = answer.question or (
        tie.match.revision.content.question if tie.match else answer.item or answer.sample_id
    )
    items = shortened(", ".join(map(str, numbers)), 16)
    return shortened(answer.place.partition(" (")[0], 16), shortened(question, 200), shortened(answer.text, 28), items
