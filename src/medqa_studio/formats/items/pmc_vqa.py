"""PMC-VQA (Zhang et al., 2023). Version 1 gives the answer as text and as a letter, version 2 only as a letter."""

import re
from collections.abc import Mapping
from dataclasses import replace

from medqa_studio.domain.records import ItemRecord
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.pictures import pictures_across
from medqa_studio.formats.items.rows import (
    BadRow,
    cell_reader,
    each_row,
    filled_fields,
    publishers_id,
    question_record,
    split_named,
)
from medqa_studio.formats.tables import Row, Table
from medqa_studio.formats.tables.options import option_columns, options_of
from medqa_studio.formats.tables.table import quoted

_SIGNATURE = ("Figure_path", "Question", "Choice A", "Choice B")
_ARTICLE = re.compile(r"PMC\d+")


def read(table: Table) -> ItemFile:
    cell, columns, split = cell_reader(table), option_columns(table), split_named(table.path.stem)
    pictures = table.picture_columns or [table.require("Figure_path")]

    def record(row: Row) -> ItemRecord:
        options = filled_fields(
            **{letter: _without_letter(letter, text) for letter, text in options_of(row, columns).items()}
        )
        # The authors' own files misspell both columns.
        answer = _answer(cell(row, "Answer", "Anwser"), cell(row, "Answer_label", "Anwser_label"), options)
        article = _ARTICLE.search(cell(row, "Figure_path"))
        return replace(
            question_record(row, pictures_across(row, pictures), cell(row, "Question"), answer, options),
            source_id=publishers_id(cell(row, "index")),
            split=cell(row, "split") or split,
            patient=article[0] if article else "",
            extra=filled_fields(caption=cell(row, "Caption")),  # it often states the answer
        )

    return ItemFile("pmc-vqa", ("images", "figures"), each_row(table, record), table.notes)


def _without_letter(letter: str, text: str) -> str:
    return re.sub(rf"^{letter}\s*[:：]\s*", "", text)


def _answer(answer: str, label: str, options: Mapping[str, str]) -> str:
    if label in options and answer != options[label] and answer in options.values():
        raise BadRow(f"the answer {quoted([answer])} and its label {label} name different options")
    return label or answer


FORMAT = ItemFormat.by_columns(_SIGNATURE, read)
