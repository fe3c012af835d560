"""One section of the report: its cautions, then each table with its chart."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from medqa_studio.domain.report import ReportTable, Section
from medqa_studio.gui.report.chart import BarChart
from medqa_studio.gui.report.figures import FigureTable
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.buttons import Segments
from medqa_studio.gui.widgets.inputs import Field
from medqa_studio.gui.widgets.layout import STRETCH, column, row, rule, scrolling
from medqa_studio.gui.widgets.text import Text

ShowItems: TypeAlias = Callable[[Sequence[str], str], object]
_MOST_ROWS_UNSEARCHED = 12
_HINT = "Click a bar, or double-click a row, to open its items."


class SectionPage(QWidget):
    def __init__(self, section: Section, show_items: ShowItems) -> None:
        super().__init__()
        parts = column(gap=16, margins=(18, 14))
        if section.cautions:
            cautions = "\n".join(f"⚠  {caution}" for caution in section.cautions)
            parts.addWidget(Text(cautions, "note", "warn", wrap=True))
        hinted = next((table for table in section.tables if any(row.items for row in table.rows)), None)
        self.blocks = {table.id: Block(table, show_items, _HINT * (table is hinted)) for table in section.tables}
        for place, block in enumerate(self.blocks.values()):
            if place:
                parts.addWidget(rule())
            parts.addWidget(block)
            block.chart.moved.connect(lambda point, chart=block.chart: self._reveal(chart, point))
        parts.addStretch(1)
        self.area = scrolling(parts)
        self.setLayout(column(self.area))

    def _reveal(self, chart: BarChart, point: QPointF) -> None:
        if content := self.area.widget():
            self.area.ensureVisible(0, chart.mapTo(content, point.toPoint()).y(), 0, em(5))


class Block(QWidget):
    """A table under its chart or, if it is long, a click away."""

    def __init__(self, table: ReportTable, show_items: ShowItems, hint: str) -> None:
        super().__init__()
        self._table, self._show_items = table, show_items
        self.figures: FigureTable | None = None
        self.chart, self.choice = BarChart(table), Segments(["Chart", "Table"])
        self.chart.opened.connect(show_items)
        self.choice.chosen.connect(self._show)
        title, about = Text(table.title, "heading"), Text(table.about, "small", wrap=True)
        self.search = Field("Find rows", "Find, such as two models")
        self.search.setFixedWidth(em(18))
        self.search.hide()
        finding = [Text(table.finding, "strong", wrap=True)] if table.finding else []
        top = row(title, STRETCH, Text(hint, "small"), self.search, self.choice)
        self._parts = column(top, *finding, about, 4, self.chart, gap=4)
        self.setLayout(self._parts)
        if table.is_short or not self.chart.drawing.spots:
            self.choice.hide()
            self._show(True)
            self.chart.setHidden(not self.chart.drawing.spots)

    def _show(self, figures: bool) -> None:
        if self.figures is None:
            self.figures = FigureTable(self._table)
            self.figures.opened.connect(self._show_items)
            self.search.textChanged.connect(self.figures.show_only)
            self._parts.addWidget(self.figures)
        self.search.setVisible(bool(figures) and len(self._table.rows) > _MOST_ROWS_UNSEARCHED)
        self.chart.setHidden(bool(figures))
        self.figures.setHidden(not figures)
