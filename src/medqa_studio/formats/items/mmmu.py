"""MMMU (Yue et al., 2023). "<image 2>" in a question or an option is the item's second picture."""

import re
from dataclasses import replace

from medqa_studio.domain.records import ItemRecord
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.pictures import pictures_in
from medqa_studio.formats.items.rows import (
    BadRow,
    cell_reader,
    each_row,
    filled,
    filled_fields,
    question_record,
    split_named,
)
from medqa_studio.formats.tables import Row, Table
from medqa_studio.formats.tables.options import listed_options

_SIGNATURE = ("id", "question", "options", "image_1", "topic_difficulty")
_ID = re.compile(r"(dev|validation|test)_(\w+)_\d+")
_WITHHELD = "?"


def read(table: Table) -> ItemFile:
    cell, split = cell_reader(table), split_named(table.path.stem)
    columns = table.find_all(*(f"image_{number}" for number in range(1, 8)))
    option_list, answer_column, kinds = table.find("options"), table.find("answer"), table.find("img_type")

    def record(row: Row) -> ItemRecord:
        pictures = [picture for column in columns for picture in pictures_in(row, column)]
        if not all(row[column] for column in columns[: len(pictures)]):
            raise BadRow("one of its numbered pictures is missing")
        # An open question may list several right answers.
        answer, *accepted = [text for text in row.several(answer_column) if text != _WITHHELD] or [""]
        named, difficulty = _ID.fullmatch(cell(row, "id")), cell(row, "topic_difficulty")
        subject = named[2].replace("_", " ") if named else ""
        return replace(
            question_record(row, tuple(pictures), cell(row, "question"), answer, listed_options(row, option_list)),
            source_id=cell(row, "id") or None,
            split=named[1] if named else split,
            accepted=tuple(accepted),
            tags=filled(subject, *row.several(kinds), difficulty and f"difficulty: {difficulty.lower()}"),
            sub_tasks=filled(cell(row, "subfield")),
            extra=filled_fields(explanation=cell(row, "explanation").strip(_WITHHELD)),
        )

    return ItemFile("mmmu", (), each_row(table, record), table.notes, unique_ids=True)


FORMAT = ItemFormat.by_columns(_SIGNATURE, read)
