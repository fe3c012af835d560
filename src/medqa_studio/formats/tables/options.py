"""The options of a choice question, in columns A to J."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from string import ascii_uppercase

from medqa_studio.domain.items import OPTION_LETTERS
from medqa_studio.formats.tables.table import Row, Table

OPTION_NAMES = {letter: (f"option {letter}", f"choice {letter}") for letter in OPTION_LETTERS}

_LETTER = re.compile(r"\(?([A-J])(?:[).:]\s*(.*))?", re.IGNORECASE | re.DOTALL)


def option_columns(table: Table) -> dict[str, str]:
    return {letter: column for letter, names in OPTION_NAMES.items() if (column := table.find(letter, *names))}


def options_of(row: Row, columns: Mapping[str, str]) -> dict[str, str]:
    """Returns the text of each option that the row fills, by letter."""
    return {letter: text for letter in OPTION_LETTERS if (text := row[columns.get(letter)])}


def listed_options(row: Row, column: str | None) -> dict[str, str]:
    """Returns the options by letter, from a cell that holds a list, or an object whose keys are letters."""
    held = row.cells.get(column or "")
    if isinstance(held, list) and held and all(isinstance(one, dict) and "letter" in one for one in held):
        held = {str(one["letter"]): one.get("content", one.get("text")) for one in held}
    elif isinstance(held, str) and held.startswith("{"):
        with suppress(ValueError, RecursionError):
            held = json.loads(held)
    if isinstance(held, dict):
        return options_of(Row(row.place, held), {key.strip("().: ").upper(): key for key in held})
    return {letter: text for letter, text in zip(ascii_uppercase, row.members(column), strict=False) if text}


def option_named(answer: str, options: Mapping[str, str]) -> str | None:
    """Returns the option that "B", "(b)", "B. Left" or "left" names. A bare capital is a letter first."""
    if answer in options:
        return options[answer]
    if answer in options.values():
        return answer
    for text in options.values():
        if text.casefold() == answer.casefold():
            return text
    if (match := _LETTER.fullmatch(answer)) and (named := options.get(match[1].upper())):
        return named if not match[2] or match[2].casefold() == named.casefold() else None
    return None
