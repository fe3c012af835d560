"""Runs, their predictions, and graders' verdicts.

A row of `runs` is a part: what one import or one sitting of `ask` brought. A run grows by new parts, so a merge is a
union, and undo takes one part away.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeAlias

from medqa_studio.domain.errors import Skipped
from medqa_studio.domain.grades import Grade, Outcome
from medqa_studio.domain.identity import to_json
from medqa_studio.domain.runs import REAL, Prediction, Ruling, RulingVerdict, Run, TiedBy
from medqa_studio.domain.text import without_quotations
from medqa_studio.store.file.connection import EACH, ProjectFile, listed
from medqa_studio.store.history.decisions import CurrentDecision, Decisions
from medqa_studio.store.history.topics import Topic

_PRESENT = f"SELECT subject FROM standing WHERE topic = '{Topic.RUN}' AND value IS NOT NULL"
_RUN_OF_PART = "ifnull(json_extract(details, '$.run'), id)"
_FILE_OF_PART = "ifnull(json_extract(details, '$.file'), id)"
_DETAILS = ("tied_by", "given", "tokens_in", "tokens_out")  # of a prediction

Slot: TypeAlias = tuple[str, str, int]  # an item, its variant and an epoch


@dataclass(frozen=True)
class RunPart:
    id: str
    run: Run  # as this part alone describes it
    file: str  # shared by the parts that came from one file, whose positions they have in common
    untied: tuple[int, ...] = ()  # the positions of `run.unmatched`; format 1 has none
    failed: tuple[Slot, ...] = ()  # of those of `run.unanswered` whose item is known; format 1 has none


class RunTable:
    def __init__(self, file: ProjectFile, decisions: Decisions) -> None:
        self._file = file
        self._decisions = decisions

    def add(self, run: Run, predictions: Mapping[int, Prediction]) -> None:
        """Stores a run of one part."""
        self.add_part(RunPart(run.id, run, run.id), predictions)

    def add_part(self, part: RunPart, predictions: Mapping[int, Prediction]) -> None:
        """Stores a part with its answers by position, in place of one with its id that was removed."""
        run = part.run
        details = {name: value for name, value in asdict(run).items() if name not in ("id", "model", "harness")}
        details |= {"run": run.id, "file": part.file, "untied": part.untied}
        if part.failed:
            details["failed"] = part.failed
        # A purge could not find the question that a note quotes. Prompts are templates, and quote none.
        details["unmatched"], details["notes"] = json.loads(without_quotations(to_json([run.unmatched, run.notes])))
        self._file.write(
            "INSERT INTO runs VALUES (?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET model = excluded.model, details = excluded.details",
            *(part.id, run.model, run.harness, to_json(details)),
        )
        self._file.write("DELETE FROM predictions WHERE run = ?", part.id)
        self.add_predictions(part.id, predictions)

    def add_predictions(self, part_id: str, predictions: Mapping[int, Prediction]) -> None:
        rows = [
            (part_id, position, p.item, p.revision, p.variant, p.epoch, p.text, p.score, to_json(p.grades), _details(p))
            for position, p in predictions.items()
        ]
        # An item may be purged while its answer is on its way.
        add = "INSERT INTO predictions SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM origins WHERE id = ?3"
        self._file.write_many(add, rows)

    def parts(self) -> list[RunPart]:
        rows = self._file.rows(f"SELECT * FROM runs WHERE id IN ({_PRESENT}) ORDER BY rowid")
        return [_part(*row) for row in rows]

    def all(self) -> list[Run]:
        labels = {standing.subject: standing.value for standing in self._decisions.on(Topic.RUN_LABEL)}
        by_run = defaultdict(list)
        for part in self.parts():
            by_run[part.run.id].append(part)
        runs = (_whole(parts, self._answered(parts)) for parts in by_run.values())
        return [replace(run, **{"condition": REAL, **labels[run.id]}) if run.id in labels else run for run in runs]

    def _answered(self, parts: Sequence[RunPart]) -> set[Slot]:
        """Returns the slots of a run's answers to the items on which a call failed."""
        items = {item for part in parts for item, _, _ in part.failed}
        if not items or len(parts) == 1:
            return set()
        rows = self._file.rows(
            f"SELECT item, variant, epoch FROM predictions WHERE run IN {EACH} AND +item IN {EACH}",
            *(listed(part.id for part in parts), listed(items)),
        )
        return {(item, variant, epoch) for item, variant, epoch in rows}

    def predictions(self, run_id: str) -> dict[int, Prediction]:
        """Returns the run's answers, numbered from 0."""
        of_files = self.predictions_by_file(run_id).values()
        return dict(enumerate(held[position] for held in of_files for position in sorted(held)))

    def predictions_by_file(self, run_id: str) -> dict[str, dict[int, Prediction]]:
        """Returns the run's answers by their place in their file. Of two copies' ties, a person's stands."""
        parts = self._file.rows(
            f"SELECT id, {_FILE_OF_PART} FROM runs WHERE {_RUN_OF_PART} = ? AND id IN ({_PRESENT}) ORDER BY rowid",
            run_id,
        )
        found: dict[str, dict[int, Prediction]] = {file: {} for _, file in parts}
        for part, file in sorted(parts):
            for _, position, *row in self._file.rows("SELECT * FROM predictions WHERE run = ?", part):
                prediction = _prediction(run_id, *row)
                if position not in found[file] or prediction.tied_by is TiedBy.PERSON:
                    found[file][position] = prediction
        return found

    def add_grades(self, grades: Iterable[tuple[str, Grade]]) -> None:
        """Stores grades, each under the id of all that its grader was shown."""
        rows = [(subject, grade.grader, grade.version, grade.verdict, grade.reason) for subject, grade in grades]
        with self._file.transaction():
            self._file.write_many("INSERT OR REPLACE INTO grades VALUES (?, ?, ?, ?, ?)", rows)

    def grades(self) -> dict[str, list[Grade]]:
        """Returns the grades by subject, oldest first."""
        found = defaultdict(list)
        for subject, grader, version, verdict, reason in self._file.rows("SELECT * FROM grades ORDER BY rowid"):
            found[subject].append(Grade(grader, version, Outcome(verdict), reason))
        return found

    def rulings(self) -> dict[str, Ruling]:
        return {standing.subject: self._ruling(standing) for standing in self._decisions.on(Topic.RULING)}

    def ruling_on(self, case_id: str) -> Ruling | None:
        decided = self._decisions.about([case_id]).get(case_id, [])
        return next((self._ruling(standing) for standing in decided if standing.topic == Topic.RULING), None)

    def _ruling(self, standing: CurrentDecision) -> Ruling:
        ruling = _ruling(standing.value)
        if not standing.contested:
            return ruling
        _, *others = map(_ruling, self._decisions.heads(Topic.RULING, standing.subject).values())
        return replace(ruling, rivals=tuple(other for other in others if other.imported == ruling.imported))

    def removed_ids(self) -> list[str]:
        """Returns the parts that were removed or undone, and are still in the file."""
        return self._file.column(f"SELECT id FROM runs EXCEPT {_PRESENT}")


def _part(part_id: str, model: str, harness: str, text: str) -> RunPart:
    details = json.loads(text)
    run = Run(
        details.get("run", part_id),
        model,
        harness,
        details["reducer"],
        tuple(Skipped(**entry) for entry in details["unmatched"]),
        details["unanswered"],
        tuple(details["notes"]),
        details.get("condition", REAL),
        tuple(map(tuple, details.get("settings", ()))),
    )
    failed = tuple(map(tuple, details.get("failed", ())))
    return RunPart(part_id, run, details.get("file", part_id), tuple(details.get("untied", ())), failed)


def _whole(parts: Sequence[RunPart], answered: set[Slot]) -> Run:
    by_file = defaultdict(list)
    for part in parts:
        by_file[part.file].append(part)
    first = min(parts, key=lambda part: (part.id != part.run.id, part.id)).run
    files = [max(of_file, key=lambda part: len(part.failed)) for of_file in by_file.values()]
    still_failed = {slot for part in files for slot in part.failed} - answered
    return replace(
        first,
        unmatched=tuple(skipped for of_file in by_file.values() for skipped in _still_untied(of_file)),
        unanswered=len(still_failed) + sum(part.run.unanswered - len(part.failed) for part in files),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.run.notes)),
    )


def _still_untied(parts: Sequence[RunPart]) -> Sequence[Skipped]:
    fewest = min(parts, key=lambda part: (len(part.run.unmatched), not part.untied))
    if not fewest.untied:
        return fewest.run.unmatched
    # Two copies may each have tied some.
    untied = set(fewest.untied).intersection(*(part.untied for part in parts if part.untied))
    return [why for position, why in zip(fewest.untied, fewest.run.unmatched, strict=True) if position in untied]


def _details(prediction: Prediction) -> str:
    return to_json({name: value for name in _DETAILS if (value := getattr(prediction, name))})


def _prediction(run_id: str, *row: Any) -> Prediction:
    item, revision, variant, epoch, text, score, grades, details = row
    if (grades, details) == ("[]", "{}"):
        return Prediction(run_id, item, revision, text, variant, epoch, score)
    return Prediction(run_id, item, revision, text, variant, epoch, score, _grades(grades), *parse_details(details))


def parse_details(text: str = "{}") -> tuple[TiedBy | None, str, int, int]:
    """Returns a prediction's last four fields, which format 1 lacks. Raises an error if they are damaged."""
    details = json.loads(text)
    tied_by = TiedBy(details["tied_by"]) if "tied_by" in details else None
    return tied_by, str(details.get("given", "")), int(details.get("tokens_in", 0)), int(details.get("tokens_out", 0))


def _grades(text: str) -> tuple[Grade, ...]:
    return tuple(Grade(**{**entry, "verdict": Outcome(entry["verdict"])}) for entry in json.loads(text))


def _ruling(value: dict[str, Any]) -> Ruling:
    return Ruling(**{**value, "verdict": RulingVerdict(value["verdict"])})
