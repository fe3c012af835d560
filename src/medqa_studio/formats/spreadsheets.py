"""CSV that a spreadsheet opens as UTF-8, and in which it calculates nothing."""

import csv
import io
import re
from collections.abc import Iterable
from typing import BinaryIO

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def write_csv(file: BinaryIO, rows: Iterable[Iterable[object]]) -> None:
    # Without the byte order mark, Excel takes the file for the local code page.
    text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
    csv.writer(text).writerows([as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    text.detach()


def as_text_cell(text: str) -> str:
    """Puts an apostrophe before what would be taken for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
