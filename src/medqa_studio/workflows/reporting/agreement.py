"""How far readers agree, from their first independent verdicts."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable
from medqa_studio.domain.report_figures import Cell, Estimate, Measure, Reader
from medqa_studio.domain.reviews import Verdict, reader_key
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.stats.agreement import (
    Coefficient,
    Patterns,
    cohen_kappa,
    fleiss_kappa,
    gwet_ac1,
    krippendorff_alpha,
    raw_agreement,
    with_interval,
)
from medqa_studio.store.queries.reports import GivenReview
from medqa_studio.workflows.reporting.breakdowns import tag_labels
from medqa_studio.workflows.reporting.units import grouped, largest_first

_READ = Column("revisions", "Items", Measure.COUNT)
_RAW = Column("raw_agreement", "Raw agreement", Measure.RATE)
_COEFFICIENTS = (
    Column("cohen_kappa", "Cohen's kappa", Measure.COEFFICIENT),
    Column("fleiss_kappa", "Fleiss' kappa", Measure.COEFFICIENT),
    Column("krippendorff_alpha", "Krippendorff's alpha", Measure.COEFFICIENT),
    Column("gwet_ac1", "Gwet's AC1", Measure.COEFFICIENT),
)


class Reading(NamedTuple):
    """One revision, which at least two readers judged."""

    item: str
    verdicts: dict[str, Verdict]  # by reader's key, in the order of the keys


def first_readings(reviews: Iterable[GivenReview]) -> list[Reading]:
    # A changed verdict may follow a look at the others', so only the first is independent.
    by_revision: dict[str, Reading] = {}
    for review in reviews:
        reader = reader_key(review.reader)
        if review.verdict is not Verdict.PASS and reader != reader_key(review.author):
            reading = by_revision.setdefault(review.revision, Reading(review.item, {}))
            reading.verdicts.setdefault(reader, review.verdict)
    return [reading for reading in by_revision.values() if len(reading.verdicts) > 1]


def coefficients(readings: Sequence[Reading]) -> dict[str, float | None]:
    return {key: coefficient(units) for key, (coefficient, units) in _inputs(readings).items()}


def estimates(readings: Sequence[Reading]) -> dict[str, Estimate | None]:
    inputs = _inputs(readings)
    figures = {key: with_interval(coefficient, units) for key, (coefficient, units) in inputs.items()}
    return {_RAW.key: with_interval(raw_agreement, inputs["fleiss_kappa"][1]), **figures}


def agreement_tables(
    readings: Sequence[Reading], tags: Mapping[str, Sequence[Tag]], readers: Mapping[str, Reader]
) -> list[ReportTable]:
    categories = grouped(readings, lambda reading: tag_labels(Facet.CATEGORY, tags[reading.item]))
    groups = [("All items", list(readings)), *largest_first(categories)]
    rows = [_row({"category": label}, group) for label, group in groups if group]
    about = (
        "From each reader's first verdict on a revision, without passes, tie-breaks or its author's own. Cohen's kappa "
        "needs exactly two readers. When nearly everything is accepted the kappas and alpha are low however well "
        "readers agree: read AC1 beside them."
    )
    columns = Column("category", "Category"), _READ, _RAW, *_COEFFICIENTS
    chart = Chart((_RAW.key, "fleiss_kappa", "gwet_ac1"), ("category",))
    return [
        ReportTable("agreement", "Agreement between readers", about, columns, rows, chart),
        _pairs(readings, readers),
    ]


def _pairs(readings: Sequence[Reading], readers: Mapping[str, Reader]) -> ReportTable:
    by_pair = grouped(readings, lambda reading: combinations(reading.verdicts, 2))
    places = {key: place for place, key in enumerate(readers)}
    shared = {tuple(sorted(pair, key=places.__getitem__)): group for pair, group in by_pair.items()}
    rows = [
        _row(
            {"first": readers[pair[0]], "second": readers[pair[1]]},
            [Reading(reading.item, {key: reading.verdicts[key] for key in pair}) for reading in shared[pair]],
        )
        for pair in combinations(readers, 2)
        if pair in shared and len(shared) > 1
    ]
    columns = Column("first", "Reader"), Column("second", "With"), _READ, _RAW, _COEFFICIENTS[0], _COEFFICIENTS[-1]
    return ReportTable("agreement_by_pair", "Each pair of readers", "On the revisions that both judged.", columns, rows)


def _row(names: Mapping[str, Cell], readings: Sequence[Reading]) -> ReportRow:
    items = list(dict.fromkeys(reading.item for reading in readings))
    return ReportRow({**names, _READ.key: len(readings), **estimates(readings)}, items)


def _inputs(readings: Sequence[Reading]) -> dict[str, tuple[Coefficient, Patterns]]:
    in_order = Counter[tuple[Hashable, ...]](tuple(reading.verdicts.values()) for reading in readings)
    unordered = Counter[tuple[Hashable, ...]](tuple(sorted(reading.verdicts.values())) for reading in readings)
    two_readers = len({reader for reading in readings for reader in reading.verdicts}) == 2
    return {
        "cohen_kappa": (cohen_kappa, in_order if two_readers else {}),
        "fleiss_kappa": (fleiss_kappa, unordered),
        "krippendorff_alpha": (krippendorff_alpha, unordered),
        "gwet_ac1": (gwet_ac1, unordered),
    }
