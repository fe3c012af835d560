"""OmniMedVQA (Hu et al., 2024)."""

from dataclasses import replace

from medqa_studio.domain.records import ItemRecord
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.pictures import pictures_across
from medqa_studio.formats.items.rows import cell_reader, each_row, filled, filled_fields, question_record
from medqa_studio.formats.tables import Row, Table
from medqa_studio.formats.tables.options import option_columns, options_of

_SIGNATURE = ("dataset", "question_id", "question", "gt_answer", "image_path", "option_A")
_ROOTS = ("../..", "..")  # the files lie in QA_information/Open-access


def read(table: Table) -> ItemFile:
    cell, columns = cell_reader(table), option_columns(table)
    pictures = table.picture_columns or [table.require("image_path")]

    def record(row: Row) -> ItemRecord:
        options, answer = options_of(row, columns), cell(row, "gt_answer")
        # The answer is a text, even if it reads like a letter.
        letter = next((letter for letter, text in options.items() if text == answer), answer)
        modality = cell(row, "modality_type", "modality")
        return replace(
            question_record(row, pictures_across(row, pictures), cell(row, "question"), letter, options),
            source_id=cell(row, "question_id") or None,
            modality=modality,
            tags=filled(cell(row, "dataset")),
            sub_tasks=filled(cell(row, "question_type")),
            extra=filled_fields(modality=modality),
        )

    return ItemFile("omnimedvqa", _ROOTS, each_row(table, record), table.notes, unique_ids=True, whole_paths=True)


FORMAT = ItemFormat.by_columns(_SIGNATURE, read)
