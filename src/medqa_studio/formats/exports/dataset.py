"""What every writer is given."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from medqa_studio.domain.file_names import legal_name
from medqa_studio.domain.items import OPTION_LETTERS
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.releases import ReleaseRow

IMAGES = "images"
_ROWS_A_REPORT = 50

T = TypeVar("T")


@dataclass(frozen=True)
class Dataset:
    split: str
    rows: Sequence[ReleaseRow]
    pictures: Path  # a scratch folder with every row's PNG files, which the writer may move
    progress: Progress

    @property
    def stem(self) -> str:
        return file_stem(self.split)

    @property
    def several_pictures(self) -> bool:
        return any(len(row.pictures) > 1 for row in self.rows)

    def reporting(self, rows: Sequence[T]) -> Iterator[T]:
        for done, row in enumerate(rows):
            if done % _ROWS_A_REPORT == 0:
                self.progress("Writing rows", done, len(rows))
            yield row


def file_stem(split: str) -> str:
    """Returns the split as every loader and file system takes it."""
    stem = split.replace("-", "_").strip("_") or "unsplit"
    # `datasets` keeps "all" for itself, and Windows the names of its devices.
    return f"{stem}_split" if stem == "all" or legal_name(stem) != stem else stem


def write_json_lines(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    """Writes ASCII, which every default encoding and every way of splitting lines leaves whole."""
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def option_letters(rows: Sequence[ReleaseRow], least: int = 0) -> str:
    return OPTION_LETTERS[: max(least, *(len(row.fields["options"]) for row in rows))]


def as_cells(row: ReleaseRow, letters: str) -> dict[str, str]:
    """Returns the fields as text, with a column for each option and JSON for any other list."""
    cells: dict[str, str] = {}
    for column, value in row.fields.items():
        if column == "options":
            cells |= dict.fromkeys(letters, "") | dict(zip(letters, value, strict=False))
        elif value is None or value == []:
            cells[column] = ""
        else:
            cells[column] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return cells


def one_or_list(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else json.dumps(list(texts))
