"""One reader's way through the items that need verdicts. The test split comes first.

Items lie in blocks. To shuffle, each item is dealt into a block by its id, and each reader takes the blocks in an order
of their own. One index then serves every reader, at any size.
"""

import random
from functools import cache
from typing import NamedTuple

from medqa_studio.domain.items import TEST, Item
from medqa_studio.domain.reviews import reader_key
from medqa_studio.domain.settings import Settings
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.store.history.topics import Topic

_BLOCKS = 256  # for the test split, and as many for the rest
_BLOCK_SIZE = 2**48

# ?1 is the reader, ?2 whether authors may verify their own items, ?3 the split or NULL.
_JUDGED = f"""EXISTS (
    SELECT 1 FROM standing
    WHERE subject = id AND topic = '{Topic.REVIEW}' AND scope = revision || '/' || ?1 AND value IS NOT NULL
)"""
_MAY = "(?2 OR author_key != ?1)"
_WAITING = f"waiting AND {_MAY} AND NOT {_JUDGED}"
_TO_SETTLE = f"status = 'conflict' AND NOT ({_WAITING})"
_IN_SPLIT = "(?3 IS NULL OR split = ?3)"


class QueueCounts(NamedTuple):
    done: int
    waiting: int
    own: int  # need a verdict, but the reader wrote them
    conflicts: int  # as many as `conflicts` returns


def place_in_queue(item: Item) -> int:
    first_block = 0 if item.split == TEST else _BLOCKS
    if not item.settings.shuffles:
        return first_block * _BLOCK_SIZE + item.number
    block, within = int(item.id[-2:], 16), int(item.id[-6:-2], 16)
    return (first_block + block) * _BLOCK_SIZE + (within << 32) + item.number


@cache
def _blocks_in_order(reader: str, shuffled: bool) -> list[int]:
    order = random.Random(reader).sample(range(_BLOCKS), _BLOCKS) if shuffled else [0]
    return [first + block for first in (0, _BLOCKS) for block in order]


class Queue:
    def __init__(self, file: ProjectFile, reader: str, settings: Settings, split: str | None) -> None:
        self._file = file
        self._parameters = reader_key(reader), settings.self_verify, split
        self._blocks = _blocks_in_order(reader_key(reader), settings.shuffles)

    def counts(self) -> QueueCounts:
        sums = f"total({_JUDGED}), total({_WAITING}), total(waiting AND NOT {_MAY}), total({_TO_SETTLE})"
        sql = f"SELECT {sums} FROM item_index WHERE {_IN_SPLIT} AND number BETWEEN ?4 AND ?5"
        return QueueCounts(
            *(int(sum(part)) for part in zip(*self._file.scan_items(sql, *self._parameters), strict=True))
        )

    def count_waiting(self) -> int:
        """Quicker than `counts`, which looks for the reader's verdict on every item."""
        return int(
            self._file.value(f"SELECT count(*) FROM item_index WHERE {_WAITING} AND {_IN_SPLIT}", *self._parameters)
        )

    def next_waiting(self, after: Item | None) -> str | None:
        """Wraps round, so that skipped items come up again."""
        return (after and self._step(_WAITING, after, 1)) or self._step(_WAITING, None, 1)

    def neighbour(self, item: Item | None, direction: int) -> str | None:
        """Returns the next item that waits for this reader or has their verdict. None starts from the far end."""
        return self._step(f"({_WAITING} OR {_JUDGED})", item, direction)

    def first_doubted(self) -> str | None:
        doubted = "(SELECT item, id AS doubted FROM revisions WHERE cause = 'doubted')"
        sql = f"SELECT id FROM {doubted} CROSS JOIN item_index ON id = item AND revision = doubted"
        return self._file.value(f"{sql} WHERE {_IN_SPLIT} AND {_WAITING} ORDER BY place", *self._parameters) or None

    def conflicts(self) -> list[str]:
        sql = f"SELECT id FROM item_index WHERE {_TO_SETTLE} AND {_IN_SPLIT} ORDER BY place"
        return self._file.column(sql, *self._parameters)

    def _step(self, condition: str, start: Item | None, direction: int) -> str | None:
        spans = [(block * _BLOCK_SIZE, (block + 1) * _BLOCK_SIZE) for block in self._blocks[::direction]]
        place = place_in_queue(start) if start else -1
        for position, (low, high) in enumerate(spans):
            if low <= place < high:
                spans = [(place, high) if direction > 0 else (low, place), *spans[position + 1 :]]
                break
        sql = (
            f"SELECT id FROM item_index WHERE {_IN_SPLIT} AND {condition} AND place > ?4 AND place < ?5"
            f" ORDER BY place {'ASC' if direction > 0 else 'DESC'} LIMIT 1"
        )
        return next(filter(None, (self._file.value(sql, *self._parameters, *span) for span in spans)), None)
