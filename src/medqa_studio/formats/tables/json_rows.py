"""JSON arrays of objects, and JSONL."""

import json
from typing import Any

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.tables.json_stream import JsonStream
from medqa_studio.formats.tables.keyed import PlacedRecords, keyed_table
from medqa_studio.formats.tables.table import Number, Table, column_key, place_of
from medqa_studio.formats.tables.text import TextFile

MAX_DEPTH = 50


def read_json_rows(text: TextFile, wanted: frozenset[str], *, glance: bool) -> Table:
    def records() -> PlacedRecords:
        with text.open() as file:
            decoder = json.JSONDecoder(parse_int=Number, parse_float=Number, object_pairs_hook=_without_repeats)
            for place, record in _values(JsonStream(text.path, file, decoder), wanted):
                if not isinstance(record, dict):
                    raise InputError(text.path, 'is not a record such as {"question": …}', place)
                if _too_deep(record):
                    raise InputError(text.path, f"is nested more than {MAX_DEPTH} deep", place)
                yield place, record

    return keyed_table(text, records, glance=glance)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] is not value and record[key] != value:
                raise ValueError(f'a record has two values for "{key[:40]}"')
    return record


def _too_deep(record: dict[str, Any]) -> bool:
    level: list[Any] = [record]
    for _ in range(MAX_DEPTH):
        members = (member for held in level for member in (held.values() if isinstance(held, dict) else held))
        if not (level := [member for member in members if isinstance(member, (dict, list))]):
            return False
    return True


def _values(stream: JsonStream, wanted: frozenset[str]) -> PlacedRecords:
    count = 0
    while mark := stream.peek():
        if mark == "," and count:  # JSONL whose lines end as in an array
            stream.take(mark)
            continue
        if mark == "[":
            for _ in stream.elements():
                count += 1
                yield place_of(count, stream.line), stream.value()
            continue
        line, value = stream.line, stream.value()
        if not count and not stream.peek() and (inner := _wrapped(value, wanted)):
            yield from ((f"row {number}", record) for number, record in enumerate(inner, 1))
        else:
            count += 1
            yield f"row {line}", value


def _wrapped(document: Any, wanted: frozenset[str]) -> list[Any]:
    """Returns the records of a file such as {"model": …, "results": […]}, unless the object is the one record."""

    def matches(record: dict[str, Any]) -> int:
        return len(wanted.intersection(map(column_key, record)))

    if not isinstance(document, dict):
        return []
    lists = [held for held in document.values() if isinstance(held, list) and held and isinstance(held[0], dict)]
    most = max((matches(held[0]) for held in lists), default=0)
    best = [held for held in lists if matches(held[0]) == most]
    return best[0] if len(best) == 1 and most >= matches(document) else []
