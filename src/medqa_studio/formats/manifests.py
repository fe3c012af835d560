"""A manifest of training images: a list or table of paths or MD5s, or a benchmark's own file."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.image_names import IMAGE_SUFFIX_PATTERN
from medqa_studio.domain.records import ItemRecord, PictureSource
from medqa_studio.formats.items import ItemFile, format_at_a_glance, llava, plain, read_items
from medqa_studio.formats.tables import Table, read_table, text_file
from medqa_studio.formats.tables.text import TextFile, storable

_PATH_COLUMNS = ("image", *plain.ROLES["image"], "image paths", "img path", "path", "file", "file path", "dicom path")
_MD5_COLUMNS = ("md5", "md5sum", "image md5", "md5 hash", "hash", "checksum")
_MD5 = re.compile(r"[0-9a-fA-F]{32}")
_MD5SUM_LINE = re.compile(r"\\?(?P<md5>[0-9a-fA-F]{32})\s+\*?(?P<name>\S.*)")
_BSD_MD5_LINE = re.compile(r"MD5 ?\((?P<name>.+)\) ?= (?P<md5>[0-9a-fA-F]{32})")
_IMAGE_NAME = re.compile(rf"(.+(?:{IMAGE_SUFFIX_PATTERN}|\.nii\.gz|\.gif))(?: +\S+)*?", re.IGNORECASE)
_JSON_STRINGS = re.compile(r'\[\s*"')
_SEPARATORS = "\t;,|"
_LONGEST_LINE = 8192


@dataclass(frozen=True)
class Listed:
    """One training image, by its file, its MD5 or both."""

    place: str
    picture: PictureSource = ""
    md5: str = ""
    split: str = ""


@dataclass(frozen=True)
class Manifest:
    entries: Callable[[], Iterator[Listed | Skipped]]  # each call streams the file anew
    image_folders: tuple[str, ...] = ("images",)  # relative to the file
    whole_paths: bool = False
    notes: tuple[str, ...] = ()


def read_manifest(path: Path, encoding: str = "") -> Manifest:
    # A model was trained on the picture of a conversation, whether or not that makes an item.
    if format_at_a_glance(path, encoding) not in (None, plain.FORMAT, llava.FORMAT):
        file = read_items(path, encoding=encoding)
        return Manifest(partial(_of_items, file), file.image_folders, file.whole_paths, tuple(file.notes))
    text = text_file(path, encoding)
    if text and _JSON_STRINGS.match(text.start):
        return Manifest(partial(_of_json_strings, text), notes=text.notes)
    is_list = text is not None and not text.start.startswith(("[", "{", "<"))
    try:
        table = read_table(path, (*_PATH_COLUMNS, *_MD5_COLUMNS, "split", "label", "question", "answer"), encoding)
        if table.find(*_PATH_COLUMNS, *_MD5_COLUMNS) or not is_list:
            return Manifest(partial(_of_table, table), notes=table.notes)
    except InputError:
        if not is_list:
            raise
    assert text
    return Manifest(partial(_of_lines, text), notes=text.notes)


def _of_items(file: ItemFile) -> Iterator[Listed | Skipped]:
    for record in file.records:
        if isinstance(record, ItemRecord):
            yield from (Listed(record.place, picture, split=record.split) for picture in record.images)
        else:
            yield record


def _of_table(table: Table) -> Iterator[Listed | Skipped]:
    paths, md5_column, split = table.find(*_PATH_COLUMNS), table.find(*_MD5_COLUMNS), table.find("split")
    if not (paths or md5_column):  # so what looks like a header may be the first entry
        yield from filter(None, [_of_cells("the first row", list(table.columns))])
    for row in table.rows():
        md5 = row[md5_column].lower() if _MD5.fullmatch(row[md5_column]) else ""
        if names := row.several(paths):
            yield from (Listed(row.place, name, md5 if len(names) == 1 else "", row[split]) for name in names)
        elif md5:
            yield Listed(row.place, "", md5, row[split])
        else:
            cells = [] if paths or md5_column else [row[column] for column in table.columns]
            yield _of_cells(row.place, cells) or Skipped(row.place, "it has no image path or MD5")


def _of_json_strings(text: TextFile) -> Iterator[Listed]:
    try:
        with text.open() as file:
            entries = json.load(file)
    except (ValueError, RecursionError) as error:
        raise InputError(text.path, "is not valid JSON") from error
    for number, entry in enumerate(entries, 1):
        yield _of_line(f"entry {number}", storable(str(entry)), "")


def _of_lines(text: TextFile) -> Iterator[Listed | Skipped]:
    top = [line for line in text.start.splitlines()[:50] if line.strip() and not line.startswith("#")]
    # A comma in a few file names is no separator.
    separator = next((one for one in _SEPARATORS if sum(one in line for line in top) > len(top) / 2), "")
    with text.open() as file:
        for number, raw in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            line = storable(raw).strip()
            if line.strip(_SEPARATORS) and not line.startswith("#"):
                yield _of_line(f"line {number}", line, separator)


def _of_line(place: str, line: str, separator: str) -> Listed:
    if match := _MD5SUM_LINE.fullmatch(line) or _BSD_MD5_LINE.fullmatch(line):
        return Listed(place, match["name"], match["md5"].lower())
    cells = next(csv.reader([line], delimiter=separator)) if separator else [line.strip('"')]
    return _of_cells(place, cells) or Listed(place, cells[0].strip())


def _of_cells(place: str, cells: list[str]) -> Listed | None:
    """Reads a row that has no header by what its cells look like. A label may follow a name after a space."""
    texts = [cell.strip() for cell in cells if len(cell) <= _LONGEST_LINE]
    name = next((match[1] for text in texts if (match := _IMAGE_NAME.fullmatch(text))), "")
    md5 = next((text.lower() for text in texts if _MD5.fullmatch(text)), "")
    return Listed(place, name, md5) if name or md5 else None
