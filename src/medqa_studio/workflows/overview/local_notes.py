"""What this computer remembers of a study outside its file: the packets that are out, and the steps put off."""

import json
from contextlib import suppress
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.reviews import reader_key
from medqa_studio.folders import data_folder
from medqa_studio.formats.saving import whole_file
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.store.queries.overview import count_merged_actions, count_merged_verdicts


def note_packet(file: ProjectFile, reader: str, items: int) -> None:
    counts = {"packets": count_merged_actions(file, reader), "due": count_merged_verdicts(file, reader) + items}
    for kind, count in counts.items():
        others = {name: theirs for name, theirs in _read(file, kind).items() if reader_key(name) != reader_key(reader)}
        _write(file, kind, {**others, reader: count})


def packets_out(file: ProjectFile) -> list[str]:
    """Returns the readers of whose work nothing was merged since their packet was made."""
    return [reader for reader, then in _read(file, "packets").items() if count_merged_actions(file, reader) == then]


def verdicts_due(file: ProjectFile) -> dict[str, int]:
    """Returns how many of their packet's items each reader has yet to send back, if any."""
    totals = {reader: total for reader, total in _read(file, "due").items() if isinstance(total, int)}
    return {reader: due for reader, total in totals.items() if (due := total - count_merged_verdicts(file, reader)) > 0}


def put_off(file: ProjectFile, stage: str, is_put_off: bool = True) -> None:
    _write(file, "put-off", {**_read(file, "put-off"), stage: is_put_off})


def stages_put_off(file: ProjectFile) -> set[str]:
    return {stage for stage, is_put_off in _read(file, "put-off").items() if is_put_off}


def _path(file: ProjectFile, kind: str) -> Path:
    return data_folder() / "notes" / f"{content_id(file.study)[:16]}-{kind}.json"


def _read(file: ProjectFile, kind: str) -> dict[str, object]:
    try:
        notes = json.loads(_path(file, kind).read_text("utf-8"))
    except (OSError, ValueError):
        return {}
    return notes if isinstance(notes, dict) else {}


def _write(file: ProjectFile, kind: str, notes: dict[str, object]) -> None:
    # They only choose a hint, which is no reason to fail the work.
    with suppress(InputError), whole_file(_path(file, kind)) as unfinished:
        unfinished.write_text(json.dumps(notes), "utf-8")
