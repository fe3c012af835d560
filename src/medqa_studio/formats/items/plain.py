"""A table of the user's own, with an image, a question and an answer in each row."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.items import OPTION_LETTERS
from medqa_studio.domain.records import OWN_TABLE, AskedView, ItemRecord
from medqa_studio.domain.text import fold
from medqa_studio.formats.items.base import ItemFile, ItemFormat, Records
from medqa_studio.formats.items.pictures import pictures_across
from medqa_studio.formats.items.rows import BadRow, each_row, filled, question_record
from medqa_studio.formats.tables import ColumnsNeeded, Roles, Row, Table, assign_roles
from medqa_studio.formats.tables.options import OPTION_NAMES, listed_options, options_of
from medqa_studio.formats.tables.table import quoted

ROLES: Roles = {
    "image": ("images", "image name", "image path", "image file", "file name", "file names", "img", "img name"),
    "question": ("question text",),
    "answer": ("reference", "reference answer", "correct answer", "gt answer", "ground truth"),
    "id": ("item id",),
    "split": (),
    "category": ("categories",),
    "capability": ("capabilities",),
    "modality": (),
    "tags": ("tag", "organ"),
    "sub_task": ("sub tasks",),
    "patient": ("patient id",),
    "accepted": ("accepted answers",),
    "options": ("choices",),
    "slice": ("slice index", "first slice", "frame"),
    "last_slice": (),
    "frames": (),
    "plane": (),
    "window": (),
    "captions": (),  # a column "caption" is usually a figure's, and gives the answer away
    "history": ("clinical history",),
    "tolerance": (),
    "source_of_truth": (),
    **OPTION_NAMES,
}
_REQUIRED = ("image", "question", "answer")
_OF_VIEWS = ("slice", "last_slice", "frames", "plane", "window", "captions")  # in the order of AskedView's fields
_DECIMAL_COMMA = re.compile(r"(?<=^0),|,(?!\d{3}$)")  # 1,500 could be either, and is refused
_NOTHING = ("", "-", "na", "n/a", "nan", "none", "null")  # as people, R and pandas write an empty cell
_BETWEEN_LABELS = re.compile(r"[,;|\n]")


def has_roles(table: Table, *roles: str) -> bool:
    # A sheet of a model's answers has the same columns, and one more.
    return all(table.find(role, *ROLES[role]) for role in roles) and not table.find("prediction")


def read(table: Table, columns: Mapping[str, str] | None = None) -> ItemFile:
    records, found = records_of(table, columns), assign_roles(table, ROLES, columns, decisive=_REQUIRED)
    notes = list(table.notes)
    if unused := [column for column in table.columns if column.strip() and column not in found.values()]:
        notes.append(f"{'These columns were' if unused[1:] else 'This column was'} not used: {quoted(unused)}.")
    if "slice" in found:
        notes.append("Its slices were counted from 0; the window counts from 1.")
    return ItemFile(OWN_TABLE, ("images",), records, tuple(notes), is_plain=True)


def records_of(
    table: Table,
    columns: Mapping[str, str] | None = None,
    *,
    pictures: Sequence[str] = (),
    split: str = "",
    source: str = "",
) -> Records:
    """Returns the rows. A layout that tells more gives its columns of `pictures`, and its `split` and `source`."""
    found = assign_roles(table, ROLES, {"image": pictures[0]} if pictures else columns, decisive=_REQUIRED)
    # A mapping page may say that there are no answers yet.
    needed = _REQUIRED[:2] if columns and "answer" in columns else _REQUIRED
    if missing := [role for role in needed if role not in found]:
        raise ColumnsNeeded(table, f"has no column for {quoted(missing)}", ROLES, found)
    rows = each_row(table, lambda row: _record(row, found, pictures or [found["image"]], split, source), strict=True)

    def records() -> Iterator[ItemRecord | Skipped]:
        places: dict[str, str] = {}
        for record in rows():
            if isinstance(record, ItemRecord) and record.source_id:
                if record.source_id in places:
                    cause = f"the id {quoted([record.source_id])} is also that of {places[record.source_id]}"
                    raise InputError(table.path, cause, record.place)
                places[record.source_id] = record.place
            yield record

    return records


def _record(row: Row, found: Mapping[str, str], pictures: Sequence[str], split: str, source: str) -> ItemRecord:
    def labels(role: str) -> tuple[str, ...]:
        return filled(*(part.strip() for cell in row.several(found.get(role)) for part in _BETWEEN_LABELS.split(cell)))

    options = options_of(row, found) or listed_options(row, found.get("options"))
    images = pictures_across(row, pictures)
    return replace(
        question_record(row, images, row[found["question"]], row[found.get("answer")], options),
        source_id=row[found.get("id")] or None,
        source=source,
        split=row[found.get("split")] or split,
        modality=row[found.get("modality")],
        categories=labels("category"),
        capabilities=labels("capability"),
        tags=labels("tags"),
        sub_tasks=row.several(found.get("sub_task")),
        accepted=row.several(found.get("accepted")),
        patient=row[found.get("patient")],
        views=_views(row, found, len(images)),
        history=row[found.get("history")],
        tolerance=tolerance_in(row[found.get("tolerance")]),
        source_of_truth=row[found.get("source_of_truth")],
    )


def _views(row: Row, found: Mapping[str, str], count: int) -> tuple[AskedView, ...]:
    """Returns each picture's view. A cell has one value for all, or one for each: as a list, or with ; between."""

    def for_each(role: str) -> Sequence[str]:
        text, members = row[found.get(role)], row.members(found.get(role))
        if role == "window" and len(members) == 2 and not re.search("[a-zA-Z,]", "".join(members)):
            members = (",".join(members),)  # a centre and a width
        if len(members) == 1 and count > 1:
            members = tuple(part.strip() for part in members[0].split(";"))
        if role != "captions":
            members = tuple("" if fold(member) in _NOTHING else member for member in members)
        if len(members) not in (0, 1, count):
            raise BadRow(f"it has {count} images, but {len(members)} values in {quoted([text])}")
        return members if len(members) == count else (members or ("",)) * count

    return tuple(map(AskedView, *map(for_each, _OF_VIEWS))) if found.keys() & _OF_VIEWS else ()


def tolerance_in(text: str) -> float | None:
    try:
        tolerance = float(_DECIMAL_COMMA.sub(".", fold(text).removeprefix("±"))) if fold(text) not in _NOTHING else None
    except ValueError:
        tolerance = math.nan
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise BadRow(f"the tolerance {quoted([text])} is not a plain number of 0 or more, in the answer’s unit")
    return tolerance


FORMAT = ItemFormat(
    [name for role, names in ROLES.items() if role not in OPTION_LETTERS for name in (role, *names)],
    lambda table: has_roles(table, *_REQUIRED),
    read,
)
