"""Where everything in a bar chart goes. The page and the window paint the same drawing.

Bars lie on their side in panels that share their row labels, so nothing has to be told apart by colour.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import ceil, floor
from typing import NamedTuple

from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable
from medqa_studio.domain.report_figures import Bounds, Comparison, Estimate, Measure
from medqa_studio.domain.text import printable_line

_ROW, _TITLE, _AXIS, _BAR = 26, 26, 30, 14
_GAP, _FIGURE, _BETWEEN_PANELS = 14, 57, 28
_NARROWEST_PANEL, _WIDEST_PANEL, _LABEL_SHARE = 240, 720, 0.3
_TOPS = (0.2, 0.5, 1.0)
_TICKS = {Measure.COEFFICIENT: "{0:g}", Measure.DIFFERENCE: "{1:.0f}"}
PAPER_WIDTH, PAPER_MARGIN, _NARROWEST_ON_PAPER = 760, 10, 170


class Ink(StrEnum):
    TRACK = "track"
    GRID = "grid"
    BAR = "bar"
    WHISKER = "whisker"
    BOUNDS = "bounds"
    TITLE = "title"
    LABEL = "label"
    TICK = "tick"


ON_PAPER = {
    Ink.TRACK: "#f1f4f7",
    Ink.GRID: "#d0d7de",
    Ink.BAR: "#74aede",
    Ink.WHISKER: "#000000",
    Ink.BOUNDS: "#b96a00",
    Ink.TITLE: "#000000",
    Ink.LABEL: "#000000",
    Ink.TICK: "#4d5866",
}


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Words(NamedTuple):
    ink: Ink
    x: float
    y: float  # of their middle
    text: str
    anchor: float = 0  # how much of their width lies left of x: 0, 0.5 or 1


class Spot(NamedTuple):
    """A bar, as something to point at."""

    box: Box
    title: str
    figures: str
    items: Sequence[str]


@dataclass
class Drawing:
    height: float = 0
    boxes: list[tuple[Ink, Box]] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)


class _Bar(NamedTuple):
    row: ReportRow
    column: Column
    value: float
    interval: tuple[float, float] | None
    bounds: Bounds | None


def lay_out(table: ReportTable, width: float, measure: Callable[[str], float]) -> Drawing:
    """Places the chart's bars and labels. `measure` gives a text's width."""
    return _Layout(table, width, measure, _NARROWEST_PANEL).drawing


def lay_out_for_paper(table: ReportTable, measure: Callable[[str], float]) -> Drawing:
    """Places a figure whose text can still be read at the width of a page."""
    return _Layout(table, PAPER_WIDTH, measure, _NARROWEST_ON_PAPER).drawing


def has_bars(table: ReportTable) -> bool:
    return bool(table.chart and _bars(table, table.chart)[1])


class _Layout:
    def __init__(self, table: ReportTable, width: float, measure: Callable[[str], float], narrowest: int) -> None:
        self.drawing = Drawing()
        self._table, self._measure = table, measure
        labels, self._panels = _bars(table, table.chart) if table.chart else ([], {})
        if not self._panels:
            return
        self._all = [bar for bars in self._panels.values() for bar in bars.values()]
        self._top = next(top for top in _TOPS if all(_reach(bar)[1] <= top for bar in self._all))
        self._lowest = dict[Measure, float]()
        for bar in self._all:
            step, kind = self._top / 2, bar.column.measure
            self._lowest[kind] = min(self._lowest.get(kind, 0), floor(_reach(bar)[0] / step) * step)
        self._left = min(max(map(measure, labels)) + 1, width * _LABEL_SHARE) + _GAP
        self._legend()
        titles = list(self._panels)
        bands = ceil(len(titles) / max(1, (width - self._left) // narrowest))
        across = ceil(len(titles) / bands)
        self._panel_width = min((width - self._left) / across, _WIDEST_PANEL)
        for start in range(0, len(titles), across):
            band = titles[start : start + across]
            self._band(band, [label for label in labels if any(label in self._panels[title] for title in band)])

    def _band(self, titles: Sequence[str], labels: Sequence[str]) -> None:
        top = self.drawing.height + _TITLE
        for place, label in enumerate(labels):
            room = self._left - _GAP
            self._write(Ink.LABEL, room, top + (place + 0.5) * _ROW, self._fit(label, room), 1)
        for place, title in enumerate(titles):
            x = self._left + place * self._panel_width
            # Titles are bolder, and so wider, than what is measured.
            self._write(Ink.TITLE, x, top - _TITLE / 2, self._fit(title, (self._panel_width - _GAP) / 1.12))
            self._panel(title, labels, x, top)
        self.drawing.height = top + len(labels) * _ROW + _AXIS

    def _panel(self, title: str, labels: Sequence[str], left: float, top: float) -> None:
        bars, length = self._panels[title], max(1, self._panel_width - _FIGURE - _BETWEEN_PANELS)
        column = next(iter(bars.values())).column
        lowest = self._lowest[column.measure]

        def x_of(value: float) -> float:
            return left + length * (value - lowest) / (self._top - lowest)

        def span(ink: Ink, ends: tuple[float, float], y: float, height: float) -> None:
            self._fill(ink, x_of(min(ends)), y - height / 2, max(1, abs(x_of(ends[1]) - x_of(ends[0]))), height)

        for tick in (lowest, 0 if lowest else self._top / 2, self._top):
            self._fill(Ink.GRID, x_of(tick) - 0.5, top, 1, len(labels) * _ROW + 2)
            text = _TICKS.get(column.measure, "{:.0%}").format(tick, tick * 100).replace("-", "−")
            self._write(Ink.TICK, x_of(tick), top + len(labels) * _ROW + 12, text, 0.5)
        for place, label in enumerate(labels):
            y, bar = top + (place + 0.5) * _ROW, bars.get(label)
            figure = column.measure.headline(bar.value if bar else None)
            self._write(Ink.LABEL if bar else Ink.TICK, left + length + _FIGURE, y, figure, 1)
            if bar is None:
                continue
            span(Ink.TRACK, (lowest, self._top), y, _BAR)
            if bar.value:
                span(Ink.BAR, (0, bar.value), y, _BAR)
            if bar.bounds:
                span(Ink.BOUNDS, (bar.bounds.low, bar.bounds.high), y + _BAR / 2 + 2.5, 3)
            if bar.interval:
                span(Ink.WHISKER, bar.interval, y, 1.5)
                for end in bar.interval:
                    self._fill(Ink.WHISKER, x_of(end) - 0.75, y - 4, 1.5, 8)
            box = Box(left - 4, y - _ROW / 2, length + _FIGURE + 8, _ROW)
            self.drawing.spots.append(Spot(box, f"{label} · {title}", self._figures(bar), bar.row.items))

    def _legend(self) -> None:
        entries = []
        if any(bar.interval for bar in self._all):
            entries.append((Ink.WHISKER, 1.5, "Line through a bar: 95% interval"))
        if self._table.chart and any(bar.bounds for bar in self._all):
            allowing = self._table.column(self._table.chart.bounds).label.lower()
            entries.append((Ink.BOUNDS, 3, f"Strip under a bar: what {allowing}"))
        x, y = 0.0, 8
        for ink, height, text in entries:
            self._fill(ink, x, y - height / 2, 20, height)
            self._write(Ink.TICK, x + 26, y, text)
            x += self._measure(text) + 26 + _GAP
            self.drawing.height = y + 14

    def _figures(self, bar: _Bar) -> str:
        cell = bar.row.cells[bar.column.key]
        parts = [bar.column.measure.text(cell), f"n = {cell.n:,}" if isinstance(cell, Estimate) else ""]
        if bar.bounds:
            parts.append(f"may become {Measure.BOUNDS.text(bar.bounds)}")
        return "; ".join(filter(None, parts))

    def _fit(self, text: str, room: float) -> str:
        """Shortens a text in the middle, as models' names often differ only at the end."""
        text = printable_line(text)
        shown, kept = text, min(len(text), int(room)) // 2
        while kept > 0 and self._measure(shown) > room:
            shown, kept = f"{text[:kept]}…{text[-kept:]}", kept - 1
        return shown

    def _fill(self, ink: Ink, x: float, y: float, width: float, height: float) -> None:
        self.drawing.boxes.append((ink, Box(x, y, width, height)))

    def _write(self, ink: Ink, x: float, y: float, text: str, anchor: float = 0) -> None:
        self.drawing.words.append(Words(ink, x, y, text, anchor))


def _bars(table: ReportTable, chart: Chart) -> tuple[list[str], dict[str, dict[str, _Bar]]]:
    """Returns the row labels in order, and the bars by panel and label."""
    labels, panels = {}, dict[str, dict[str, _Bar]]()
    for column in map(table.column, chart.values):
        for row in table.rows:
            cell, held = row.cells[column.key], row.cells.get(chart.bounds)
            bounds = held if isinstance(held, Bounds) and column.key == chart.values[0] else None
            if isinstance(cell, Estimate):
                bar = _Bar(row, column, cell.value, (cell.low, cell.high), bounds)
            elif isinstance(cell, Comparison):
                bar = _Bar(row, column, cell.difference, (cell.low, cell.high), None)
            elif isinstance(cell, float):
                bar = _Bar(row, column, cell, None, None)
            else:
                continue
            label = " · ".join(str(row.cells[key]) for key in chart.labels)
            labels[label] = True
            panels.setdefault(str(row.cells[chart.panel]) if chart.panel else column.label, {})[label] = bar
    return list(labels), panels


def _reach(bar: _Bar) -> tuple[float, float]:
    ends = [bar.value, *(bar.interval or ()), *((bar.bounds.low, bar.bounds.high) if bar.bounds else ())]
    return min(ends), min(max(ends), 1)
