"""Which model is best, and how surely."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from medqa_studio.domain.disputes import Case
from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable, Section, section
from medqa_studio.domain.report_figures import Cell, Estimate, Measure
from medqa_studio.domain.runs import REAL
from medqa_studio.grading.extraction import final_answer
from medqa_studio.grading.text import normalise
from medqa_studio.stats.overlap import recall_and_f1
from medqa_studio.workflows.reporting import units
from medqa_studio.workflows.reporting.comparisons import Adjudicated, Contest
from medqa_studio.workflows.reporting.coverage import Coverage
from medqa_studio.workflows.reporting.estimated import ESTIMATED, Estimates, Estimator
from medqa_studio.workflows.reporting.units import ADJUDICATED, CLEAN, EXACT, IMPORTED, MODEL, QUESTIONS, ScoredRun

FORMS = {"overall": "Overall", "closed": "Closed (yes or no)", "open": "Open", "choice": "Choice"}
_STRICT = Column("strict", "Strict", Measure.SHARE)
_TOKENS = Column("token_recall", "Token recall", Measure.RATE), Column("token_f1", "Token F1", Measure.RATE)


class Leaderboard:
    def __init__(self, runs: Sequence[ScoredRun], estimator: Estimator, without_item: Mapping[str, int]) -> None:
        real = {run.name: run for run in runs if run.run.condition == REAL and run.units}
        self._runs, self._estimator = runs, estimator
        self._contest = Contest(list(real.values()))
        self._standings, self.estimates = Adjudicated(self._contest), Estimates(estimator, self._contest)
        self.ranked = [real[name] for name in dict.fromkeys([*self._standings.order, *sorted(real)])]
        self._columns = units.ScoreColumns(self.ranked)
        self._overlap = cache(_overlap)
        self._rows = {run.name: {form: self._row(run, form) for form in FORMS} for run in runs}
        places = {run.name: place for place, run in enumerate(self.ranked)}
        self._coverage = Coverage(sorted(runs, key=lambda run: places.get(run.name, len(places))), without_item)

    def as_json(self) -> list[dict[str, Any]]:
        return [self._run_as_json(run) for run in self._runs]

    def sections(self, by_scope: ReportTable, on_scope: Sequence[str]) -> list[Section]:
        tables = (
            self.estimates.ranking(),
            self._overall(),
            self._summary(),
            by_scope,
            self._by_form(),
            self._open_answers(),
        )
        pairs = self._standings.neighbours(), self.estimates.every_pair(), self._standings.every_pair()
        cautions = [*on_scope, *self._coverage.left_out(), *self._on_ranks(), *self._coverage.remarks()]
        return [
            section("leaderboard", "Leaderboard", [*tables, self._coverage.table()], cautions),
            section("comparisons", "Comparisons", pairs),
        ]

    def _row(self, run: ScoredRun, form: str) -> ReportRow:
        chosen = run.units if form == "overall" else [unit for unit in run.units if unit.form == form]
        strict = _value(units.accuracy(chosen, lambda unit: unit.strict))
        cells: dict[str, Cell] = {"form": FORMS[form], "model": run.name, **units.scores(chosen), "strict": strict}
        if self._estimator.ruled and run.run.condition == REAL:
            counted = [unit for unit in chosen if unit.adjudicated is not None]
            cells[ESTIMATED.key] = self._estimator.score(counted)
        if form == "open":
            clean = [unit for unit in chosen if not unit.variant]
            for place, column in enumerate(_TOKENS):
                cells[column.key] = units.accuracy(clean, lambda unit: self._token_score(unit, place))  # noqa: B023
        return ReportRow(cells, units.item_ids(chosen))

    def _token_score(self, unit: units.Unit, place: int) -> float:
        return units.mean([self._overlap(answer.case)[place] for answer in unit.answers])

    def _run_as_json(self, run: ScoredRun) -> dict[str, Any]:
        rows, figures = self._rows[run.name], dict[str, Any]()
        for column in (IMPORTED, EXACT, ADJUDICATED, _STRICT):
            figures[column.key] = {form: _value(row.cells[column.key]) for form, row in rows.items()}
        if figures[IMPORTED.key]["overall"] is None:
            del figures[IMPORTED.key]
        for key in (CLEAN.key, ESTIMATED.key):
            if key in rows["overall"].cells:
                parts = (Measure.RATE.fields(form, row.cells[key]) for form, row in rows.items())
                figures[key] = {name: value for part in parts for name, value in part.items()}
        figures |= {column.key: _value(rows["open"].cells[column.key]) for column in _TOKENS}
        about = {"model": run.run.model, "name": run.name, "harness": run.run.harness, "reducer": run.run.reducer}
        standing = {"condition": run.run.condition, "rank": self._standings.ranks.get(run.name)}
        return {**about, **standing, **self._coverage.counts[run.name], **figures}

    def _overall(self) -> ReportTable:
        contest, on_common = self._contest, self._contest.on_common(self._standings.order, units.accuracy)
        before = {
            "as imported": contest.ranks_by(lambda unit: unit.imported),
            "by exact match": contest.ranks_by(lambda unit: unit.exact),
        }
        rows = []
        for run in self.ranked:
            rank, row = self._standings.ranks.get(run.name), self._rows[run.name]["overall"]
            moves = [
                f"{was} {how}" for how, ranks in before.items() if rank and (was := ranks.get(run.name, rank)) != rank
            ]
            more = {"rank": rank, "rank_before": "; ".join(moves) or None, units.COMMON.key: on_common.get(run.name)}
            rows.append(ReportRow({**row.cells, **more}, row.items))
        about = (
            "Adjudicated is a person's ruling where there is one, and else the built-in rules, a judge, the imported "
            "verdict or exact match, in that order. A partial answer counts a half there, and nothing under Strict. "
            "Brackets are 95% intervals, clustered by image. Models are ranked on the clean questions that they share; "
            "a rank before adjudication is given where it differs."
        )
        common = [units.COMMON] if on_common else []
        figures = *common, *self._columns.with_(_STRICT), Column("rank_before", "Rank before")
        charted = (*common, self._columns.main, EXACT, IMPORTED)
        chart = Chart(
            tuple(column.key for column in charted), (MODEL.key,), bounds="" if common else self._columns.bounds
        )
        return ReportTable(
            "leaderboard", "Overall accuracy", about, (units.RANK, MODEL, QUESTIONS, *figures), rows, chart
        )

    def _summary(self) -> ReportTable:
        """Returns the table that papers print: a row for each model, and a column for each form of question."""
        forms = [form for form in FORMS if any(self._rows[run.name][form].items for run in self.ranked)]
        columns, rows = [Column(form, form.capitalize(), Measure.RATE) for form in (*forms[1:], *forms[:1])], []
        for run in self.ranked if len(forms) > 2 else ():
            found = self._rows[run.name]
            cells: dict[str, Cell] = {form: row.cells[CLEAN.key] for form, row in found.items()}
            cells |= {MODEL.key: run.name, _TOKENS[0].key: _value(found["open"].cells[_TOKENS[0].key])}
            rows.append(ReportRow(cells, found["overall"].items))
        about = "Adjudicated accuracy on clean pictures, with 95% intervals clustered by image. Closed is yes or no."
        recall = Column(_TOKENS[0].key, "Token recall on open", Measure.SHARE)
        return ReportTable("summary", "Results at a glance", about, (MODEL, *columns, recall), rows)

    def _by_form(self) -> ReportTable:
        rows = [self._rows[run.name][form] for form in FORMS if form != "overall" for run in self.ranked]
        about = (
            "Closed means that the reference is yes or no, as in Inspect; an either/or question is open, "
            "though a publisher may call it closed. Choice questions have options."
        )
        estimated = [ESTIMATED] if self._estimator.ruled else []
        columns = Column("form", "Form"), MODEL, QUESTIONS, *estimated, *self._columns.with_(_STRICT)
        chart = Chart((self._columns.main.key,), (MODEL.key,), "form", self._columns.bounds)
        return ReportTable("by_form", "Closed, open and choice", about, columns, [r for r in rows if r.items], chart)

    def _open_answers(self) -> ReportTable:
        rows = []
        for row in (self._rows[run.name]["open"] for run in self.ranked):
            if isinstance(recall := row.cells[_TOKENS[0].key], Estimate):
                rows.append(
                    ReportRow({**row.cells, QUESTIONS.key: recall.n, "adjudicated": row.cells["clean"]}, row.items)
                )
        about = (
            "On clean pictures, without case, punctuation or articles. Recall is the share of the reference's words "
            "that the answer has, so it rewards long answers; F1 also counts the words that it adds."
        )
        chart = Chart(tuple(column.key for column in _TOKENS), (MODEL.key,))
        columns = MODEL, QUESTIONS, *_TOKENS, ADJUDICATED
        return ReportTable("open_answers", "Words shared with the reference", about, columns, rows, chart)

    def _on_ranks(self) -> Iterator[str]:
        contest, ranks = self._contest, self._standings.ranks
        if not contest.is_even(contest.entries):
            common = f"{len(shared):,}" if (shared := contest.common(contest.entries)) else "none"
            yield (
                f"These runs answered different questions, with {common} common to all. "
                "Their scores are not strictly comparable; ranks and tests use only what two runs share."
            )
        if contest.entries and not contest.is_on_clean:
            yield "No run answered a clean picture, so ranks, tests and estimates are on the degraded ones."
        elif self._columns.main is CLEAN:
            yield "Ranks go by the score on clean pictures. The other scores include degraded ones."
        if unranked := [run.name for run in self.ranked if run.name not in ranks]:
            yield f"Not ranked, for want of clean questions in common with another run: {units.listed(unranked)}."
        yield from list(self._standings.cautions())[:3]
        estimated = self.estimates.standings
        if any(ranks.get(upper, 0) > ranks.get(lower, len(ranks)) for upper, lower in pairwise(estimated.order)):
            yield "The sample of rulings puts the models in another order than the adjudicated scores do."
        yield from self.estimates.cautions()


def _overlap(case: Case) -> tuple[float, float]:
    return recall_and_f1(normalise(case.item.content.answer).split(), normalise(final_answer(case.text)).split())


def _value(cell: Cell) -> float | None:
    return cell.value if isinstance(cell, Estimate) else cell if isinstance(cell, float) else None
