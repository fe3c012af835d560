"""GMAI-MMBench (Chen et al., 2024). Its test parts have no answers."""

from dataclasses import replace

from medqa_studio.domain.records import ItemRecord
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.rows import cell_reader, filled, filled_fields
from medqa_studio.formats.items.vlmevalkit import kit_records
from medqa_studio.formats.tables import Row, Table

_SIGNATURE = ("index", "question", "image", "clinical VQA task", "perceptual granularity")


def read(table: Table) -> ItemFile:
    cell = cell_reader(table)

    def describe(row: Row, record: ItemRecord) -> ItemRecord:
        return replace(
            record,
            tags=filled(cell(row, "department"), cell(row, "perceptual granularity")),
            sub_tasks=filled(cell(row, "clinical VQA task")),
            # `category` is often the answer itself, so it is no tag.
            extra=filled_fields(
                category=cell(row, "category"), task=cell(row, "original task"), modality=record.modality
            ),
        )

    return ItemFile("gmai-mmbench", (), kit_records(table, describe), table.notes)


FORMAT = ItemFormat.by_columns(_SIGNATURE, read)
