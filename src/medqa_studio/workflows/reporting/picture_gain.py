"""What the picture adds: a model's answers with it, against its answers without it or with a wrong one."""

from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable, Section, section
from medqa_studio.domain.report_figures import Cell, Measure
from medqa_studio.domain.runs import REAL
from medqa_studio.domain.samples import graders_outcome
from medqa_studio.domain.tags import Facet
from medqa_studio.stats.accuracy import paired_test
from medqa_studio.workflows.reporting import units
from medqa_studio.workflows.reporting.breakdowns import tag_labels
from medqa_studio.workflows.reporting.units import MODEL, ScoredRun, Unit

_ALL = "All questions"
_COLUMNS = (
    MODEL,
    Column("condition", "Against"),
    Column("category", "Category"),
    Column("paired", "Paired", Measure.COUNT),
    Column("real", "With the picture", Measure.SHARE),
    Column("other", "Without it", Measure.SHARE),
    Column("gain", "Gain, in points", Measure.DIFFERENCE),
)
_ABOUT = (
    "Each model's answers with the real picture, less its answers to the same clean questions under another condition. "
    "Both go by the graders alone, since people rule only on the first."
)


def picture_gain(runs: Sequence[ScoredRun]) -> Section:
    rows, alone = list[ReportRow](), []
    for other in (run for run in runs if run.run.condition != REAL and run.units):
        theirs = {unit.number: unit for unit in other.clean}
        partners = (run for run in runs if (run.run.model, run.run.condition) == (other.run.model, REAL))
        shared = [[(unit, theirs[unit.number]) for unit in run.clean if unit.number in theirs] for run in partners]
        if pairs := max(shared, key=len, default=[]):
            rows += _rows(other, pairs)
        else:
            alone.append(other.name)
    table = ReportTable(
        "picture_gain", "Gain from the picture", _ABOUT, _COLUMNS, rows, Chart(("gain",), ("category",), "panel")
    )
    caution = f"No gain for {units.listed(alone)}: that model has not answered those questions with the real picture."
    return section("picture", "Picture", [table], [caution] if alone else [])


def _rows(other: ScoredRun, pairs: Sequence[tuple[Unit, Unit]]) -> Iterator[ReportRow]:
    score_of = cache(lambda case: graders_outcome(case).score or 0.0)

    def scores(chosen: Sequence[Unit]) -> list[float]:
        return [units.mean([score_of(answer.case) for answer in unit.answers]) for unit in chosen]

    panel = f"Points gained over {other.name}"
    groups = units.grouped(pairs, lambda pair: tag_labels(Facet.CATEGORY, pair[0].item.tags))
    for label, group in [(_ALL, pairs), *units.largest_first(groups)]:
        real, without = zip(*group, strict=True)
        first, second = scores(real), scores(without)
        gain = paired_test([one - two for one, two in zip(first, second, strict=True)], [unit.image for unit in real])
        cells: dict[str, Cell] = {"model": other.run.model, "condition": other.run.condition, "panel": panel}
        cells |= {"category": label, "paired": len(group), "real": fmean(first), "other": fmean(second), "gain": gain}
        yield ReportRow(cells, units.item_ids(real))
