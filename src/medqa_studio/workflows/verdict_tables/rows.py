"""What the rows of reviews and of rulings share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.reviews import (
    note_on_names,
    resembling,
)
from medqa_studio.domain.text import fold, shortened
from medqa_studio.store import Store

Choice = TypeVar("Choice", bound=StrEnum)

DECIDED_IN_THE_WINDOW = "a verdict that was given in the window stands"


@contextmanager
def blaming(path: Path, place: str) -> Iterator[None]:
    try:
        yield
    except StudioError as error:
        raise InputError(path, str(error), place) from error


def verdict_among(choices: Iterable[Choice], typed: str) -> Choice:
    by_name = {choice.value: choice for choice in choices}
    if found := by_name.get(fold(typed)) or by_name.get(fold(typed).removesuffix("ed")):
        return found
    raise StudioError(f"the verdict must be one of {', '.join(by_name)}, not {shortened(typed, 40)!r}")


def near_names(store: Store, names: Iterable[str]) -> list[str]:
    """Returns a note on each name that is nearly a known reader's."""
    known, notes = store.actions.readers(with_imported=True), []
    for name in dict.fromkeys(names):
        if near := resembling(name, known):
            notes.append(note_on_names(name, near))
        known.append(name)
    return notes
