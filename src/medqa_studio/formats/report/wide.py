"""A long table turned as papers print it: one figure for each model and group."""

from medqa_studio.domain.report import Column, ReportRow, ReportTable
from medqa_studio.domain.report_figures import Cell, Estimate, Measure

_MODEL = Column("model", "Model")
_MOST_COLUMNS = 12


def turned(table: ReportTable) -> ReportTable | None:
    """Returns the charted rates with models down the side, or along the top if only they fit there; or else None."""
    keys = [key for key in (*table.chart.labels, table.chart.panel) if key] if table.chart else []
    if not table.chart or len(keys) < 2 or _MODEL.key not in keys:
        return None
    figure, groups = table.column(table.chart.values[0]), [key for key in keys if key != _MODEL.key]
    rates: dict[tuple[tuple[str, ...], tuple[str, ...]], float] = {
        ((str(row.cells[_MODEL.key]),), tuple(str(row.cells[key]) for key in groups)): cell.value
        for row in table.rows
        if isinstance(cell := row.cells[figure.key], Estimate)
    }
    down, across = (list(dict.fromkeys(place[side] for place in rates)) for side in (0, 1))
    first = _MODEL
    if len(across) > _MOST_COLUMNS:
        down, across, first = across, down, Column(_MODEL.key, table.column(groups[0]).label)
        rates = {(group, model): rate for (model, group), rate in rates.items()}
    if not 1 < len(across) <= _MOST_COLUMNS:
        return None
    # A type's levels stand side by side, under one heading.
    columns = [Column(str(n), label, Measure.SHARE, " ".join(above)) for n, (*above, label) in enumerate(across)]
    rows = []
    for names in down:
        cells: dict[str, Cell] = {str(n): rates.get((names, heading)) for n, heading in enumerate(across)}
        rows.append(ReportRow({first.key: " ".join(names), **cells}))
    return ReportTable(f"{table.id}_wide", table.title, f"Score: {figure.label.lower()}.", (first, *columns), rows)
