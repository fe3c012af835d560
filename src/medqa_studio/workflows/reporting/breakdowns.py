"""Accuracy by what the items are about, and where they came from."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from medqa_studio.domain.items import Item
from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable, Section, section
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.workflows.reporting import units
from medqa_studio.workflows.reporting.units import MODEL, QUESTIONS, ScoredRun


def tag_labels(facet: Facet, tags: Iterable[Tag]) -> list[str]:
    return list(dict.fromkeys(tag.label for tag in tags if tag.facet is facet))


_GROUPINGS: dict[str, Callable[[Item], list[str]]] = {
    "category": lambda item: tag_labels(Facet.CATEGORY, item.tags),
    "capability": lambda item: tag_labels(Facet.CAPABILITY, item.tags),
    "modality": lambda item: [item.modality.label],
    "source": lambda item: [item.source or "No source"],
    "sub-task": lambda item: tag_labels(Facet.SUB_TASK, item.tags),
}


def breakdowns(runs: Sequence[ScoredRun]) -> Section:
    items = {unit.item_id: unit.item for run in runs for unit in run.units}
    shown = units.ScoreColumns(runs)
    return section("breakdowns", "Breakdowns", [_table(runs, items, name, shown) for name in _GROUPINGS])


def _table(runs: Sequence[ScoredRun], items: Mapping[str, Item], name: str, shown: units.ScoreColumns) -> ReportTable:
    labels = {item_id: _GROUPINGS[name](item) for item_id, item in items.items()}
    sizes = units.grouped(items, labels.__getitem__)
    by_run = {run.name: units.grouped(run.units, lambda unit: labels[unit.item_id]) for run in runs if sizes}
    key = name.replace("-", "_")
    rows = [
        ReportRow({key: label, "model": model, **units.scores(groups[label])}, units.item_ids(groups[label]))
        for label, _ in units.largest_first(sizes)
        for model, groups in by_run.items()
        if label in groups
    ]
    about = "As adjudicated. " + ("The largest group comes first." if len(sizes) > 1 else f"There is only one {name}.")
    if any(len(held) != 1 for held in labels.values()):
        about += f" An item counts under each {name} that it has, and under none if it has none."
    columns = Column(key, name.capitalize()), MODEL, QUESTIONS, *shown.with_()
    down, across = (key, MODEL.key) if len(sizes) > 1 else (MODEL.key, key)
    chart = Chart((shown.main.key,), (down,), across, shown.bounds)
    return ReportTable(f"by_{key}", f"Accuracy by {name}", about, columns, rows, chart)
