"""Answers in a table, a row each: VLMEvalKit's sheets and people's own."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.identity import looks_like_id
from medqa_studio.domain.items import OPTION_LETTERS
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.text import fold, shortened
from medqa_studio.formats.runs import lmms_eval, vlmevalkit
from medqa_studio.formats.runs.columns import EXPECTED, ROLES, Columns, find_columns
from medqa_studio.formats.runs.conditions import ConditionMarks, condition_named
from medqa_studio.formats.runs.failures import is_error_text, reports_error
from medqa_studio.formats.runs.records import AnswerRecord, FailedCall, RunRecord
from medqa_studio.formats.runs.verdicts import Score, Scored, grade_all
from medqa_studio.formats.tables import ColumnsNeeded, Row, Table, read_table
from medqa_studio.formats.tables.degraded import degradation_named
from medqa_studio.formats.tables.options import listed_options, option_named, options_of
from medqa_studio.formats.tables.prompts import bare_question, options_in
from medqa_studio.formats.tables.table import quoted

MAX_MODELS = 200
_LONGEST_IMAGE_NAME = 1024  # anything longer is the picture itself
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]0*)?")
_SUMMARY = re.compile(r"(?:(?:grand )?total|sum|mean|average|overall|accuracy):?", re.IGNORECASE)
_ROWS_A_REPORT = 200


def read_tabular(
    path: Path, chosen: Mapping[str, str] | None, progress: Progress, encoding: str = ""
) -> list[RunRecord]:
    chosen = chosen or {}
    table = lmms_eval.flattened(read_table(path, {*EXPECTED, *filter(None, chosen.values())}, encoding))
    columns = find_columns(table, chosen)
    role = columns.roles.get
    by_run: dict[tuple[str, str], list[Scored | FailedCall]] = defaultdict(list)
    marks = ConditionMarks(table, [*columns.roles.values(), *columns.verdicts, *columns.describing])
    epochs = _epoch_numbers(table, role("epoch")) if chosen.get("epoch") else {}
    unnamed = ""
    others = []
    for done, row in enumerate(table.rows()):
        if done % _ROWS_A_REPORT == 0:
            progress("Reading answers", done, 0)
        if not _is_an_answer(row, columns):
            others.append(row.place)
            continue
        model = row[role("model")]
        unnamed = unnamed or ("" if model else row.place)
        read = _read_row(path, row, columns, epochs)
        by_run[model, row[role("condition")]].append(read)
        if isinstance(read, Scored):
            marks.add(row, model, read.answer)
        if len(by_run) > MAX_MODELS:
            naming = quoted(filter(None, (role("model"), role("condition"))))
            raise InputError(path, f"{naming} names more than {MAX_MODELS} models", row.place)
    if unnamed and any(model for model, _ in by_run):
        raise InputError(path, "the model is empty, while other rows name theirs", unnamed)
    if "condition" not in chosen and not role("condition") and (found := marks.separating()):
        raise _conditions_unclear(table, columns, *found)
    if others:
        note = f"Rows that are no answers, such as totals, were left out: {len(others):,}, from {others[0]}."
        table = replace(table, notes=(*table.notes, note))
    return [
        replace(_run(table, model, rows, columns), condition=condition_named(mark, role("condition")))
        for (model, mark), rows in by_run.items()
    ]


def columns_in_use(path: Path, roles: Mapping[str, str], encoding: str = "") -> ColumnsNeeded:
    """Returns what a mapping page shows of a table that was read with these roles."""
    table = lmms_eval.flattened(read_table(path, {*EXPECTED, *roles.values()}, encoding))
    return ColumnsNeeded(table, "was read with these columns", ROLES, roles)


def _conditions_unclear(table: Table, columns: Columns, column: str, values: list[str]) -> ColumnsNeeded:
    problem = (
        f'asks the same questions once for each "{column}" ({quoted(values, 4)}), which may be conditions, to score'
        f' apart, or epochs, to average: name it "condition" or "epoch" with --column ROLE={column}'
    )
    return ColumnsNeeded(table, problem, ROLES, {**columns.roles, "condition": column})


def _epoch_numbers(table: Table, column: str | None) -> dict[str, str]:
    """Returns a number for each word in a column that the user has called the epoch."""
    words = dict.fromkeys(row[column] for row in table.rows())
    if all(_WHOLE_NUMBER.fullmatch(word or "1") for word in words):
        return {}
    return {word: str(number) for number, word in enumerate(words, 1)}


def _is_an_answer(row: Row, columns: Columns) -> bool:
    # An empty reply to a question is an answer; a row of totals is not.
    role = columns.roles.get
    subjects = filter(None, (row[role("item")], row[role("question")]))
    return bool(row[role("prediction")]) or any(not _SUMMARY.fullmatch(subject) for subject in subjects)


def _read_row(path: Path, row: Row, columns: Columns, epochs: Mapping[str, str]) -> Scored | FailedCall:
    role = columns.roles.get
    text, epoch = row[role("prediction")], row[role("epoch")]
    failure = text if is_error_text(text) and fold(text) != fold(row[role("answer")]) else None
    if not text and reports_error(row[columns.error]):
        failure = row[columns.error]
    number = _WHOLE_NUMBER.fullmatch(epochs.get(epoch, epoch) or "1")
    if not number and failure is None:
        raise InputError(path, f'"{role("epoch")}" is {quoted([epoch])}, not a whole number', row.place)
    prompt = row[role("question")]
    options = (
        options_of(row, columns.lettered)
        or listed_options(row, columns.listed)
        or dict(zip(OPTION_LETTERS, options_in(prompt), strict=False))
    )
    answer = AnswerRecord(
        place=row.place,
        text=text,
        item=row[columns.variant] if looks_like_id(row[columns.variant]) else row[role("item")],
        question=bare_question(prompt),
        references=tuple(option_named(answer, options) or answer for answer in row.several(role("answer"))),
        options=tuple(options.get(letter, "") for letter in OPTION_LETTERS if letter <= max(options, default="")),
        degradation=degradation_named(row[columns.degradation_type], row[columns.degradation_level]),
        image_name=next((name for name in row.several(role("image")) if len(name) <= _LONGEST_IMAGE_NAME), ""),
        sample_id=row[columns.sample_id] or row[role("item")],
        revision=row[columns.revision],
        clean=row[columns.clean],
        epoch=int(number[1]) if number else 1,
    )
    if failure is not None:
        return FailedCall(row.place, shortened(failure, 300), replace(answer, text="", failed=True))
    reason = row[columns.reason]
    scores = {}
    for column in columns.verdicts:
        held = row.cells.get(column)
        if vlmevalkit.judge_failed(reason) or (isinstance(held, float) and math.isnan(held)):
            scores[column] = Score(None, reason)
        elif row[column]:
            scores[column] = Score(row[column], reason)
    return Scored(answer, scores)


def _run(table: Table, model: str, rows: list[Scored | FailedCall], columns: Columns) -> RunRecord:
    scored = [row for row in rows if isinstance(row, Scored)]
    unanswered = tuple(row for row in rows if isinstance(row, FailedCall))
    calls = tuple(row.answer if isinstance(row, Scored) else row.asked for row in rows) if unanswered else ()
    answers, notes = grade_all(scored, columns.verdicts)
    from_kit = vlmevalkit.recognises(table)
    failed = len(unanswered) + sum(any(score.value is None for score in row.scores.values()) for row in scored)
    if from_kit and failed and columns.verdicts:
        notes.append(f"VLMEvalKit scores rows whose call or judge failed; here they are left out: {failed:,}.")
    harness, by_name = "table", table.path.stem
    if from_kit:
        harness, by_name = "vlmevalkit", vlmevalkit.model_of(table.path)
        calls = vlmevalkit.rotations_as_epochs(calls)
        if (folded := vlmevalkit.rotations_as_epochs(answers)) != answers:
            answers = folded
            notes.append("A question's rotations are averaged. VLMEvalKit counts it only if all of them are right.")
    elif lmms_eval.recognises(table):
        harness, by_name = "lmms-eval", lmms_eval.model_of(table.path)
    numbered = _from_epoch_one if "epoch" in columns.roles else _repeats_as_epochs
    return RunRecord(
        model=model or by_name,
        harness=harness,
        answers=numbered(answers),
        unanswered=unanswered,
        calls=numbered(calls),
        notes=(*table.notes, *notes),
        columns=table.columns,
        roles=columns.roles,
    )


def _from_epoch_one(answers: tuple[AnswerRecord, ...]) -> tuple[AnswerRecord, ...]:
    if all(answer.epoch for answer in answers):
        return answers
    return tuple(replace(answer, epoch=answer.epoch + 1) for answer in answers)


def _repeats_as_epochs(answers: tuple[AnswerRecord, ...]) -> tuple[AnswerRecord, ...]:
    # Only an id shows a repeat: two items may share a question. An item's degraded variants share its id.
    seen: Counter[tuple[object, ...]] = Counter()
    numbered = []
    for answer in answers:
        name = (answer.item,) if answer.item else (answer.sample_id, answer.question, answer.image_name)
        key = *name, answer.degradation
        seen[key] += 1
        numbered.append(replace(answer, epoch=seen[key]) if key[0] and seen[key] > answer.epoch else answer)
    return tuple(numbered)
