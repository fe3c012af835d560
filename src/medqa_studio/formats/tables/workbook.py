"""XLSX."""

import warnings
import zipfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.formats.tables.allowance import Allowance
from medqa_studio.formats.tables.cell_formats import shown
from medqa_studio.formats.tables.grid import SURE_MATCHES, GridLine, HeaderRow, find_header, to_row, top_of
from medqa_studio.formats.tables.table import Row, Table, quoted
from medqa_studio.formats.tables.text import reading

MAX_UNPACKED = 1 << 30
_COST_OF_A_CELL = 8  # bytes, up to the last that is filled
_LAST_ROW = 1 << 20  # Excel's own limit


def read_workbook(path: Path, wanted: frozenset[str]) -> Table:
    with _opened(path) as book:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        tops = {sheet.title: top for sheet in visible if (top := _top(path, sheet))}
    if not tops:
        raise InputError(path, "is empty")
    title, header = _choose_sheet(path, tops, wanted)
    columns = header.columns(path)

    def rows() -> Iterator[Row]:
        with _opened(path) as book:
            yield from (to_row(line, columns) for line in header.body(_lines(path, book[title])))

    others = [name for name in tops if name != title]
    notes = (f'Sheet "{title}" was read, and not {quoted(others)}.',) if others else ()
    return Table(path, tuple(columns.values()), rows, notes)


def _choose_sheet(path: Path, tops: dict[str, list[GridLine]], wanted: frozenset[str]) -> tuple[str, HeaderRow]:
    headers = {title: find_header(top, wanted) for title, top in tops.items()}
    most = max(header.matches for header in headers.values())
    best = [title for title, header in headers.items() if header.matches == most]
    best = [title for title in best if headers[title].index + 1 < len(tops[title])] or best[:1]
    if most >= SURE_MATCHES and len(best) > 1:
        raise InputError(path, f"the sheets {quoted(best)} could each be the table; save the one you mean on its own")
    title = max(best, key=lambda title: sum(line.filled for line in tops[title]))
    return title, headers[title]


@contextmanager
def _opened(path: Path, *, results: bool = False) -> Iterator[Any]:
    import openpyxl

    # It warns of what it would lose on saving, and we never save.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    with reading(path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                size = sum(member.file_size for member in archive.infolist())
            if size > MAX_UNPACKED:
                raise InputError(path, f"unpacks to more than {MAX_UNPACKED >> 30} GiB; save it as CSV")
            Allowance(path).spend(size)
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)) as book:
                yield book
        except StudioError:
            raise
        except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise
            raise InputError(path, "is damaged, cut short or not an XLSX workbook") from error


def _top(path: Path, sheet: Any) -> list[GridLine]:
    with closing(_lines(path, sheet, strict=False)) as lines:
        return top_of(lines)


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some writers declare the wrong size
    return zip(range(1, _LAST_ROW + 1), sheet.iter_rows(), strict=False)


def _lines(path: Path, sheet: Any, *, strict: bool = True) -> Generator[GridLine, None, None]:
    # openpyxl gives formulas or their results, so a second reading starts at the first formula.
    from openpyxl.cell.read_only import EMPTY_CELL

    with ExitStack() as stack:
        results, allowance = None, Allowance(path)
        for number, cells in _cells(sheet):
            # One formatted cell in the last column pads its row to 16,384 cells.
            filled = {cell.column - 1: cell for cell in cells if cell is not EMPTY_CELL and cell.value is not None}
            if formulas := [position for position, cell in filled.items() if cell.data_type == "f"]:
                results = results or _cells(stack.enter_context(_opened(path, results=True))[sheet.title])
                computed = next(row for reached, row in results if reached == number)
                for position in formulas:
                    cell = filled[position] = computed[position]
                    if strict and cell.value is None and cell.data_type == "n":
                        cause = f"{cell.coordinate} is a formula with no saved result; open the workbook and save it"
                        raise InputError(path, cause, f"row {number}")
            texts = [""] * (max(filled, default=-1) + 1)
            for position, cell in filled.items():
                texts[position] = shown(cell)
            allowance.spend(len(cells) + _COST_OF_A_CELL * len(texts) + sum(map(len, texts)), f"row {number}")
            yield GridLine(f"row {number}", texts)
