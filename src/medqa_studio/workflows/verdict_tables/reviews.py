"""Reviews from a table or a script."""

from collections.abc import Iterator
from pathlib import Path

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import InputError, Skipped, StudioError
from medqa_studio.domain.items import Item
from medqa_studio.domain.reviews import (
    RejectReason,
    Review,
    Verdict,
    reader_key,
    reader_name,
)
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.domain.text import fold
from medqa_studio.formats.tables import Table, read_table
from medqa_studio.workflows.base import Workflow, in_bulk
from medqa_studio.workflows.naming import Naming
from medqa_studio.workflows.reviewing import record_review
from medqa_studio.workflows.verdict_tables.rows import DECIDED_IN_THE_WINDOW, blaming, near_names, verdict_among


class ImportedReviews(Workflow):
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
            summary.notes += near_names(self._store, (row[3].reader for row in rows))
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

    def _review_rows(self, table: Table) -> Iterator[tuple[str, str, str, Review]]:
        """Yields each row's place, item, revision if it names one, and review."""
        item, reader, verdict = map(table.require, ("item", "reader", "verdict"))
        reason, comment, revision = map(table.find, ("reason", "comment", "revision"))
        naming = Naming(self._store, self._reader)
        for row in table.rows():
            with blaming(table.path, row.place):
                item_id = naming.item_id(row[item])
                review = _review(row[reader], row[verdict], row[reason], row[comment])
            yield row.place, item_id, row[revision].strip(), review

    def _why_not(self, item: Item, review: Review, revision: str, how_to_name_a_revision: str) -> str:
        earlier = item.review_by(review.reader)
        if earlier and not earlier.imported:
            return DECIDED_IN_THE_WINDOW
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
    return Review(reader_name(reader), verdict_among(Verdict, verdict), reason, comment.strip(), imported=True)
