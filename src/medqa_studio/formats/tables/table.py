"""A table, whatever file it came from."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.records import Embedded
from medqa_studio.formats.tables.text import storable

MAX_COLUMNS = 2000
_LONGEST_LIST = 100_000  # characters of a cell that is tried as a list
_ZERO_DECIMALS = re.compile(r"(?<=\d)(?:[.,]0+(?:e[+-]?0+)?|e[+-]?0+)$")
_IGNORED_IN_NAMES = re.compile(r"[\s_\-\u200b\ufeff]+")


class Number(str):
    """A JSON number, as it was typed."""


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Returns a column's name without its case, spaces, underscores and hyphens."""
    return _IGNORED_IN_NAMES.sub("", unicodedata.normalize("NFKC", name)).casefold()


def without_zero_decimals(text: str) -> str:
    """Returns 1 for the 1.0 of pandas, and for a spreadsheet's 1,00 or 1.00e+00."""
    return _ZERO_DECIMALS.sub("", text)


def place_of(row: int, line: int) -> str:
    """Names the row, as a spreadsheet counts, and also the line, as a text editor does, where they differ."""
    return f"row {row}" if row == line else f"row {row} (line {line})"


def quoted(names: Iterable[str], most: int = 30) -> str:
    shown = [f'"{name[:40]}…"' if len(name) > 40 else f'"{name}"' for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[str, Any]  # text, or what JSON or Parquet held

    def __getitem__(self, column: str | None) -> str:
        """Returns the cell as typed, without the space around it; empty if there is none."""
        return "" if column is None else _text(self.cells.get(column))

    def several(self, column: str | None) -> tuple[str, ...]:
        """Returns the cell's members that are not empty."""
        return tuple(filter(None, self.members(column)))

    def members(self, column: str | None) -> tuple[str, ...]:
        """Returns the members of a cell that holds a JSON or Python list; else the cell alone."""
        value = None if column is None else self.cells.get(column)
        if isinstance(value, str):
            value = _as_list(value.strip())
        return tuple(map(_text, value if isinstance(value, list) else [value]))


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]  # as written
    rows: Callable[[], Iterator[Row]]  # each call streams the file anew
    notes: tuple[str, ...] = ()  # what had to be assumed, such as the encoding or the sheet; never the file's name
    picture_columns: tuple[str, ...] = ()  # those that the file declares to hold pictures
    verbatim_rows: Callable[[], Iterator[Row]] | None = None  # where `rows` tidies spaces and line ends in `cells`

    def find(self, *names: str) -> str | None:
        """Returns the column of the first name that is present."""
        return next(iter(self.find_all(*names)), None)

    def find_all(self, *names: str) -> list[str]:
        present = {column_key(column): column for column in self.columns}
        return [present[key] for key in dict.fromkeys(map(column_key, names)) if key in present]

    def changed(self, change: Callable[[Row], Mapping[str, Any]], added: Iterable[str] = ()) -> "Table":
        """Returns the table with further columns, and in each row the cells that `change` gives for it."""

        def rows() -> Iterator[Row]:
            return (Row(row.place, {**row.cells, **change(row)}) for row in self.rows())

        return replace(self, columns=(*self.columns, *added), rows=rows, verbatim_rows=None)

    def require(self, *names: str) -> str:
        column = self.find(*names)
        if column is None:
            raise InputError(self.path, f'has no column "{names[0]}"; its columns are {quoted(self.columns)}')
        return column


def _text(value: Any) -> str:
    if isinstance(value, str):
        return storable(str(value.strip()))
    if isinstance(value, Embedded):
        return value.name or "(picture)"
    # pandas writes a bare NaN for an empty cell.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return storable(_json(value))


def _json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(key)}: {_json(held)}" for key, held in value.items()) + "}"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False, default=_json_fallback)


def _json_fallback(value: object) -> str:
    return _text(value) if isinstance(value, Embedded) else str(value)


def _as_list(text: str) -> list[str] | str:
    if not (text.startswith("[") and text.endswith("]")) or len(text) > _LONGEST_LIST:
        return text
    try:
        members = _literal(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text
    return members if isinstance(members, list) and all(isinstance(member, str) for member in members) else text


def _literal(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # of stray backslashes
            return ast.literal_eval(text)
