"""The JSON that Inspect's `json_dataset` loads."""

from collections.abc import Iterator
from dataclasses import replace

from medqa_studio.domain.records import OWN_TABLE
from medqa_studio.formats.items import plain
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.rows import split_named
from medqa_studio.formats.tables import Row, Table
from medqa_studio.formats.tables.prompts import last_turn

_FROM_METADATA = ("split", "category", "categories", "capability", "modality", "tags", "organ", "sub_task", "patient")
_COLUMNS = ("image", "question", "answer", "accepted", "options", "id", *_FROM_METADATA)


def recognises(table: Table) -> bool:
    # The samples of a log have the same keys, and the model's `output`.
    if not {"input", "target"} <= set(table.columns) or table.find("output", "prediction"):
        return False
    return isinstance(next(table.rows(), Row("", {})).cells.get("input"), list)


def read(table: Table) -> ItemFile:
    def rows() -> Iterator[Row]:
        return map(flattened, table.rows())

    used = {name for row in rows() for name, held in row.cells.items() if held is not None}
    flat = replace(table, columns=tuple(name for name in _COLUMNS if name in used or name == "answer"), rows=rows)
    return ItemFile(OWN_TABLE, (), plain.records_of(flat, split=split_named(table.path.stem)), table.notes)


def flattened(row: Row) -> Row:
    """Returns a sample as a row of a plain table, with its metadata as further cells."""
    metadata, target = row.cells.get("metadata"), row.cells.get("target")
    parts = last_turn(row.cells.get("input"))
    answer, *accepted = (target or [""]) if isinstance(target, list) else [target]
    cells = {
        **(metadata if isinstance(metadata, dict) else {}),
        "image": [part["image"] for part in parts if "image" in part],
        "question": "\n".join(str(part["text"]) for part in parts if part.get("text")),
        "answer": answer,
        "accepted": accepted,
        "options": row.cells.get("choices"),
        "id": row.cells.get("id"),
    }
    return Row(row.place, cells)


FORMAT = ItemFormat(("input", "target"), recognises, read)
