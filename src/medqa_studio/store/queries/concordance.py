"""Which items have which words, so that a search reads only those stretches of `item_index` that hold a match.

It lives in memory, so the file needs no upgrade and a purge has no more to erase. It only narrows a search: SQL still
tests each row, and a piece that was not read yet, or whose words have changed, is searched whole.
"""

from array import array
from bisect import bisect
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from medqa_studio.domain.items import ItemFilter
from medqa_studio.store.file.connection import ITEMS_IN_A_PIECE, ProjectFile

_Key = TypeVar("_Key", bound=Hashable)

# A set of a piece's items is a number with a bit for each.
_BITS = [1 << place for place in range(ITEMS_IN_A_PIECE)]
_EVERY_ITEM = (1 << ITEMS_IN_A_PIECE) - 1
_MOST_WORDS = 80  # to follow a text through more words than this takes longer than SQL does
_ROWS = (
    f"SELECT number % {ITEMS_IN_A_PIECE}, CAST(words AS BLOB), status, split, modality, tags FROM item_index"
    " WHERE number BETWEEN ? AND ?"
)


class Concordance:
    def __init__(self, file: ProjectFile) -> None:
        self._file = file
        self._pieces: dict[int, _Piece] = {}  # by their first number
        self._version = 0

    def prepare(self) -> None:
        """Reads the pieces that it lacks, giving way to the window."""
        for first, last in self._file.giving_way(self._file.item_pieces()):
            with self._file.raw_connection() as connection:
                # What a transaction wrote may yet be rolled back.
                if first in self._current_pieces() or connection.in_transaction:
                    continue
                rows = self._file.rows(_ROWS, first, last)
                piece = self._pieces[first] = _Piece()  # at once, so that `forget` finds it
            piece.fill(rows)

    def forget(self, numbers: Iterable[int]) -> None:
        """Takes the numbers of the rows that are about to be deleted."""
        for number in numbers:
            self._pieces.pop(number - number % ITEMS_IN_A_PIECE, None)

    def expect(self, number: int, words: str, status: str, split: str, modality: str, tags: str) -> None:
        """Takes a row that is about to be written. With the same words, as after a verdict, its piece stays of use."""
        if piece := self._pieces.get(number - number % ITEMS_IN_A_PIECE):
            if piece.is_filled and self._file.value("SELECT words FROM item_index WHERE number = ?", number) == words:
                piece.allow(_BITS[number % ITEMS_IN_A_PIECE], _choices(status, split, modality, tags))
            else:
                self.forget([number])

    def spans(self, wanted: ItemFilter, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Yields, in order, first and last numbers between which lie all items that match and have these texts."""
        choices = {"status": wanted.status, "split": wanted.split, "modality": wanted.modality, "tag": wanted.tag}
        chosen = [f"{name} {value}" for name, value in choices.items() if value is not None]
        parts = sorted((text.encode() for text in texts), key=len, reverse=True)
        pieces = self._current_pieces()
        for first, last in self._file.item_pieces():
            if (piece := pieces.get(first)) is None:
                yield first, last
            elif found := piece.matching(chosen, parts):
                lowest = found & -found
                yield first + lowest.bit_length() - 1, first + found.bit_length() - 1

    def _current_pieces(self) -> dict[int, "_Piece"]:
        with self._file.raw_connection():
            # It changes when another program commits.
            if (version := self._file.value("PRAGMA data_version")) != self._version:
                self._pieces, self._version = {}, version
            return self._pieces


class _Piece:
    def __init__(self) -> None:
        self.is_filled = False

    def fill(self, rows: Sequence[Any]) -> None:
        by_word = _holders((_BITS[row[0]], row[1].split()) for row in rows)
        self._words = b" ".join(by_word)
        self._ends = array("I", accumulate(len(word) + 1 for word in by_word))
        self._items_by_word = list(by_word.values())
        alike = _holders((_BITS[row[0]], [row[2:]]) for row in rows)
        self._items_by_choice = _holders((items, _choices(*columns)) for columns, items in alike.items())
        self.is_filled = True

    def allow(self, item: int, choices: Sequence[str]) -> None:
        # The item keeps its earlier choices too, as the transaction may be rolled back.
        for choice in choices:
            self._items_by_choice[choice] = self._items_by_choice.get(choice, 0) | item

    def matching(self, choices: Sequence[str], texts: Sequence[bytes]) -> int:
        """Returns at least the items that have all of the choices and texts."""
        found = _EVERY_ITEM
        if self.is_filled:
            for choice in choices:
                found &= self._items_by_choice.get(choice, 0)
            for text in texts:
                found = found and found & self._having(text)
        return found

    def _having(self, text: bytes) -> int:
        found = start = 0
        for _ in range(_MOST_WORDS):
            if (place := self._words.find(text, start)) < 0:
                return found
            word = bisect(self._ends, place)
            found, start = found | self._items_by_word[word], self._ends[word]
        return _EVERY_ITEM


def _holders(keyed: Iterable[tuple[int, Iterable[_Key]]]) -> dict[_Key, int]:
    """Takes sets of items, each with its keys, and returns the set that has each key."""
    found: dict[_Key, int] = {}
    for items, keys in keyed:
        for key in keys:
            # The many keys that one item alone has then share its number.
            found[key] = found[key] | items if key in found else items
    return found


def _choices(status: str, split: str, modality: str, tags: str) -> list[str]:
    return [f"status {status}", f"split {split}", f"modality {modality}", *(f"tag {tag}" for tag in tags.split("\n"))]
