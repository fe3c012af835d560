"""Inspect's two kinds of log: `.eval`, a ZIP of JSON members, and `.json`, one object."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.progress import Progress
from medqa_studio.formats.runs.archive import SIGNATURE, Archive
from medqa_studio.formats.runs.inspect_samples import read_sample
from medqa_studio.formats.runs.records import AnswerRecord, FailedCall, RunRecord
from medqa_studio.formats.runs.verdicts import Score, Scored, grade_all
from medqa_studio.formats.tables.json_stream import CutShort, JsonStream
from medqa_studio.formats.tables.text import TextFile, first_bytes, reading, storable

_HEADERS = ("header.json", "_journal/start.json")  # the first is written only at the end
_STEP = "Reading answers"
MAX_VALUES = 3_000_000  # in one sample


def is_eval_log(path: Path) -> bool:
    if not first_bytes(path).startswith(SIGNATURE):
        return False
    with reading(path), path.open("rb") as file:
        return any(name in _HEADERS for name in Archive(path, file).members)


def is_json_log(path: Path) -> bool:
    try:
        with _json_stream(TextFile.at(path, glance=True)) as stream:
            for key in stream.members():
                value = stream.value()
                if key == "eval":
                    return isinstance(value, dict) and "model" in value
    except InputError:
        pass  # the table reader says what is wrong with it
    return False


def read_eval_log(path: Path, progress: Progress) -> RunRecord:
    with reading(path), path.open("rb") as file:
        archive = Archive(path, file)
        archive.check_limits()

        def member(name: str) -> Any:
            data = archive.read(name)
            # Each value takes some seventy bytes once it is parsed.
            if sum(map(data.count, (b",", b"[", b"{"))) > MAX_VALUES:
                raise InputError(path, f"holds more than {MAX_VALUES:,} values", name)
            with _understood(path, name):
                return json.loads(data)

        header = member(next(name for name in _HEADERS if name in archive.members))
        names = [name for name in archive.members if name.startswith("samples/") and name.endswith(".json")]
        samples = []
        for done, name in enumerate(names):
            progress(_STEP, done, len(names))
            with _understood(path, name):
                samples.append(read_sample(member(name)))
    with _understood(path, "header"):
        return _run(header, samples, cut_short=not archive.is_whole)


def read_json_log(path: Path, progress: Progress, encoding: str = "") -> RunRecord:
    text = TextFile.at(path, encoding)
    header: dict[str, Any] = {}
    samples: list[Scored | FailedCall | None] = []
    cut_short = False
    try:
        with _json_stream(text) as stream:
            for key in stream.members():
                if key != "samples" or stream.peek() != "[":
                    header[key] = stream.value()
                    continue
                for _ in stream.elements():
                    progress(_STEP, len(samples), 0)
                    with _understood(path, f"line {stream.line}"):
                        samples.append(read_sample(stream.value()))
    except CutShort:
        cut_short = True
    with _understood(path, "header"):
        run = _run(header, samples, cut_short=cut_short)
    return replace(run, notes=(*run.notes, *text.notes))


@contextmanager
def _json_stream(text: TextFile) -> Iterator[JsonStream]:
    # A log may be cut in the middle of a letter.
    with text.open(errors="replace") as file:
        yield JsonStream(text.path, file, json.JSONDecoder())


@contextmanager
def _understood(path: Path, place: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(path, f"is not as Inspect writes it ({type(error).__name__}: {error})"[:200], place) from error


def _run(header: Mapping[str, Any], samples: list[Scored | FailedCall | None], *, cut_short: bool) -> RunRecord:
    task = header["eval"]
    config = task.get("config") or {}
    # Samples are logged as they finish.
    order = {str(name): index for index, name in enumerate((task.get("dataset") or {}).get("sample_ids") or ())}

    def place_in_task(answer: AnswerRecord) -> tuple[int, str, int]:
        return order.get(answer.sample_id, len(order)), answer.sample_id, answer.epoch

    failed = sorted((sample for sample in samples if isinstance(sample, FailedCall)), key=str)
    scored = [sample for sample in samples if isinstance(sample, Scored)]
    scored.sort(key=lambda one: place_in_task(one.answer))
    scorers = _scorers(task, scored)
    version = str((task.get("packages") or {}).get("inspect_ai") or "")
    answers, notes = grade_all([_with_failures(one, scorers) for one in scored], scorers, version)

    if set_aside := samples.count(None):
        notes.append(f"Invalidated or excluded samples were left out, as Inspect leaves them out: {set_aside:,}.")
    status = header.get("status") or "started"
    if cut_short or status != "success":
        what = "was cut short" if cut_short or status == "started" else f'ended with the status "{status}"'
        planned = len(order) * int(config.get("epochs") or 1)
        count = f"{len(samples):,} of {planned:,}" if planned >= len(samples) else f"{len(samples):,}"
        notes.insert(0, f"The log {what}; samples read: {count}.")
    return RunRecord(
        model=storable(str(task["model"])),
        harness="inspect",
        answers=answers,
        reducer=str((config.get("epochs_reducer") or ["mean"])[0]),
        unanswered=tuple(failed),
        calls=tuple(sorted([*answers, *(call.asked for call in failed)], key=place_in_task)) if failed else (),
        notes=tuple(notes),
    )


def _scorers(task: Mapping[str, Any], scored: list[Scored]) -> list[str]:
    """Returns the scorers that gave a score, in the task's order."""
    seen = dict.fromkeys(name for one in scored for name in one.scores)
    # A scorer of several values that fails gives one NaN under its bare name.
    with_parts = {name.rpartition("/")[0] for name in seen}
    declared = [scorer["name"].rpartition("/")[2] for scorer in task.get("scorers") or ()]

    def rank(name: str) -> int:
        scorer = name.partition("/")[0]
        return declared.index(scorer) if scorer in declared else len(declared)

    return sorted((name for name in seen if name not in with_parts), key=rank)


def _with_failures(one: Scored, scorers: list[str]) -> Scored:
    # A scorer that graded other answers but not this one has failed on it.
    silence = Score(None, "the scorer gave no score")
    scores = {
        name: one.scores.get(name) or Score(None, one.scores.get(name.rpartition("/")[0], silence).reason)
        for name in scorers
    }
    return Scored(one.answer, scores)
