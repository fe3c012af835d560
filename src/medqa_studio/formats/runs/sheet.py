"""A list of answers as a CSV file."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from medqa_studio.formats.saving import whole_file
from medqa_studio.formats.spreadsheets import write_csv


def write_answers(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with whole_file(path) as unfinished, unfinished.open("wb") as file:
        write_csv(file, chain([columns], ([row[name] for name in columns] for row in rows)))
