"""The marks in a label sheet's cells, such as 1, no and ✓, and what each says."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from medqa_studio.domain.text import fold
from medqa_studio.formats.tables.table import without_zero_decimals


class Said(Enum):
    PRESENT = auto()
    ABSENT = auto()
    UNCERTAIN = auto()


_TICKS = frozenset("✓✔☑✅√")
_CROSSES = frozenset("x×✗✘✕✖❌☒")
MARKS = {
    **dict.fromkeys(_CROSSES, Said.UNCERTAIN),  # until the sheet shows what they mean
    **dict.fromkeys((*_TICKS, "ja", "oui", "si", "sí", "sì"), Said.PRESENT),
    **dict.fromkeys(("nein", "non", "☐"), Said.ABSENT),
    **dict.fromkeys(("1", "yes", "y", "true", "present", "positive", "pos", "+"), Said.PRESENT),
    **dict.fromkeys(("0", "no", "n", "false", "absent", "negative", "neg"), Said.ABSENT),
    **dict.fromkeys(("-1", "−1", "?", "u", "uncertain", "unsure", "maybe", "possible", "equivocal"), Said.UNCERTAIN),
}
BLANK = frozenset(("", "-", "–", "na", "n/a", "nan", "null", "unknown", "missing", "unlabelled", "unlabeled", "[]"))
NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")


@lru_cache(maxsize=1024)
def mark_key(cell: str) -> str:
    return without_zero_decimals(fold(cell)).removesuffix("\ufe0f")  # which makes a tick an emoji


def meaning_of_crosses(columns: Sequence[Counter[str]]) -> dict[str, Said]:
    """Returns what each cross says: "no" where a column sets it against ticks, and "yes" for an x without any."""
    ticked = [cells for cells in columns if cells.keys() & _TICKS]
    meanings = {cross: Said.UNCERTAIN for cross in sorted(_CROSSES) if any(cross in cells for cells in columns)}
    for cross in meanings:
        if any(cross in cells for cells in ticked):
            meanings[cross] = Said.ABSENT
        elif not ticked and cross in "x×☒":
            meanings[cross] = Said.PRESENT
    return meanings


def holds_marks(cells: Counter[str]) -> bool:
    # A few slips of typing are allowed, but a 2 makes it a grade or a count.
    odd = [cell for cell in cells if cell not in MARKS]
    return bool(cells) and sum(cells[c] for c in odd) <= cells.total() / 10 and not any(map(NUMBER.fullmatch, odd))
