"""Bringing in models' answers, and keeping the list of runs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.model_names import model_name
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.runs import ASKED, Prediction, Run, RunLabel
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.formats.runs import read_runs
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.base import Workflow, in_bulk
from medqa_studio.workflows.runs.adding import add_run, earlier_import
from medqa_studio.workflows.runs.grading import Grading
from medqa_studio.workflows.runs.listing import RunTotals, answer_rows
from medqa_studio.workflows.runs.matching import Matcher
from medqa_studio.workflows.runs.previews import FilePreview, RunPreview


class Runs(Workflow):
    def all(self) -> list[Run]:
        return self._store.runs.all()

    def named(self, name: str) -> list[Run]:
        """Returns a model's runs, or the one whose id begins so. Refuses a name that is unknown."""
        runs = self.all()
        found = [run for run in runs if name in (run.model, run.title)]
        found = found or [run for run in runs if len(name) >= 6 and run.id.startswith(name)]
        if not found:
            known = ", ".join(dict.fromkeys(run.model for run in runs)) or "none"
            raise StudioError(f"No run is of the model “{name}”. The project's models: {known}.")
        return found

    def predictions(self, run: Run) -> list[Prediction]:
        return list(self._store.runs.predictions(run.id).values())

    def totals(self, run: Run) -> RunTotals:
        held = self.predictions(run)
        return RunTotals(len(held), sum(one.tokens_in for one in held), sum(one.tokens_out for one in held))

    def answers(self, model: str = "", progress: Progress = silent) -> list[dict[str, Any]]:
        return answer_rows(self._store, self.named(model) if model else self.all(), progress)

    def import_run(
        self,
        path: Path,
        model: str = "",
        columns: Mapping[str, str] | None = None,
        progress: Progress = silent,
        encoding: str = "",
        condition: str = "",
        extend: bool | None = None,
    ) -> ImportSummary:
        preview = self.preview(path, model, columns, progress, encoding)
        if condition and len({run.condition for run in preview.runs}) > 1:
            raise InputError(path, "it holds several conditions, so one cannot be given")
        for run in preview.runs:
            run.condition, run.extend = condition or run.condition, extend
        return self.add(preview)

    @in_bulk
    def preview(
        self,
        path: Path,
        model: str = "",
        columns: Mapping[str, str] | None = None,
        progress: Progress = silent,
        encoding: str = "",
    ) -> FilePreview:
        """Reads a file and ties its answers. Writes nothing."""
        records = read_runs(path, columns, progress, encoding)
        if model.strip() and (models := len({record.model for record in records})) > 1:
            raise InputError(path, f"it holds the answers of {models} models, so one name cannot be given")
        progress("Finding each answer's item", 0, 0)
        preview = FilePreview(path, [], Matcher(self._store), self.all())
        for record in records:
            named = replace(record, model=model.strip() or record.model)
            run = RunPreview(named, preview.matcher.match(record.answers), model_name(named.model), record.condition)
            if record.calls:
                # The answers around a failed call help to find its item.
                run.failed = [tie for tie in preview.matcher.match(record.calls) if tie.answer.failed]
            if earlier := earlier_import(self._store, run):
                run.present = set(self._store.runs.predictions_by_file(earlier.run.id)[earlier.file])
                whole = next(one for one in preview.existing if one.id == earlier.run.id)
                run.model, run.condition = whole.model, whole.condition
            preview.runs.append(run)
        return preview

    @in_bulk
    def add(self, preview: FilePreview) -> ImportSummary:
        summary = ImportSummary()
        with self._act(ActionKind.IMPORT) as action:
            before = self.all()
            for run in preview.runs:
                add_run(self._store, action, run, before, summary)
            if not summary.added["answer"] and not summary.present["answer"]:
                first = f"; {summary.skipped[0]}" if summary.skipped else ""
                raise InputError(preview.path, f"none of its answers fits exactly one item of this project{first}")
            action.summary = f"import {summary.additions}"
        # The answers are in, so it is too late for a Cancel to say that nothing was changed.
        Grading(self._store, self._reader).grade()
        return summary

    def relabel(self, runs: Sequence[Run], model: str = "", condition: str = "", along: Sequence[Run] = ()) -> None:
        """Gives runs another model's name, or another condition. Those that go `along` take only the name."""
        with self._act(ActionKind.ORGANISE, "rename a run") as action:
            for run in along:
                action.decide(Topic.RUN_LABEL, run.id, RunLabel(model_name(model) or run.model, run.condition))
            for run in runs:
                if run.harness == ASKED and condition not in ("", run.condition):
                    raise StudioError(f"{run.model} was asked under “{run.condition}”, which cannot be changed.")
                label = RunLabel(model_name(model) or run.model, condition or run.condition)
                action.decide(Topic.RUN_LABEL, run.id, label)

    def remove(self, run: Run) -> None:
        """Removes a run. Rulings stay, for other runs that gave the same answers."""
        with self._act(ActionKind.ORGANISE, "remove a run") as action:
            action.decide(Topic.RUN_LABEL, run.id, None)
            for part in self._store.runs.parts():
                if part.run.id == run.id:
                    action.decide(Topic.RUN, part.id, None)
