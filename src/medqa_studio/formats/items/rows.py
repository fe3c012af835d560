"""What every format does with its rows."""

import re
from collections.abc import Callable, Iterator, Mapping

from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.items import OPTION_LETTERS
from medqa_studio.domain.records import ItemRecord, PictureSource
from medqa_studio.formats.items.base import Records
from medqa_studio.formats.tables import Row, Table
from medqa_studio.formats.tables.options import option_named
from medqa_studio.formats.tables.table import quoted

_SPLIT = re.compile(r"(?<![a-z])(?:test|train|val|valid|validate|validation|dev)(?=(?:set|ing)?(?![a-z]))")


class BadRow(Exception):
    """The message says why the row makes no item."""


def each_row(table: Table, convert: Callable[[Row], ItemRecord], *, strict: bool = False) -> Records:
    """Converts the rows, and skips bad ones. `strict` refuses them instead, for a table that its user can mend."""

    def records() -> Iterator[ItemRecord | Skipped]:
        row = None
        for row in table.rows():
            try:
                yield convert(row)
            except BadRow as fault:
                if strict:
                    raise InputError(table.path, str(fault), row.place) from fault
                yield Skipped(row.place, str(fault))
        if row is None:
            raise InputError(table.path, "has a header but no rows")

    return records


def question_record(
    row: Row, images: tuple[PictureSource, ...], question: str, answer: str, options: Mapping[str, str] | None = None
) -> ItemRecord:
    """Builds the part of a record that all formats share. `answer` may name an option by letter or text."""
    if not question or not images:
        raise BadRow(f"the {'image' if question else 'question'} is empty")
    if not options:
        return ItemRecord(row.place, images, question, answer)
    if not 2 <= len(options) <= len(OPTION_LETTERS):
        columns = "one in each of the columns A, B, …"
        raise BadRow(f"a choice needs 2 to {len(OPTION_LETTERS)} options, {columns}; it has {len(options)}")
    named = option_named(answer, options) if answer else ""
    if named is None:
        raise BadRow(f"the answer {quoted([answer])} is neither the letter nor the text of an option")
    return ItemRecord(row.place, images, question, named, kind="choice", options=tuple(options.values()))


def split_named(*names: str) -> str:
    """Returns the split that the first telling name of a file or folder gives. No other word of a name is taken."""
    for name in names:
        if len(found := set(_SPLIT.findall(name.lower()))) == 1:
            return str(found.pop())
    return ""


def cell_reader(table: Table) -> Callable[..., str]:
    """Returns a function that gives a row's first filled cell among the columns of some names, however spelt."""
    columns: dict[tuple[str, ...], list[str]] = {}

    def cell(row: Row, *names: str) -> str:
        if names not in columns:
            columns[names] = table.find_all(*names)
        return next(filter(None, (row[column] for column in columns[names])), "")

    return cell


def publishers_id(text: str) -> str | None:
    # pandas saves the number 7 as 7.0 once its column has a gap.
    return (text.removesuffix(".0") if text.removesuffix(".0").isdecimal() else text) or None


def filled(*texts: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))


def filled_fields(**fields: str) -> dict[str, str]:
    return {name: text for name, text in fields.items() if text}
