"""Files of questions and answers. A new format is a file in this folder and a line in `FORMATS`."""

from collections.abc import Mapping
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.items import (
    gmai_mmbench,
    hugging_face,
    inspect_dataset,
    llava,
    medq_deg,
    medxpertqa,
    mmmu,
    omnimedvqa,
    own_export,
    plain,
    pmc_vqa,
    slake,
    vlmevalkit,
    vqa_rad,
)
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.numbered_answers import with_numbers_as_letters
from medqa_studio.formats.tables import Table, read_table

__all__ = ["ItemFile", "format_at_a_glance", "looks_like_items", "read_items"]

# The first that recognises a file reads it: publishers come before the layouts that they use.
FORMATS: tuple[ItemFormat, ...] = (
    own_export.FORMAT,
    vqa_rad.FORMAT,
    slake.FORMAT,
    pmc_vqa.FORMAT,
    omnimedvqa.FORMAT,
    mmmu.FORMAT,
    gmai_mmbench.FORMAT,
    medq_deg.FORMAT,
    vlmevalkit.FORMAT,
    medxpertqa.FORMAT,
    llava.FORMAT,
    hugging_face.FORMAT,
    inspect_dataset.FORMAT,
    plain.FORMAT,
)

_EXPECTED = frozenset(name for known in FORMATS for name in known.expected)


def read_items(path: Path, columns: Mapping[str, str] | None = None, encoding: str = "") -> ItemFile:
    """Reads a file in any of the formats. With `columns`, which maps roles to columns, it is read as a plain table."""
    if columns:
        table = read_table(path, {*_EXPECTED, *filter(None, columns.values())}, encoding)
        return plain.read(with_numbers_as_letters(table, columns), columns)
    table = with_numbers_as_letters(read_table(path, _EXPECTED, encoding), {})
    return (_format_of(table) or plain.FORMAT).read(table)


def format_at_a_glance(path: Path, encoding: str = "") -> ItemFormat | None:
    """Returns the format that the start of the file has; None if it has none, or cannot be read."""
    try:
        return _format_of(read_table(path, _EXPECTED, encoding, glance=True))
    except InputError:
        return None


def looks_like_items(path: Path, *, published: bool = False) -> bool:
    """Whether the file starts like one of items. With `published`, a plain table does not count."""
    found = format_at_a_glance(path)
    return found is not None and not (published and found is plain.FORMAT)


def _format_of(table: Table) -> ItemFormat | None:
    return next((known for known in FORMATS if known.recognises(table)), None)
