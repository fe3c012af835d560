"""VLMEvalKit's TSV, with MedQ-Deg's columns first. The kit takes a whole file as choice or as open."""

import base64
import csv
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from medqa_studio.domain.releases import COLUMNS, ReleaseRow
from medqa_studio.formats.exports.dataset import Dataset, as_cells, one_or_list, option_letters
from medqa_studio.formats.exports.guards import MISSING, NUMBERS

USAGE = """Copy the TSV files into VLMEvalKit's `LMUData` folder, and give a file's name, without `.tsv`, to `--data`.
The kit scores choice questions; for the others it only collects answers. The column `item` identifies a row.
It knows open questions by the word `openended`, so do not run the copy that ends in `_open.tsv`. Above 1 GB the rows go
on in files that end in `_2.tsv` and so on: run each.

Text that pandas would read as missing, such as "None", ends in an added space. Where a column of text holds only
numbers, each ends in an added no-break space."""

_SEVERITIES = ("", "mild", "severe")
_NOT_TEXT = {"index", *(column for column, kind in COLUMNS.items() if kind in (int, float, bool))}
# pandas guesses the types of a longer file part by part.
ONE_PART = 16_000
# Above 1 GiB the kit unpacks a file first, and then either loses `image_path` or saves the pictures as JPEG.
LARGEST_FILE = 1_000_000_000


def write(folder: Path, dataset: Dataset) -> list[str]:
    tables = []
    for kind, is_choice in (("choice", True), ("openended", False)):
        rows = [(index, row) for index, row in enumerate(dataset.rows) if bool(row.letter) is is_choice]
        for number, part in enumerate(_parts(rows, dataset.pictures), 1):
            tables.append(f"{dataset.stem}_{kind}{f'_{number}' if number > 1 else ''}.tsv")
            _write_table(folder / tables[-1], part, dataset)
    _keep_former_name(folder / f"{dataset.stem}_openended.tsv", folder / f"{dataset.stem}_open.tsv")
    return tables


def _parts(rows: Sequence[tuple[int, ReleaseRow]], pictures: Path) -> list[list[tuple[int, ReleaseRow]]]:
    parts: list[list[tuple[int, ReleaseRow]]] = []
    held: set[tuple[str, ...]] = set()
    size = 0
    for index, row in rows:
        text = len(json.dumps(row.fields))
        encoded = sum((pictures / name).stat().st_size for name in row.pictures) * 4 // 3
        if not parts or size + text + encoded * (row.pictures not in held) > LARGEST_FILE:
            parts.append([])
            held, size = set(), 0
        parts[-1].append((index, row))
        size += text + encoded * (row.pictures not in held)
        held.add(row.pictures)
    return parts


def _keep_former_name(table: Path, former: Path) -> None:
    """Gives the table a second name, by which released scripts look for it."""
    if table.exists():
        try:
            former.hardlink_to(table)
        except OSError:
            shutil.copyfile(table, former)


def _write_table(path: Path, rows: Sequence[tuple[int, ReleaseRow]], dataset: Dataset) -> None:
    from medqa_studio.degradations import catalogue

    letters = option_letters([row for _, row in rows], least=5) if rows[0][1].letter else ""
    published = {kind.id: kind.published_name for kind in catalogue()}
    records = [_record(index, row, letters, published) for index, row in rows]
    _guard(records)
    held_by: dict[tuple[str, ...], str] = {}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]), dialect="excel-tab")
        writer.writeheader()
        for (_, row), record in zip(dataset.reporting(rows), records, strict=True):
            # A row may name the index of another that holds its pictures.
            image = held_by.get(row.pictures) or _embedded(dataset.pictures, row)
            held_by.setdefault(row.pictures, record["index"])
            writer.writerow({**record, "image": image})


def _record(index: int, row: ReleaseRow, letters: str, published: dict[str, str]) -> dict[str, str]:
    cells = as_cells(row, letters)
    type_id = cells["degradation_type"]
    first = {
        "index": str(index),
        "image": "",
        "question": cells.pop("prompt"),  # the kit gives a model no other column
        **{letter: cells[letter] for letter in letters},
        "answer": row.letter or cells["answer"],
        "modality": cells["modality"],
        "degradation_type": published.get(type_id, type_id),
        "degradation_severity": _SEVERITIES[row.fields["degradation_level"]],
        "source": cells["source"],
        "item": cells.pop("id"),
        # Without it the kit caches pictures by index, and would show a later release an earlier one's.
        "image_path": one_or_list(row.pictures),
    }
    return first | {column: text for column, text in cells.items() if column not in first}


def _guard(records: Sequence[dict[str, str]]) -> None:
    for column in records[0].keys() - _NOT_TEXT:
        numeric = len(records) > ONE_PART or NUMBERS.fills(record[column] for record in records if record[column])
        for record in records:
            record[column] = NUMBERS.put_on(MISSING.put_on(record[column], needed=True), numeric)


def _embedded(pictures: Path, row: ReleaseRow) -> str:
    return one_or_list([base64.b64encode((pictures / name).read_bytes()).decode() for name in row.pictures])
