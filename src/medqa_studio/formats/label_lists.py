"""A label sheet's column that names findings, as in "Mass|?Edema" or "no effusion"."""

import re
from collections.abc import Sequence
from functools import cached_property

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.text import fold
from medqa_studio.formats.label_marks import BLANK, MARKS, Said
from medqa_studio.formats.tables import Row, Table, column_key

_LONGEST_NAME = 80
_MOST_FINDINGS = 1000

_NORMAL = frozenset(("nofinding", "nofindings", "normal", "negative", "healthy", "noabnormality", "unremarkable"))
_DOUBT = r"possibl[ey]|probabl[ey]|likely|suspected|query|uncertain|questionable|equivocal"
_HEDGE = re.compile(
    rf"^\? ?| ?\?$|^(?:{_DOUBT}|r/o|rule out|cannot (?:exclude|rule out)|suspicious for|suspicion of) "
    rf"| \((?:{_DOUBT})\)$| (?:not|cannot be) (?:excluded|ruled out)$",
    re.I,
)
_DENIAL = re.compile(
    r"^(?:no|without|negative for)[ _](?:(?:evidence|signs?) of )?(?=\w)"
    r"|(?:: ?(?:no|negative)|:? (?:absent|not seen|(?<!not )(?<!be )(?:excluded|ruled out)))$",
    re.I,
)
_NOTHING = re.compile(r"none|nad|nil|clear|no (?:acute |significant )?(?:findings?|abnormality)(?: detected| seen)?")
_AFTER_DENIAL = re.compile(r"(?:^|[|;,\n]) *(?:no|without|negative for) (?!findings?\b)[^|;,\n]+,([^|;\n]+)", re.I)
_OR = re.compile(r" n?or ", re.I)
_SEPARATOR = re.compile(r"[|;,\n]| \+ ")
_JOINER = re.compile(r" & | / | and ", re.I)
_ANY_JOINER = re.compile(r" ?[&/] ?| (?:and|or|vs\.?|versus) ", re.I)
_SINGLE_WORDS = re.compile(r"\w{3,}(?: & \w{3,})+")  # unlike "hilar & mediastinal nodes"


def means_normal(name: str) -> bool:
    return column_key(name) in _NORMAL


class NamesColumn:
    """Reads the column row by row. A cell `is_list` of findings, or else one diagnosis, which may hold commas."""

    def __init__(self, table: Table, column: str, *, is_list: bool) -> None:
        self._table, self._column, self._is_list = table, column, is_list
        self._spellings: dict[str, str] = {}

    @property
    def names(self) -> list[str]:
        """The findings that the rows read so far have named, each as it was first spelt."""
        return list(self._spellings.values())

    def read(self, row: Row, *, may_list_all: bool) -> tuple[dict[str, Said], bool]:
        """Returns what the row says of each finding that it names, and whether it rules out all the others."""
        # In "no mass, edema", the "no" may or may not reach the edema.
        unclear = {part.strip() for rest in _AFTER_DENIAL.findall(row[self._column]) for part in rest.split(",")}
        said, is_normal, is_vague = dict[str, Said](), False, False
        for part in self._parts(row):
            if means_normal(part) or _NOTHING.fullmatch(fold(part)):
                is_normal = True
            elif fold(part) in BLANK or MARKS.get(fold(part)) is Said.UNCERTAIN:
                is_vague |= bool(part)
            elif (denied := _DENIAL.sub("", part)) != part:
                said |= dict.fromkeys(_OR.split(denied), Said.ABSENT)
            elif part in unclear:
                said |= {_HEDGE.sub("", name): Said.UNCERTAIN for name in _OR.split(part)}
                is_vague = True
            else:
                name = _HEDGE.sub("", part)
                said[name] = Said.PRESENT if name == part else Said.UNCERTAIN
        # A doubtful diagnosis rules out no other.
        lists_all = may_list_all and (self._is_list or Said.UNCERTAIN not in said.values())
        names_any = bool(set(said.values()) - {Said.ABSENT})
        said = {self._first_spelling(name, row): how for name, how in self._unjoined(said).items()}
        return said, not is_vague and (lists_all if names_any else is_normal)

    def _parts(self, row: Row) -> Sequence[str]:
        members = row.several(self._column)
        return [part.strip() for member in members for part in _SEPARATOR.split(member)] if self._is_list else members

    @cached_property
    def _named_alone(self) -> set[str]:
        parts = {part for row in self._table.rows() for part in self._parts(row)}
        return {column_key(_bare(part)) for part in parts if fold(part) not in BLANK}

    def _unjoined(self, said: dict[str, Said]) -> dict[str, Said]:
        """Splits "A & B" where that is safe. A name that stays whole leaves in doubt the findings within it."""
        sure, doubts = dict[str, Said](), list[str]()
        for name, how in said.items():
            if len(within := _ANY_JOINER.split(name)) == 1:
                sure[name] = how
            elif not self._is_several(name):
                sure[name] = how
                doubts += [piece for piece in map(_bare, within) if column_key(piece) in self._named_alone]
            elif how is Said.PRESENT:
                sure |= dict.fromkeys(_JOINER.split(name), how)
            else:  # a "no" or a "possible" may not reach them all
                doubts += _JOINER.split(name)
        keys = set(map(column_key, sure))
        return sure | {name: Said.UNCERTAIN for name in doubts if column_key(name) not in keys}

    def _is_several(self, name: str) -> bool:
        pieces = _JOINER.split(name)
        if not self._is_list or len(pieces) == 1:
            return False
        return bool(_SINGLE_WORDS.fullmatch(name)) or set(map(column_key, pieces)) <= self._named_alone

    def _first_spelling(self, written: str, row: Row) -> str:
        name = self._spellings.setdefault(column_key(written), written)
        if len(name) > _LONGEST_NAME or len(self._spellings) > _MOST_FINDINGS:
            raise InputError(self._table.path, "its column of findings holds free text, not findings' names", row.place)
        return name


def _bare(part: str) -> str:
    return _HEDGE.sub("", _DENIAL.sub("", part))
