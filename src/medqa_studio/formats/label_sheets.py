"""Label sheets: findings in one column, a column for each finding, or one diagnosis a row; patients and boxes."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.text import counted, fold
from medqa_studio.formats.label_lists import NamesColumn, means_normal
from medqa_studio.formats.label_marks import BLANK, MARKS, NUMBER, Said, holds_marks, mark_key, meaning_of_crosses
from medqa_studio.formats.tables import ColumnsNeeded, Roles, Row, Table, assign_roles, read_table
from medqa_studio.formats.tables.table import quoted

ROLES: Roles = {
    "image": (
        *("image index", "image id", "image name", "image path", "image file", "path", "file path", "file name"),
        *("file", "img", "dicom id", "picture", "id code"),
    ),
    "findings": ("finding labels", "finding label", "finding", "labels", "label", "class name", "pathologies"),
    "diagnosis": ("dx", "class", "disease", "pathology"),
    "patient": (
        *("patient id", "subject id", "subject", "pid", "mrn", "patient number", "patient no", "pt id"),
        *("medical record number", "hospital number", "hospital no", "hospital no."),
        *("nhs number", "nhs no", "nhs no.", "patient no.", "patient name"),
    ),
    "left": ("x", "bbox [x", "x min", "x1", "bbox x"),
    "top": ("y", "y min", "y1", "bbox y"),
    "width": ("w", "bbox w", "bbox width"),
    "height": ("h", "h]", "bbox h", "bbox height"),
    "right": ("x max", "x2"),
    "bottom": ("y max", "y2"),
    "presence": ("present", "value", "result", "label"),  # in a sheet with a row for each image and finding
}
_CORNER_AND_SIZE, _CORNERS = {"left", "top", "width", "height"}, {"left", "top", "right", "bottom"}
_BOX_ROLES = _CORNER_AND_SIZE | _CORNERS

_WHOLE = re.compile(r"^(\d+)\.0$")  # pandas writes an id so in a column with a blank
_PATIENT_FOLDER = re.compile(r"(?:^|[/\\])(patient\d+)[/\\]", re.I)  # CheXpert has no column for it
# Columns of 0 and 1 that are about the patient or the bookkeeping.
_NO_FINDING_COLUMN = re.compile(
    r"^$|\b(?:sex|gender|male|female|age|id|index|unnamed|follow ?up|visit|view|split|fold|train|test|valid|validation"
    r"|frontal|lateral|ap|pa|consent\w*|smok\w+|pregnan\w+|deceased|died|dead|hiv|reviewed|checked|include\w*"
    r"|exclude\w*|count|number|site|unk|row|version|(?:in|out) ?patient|agree[sd]?|urgent|history|known)\b"
    r"|^(?:diabet(?:ic|es)|hypertensi(?:ve|on))$"
)


class LabelRow(NamedTuple):
    place: str
    image: str
    patient: str
    said: dict[str, Said]  # by finding
    rest_absent: bool  # the row lists all that the image shows
    box: tuple[float, ...]  # left, top, right and bottom, in pixels; empty if none


@dataclass
class LabelSheet:
    table: Table
    roles: dict[str, str]
    finding_columns: list[str]  # in a sheet with a column for each
    possible_columns: list[str]  # all that hold only marks such as 1, 0, yes and no
    notes: list[str]
    withheld: set[str] = field(default_factory=set)  # names that may identify someone
    crosses: dict[str, Said] = field(default_factory=dict)  # what each kind of cross means here

    @cached_property
    def _names_column(self) -> NamesColumn | None:
        column = self.roles.get("findings") or self.roles.get("diagnosis")
        return NamesColumn(self.table, column, is_list="findings" in self.roles) if column else None

    @property
    def findings(self) -> list[str]:
        """The findings that the rows read so far have named."""
        names = self._names_column.names if self._names_column else self.finding_columns
        return [name for name in names if name not in self.withheld]

    def rows(self) -> Iterator[LabelRow]:
        for row in self.table.rows():
            image = row[self.roles["image"]]
            folder = _PATIENT_FOLDER.search(image)
            patient = row[self.roles["patient"]] if "patient" in self.roles else folder[1] if folder else ""
            if self._names_column:
                # A sheet of boxes lists only what was boxed.
                said, rest_absent = self._names_column.read(row, may_list_all="left" not in self.roles)
                if "presence" in self.roles:
                    mark = self._said(row[self.roles["presence"]])
                    said = {n: mark if s is Said.PRESENT else Said.UNCERTAIN for n, s in said.items() if mark}
                    rest_absent = rest_absent and not said and mark is Said.PRESENT
            else:
                said, rest_absent = {n: s for n in self.finding_columns if (s := self._said(row[n]))}, False
            yield LabelRow(
                row.place,
                image,
                "" if fold(patient) in BLANK else _WHOLE.sub(r"\1", patient),
                said,
                rest_absent,
                self._box(row),
            )

    def _said(self, cell: str) -> Said | None:
        key = mark_key(cell)
        return None if key in BLANK else self.crosses.get(key) or MARKS.get(key, Said.UNCERTAIN)

    def _box(self, row: Row) -> tuple[float, ...]:
        has_corners = self.roles.keys() >= _CORNERS
        roles = ("left", "top", *(("right", "bottom") if has_corners else ("width", "height")))
        cells = [row[self.roles[role]] for role in roles] if "left" in self.roles else []
        if all(fold(cell) in BLANK for cell in cells):
            return ()
        try:
            left, top, across, down = numbers = [float(cell.replace(",", ".")) for cell in cells]
        except ValueError:
            numbers = [math.nan]
        if not all(map(math.isfinite, numbers)):
            raise InputError(self.table.path, f"its box, {quoted(cells)}, is not four numbers", row.place)
        return (left, top, across, down) if has_corners else (left, top, left + across, top + down)


def read_label_sheet(
    path: Path,
    columns: Mapping[str, str] | None = None,
    findings: Sequence[str] | None = None,
    encoding: str = "",
    progress: Progress = silent,
) -> LabelSheet:
    """Works out a sheet's layout. `columns` maps roles to columns, and `findings` names the findings' own columns."""
    table = read_table(path, [name for role, names in ROLES.items() for name in (role, *names)], encoding)
    chosen = {
        {"labels": "findings", "label": "findings", "finding": "findings"}.get(r, r): c
        for r, c in (columns or {}).items()
    }
    if findings or chosen.get("findings") or chosen.get("diagnosis"):
        chosen = {"findings": "", "diagnosis": "", **chosen}
    roles = assign_roles(table, ROLES, chosen)
    if "findings" in roles:
        roles.pop("diagnosis", None)
    given = roles.keys() & _BOX_ROLES
    if not (given >= _CORNER_AND_SIZE or given >= _CORNERS):
        if any(chosen.get(role) for role in _BOX_ROLES):
            raise ColumnsNeeded(table, "needs a box's left and top, and its size or its other corner", ROLES, roles)
        roles = {role: column for role, column in roles.items() if role not in given}
    if "image" not in roles:
        raise ColumnsNeeded(table, "has no column that names the image: name it with --column image=NAME", ROLES, roles)
    cells = _cells_of(table, progress)
    for role in roles.keys() & {"findings", "diagnosis"}:
        if all(cell in MARKS or NUMBER.fullmatch(cell) for cell in cells[roles[role]]):
            del roles[role]
    if "presence" in roles:
        has_marks = chosen.get("presence") or any(cell in MARKS for cell in cells[roles["presence"]])
        if not (has_marks and roles.keys() & {"findings", "diagnosis"}):
            del roles["presence"]
    possible = [name for name in table.columns if name not in roles.values() and holds_marks(cells[name])]
    sheet = LabelSheet(table, roles, [], possible, list(table.notes))
    if not roles.keys() & {"findings", "diagnosis"}:
        usual = [name for name in possible if _may_be_a_finding(name)]
        sheet.finding_columns = usual if findings is None else list(dict.fromkeys(map(table.require, findings)))
        if not sheet.finding_columns:
            problem = "has no column of findings' names, and none of 1 and 0: name it with --column findings=NAME"
            raise ColumnsNeeded(table, problem, ROLES, roles)
    for name in sheet.finding_columns:
        if odd := sum(count for cell, count in cells[name].items() if cell not in MARKS):
            sheet.notes.append(f'In "{name}", {counted(odd, "cell")} with neither yes nor no counted as uncertain.')
    marked = [roles["presence"]] if "presence" in roles else sheet.finding_columns
    sheet.crosses = meaning_of_crosses([cells[name] for name in marked])
    sheet.notes += [f'"{cross}" counted as {how.name.lower()}.' for cross, how in sheet.crosses.items()]
    if unused := [name for name in table.columns if name not in (*roles.values(), *sheet.finding_columns)]:
        sheet.notes.append(f"Columns that were left out: {quoted(unused)}.")
    return sheet


def is_label_sheet(path: Path, encoding: str = "", fewest_columns: int = 2) -> bool:
    """Whether a table that is none of items has findings. One column of yes and no may as well hold answers."""
    try:
        return not 0 < len(read_label_sheet(path, encoding=encoding).finding_columns) < fewest_columns
    except InputError:
        return False


def _cells_of(table: Table, progress: Progress) -> dict[str, Counter[str]]:
    """Counts each column's cells that are not blank, until it has too many different ones to be a column of marks."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    open_columns = list(table.columns)
    for count, row in enumerate(table.rows()):
        for column in open_columns:
            if (key := mark_key(row[column])) not in BLANK:
                found[column][key] += 1
        if not count % 500:
            progress(f"Reading {table.path.name}", count, 0)
            open_columns = [column for column in open_columns if len(found[column]) < 100]
    return found


def _may_be_a_finding(column: str) -> bool:
    # "No Finding" is left out too: where it is 1, the other columns' blanks stay blanks.
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)).casefold().strip()
    return not means_normal(column) and not _NO_FINDING_COLUMN.search(words)
