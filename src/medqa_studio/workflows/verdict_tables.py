"""Reviews and rulings that were made elsewhere and come from a table or a script. They are recorded as imported."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.disputes import Case
from medqa_studio.domain.errors import InputError, Skipped, StudioError
from medqa_studio.domain.items import Item
from medqa_studio.domain.reviews import (
    RejectReason,
    Review,
    Verdict,
    note_on_names,
    reader_key,
    reader_name,
    resembling,
    same_reader,
)
from medqa_studio.domain.runs import Ruling, RulingVerdict
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.domain.text import counted, fold, shortened
from medqa_studio.formats.tables import Table, read_table
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.base import Workflow, in_bulk
from medqa_studio.workflows.naming import Naming
from medqa_studio.workflows.reviewing import record_review
from medqa_studio.workflows.runs.graded_answers import load_graded_answers

Choice = TypeVar("Choice", bound=StrEnum)

_RULINGS = (RulingVerdict.CORRECT, RulingVerdict.PARTIAL, RulingVerdict.INCORRECT)
_DECIDED_IN_THE_WINDOW = "a verdict that was given in the window stands"


class VerdictTables(Workflow):
    @in_bulk
    def import_reviews(self, path: Path, encoding: str = "") -> ImportSummary:
        table = read_table(path, ("item", "reader", "verdict"), encoding)
        summary = ImportSummary(notes=list(table.notes))
        with self._act(ActionKind.IMPORT) as action:
            rows = list(self._review_rows(table))
            items = {item.id: item for item in self._store.items.load(list({row[1] for row in rows}))}
            given: dict[tuple[str, str], tuple[str, Review]] = {}
            for place, item_id, revision, review in rows:
                item = items[item_id]
                first_place, first = given.setdefault((item_id, reader_key(review.reader)), (place, review))
                if first.verdict is not review.verdict:
                    raise InputError(path, f"{review.reader} gave this item another verdict in {first_place}", place)
                if place != first_place:
                    summary.skipped.append(Skipped(f"{path.name}, {place}", f"it repeats {first_place}"))
                elif item.review_by(review.reader) == review:
                    summary.present["review"] += 1
                elif cause := self._why_not(item, review, revision, "add a `revision` column"):
                    summary.skipped.append(Skipped(f"{path.name}, {place}", cause))
                else:
                    record_review(action, item, review)
                    summary.added["review"] += 1
            summary.notes += self._near_names(row[3].reader for row in rows)
            action.summary = f"import {summary.additions}"
        return summary

    def review(self, item_id: str, revision: str, verdict: str, reason: str, comment: str) -> Item:
        """Records the reader's own verdict by a table's rules. What a table would skip is refused."""
        review = _review(self._reader, verdict, reason, comment)
        with self._act(ActionKind.IMPORT, focus=item_id) as action:
            item = self._store.items.get(item_id)
            if item.review_by(self._reader) != review:
                if cause := self._why_not(item, review, revision, "pass the item's dict"):
                    raise StudioError(f"The verdict on item {item.number} was not recorded: {cause}.")
                record_review(action, item, review)
            action.summary = f"{review.verdict} item {item.number} by script"
        return self._store.items.get(item_id)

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
                    raise StudioError(f"The ruling on {case.id} was not recorded: {_DECIDED_IN_THE_WINDOW}.")
                self._record_ruling(action, case, ruling)
            action.summary = f"rule {ruling.verdict} on item {case.item.number} by script"
        case.ruling = self._store.runs.ruling_on(case.id)
        return case

    def import_rulings(self, path: Path, encoding: str = "") -> ImportSummary:
        table = read_table(path, ("dispute", "reader", "verdict"), encoding)
        dispute, reader, verdict = map(table.require, ("dispute", "reader", "verdict"))
        summary = ImportSummary(notes=list(table.notes))
        with self._act(ActionKind.IMPORT) as action:
            cases, reopened = load_graded_answers(self._store).cases, 0
            given: dict[str, tuple[str, Ruling]] = {}
            for row in table.rows():
                with _blaming(path, row.place):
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
                    summary.skipped.append(Skipped(f"{path.name}, {row.place}", _DECIDED_IN_THE_WINDOW))
                else:
                    reopened += self._record_ruling(action, case, ruling)
                    summary.added["ruling"] += 1
            if reopened:
                summary.notes.append(f"Readers' rulings disagree on {counted(reopened, 'dispute')}, now open again.")
            summary.notes += self._near_names(ruling.reader for _, ruling in given.values())
            action.summary = f"import {summary.additions}"
        return summary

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

    def _near_names(self, names: Iterable[str]) -> list[str]:
        known, notes = self._store.actions.readers(with_imported=True), []
        for name in dict.fromkeys(names):
            if near := resembling(name, known):
                notes.append(note_on_names(name, near))
            known.append(name)
        return notes

    def _review_rows(self, table: Table) -> Iterator[tuple[str, str, str, Review]]:
        """Yields each row's place, item, revision if it names one, and review."""
        item, reader, verdict = map(table.require, ("item", "reader", "verdict"))
        reason, comment, revision = map(table.find, ("reason", "comment", "revision"))
        naming = Naming(self._store, self._reader)
        for row in table.rows():
            with _blaming(table.path, row.place):
                item_id = naming.item_id(row[item])
                review = _review(row[reader], row[verdict], row[reason], row[comment])
            yield row.place, item_id, row[revision].strip(), review

    def _why_not(self, item: Item, review: Review, revision: str, how_to_name_a_revision: str) -> str:
        earlier = item.review_by(review.reader)
        if earlier and not earlier.imported:
            return _DECIDED_IN_THE_WINDOW
        if item.is_draft:
            return "the item has no answer yet"
        if not item.may_be_verified_by(review.reader):
            return f"{review.reader} wrote this revision, and self-verify is off"
        if revision:
            return "" if revision == item.revision.id else "it is about an older revision"
        # Importing an old table again must not verify what was edited since.
        past = self._store.items.history(item.id)[:-1] if item.revision.parent else []
        if any(review in self._store.items.reviews(item.id, old.id) for old, _, _ in past):
            return f"it was imported before the item was edited; {how_to_name_a_revision} to give it again"
        return ""


def _review(reader: str, verdict: str, reason: str, comment: str) -> Review:
    standard = fold(reason).replace(" ", "-").replace("_", "-")
    reason = standard if standard in tuple(RejectReason) else reason.strip()
    return Review(reader_name(reader), _one_of(Verdict, verdict), reason, comment.strip(), imported=True)


def _ruling(reader: str, verdict: str, case: Case) -> Ruling:
    return Ruling(reader_name(reader), _one_of(_RULINGS, verdict), case.item.id, case.text, imported=True)


def _case_named(cases: Mapping[str, Case], typed: str) -> Case:
    if (case := cases.get(typed.strip().lower())) is None:
        raise StudioError(f"the project has no dispute {shortened(typed, 40)!r}")
    return case


@contextmanager
def _blaming(path: Path, place: str) -> Iterator[None]:
    try:
        yield
    except StudioError as error:
        raise InputError(path, str(error), place) from error


def _one_of(choices: Iterable[Choice], typed: str) -> Choice:
    by_name = {choice.value: choice for choice in choices}
    if found := by_name.get(fold(typed)) or by_name.get(fold(typed).removesuffix("ed")):
        return found
    raise StudioError(f"the verdict must be one of {', '.join(by_name)}, not {shortened(typed, 40)!r}")


def _was_ruled_in_the_window(case: Case, reader: str) -> bool:
    """Whether such a ruling settles the case, or is this reader's own side of an open dispute."""
    given = [ruling for ruling in ((case.ruling, *case.ruling.rivals) if case.ruling else ()) if not ruling.imported]
    return any(case.ruled_outcome or same_reader(ruling.reader, reader) for ruling in given)
