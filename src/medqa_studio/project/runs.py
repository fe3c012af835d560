"""Models' answers: getting, grading, ruling on and reporting them."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.items import TEST
from medqa_studio.domain.runs import CONDITIONS, REAL
from medqa_studio.domain.text import counted
from medqa_studio.project.arguments import AnyPath, Columns, Listed, id_of, one_of, status_named
from medqa_studio.project.base import OpenProject, public, workflows_of
from medqa_studio.project.results import Data, TextResult, import_result, import_text, with_message
from medqa_studio.project.watching import progress, say


class RunMethods(OpenProject):
    @public
    def ask(
        self,
        model: str,
        base_url: str,
        *,
        split: str = TEST,
        status: str | None = None,
        variants: bool = False,
        repeats: int = 1,
        condition: str = REAL,
        limit: int | None = None,
        send_images: bool = False,
        dry_run: bool = False,
        key_env: str | None = None,
        prompts: AnyPath | Mapping[str, str] | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        concurrency: int = 4,
        timeout: float = 300,
    ) -> Data:
        """Asks a model what it has not yet answered. If calls fail it raises at the end, and keeps what has arrived."""
        from medqa_studio.endpoint.chat import Sampling
        from medqa_studio.endpoint.server import Endpoint
        from medqa_studio.formats.prompt_files import read_prompts
        from medqa_studio.workflows.asking.plans import Order
        from medqa_studio.workflows.asking.sittings import Tally

        endpoint, key = Endpoint(model, base_url, concurrency, timeout), os.environ.get(key_env, "") if key_env else ""
        if key_env and not key:
            raise StudioError(f"The environment variable {key_env} is empty.")
        asking, tally = workflows_of(self).asking, Tally()
        own = read_prompts(Path(prompts)) if isinstance(prompts, str | os.PathLike) else prompts or {}
        what = condition, split, status_named(status), variants, repeats, limit
        plan = asking.plan(Order(endpoint, {**asking.prompts(), **own}, *what, Sampling(temperature, max_tokens)))
        lines = [f"{counted(plan.requests, 'request')} to send; {plan.answered:,} answered already.", *plan.cautions]
        if plan.requests and (endpoint.is_local or send_images or dry_run):
            lines.append(plan.destination)
        say(*lines)
        if plan.requests and not dry_run:
            try:
                asking.ask(plan, tally, key, send_images, progress())
            finally:
                if tally.answers or tally.withheld:
                    lines.append(tally.summary)
                    say(tally.summary)
            workflows_of(self).grading.grade()
        if tally.failed:
            raise StudioError(tally.failures)
        data = {
            "requests": plan.requests,
            "answered_before": plan.answered,
            "answers": tally.answers,
            "cut_short": tally.cut,
            "tokens_in": tally.tokens_in,
            "tokens_out": tally.tokens_out,
            "withheld": dict(plan.withheld + tally.withheld),
        }
        return with_message(data, *lines)

    @public
    def import_run(
        self,
        path: AnyPath,
        model: str = "",
        *,
        condition: str = "",
        extend: bool | None = None,
        columns: Columns = None,
        encoding: str = "",
    ) -> TextResult:
        """Imports a model's answers from a harness's log or a table."""
        runs, condition = workflows_of(self).runs, condition and one_of("condition", condition, CONDITIONS)
        return import_text(runs.import_run(Path(path), model, columns, progress(), encoding, condition, extend))

    @public
    def rename_run(self, model: str, name: str = "", *, condition: str = "") -> Data:
        """Gives a model's runs, or the one with this id, another name or condition."""
        if not (name.strip() or condition):
            raise StudioError("Give a new name or a condition.")
        runs = workflows_of(self).runs
        found = runs.named(model)
        if condition and len({run.condition for run in found}) > 1:
            listed = ", ".join(f"{run.id[:8]} ({run.condition})" for run in found)
            raise StudioError(f"“{model}” has runs under several conditions; name one: {listed}.")
        runs.relabel(found, name, condition and one_of("condition", condition, CONDITIONS))
        return with_message({"runs": [run.id for run in found]}, f"Changed {counted(len(found), 'run')}.")

    @public
    def answers(self, *, model: str = "", csv: AnyPath | None = None) -> list[Data]:
        """Lists every answer with its item and verdict, and writes them to any `csv` file."""
        from medqa_studio.formats.runs.sheet import write_answers
        from medqa_studio.workflows.runs.listing import ANSWER_COLUMNS

        rows = workflows_of(self).runs.answers(model, progress())
        if csv is not None:
            write_answers(Path(csv), ANSWER_COLUMNS, rows)
        return rows

    @public
    def grade(self, *, judge: str | None = None, base_url: str | None = None) -> Data:
        """Grades what is ungraded. With a `judge`, open answers are also sent to that model."""
        from medqa_studio.grading.judge import Judge

        if (judge is None) != (base_url is None):
            raise StudioError("judge and base_url go together.")
        grading, verdicts, of_judge = workflows_of(self).grading, Counter[str](), ""
        if judge is not None and base_url is not None:
            chosen = Judge(judge, base_url)
            say(chosen.destination)
            verdicts.update({verdict.value: n for verdict, n in sorted(grading.ask_judge(chosen, progress()).items())})
            tally = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items())
            of_judge = f"The judge's verdicts: {tally}." if tally else "The judge has already seen every open answer."
        graded = grading.grade(progress())
        answers, disputes = sum(map(len, graded.answers.values())), len(graded.open_disputes())
        data = {"answers": answers, "open_disputes": disputes, "judged": dict(verdicts)}
        return with_message(
            data, of_judge, f"{counted(answers, 'answer')} graded; {counted(disputes, 'open dispute')}."
        )

    @public
    def disputes(self, *, sample: int | None = None, seed: int | None = None) -> list[Data]:
        """Lists the open disputes. With `sample`, draws so many more answers at random to rule, and lists those."""
        workflows = workflows_of(self)
        if sample is not None:
            return [case.as_json() for case in workflows.sampling.draw(sample, seed, progress())]
        if seed is not None:
            raise StudioError("seed goes with sample.")
        return [case.as_json() for case in workflows.adjudicating.graded_answers(progress()).open_disputes()]

    @public
    def rule(self, dispute: Listed, verdict: str) -> Data:
        """Records the reader's `correct`, `partial` or `incorrect` as imported.

        Returns the `verdict` that now stands, which is None while readers' rulings disagree.
        """
        self._require_named_reader()
        if not isinstance(dispute, str) and "dispute" in dispute:  # a row of `answers()`
            if dispute["dispute"] is None:
                raise StudioError("This answer is in no dispute. Flag it in Report › Answers, or draw a sample.")
            dispute = id_of(dispute, "dispute")
        case = workflows_of(self).verdict_tables.rule(id_of(dispute), verdict, self._cases)
        return {"dispute": case.id, "verdict": case.ruled_outcome and case.ruled_outcome.value}

    @public
    def import_rulings(self, path: AnyPath, *, encoding: str = "") -> Data:
        """Records a table of dispute, reader and verdict."""
        return import_result(workflows_of(self).verdict_tables.import_rulings(Path(path), encoding))

    @public
    def report(
        self,
        *,
        split: str | None = None,
        status: str | None = None,
        release: str | None = None,
        output: AnyPath | None = None,
        csv: AnyPath | None = None,
        latex: AnyPath | None = None,
        figures: AnyPath | None = None,
    ) -> Data:
        """Returns scores and agreement, with the leaderboard as `message`. `output` is a page; the rest are folders."""
        from medqa_studio.domain.report import Scope
        from medqa_studio.formats.report import csv_files, figure_files, latex_files, write_files, write_html
        from medqa_studio.formats.report.plain import as_text

        report = workflows_of(self).reporting.report(progress(), Scope(split, status_named(status), release))
        if output is not None:
            write_html(report, Path(output))
            say(f"Wrote {Path(output)}.")
        for folder, make, noun in (
            (csv, csv_files, "table"),
            (latex, latex_files, "LaTeX file"),
            (figures, figure_files, "SVG or PDF file"),
        ):
            if folder is not None:
                write_files(files := make(report), Path(folder))
                say(f"Wrote {counted(len(files), noun)} to {Path(folder)}.")
        return with_message(report.as_json(), as_text(report))
