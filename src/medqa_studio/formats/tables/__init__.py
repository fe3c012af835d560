"""The one reader of tables: CSV, TSV, XLSX, Parquet, JSON, JSONL and flat XML, recognised by content."""

import re
from collections.abc import Collection
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.tables.delimited import read_delimited
from medqa_studio.formats.tables.json_rows import read_json_rows
from medqa_studio.formats.tables.json_stream import starts_like_json
from medqa_studio.formats.tables.parquet import read_parquet
from medqa_studio.formats.tables.roles import ColumnsNeeded, Roles, assign_roles
from medqa_studio.formats.tables.table import Row, Table, column_key
from medqa_studio.formats.tables.text import TextFile, first_bytes
from medqa_studio.formats.tables.workbook import read_workbook
from medqa_studio.formats.tables.xml_rows import read_xml_rows, starts_like_xml

__all__ = ["ColumnsNeeded", "Roles", "Row", "Table", "assign_roles", "column_key", "read_table", "text_file"]

_ZIP, _PARQUET, _OLD_OFFICE = _BINARY = b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0"
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_BEFORE_JSON = re.compile(r"(?:(?://|#|```).*\n\s*)+")


def read_table(path: Path, expected: Collection[str] = (), encoding: str = "", *, glance: bool = False) -> Table:
    """Finds the table in a file. `expected` column names help to find its header row and its sheet.

    A `glance` reads only the start of the file: enough to tell what it is, but not to read its rows.
    """
    wanted = frozenset(map(column_key, expected))
    start = first_bytes(path)
    if start.startswith(_ZIP):
        return read_workbook(path, wanted)
    if start.startswith(_PARQUET):
        return read_parquet(path)
    if _PICKLE.match(start):
        raise InputError(
            path, "is a Python pickle, which could run code and is never opened; use a Parquet or JSON copy"
        )
    if start.startswith(_OLD_OFFICE):
        raise InputError(path, "is an old or password-protected Office file; save it as XLSX or CSV, with no password")
    text = TextFile.at(path, encoding, glance=glance)
    if not text.start:
        raise InputError(path, "is empty")
    if starts_like_json(text.start):
        return read_json_rows(text, wanted, glance=glance)
    if (before := _BEFORE_JSON.match(text.start)) and starts_like_json(text.start[before.end() :]):
        raise InputError(path, "has a comment or a code fence before its JSON; delete it", "line 1")
    if starts_like_xml(text.start):
        return read_xml_rows(text, glance=glance)
    return read_delimited(text, wanted)


def text_file(path: Path, encoding: str = "") -> TextFile | None:
    """Returns the file as text, or None if it is a workbook, an archive or another binary table."""
    start = first_bytes(path)
    return None if start.startswith(_BINARY) or _PICKLE.match(start) else TextFile.at(path, encoding)
