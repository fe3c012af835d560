"""Rulings from a table or a script."""

from collections.abc import Mapping
from pathlib import Path

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.disputes import Case
from medqa_studio.domain.errors import InputError, Skipped, StudioError
from medqa_studio.domain.reviews import (
    reader_name,
    same_reader,
)
from medqa_studio.domain.runs import Ruling, RulingVerdict
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.domain.text import counted, shortened
from medqa_studio.formats.tables import read_table
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.runs.graded_answers import load_graded_answers
from medqa_studio.workflows.verdict_tables.rows import DECIDED_IN_THE_WINDOW, blaming, near_names, verdict_among

_RULINGS = (RulingVerdict.CORRECT, RulingVerdict.PARTIAL, RulingVerdict.INCORRECT)


class ImportedRulings(Workflow):
    def import_rulings(self, path: Path, encoding: str = "") -> ImportSummary:
        table = read_table(path, ("dispute", "reader", "verdict"), encoding)
        dispute, reader, verdict = map(table.require, ("dispute", "reader", "verdict"))
        summary = ImportSummary(notes=list(table.notes))
        with self._act(ActionKind.IMPORT) as action:
            cases, reopened = load_graded_answers(self._store).cases, 0
            given: dict[str, tuple[str, Ruling]] = {}
            for row in table.rows():
                with blaming(path, row.place):
                    case = _case_named(cases, row[dispute])
                    ruling = _ruling(row[reader], row[verdict], case)
                first_place, first = given.setdefault(case.id, (row.place, ruling))
                if first.verdict is not ruling.verdict:
                    raise InputError(path, f"this dispute has another verdict in {first_place}", row.place)
                if row.place != first_place:
                    summary.skipped.append(Skipped(f"{path.name}, {row.place}", f"it repeats {first_place}"))
                elif self._was_given(case, ruling):
                    summary.present["ruling"] += 1
                elif _was_ruled_in_the_window(case, ruling.reader):
                    summary.skipped.append(Skipped(f"{path.name}, {row.place}", DECIDED_IN_THE_WINDOW))
                else:
                    reopened += self._record_ruling(action, case, ruling)
                    summary.added["ruling"] += 1
            if reopened:
                summary.notes.append(f"Readers' rulings disagree on {counted(reopened, 'dispute')}, now open again.")
            summary.notes += near_names(self._store, (ruling.reader for _, ruling in given.values()))
            action.summary = f"import {summary.additions}"
        return summary

    def rule(self, dispute: str, verdict: str, known: dict[str, Case]) -> Case:
        """Records the reader's own ruling by a table's rules. `known` keeps the cases from one call to the next."""
        with self._act(ActionKind.IMPORT) as action:
            case = known.get(dispute)
            now = next(self._store.items.load([case.item.id]), None) if case else None
            if not (case and now and now.revision.id == case.item.revision.id):
                known.clear()
                known.update(load_graded_answers(self._store).cases)
            case = _case_named(known, dispute)
            case.ruling, ruling = self._store.runs.ruling_on(case.id), _ruling(self._reader, verdict, case)
            if not self._was_given(case, ruling):
                if _was_ruled_in_the_window(case, ruling.reader):
                    raise StudioError(f"The ruling on {case.id} was not recorded: {DECIDED_IN_THE_WINDOW}.")
                self._record_ruling(action, case, ruling)
            action.summary = f"rule {ruling.verdict} on item {case.item.number} by script"
        case.ruling = self._store.runs.ruling_on(case.id)
        return case

    def _record_ruling(self, action: PendingAction, case: Case, ruling: Ruling) -> bool:
        """Returns whether this opens a settled dispute again."""
        beside = self._unseen_rulings(case, ruling.reader)
        action.decide(Topic.RULING, case.id, ruling, reader=ruling.reader, beside=beside)
        return bool(beside) and case.ruled_outcome not in (None, ruling.verdict.outcome)

    def _was_given(self, case: Case, ruling: Ruling) -> bool:
        """Whether the reader's ruling is the same, or was so until another reader settled the dispute."""
        heads = self._store.decisions.heads(Topic.RULING, case.id).values()
        if own := [value["verdict"] for value in heads if same_reader(value["reader"], ruling.reader)]:
            return own == [ruling.verdict]
        return self._store.decisions.was_decided(Topic.RULING, case.id, ruling)

    def _unseen_rulings(self, case: Case, reader: str) -> list[str]:
        # A table's ruling replaces its reader's own. It replaces others' only as a third word on an open dispute.
        heads = self._store.decisions.heads(Topic.RULING, case.id)
        others = [id_ for id_, value in heads.items() if not same_reader(value["reader"], reader)]
        return [] if case.ruled_outcome is None and len(others) == len(heads) else others


def _ruling(reader: str, verdict: str, case: Case) -> Ruling:
    return Ruling(reader_name(reader), verdict_among(_RULINGS, verdict), case.item.id, case.text, imported=True)


def _case_named(cases: Mapping[str, Case], typed: str) -> Case:
    if (case := cases.get(typed.strip().lower())) is None:
        raise StudioError(f"the project has no dispute {shortened(typed, 40)!r}")
    return case


def _was_ruled_in_the_window(case: Case, reader: str) -> bool:
    """Whether such a ruling settles the case, or is this reader's own side of an open dispute."""
    given = [ruling for ruling in ((case.ruling, *case.ruling.rivals) if case.ruling else ()) if not ruling.imported]
    return any(case.ruled_outcome or same_reader(ruling.reader, reader) for ruling in given)
