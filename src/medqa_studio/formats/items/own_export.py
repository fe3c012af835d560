"""Our own exports, in every format. Their text is taken exactly, with its spaces and line ends."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from medqa_studio.bundled import resource_json
from medqa_studio.domain.identity import looks_like_id
from medqa_studio.domain.items import OPTION_LETTERS, Kind, preamble
from medqa_studio.domain.records import AskedView, ItemRecord, PictureSource
from medqa_studio.domain.releases import COLUMNS
from medqa_studio.formats.exports.guards import restored
from medqa_studio.formats.items import hugging_face, inspect_dataset, vlmevalkit
from medqa_studio.formats.items.base import ItemFile, ItemFormat
from medqa_studio.formats.items.pictures import pictures_across, pictures_in
from medqa_studio.formats.items.plain import tolerance_in
from medqa_studio.formats.items.rows import BadRow, each_row, question_record
from medqa_studio.formats.tables import Row, Table, column_key
from medqa_studio.formats.tables.degraded import TYPE_COLUMN, degradation_named
from medqa_studio.formats.tables.text import storable

SOURCE = "release"
_SIGNATURE = ("question", "answer", "kind", "revision", "clean_id", "answerable")


def recognises(table: Table) -> bool:
    if inspect_dataset.recognises(table):
        return set(_SIGNATURE) <= _sample(next(table.rows())).cells.keys()
    return all(map(table.find, _SIGNATURE)) and not table.find("prediction")


def read(table: Table) -> ItemFile:
    table = _as_written(table)
    if "input" in table.columns:
        samples = replace(table, rows=lambda: map(_sample, table.rows()))
        records = each_row(samples, lambda row: _record("inspect", row, pictures_in(row, "image")), strict=True)
    elif "index" in table.columns:
        records = vlmevalkit.with_pictures(table, lambda row, pictures: _record("vlmevalkit", row, pictures.of(row)))
    else:
        columns = hugging_face.picture_columns(table) or table.find_all("file_name", "file_names", "image")
        format_id = "parquet" if table.picture_columns else "hf" if "file_name" in table.columns else "csv"
        records = each_row(table, lambda row: _record(format_id, row, pictures_across(row, columns)), strict=True)
    return ItemFile(SOURCE, (), records, table.notes)


def _as_written(table: Table) -> Table:
    """Returns the table with its cells untouched, and its columns under our own names."""
    ours = {column_key(name): name for name in (*COLUMNS, *OPTION_LETTERS, "image", "index", "item")}
    names = {column: ours.get(column_key(column), column) for column in table.columns}

    def rows() -> Iterator[Row]:
        for row in (table.verbatim_rows or table.rows)():
            yield Row(row.place, {names.get(column, column): held for column, held in row.cells.items()})

    return replace(table, columns=tuple(names.values()), rows=rows)


def _sample(row: Row) -> Row:
    # The metadata holds the answer as text, where the target is a letter.
    flat, metadata = inspect_dataset.flattened(row), row.cells.get("metadata")
    return Row(row.place, {**flat.cells, **(metadata if isinstance(metadata, dict) else {})})


def _record(format_id: str, row: Row, pictures: tuple[PictureSource, ...]) -> ItemRecord:
    def exact(held: Any) -> str:
        return "" if held is None else restored(format_id, storable(str(held)))

    def text(column: str) -> str:
        return exact(row.cells.get(column))

    def texts(column: str) -> tuple[str, ...]:
        return _listed(column, row.cells.get(column), exact)

    def known_id(*columns: str) -> str:
        return next((row[column] for column in columns if looks_like_id(row[column])), "")

    options = dict(zip(OPTION_LETTERS, texts("options"), strict=False)) or {
        key: text(key) for key in OPTION_LETTERS if text(key)
    }
    answer = text("answer")
    if format_id != "vlmevalkit":  # elsewhere it is an option's text, even if that reads like a letter
        answer = next((letter for letter, option in options.items() if option == answer), answer)
    history, captions, question = text("history"), texts("captions"), text("question")
    if captions and len(captions) != len(pictures):
        raise BadRow(f"it has {len(pictures)} pictures, but {len(captions)} captions")
    if format_id == "vlmevalkit":  # which gives a model no other column
        question = question.removeprefix(preamble(history, captions))
    record = question_record(row, pictures, question, answer, options)
    is_variant = known_id("id", "item") != known_id("clean_id")
    degradation = degradation_named(row[TYPE_COLUMN], row["degradation_level"]) if is_variant else None
    is_known = row["source"] in resource_json("sources.json")["sources"] and row["source"] != "authored"
    return replace(
        record,
        id=known_id("id", "item"),
        source=row["source"] if is_known else "",
        source_id=text("source_id") or None,
        kind=record.kind or (row["kind"] if row["kind"] in (Kind.CLOSED, Kind.OPEN) else ""),
        split=text("split"),
        modality=row["modality"],
        categories=texts("categories"),
        capabilities=texts("capabilities"),
        tags=texts("tags"),
        sub_tasks=texts("sub_tasks"),
        accepted=texts("accepted_answers"),
        views=tuple(AskedView(caption=caption) for caption in captions),
        history=history,
        tolerance=tolerance_in(row["tolerance"]),
        source_of_truth=text("source_of_truth"),
        original="" if degradation else known_id("paraphrase_of"),
        degradation=degradation,
        clean=known_id("clean_id") if degradation else "",
    )


def _listed(column: str, held: Any, exact: Callable[[Any], str]) -> tuple[str, ...]:
    # A table of text holds a list as JSON.
    if isinstance(held, list):
        return tuple(map(exact, held))
    try:
        members = json.loads(held or "[]")
    except (ValueError, TypeError, RecursionError):
        members = None
    if not isinstance(members, list):
        raise BadRow(f'"{column}" should be a list such as ["a", "b"]')
    return tuple(storable(str(member)) for member in members)


FORMAT = ItemFormat(_SIGNATURE, recognises, read)
