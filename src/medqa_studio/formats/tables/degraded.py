"""The words that files of items and of answers use for a degradation."""

from medqa_studio.degradations import catalogue
from medqa_studio.domain.records import Degradation
from medqa_studio.formats.tables.table import column_key, without_zero_decimals

TYPE_COLUMN = "degradation_type"
LEVEL_COLUMNS = ("degradation_level", "degradation_severity")

_CLEAN = {"", "0", "l0", "none", "null", "nan", "na", "n/a", "good", "clean", "original"}
_LEVELS = {
    **dict.fromkeys(("1", "l1", "level1", "mild", "moderate"), 1),
    **dict.fromkeys(("2", "l2", "level2", "severe"), 2),
}


def degradation_named(type_name: str, severity: str) -> Degradation | None:
    """Returns the degradation that these words name, or None for a clean row."""
    name, level = column_key(type_name), without_zero_decimals(column_key(severity))
    if level in _CLEAN and (level or name in _CLEAN):
        return None
    ours = (
        kind.id
        for kind in catalogue()
        if name in (column_key(kind.id), column_key(kind.published_name), column_key(kind.label))
    )
    return Degradation(next(ours, type_name or "unknown"), _LEVELS.get(level))
