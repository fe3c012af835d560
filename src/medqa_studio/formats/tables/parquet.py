"""Parquet, with pictures and class labels as Hugging Face stores them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.records import Embedded
from medqa_studio.formats.tables.allowance import Allowance
from medqa_studio.formats.tables.table import MAX_COLUMNS, Row, Table, column_key
from medqa_studio.formats.tables.text import reading

_ROWS_AT_ONCE = 64
_BUFFER = 1 << 20
_BYTES_A_VALUE = 16  # at least, once it is read


def read_parquet(path: Path) -> Table:
    with _opened(path) as file:
        schema = file.schema_arrow
    columns = tuple(schema.names)
    if len(columns) > MAX_COLUMNS:
        raise InputError(path, f"has more than {MAX_COLUMNS:,} columns")
    if len(set(map(column_key, columns))) < len(columns):
        raise InputError(path, "has two columns of one name; rename or delete one")
    labels = _class_labels(schema.metadata or {})

    def rows() -> Iterator[Row]:
        number = 0
        with _opened(path) as file:
            allowance = Allowance(path)
            for batch in file.iter_batches(_rows_at_once(path, file.metadata), use_threads=False):
                allowance.spend(batch.nbytes, f"row {number + 1}")
                by_column = [
                    _cells(array, labels.get(name)) for name, array in zip(columns, batch.columns, strict=True)
                ]
                for cells in zip(*by_column, strict=True):
                    number += 1
                    if any(cell not in (None, "") for cell in cells):
                        yield Row(f"row {number}", dict(zip(columns, cells, strict=True)))

    return Table(path, columns, rows, picture_columns=tuple(f.name for f in schema if _holds_pictures(f.type)))


def _rows_at_once(path: Path, metadata: Any) -> int:
    """Checks the declared sizes. One stored value may stand for every row's, so large ones are read few at a time."""
    allowance, largest = Allowance(path), 1
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        chunks = [group.column(position) for position in range(group.num_columns)]
        size = sum(chunk.total_uncompressed_size for chunk in chunks)
        allowance.spend(size + _BYTES_A_VALUE * sum(chunk.num_values for chunk in chunks))
        largest = max(largest, size)
    return max(1, min(_ROWS_AT_ONCE, allowance.total // 2 // largest))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from pyarrow import parquet  # type: ignore[import-untyped]

    with reading(path), path.open("rb") as stream:
        try:
            yield parquet.ParquetFile(stream, buffer_size=_BUFFER, pre_buffer=False)
        except StudioError:
            raise
        except Exception as error:  # Arrow reports damage as any of several errors, OSError among them
            raise InputError(path, "is damaged, cut short or not a Parquet file") from error


def _holds_pictures(kind: Any) -> bool:
    from pyarrow import types

    if types.is_list(kind) or types.is_large_list(kind):
        kind = kind.value_type
    return bool(types.is_struct(kind) and kind.get_field_index("bytes") >= 0)


def _class_labels(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    # Such a column holds numbers, and only the schema has their words.
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {name: dict(enumerate(held["names"])) for name, held in features.items() if "names" in held}
    except (LookupError, ValueError, TypeError, AttributeError):
        return {}


def _cells(array: Any, labels: dict[int, str] | None) -> list[Any]:
    from pyarrow import types

    # Arrow would load pandas for times, and spell the single-precision 0.1 as 0.10000000149.
    if types.is_temporal(array.type) or types.is_float32(array.type):
        return [None if text == "nan" else text for text in array.cast("string").to_pylist()]
    if labels and types.is_integer(array.type):
        return [labels.get(number) for number in array.to_pylist()]
    return [_cell(value) for value in array.to_pylist()]


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return [_cell(member) for member in value]
    if isinstance(value, dict) and "bytes" in value:
        name = str(value.get("path") or "")
        return Embedded(value["bytes"], name) if isinstance(value["bytes"], bytes) else name
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return Embedded(value)
    return str(value) if isinstance(value, Decimal) else value
