"""A report's tables as CSV."""

import io

from medqa_studio.domain.report import ReportTable
from medqa_studio.formats.spreadsheets import write_csv

_DIGITS = 10


def file_name(table: ReportTable) -> str:
    return f"{table.id}.csv"


def as_csv(table: ReportTable) -> bytes:
    records, file = table.records(), io.BytesIO()
    write_csv(file, [records[0], *(map(_rounded, record.values()) for record in records)])
    return file.getvalue()


def _rounded(value: object) -> object:
    return round(value, _DIGITS) + 0.0 if isinstance(value, float) else value
