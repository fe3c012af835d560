"""LLaVA's layout: a picture and a conversation, in which each human turn and its reply make an item."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from medqa_studio.domain.errors import Skipped
from medqa_studio.domain.items import OPTION_LETTERS
from medqa_studio.domain.records import OWN_TABLE, ItemRecord
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.pictures import pictures_in
from medqa_studio.formats.items.rows import BadRow, publishers_id, question_record, split_named
from medqa_studio.formats.tables import Row, Table
from medqa_studio.formats.tables.options import option_named
from medqa_studio.formats.tables.prompts import bare_question, options_in

_TURNS = ("conversations", "conversatons", "messages")  # LLaVA-Med has the second
_IMAGES = ("image", "images")


def recognises(table: Table) -> bool:
    return bool(table.find(*_TURNS) and table.find(*_IMAGES))


def read(table: Table) -> ItemFile:
    turns, image, id_ = table.require(*_TURNS), table.require(*_IMAGES), table.find("id")
    # An id is often the picture's, and then names no one item.
    uses = Counter(row[id_] for row in table.rows() for _ in _exchanges(row.cells.get(turns)))

    def record(row: Row, prompt: str, answer: str) -> ItemRecord:
        options = dict(zip(OPTION_LETTERS, options_in(prompt), strict=False))
        return replace(
            question_record(
                row,
                pictures_in(row, image),
                bare_question(prompt) if not options or option_named(answer, options) else prompt,
                answer,
                options if option_named(answer, options) else None,
            ),
            source_id=publishers_id(row[id_]) if uses[row[id_]] == 1 else None,
            split=row[table.find("split")] or split_named(table.path.stem),
        )

    def records() -> Iterator[ItemRecord | Skipped]:
        for row in table.rows():
            exchanges = _exchanges(row.cells.get(turns))
            if not exchanges:
                yield Skipped(row.place, "its conversation has no human turn with a reply")
            for prompt, answer in exchanges:
                try:
                    yield record(row, prompt, answer)
                except BadRow as fault:
                    yield Skipped(row.place, str(fault))

    is_split = uses.total() > sum(1 for _ in table.rows())
    notes = ("Each turn of a conversation is an item, without the turns before it.",) if is_split else ()
    return ItemFile(OWN_TABLE, ("images",), records, (*table.notes, *notes))


def _exchanges(turns: Any) -> list[tuple[str, str]]:
    rows = [Row("", turn) for turn in turns if isinstance(turn, dict)] if isinstance(turns, list) else []
    said = [((row["from"] or row["role"]).lower(), row["value"] or row["content"]) for row in rows]
    return [
        (prompt, answer)
        for (asker, prompt), (answerer, answer) in pairwise(said)
        if asker in ("human", "user") and answerer in ("gpt", "assistant")
    ]


FORMAT = ItemFormat((*_TURNS, *_IMAGES), recognises, read)
