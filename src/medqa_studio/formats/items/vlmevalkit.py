"""VLMEvalKit's TSV, which keeps pictures in base64. GMAI-MMBench and MedQ-Deg are written in it."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import IO

from medqa_studio.domain.errors import Skipped
from medqa_studio.domain.items import OPTION_LETTERS
from medqa_studio.domain.records import OWN_TABLE, Embedded, ItemRecord, PictureSource
from medqa_studio.formats.items.base import ItemFile, ItemFormat, Records
from medqa_studio.formats.items.pictures import decoded, is_encoded, pictures_in
from medqa_studio.formats.items.rows import (
    BadRow,
    cell_reader,
    each_row,
    filled,
    filled_fields,
    publishers_id,
    question_record,
    split_named,
)
from medqa_studio.formats.tables import Row, Table
from medqa_studio.formats.tables.circular import rotation_of
from medqa_studio.formats.tables.options import option_columns, options_of
from medqa_studio.formats.tables.table import quoted

_LONGEST_INDEX = 64  # the kit's own rule: an `image` this short is another row's `index`
_ROWS_TRIED = 200
_OWN_COLUMNS = (
    "index",
    "question",
    "image_path",
    "answer",
    "hint",
    "category",
    "l2-category",
    "split",
    *OPTION_LETTERS,
)


def recognises(table: Table) -> bool:
    # A plain table may have an `index` too, but its `image` names files.
    if not (table.find("index") and table.find("question")) or table.find("prediction"):
        return False
    if image := table.find("image"):
        return any(is_encoded(row[image]) for row in islice(table.rows(), _ROWS_TRIED))
    return bool(table.find("image_path")) and len(table.find_all(*_OWN_COLUMNS)) == len(table.columns)


def read(table: Table) -> ItemFile:
    cell = cell_reader(table)

    def describe(row: Row, record: ItemRecord) -> ItemRecord:
        return replace(record, categories=filled(cell(row, "category")), sub_tasks=filled(cell(row, "l2-category")))

    hints = ("Its hints are kept, but are not part of the questions.",) if table.find("hint") else ()
    return ItemFile(OWN_TABLE, ("images",), kit_records(table, describe), (*table.notes, *hints))


def kit_records(table: Table, describe: Callable[[Row, ItemRecord], ItemRecord]) -> Records:
    """Returns the rows of a file in the kit's layout. `describe` adds what a benchmark's further columns say."""
    cell, options, split = cell_reader(table), option_columns(table), split_named(table.path.stem)

    def record(row: Row, pictures: KitPictures) -> ItemRecord:
        common = replace(
            question_record(
                row, pictures.of(row), cell(row, "question"), cell(row, "answer"), options_of(row, options)
            ),
            source_id=publishers_id(cell(row, "index")),
            split=cell(row, "split") or split,
            modality=cell(row, "modality"),
            extra=filled_fields(hint=cell(row, "hint")),
        )
        return describe(row, common)

    rows = with_pictures(table, record)

    def without_rotations() -> Iterator[ItemRecord | Skipped]:
        # A circular set repeats each question with its options turned round. Its answers come in as epochs.
        asked = set()
        for one in rows():
            if isinstance(one, ItemRecord) and one.options:
                first, turn = rotation_of(one.source_id or "")
                question = first, hash((one.question, frozenset(one.options), one.answer))
                if turn and question in asked:
                    continue
                asked.add(question)
            yield one

    return without_rotations


def with_pictures(table: Table, convert: Callable[[Row, "KitPictures"], ItemRecord]) -> Records:
    def records() -> Iterator[ItemRecord | Skipped]:
        with tempfile.TemporaryFile() as spool:
            pictures = KitPictures(table, spool)
            yield from each_row(table, lambda row: convert(row, pictures))()

    return records


class KitPictures:
    """The rows' pictures. A row may borrow another's, so those that are lent wait in a temporary file."""

    def __init__(self, table: Table, spool: IO[bytes]) -> None:
        self._table = table
        self._spool = spool
        self._index, self._image, self._names = table.find("index"), table.find("image"), table.find("image_path")

    def of(self, row: Row) -> tuple[PictureSource, ...]:
        text = row[self._image]
        if not text:
            return pictures_in(row, self._names)
        pictures = decoded(text if len(text) > _LONGEST_INDEX else self._borrowed(text))
        names = row.several(self._names)
        if len(names) != len(pictures):
            return pictures
        return tuple(
            replace(picture, name=name) if isinstance(picture, Embedded) else picture
            for picture, name in zip(pictures, names, strict=True)
        )

    def _borrowed(self, index: str) -> str:
        if publishers_id(index) not in self._lent:
            raise BadRow(f"its picture is said to be in the row with the index {quoted([index])}, and is not")
        start, length = self._lent[publishers_id(index)]
        self._spool.seek(start)
        return self._spool.read(length).decode()

    @cached_property
    def _lent(self) -> dict[str | None, tuple[int, int]]:
        wanted = {publishers_id(text) for row in self._table.rows() if len(text := row[self._image]) <= _LONGEST_INDEX}
        places = {}
        for row in self._table.rows():
            if (index := publishers_id(row[self._index])) in wanted and len(text := row[self._image]) > _LONGEST_INDEX:
                places[index] = self._spool.tell(), self._spool.write(text.encode())
        return places


FORMAT = ItemFormat(("index", "question", "image", "image_path", "hint"), recognises, read)
