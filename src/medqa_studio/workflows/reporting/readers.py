"""How far the study and each of its readers have come."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum
from statistics import median

from medqa_studio.domain.identity import content_id
from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable
from medqa_studio.domain.report_figures import Cell, Measure, Reader
from medqa_studio.domain.reviews import Status, Verdict, reader_key
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries.queue import Queue
from medqa_studio.store.queries.reports import GivenReview, decisions_by_reader
from medqa_studio.workflows.reporting.units import grouped

_VERDICTS = {
    Verdict.ACCEPT: Column("accepted", "Accepted", Measure.COUNT),
    Verdict.REJECT: Column("rejected", "Rejected", Measure.COUNT),
    Verdict.PASS: Column("passed", "Passed", Measure.COUNT),
}
_OTHER_WORK = {
    Topic.TIE_BREAK: Column("tie_breaks", "Tie-breaks", Measure.COUNT),
    Topic.VARIANT_REVIEW: Column("variant_reviews", "Variants", Measure.COUNT),
    Topic.RULING: Column("rulings", "Rulings", Measure.COUNT),
}


class Readers:
    def __init__(self, store: Store, reviews: Sequence[GivenReview]) -> None:
        self._store = store
        self._reviews = grouped(reviews, lambda review: [reader_key(review.reader)])
        self.standing = {
            key: {review.item: review.verdict for review in given if review.is_current}
            for key, given in self._reviews.items()
        }
        self._work = {topic: decisions_by_reader(store.file, topic) for topic in _OTHER_WORK}
        spellings = {review.reader for review in reviews}.union(*self._work.values())
        names = {reader_key(name): name for name in sorted(spellings, reverse=True)}
        # The numbers say nothing of the names, and are the same in every copy that has the same readers.
        study = store.file.meta("study")
        order = sorted(names, key=lambda key: content_id("pseudonym", study, key))
        self.by_key = {key: Reader(names[key], f"Reader {number}") for number, key in enumerate(order, 1)}

    def tables(self) -> list[ReportTable]:
        return [self._statuses(), self._progress()]

    def _statuses(self) -> ReportTable:
        splits = sorted(self._store.index.count_by_split(ItemFilter())) if self._reviews else []
        rows = []
        for split in splits:
            ids = {status: self._store.index.find(ItemFilter(split=split, status=status)) for status in Status}
            total = sum(map(len, ids.values()))
            for status, found in ids.items():
                cells: dict[str, Cell] = {"split": split or "No split", "status": status.value.capitalize()}
                rows.append(ReportRow({**cells, "items": len(found), "share": len(found) / total}, found))
        columns = (
            Column("split", "Split"),
            Column("status", "Status"),
            Column("items", "Items", Measure.COUNT),
            Column("share", "Share of the split", Measure.SHARE),
        )
        chart = Chart(("share",), ("status",), "split")
        return ReportTable("statuses", "Where the items stand", "By their current revision.", columns, rows, chart)

    def _progress(self) -> ReportTable:
        about = (
            "Verdicts are those that stand on current revisions. Time is that for which items were on screen before "
            "a verdict, on any revision; imported reviews have none."
        )
        columns = (
            Column("reader", "Reader"),
            *_VERDICTS.values(),
            Column("waiting", "Waiting", Measure.COUNT),
            *_OTHER_WORK.values(),
            Column("seconds", "Time", Measure.SECONDS),
            Column("median_seconds", "Median time", Measure.SECONDS),
        )
        rows = [self._reader_row(key, reader) for key, reader in self.by_key.items()]
        return ReportTable("readers", "Progress and time by reader", about, columns, rows)

    def _reader_row(self, key: str, reader: Reader) -> ReportRow:
        reviews, standing = self._reviews.get(key, []), self.standing.get(key, {})
        verdicts, timed = Counter(standing.values()), [float(review.seconds) for review in reviews if review.seconds]
        cells: dict[str, Cell] = {
            "reader": reader,
            **{column.key: verdicts[verdict] for verdict, column in _VERDICTS.items()},
            "waiting": Queue(self._store.file, reader.name, self._store.items.settings(), None).count_waiting(),
            **{column.key: _share_of(key, self._work[topic]) for topic, column in _OTHER_WORK.items()},
            "seconds": fsum(timed) if timed else None,
            "median_seconds": median(timed) if timed else None,
        }
        return ReportRow(cells, list(standing))


def _share_of(key: str, counts: Mapping[str, int]) -> int | None:
    """Returns None while nobody has done this kind of work."""
    return sum(count for name, count in counts.items() if reader_key(name) == key) if counts else None
