"""Keeping text as text where a loader would read it as something else. `restored` takes each guard off again."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from medqa_studio.formats.spreadsheets import from_text_cell


@dataclass(frozen=True)
class Padding:
    """A space after the text, which the loader does not skip."""

    misread: re.Pattern[str]
    space: str

    def fills(self, column: Iterable[str]) -> bool:
        """Whether no cell shows a loader that this column is text."""
        return all(self._applies(text) for text in column)

    def put_on(self, text: str, needed: bool) -> str:
        # Text that only looks padded is padded too, or taking the guard off would shorten it.
        return text + self.space if (needed or text.endswith(self.space)) and self._applies(text) else text

    def take_off(self, text: str) -> str:
        return text[:-1] if text.endswith(self.space) and self._applies(text) else text

    def _applies(self, text: str) -> bool:
        return bool(self.misread.fullmatch(text.strip()))


# Arrow's JSON reader makes timestamps of these.
DATES = Padding(re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.,+\-Z]+)?"), " ")
# pandas makes missing values of these, and numbers or booleans of the next, around which it skips plain spaces.
MISSING = Padding(re.compile(r"None|NA|N/A|n/a|NULL|null|<NA>|-?(?:NaN|nan)|#NA|#N/A(?: N/A)?|-?1\.#(?:IND|QNAN)"), " ")
NUMBERS = Padding(
    re.compile(r"(?i)[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e\s*[+-]?\d+)?|inf(?:inity)?)|true|false"), "\u00a0"
)


def restored(format_id: str, text: str) -> str:
    """Returns the exact text of a cell, or a list's member, read unstripped from an export in this format."""
    if format_id == "csv":
        return from_text_cell(text)
    if format_id == "vlmevalkit":
        return MISSING.take_off(NUMBERS.take_off(text))
    return DATES.take_off(text) if format_id == "hf" else text
