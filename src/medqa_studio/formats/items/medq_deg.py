"""MedQ-Deg (Liu et al., 2026). No column ties a degraded row to its clean one."""

import re
from dataclasses import replace

from medqa_studio.domain.records import ItemRecord
from medqa_studio.formats.items import vlmevalkit
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.rows import cell_reader, filled, filled_fields
from medqa_studio.formats.tables import Row, Table
from medqa_studio.formats.tables.degraded import LEVEL_COLUMNS, TYPE_COLUMN, degradation_named

SOURCE = "medq-deg"
_FILE_NAME = re.compile(r"MedQ[-_]?(Robust|Deg)", re.IGNORECASE)


def recognises(table: Table) -> bool:
    # The clean files need not have the columns of a degradation.
    return bool(table.find(TYPE_COLUMN) or _FILE_NAME.match(table.path.name)) and vlmevalkit.recognises(table)


def read(table: Table) -> ItemFile:
    cell = cell_reader(table)

    def describe(row: Row, record: ItemRecord) -> ItemRecord:
        severity, drawn_from = cell(row, *LEVEL_COLUMNS), cell(row, "source")
        return replace(
            record,
            degradation=degradation_named(cell(row, TYPE_COLUMN), severity),
            tags=filled(drawn_from and f"from: {drawn_from}"),
            extra={**record.extra, **filled_fields(severity=severity)},
        )

    return ItemFile(SOURCE, (), vlmevalkit.kit_records(table, describe), table.notes)


FORMAT = ItemFormat((TYPE_COLUMN, *LEVEL_COLUMNS), recognises, read)
