"""The leaderboard as text for a terminal."""

from medqa_studio.domain.report import Report, ReportTable
from medqa_studio.domain.report_figures import Measure
from medqa_studio.domain.text import printable_line

_TABLES = ("estimated", "leaderboard", "by_scope")
_LEFT_OUT = ("strict", "rank_before")
_WITHOUT_INTERVAL = ("exact", "imported")


def as_text(report: Report) -> str:
    cautions = [caution for section in report.sections if section.id == "leaderboard" for caution in section.cautions]
    parts = ["\n".join(f"Caution: {printable_line(caution)}" for caution in cautions)] if cautions else []
    tables = [_grid(table) for table in report.tables if table.id in _TABLES]
    nothing = "No model has answered these items." if report.runs else "No model has answered yet. Use import-run."
    return "\n\n".join([*parts, *(tables or [nothing])])


def _grid(table: ReportTable) -> str:
    columns = []
    for column in table.filled_columns:
        if column.key not in _LEFT_OUT:
            show = column.measure.headline if column.key in _WITHOUT_INTERVAL else column.measure.text
            texts = [
                printable_line(text) for text in (column.label, *(show(row.cells[column.key]) for row in table.rows))
            ]
            justify, width = str.ljust if column.measure is Measure.TEXT else str.rjust, max(map(len, texts))
            columns.append([justify(text, width) for text in texts])
    lines = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
    return "\n".join([table.title, *lines, *([printable_line(table.finding)] if table.finding else [])])
