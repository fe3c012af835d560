"""A report's table in the window, each figure with its interval beneath."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from medqa_studio.domain.report import Column, ReportTable
from medqa_studio.domain.report_figures import Measure
from medqa_studio.domain.text import fold
from medqa_studio.gui import theme
from medqa_studio.gui.widgets.inputs import RETURNS, KeptKeys
from medqa_studio.gui.widgets.tables import TextTable

_MOST_ROWS_UNSCROLLED = 12
_ROWS_MEASURED = 60
_MOST_SPARE_EMS = 7  # for a column; beyond it the eye loses the row
_PADDING = 9  # the style sheet's, and Qt's own round a cell's text
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MARGIN = Qt.ItemDataRole.UserRole


class _WithMargin(QStyledItemDelegate):
    """Paints an interval into the empty second line of a cell."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if margin := index.data(_MARGIN):
            painter.save()
            painter.setFont(theme.small_font())
            painter.setPen(theme.colour("muted"))
            painter.drawText(option.rect.adjusted(0, option.rect.height() // 2, -_PADDING, -3), _RIGHT, margin)
            painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        width = QFontMetrics(theme.small_font()).horizontalAdvance(index.data(_MARGIN) or "") + 2 * _PADDING
        return super().sizeHint(option, index).expandedTo(QSize(width, 0))


class FigureTable(TextTable):
    opened = Signal(object, str)  # the items' ids, and a title for them

    def __init__(self, table: ReportTable) -> None:
        self._table, self._columns = table, table.filled_columns
        super().__init__(table.title, list(map(_heading, self._columns)), wide=None)
        self.setItemDelegate(_WithMargin(self))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._fill()
        header.setResizeContentsPrecision(_ROWS_MEASURED)
        self.resizeColumnsToContents()
        self._widths = [header.sectionSize(place) for place in range(len(self._columns))]
        header.setMaximumSectionSize(-1)
        self.cellDoubleClicked.connect(self._open)
        KeptKeys(self, RETURNS)

    def show_only(self, words: str) -> None:
        """Hides the rows whose names lack any of the words."""
        for place, row in enumerate(self._table.rows):
            names = fold(" ".join(cell for cell in row.cells.values() if isinstance(cell, str)))
            self.setRowHidden(place, not all(word in names for word in fold(words).split()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in RETURNS and self.currentRow() >= 0:
            self._open(self.currentRow())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Spare room is shared out; a lack of it is taken from the texts, never from a figure.
        super().resizeEvent(event)
        spare, widths = self.viewport().width() - sum(self._widths), self._widths
        givers = [
            max(0, width - theme.em(8)) if column.measure is Measure.TEXT else 0
            for column, width in zip(self._columns, widths, strict=True)
        ]
        change = min(max(spare, -sum(givers)), len(widths) * theme.em(_MOST_SPARE_EMS))
        # A rank stays at the left edge.
        shares = [int(column.key != "rank") for column in self._columns] if change > 0 else givers
        for place, share in enumerate(shares):
            self.setColumnWidth(place, widths[place] + change * share // max(1, sum(shares)))
        rows = min(self.rowCount(), _MOST_ROWS_UNSCROLLED) * self.verticalHeader().defaultSectionSize()
        scroll_bar = self.horizontalScrollBar().sizeHint().height() if change > spare else 0
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + scroll_bar)

    def _fill(self) -> None:
        rows = [[(column.measure, row.cells[column.key]) for column in self._columns] for row in self._table.rows]
        self.fill([measure.text(cell, named=True) for measure, cell in cells] for cells in rows)
        for row, cells in enumerate(rows):
            for place, (measure, cell) in enumerate(cells):
                if measure is not Measure.TEXT and (shown := self.item(row, place)):
                    shown.setTextAlignment(_RIGHT)
                    if margin := measure.margin(cell):
                        shown.setText(f"{measure.headline(cell)}\n")
                        shown.setData(_MARGIN, margin)
        for place, column in enumerate(self._columns):
            if column.measure is not Measure.TEXT and (heading := self.horizontalHeaderItem(place)):
                heading.setTextAlignment(_RIGHT)
        if any(measure.margin(cell) for cells in rows for measure, cell in cells):
            self.verticalHeader().setDefaultSectionSize(theme.em(3.3))

    def _open(self, place: int) -> None:
        row = self._table.rows[place]
        texts = [column for column in self._columns if column.measure is Measure.TEXT][:2]
        if row.items:
            names = [Measure.TEXT.headline(cell, named=True) for column in texts if (cell := row.cells[column.key])]
            self.opened.emit(row.items, " · ".join(names))


def _heading(column: Column) -> str:
    return "\n".join([column.group, column.label] if column.group else Column.in_two_lines(column.label))
