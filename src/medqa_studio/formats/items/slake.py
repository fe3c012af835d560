"""SLAKE (Liu et al., 2021)."""

from dataclasses import replace
from pathlib import PurePosixPath

from medqa_studio.domain.records import ItemRecord
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.pictures import pictures_across
from medqa_studio.formats.items.rows import (
    cell_reader,
    each_row,
    filled,
    filled_fields,
    publishers_id,
    question_record,
    split_named,
)
from medqa_studio.formats.tables import Row, Table

_SIGNATURE = ("qid", "img_name", "question", "answer", "q_lang")
_CATEGORIES = {
    "modality": "modality",
    "plane": "plane",
    "organ": "organ",
    "abnormality": "abnormality",
    "position": "position",
    "color": "colour",
    "size": "size",
    "shape": "attribute",
    "quantity": "counting",
}


def read(table: Table) -> ItemFile:
    cell, split = cell_reader(table), split_named(table.path.stem)
    pictures = table.picture_columns or [table.require("img_name")]

    def record(row: Row) -> ItemRecord:
        kind, content, language = cell(row, "answer_type").lower(), cell(row, "content_type"), cell(row, "q_lang")
        return replace(
            question_record(row, pictures_across(row, pictures), cell(row, "question"), cell(row, "answer")),
            source_id=publishers_id(cell(row, "qid")),
            kind=kind if kind in ("closed", "open") else "",
            split=split,
            modality=cell(row, "modality"),
            categories=filled(content and _CATEGORIES.get(content.lower(), "other")),
            tags=filled(cell(row, "location"), cell(row, "base_type"), language and f"language: {language}"),
            sub_tasks=filled(content),
            patient=PurePosixPath(cell(row, "img_name")).parent.name,  # each case has a folder
            extra=filled_fields(triple=cell(row, "triple")),
        )

    return ItemFile("slake", ("imgs",), each_row(table, record), table.notes, unique_ids=True)


FORMAT = ItemFormat.by_columns(_SIGNATURE, read)
