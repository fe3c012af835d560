"""Records that each name their own columns, as those of JSON and XML do."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeAlias

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.tables.table import MAX_COLUMNS, Row, Table, column_key
from medqa_studio.formats.tables.text import TextFile, storable

PlacedRecords: TypeAlias = Iterator[tuple[str, dict[str, Any]]]

_GLANCE = 5  # records


def keyed_table(text: TextFile, records: Callable[[], PlacedRecords], *, glance: bool) -> Table:
    # Any record may bring a new column, so the file is read once to list them.
    columns: dict[str, str] = {}
    for place, record in islice(records(), _GLANCE if glance else None):
        keys = {column_key(key): key for key in record}
        if len(keys) < len(record):
            twice = next(key for key in record if keys[column_key(key)] != key)
            raise InputError(text.path, f'two fields are named "{twice[:40]}"; rename or delete one', place)
        for folded, key in keys.items():
            if folded not in columns:
                columns[folded] = storable(key.strip())
        if len(columns) > MAX_COLUMNS:
            raise InputError(text.path, f"has more than {MAX_COLUMNS:,} columns", place)
    if not columns:
        raise InputError(text.path, "holds no records")

    def rows() -> Iterator[Row]:
        for place, record in records():
            if any(value not in (None, "") for value in record.values()):
                yield Row(place, {columns.get(column_key(key), key): value for key, value in record.items()})

    return Table(text.path, tuple(columns.values()), rows, text.notes)
