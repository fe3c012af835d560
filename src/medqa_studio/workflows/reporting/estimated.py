"""Each model's score as if a person had ruled every answer, from the rulings on the random sample."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from medqa_studio.domain.disputes import Case, Reason
from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable
from medqa_studio.domain.report_figures import Cell, Comparison, Estimate, Measure
from medqa_studio.domain.samples import Doubt, doubt_of_stratum, graders_outcome
from medqa_studio.domain.text import counted
from medqa_studio.stats.accuracy import clustered_mean
from medqa_studio.stats.sampling import Floats, Numbers, StratifiedSample, Total, rulings_to_settle
from medqa_studio.stats.student import ALPHA
from medqa_studio.workflows.reporting import units
from medqa_studio.workflows.reporting.comparisons import PAIR_COLUMNS, Contest, Standings
from medqa_studio.workflows.reporting.units import MODEL, QUESTIONS, Unit

ESTIMATED = Column("estimated", "Estimated", Measure.RATE)
MOST_OUT_OF_REACH = 0.2  # of a run's answers; beyond it an interval says nothing
_DOUBTS = {
    Doubt.UNSURE: "A grader is unsure",
    Doubt.DISPUTED: "Other disputes",
    Doubt.ROUTINE: "Routine disputes",
    Doubt.AGREED: "Undisputed",
    Doubt.PLAIN: "Undisputed yes, no, option or exact words",
}


def is_drawn(case: Case) -> bool:
    return Reason.AUDIT in case.reasons


def sample_of(cases: Sequence[Case], values: Sequence[float | None], guesses: Sequence[float]) -> StratifiedSample:
    """Returns the sample with a value for each ruled case, and a guess for each case."""
    numbers = {"": -1}
    strata = np.array([numbers.setdefault(case.stratum, len(numbers) - 1) for case in cases], np.intp)
    spreads = np.array([doubt_of_stratum(name).spread for name in numbers])[strata + 1]
    drawn = np.array(list(map(is_drawn, cases)), bool)
    return StratifiedSample(np.array(values, np.float64), drawn, strata, np.array(guesses, np.float64), spreads)


class _Answers(NamedTuple):
    """For each answer of some questions: its case's number, its question's, and its share of that question."""

    cases: Numbers
    questions: Numbers
    shares: Floats


class Estimator:
    def __init__(self, cases: Collection[Case]) -> None:
        """Takes every case that the runs' units hold."""
        self.cases = [case for case in cases if case.is_real and not case.item.reference_in_doubt]
        self.drawn = list(filter(is_drawn, self.cases))
        self.ruled = sum(bool(case.ruled_outcome) for case in self.drawn)
        cases = list(cases) if self.ruled else []
        self._numbers = {case.id: number for number, case in enumerate(cases)}
        values = [case.score if case.ruled_outcome else None for case in cases]
        self.sample = sample_of(cases, values, [graders_outcome(case).score or 0 for case in cases])

    def score(self, chosen: Sequence[Unit]) -> Estimate | None:
        """Returns None without a ruled sample, or if too many of the answers came after it was drawn."""
        if not (self.ruled and chosen):
            return None
        answers = self.answers(chosen)
        if self.sample.out_of_reach[answers.cases] @ answers.shares > MOST_OUT_OF_REACH * len(chosen):
            return None
        expected = self.expected(answers)[[unit.number for unit in chosen]]
        of_items = clustered_mean(expected, np.array([unit.image for unit in chosen]))
        return of_items and self.sample.total(answers.cases, answers.shares / len(chosen)).rate(of_items)

    def answers(self, chosen: Sequence[Unit]) -> _Answers:
        epochs = np.array([len(unit.answers) for unit in chosen])
        cases = np.array([self._numbers[answer.case.id] for unit in chosen for answer in unit.answers])
        return _Answers(cases, np.repeat([unit.number for unit in chosen], epochs), np.repeat(1 / epochs, epochs))

    def expected(self, answers: _Answers, questions: int = 0) -> Floats:
        """Returns the expected scores under the questions' numbers, with NaN where there is no answer."""
        scores = np.bincount(answers.questions, answers.shares * self.sample.expected[answers.cases], questions)
        return np.where(np.bincount(answers.questions, minlength=questions), np.clip(scores, 0, 1), np.nan)


class Estimates:
    """The contest by estimated scores."""

    def __init__(self, estimator: Estimator, contest: Contest) -> None:
        self._estimator, self._contest = estimator, contest
        self.scores = {name: found for name, held in contest.entries.items() if (found := estimator.score(held))}
        self._left_out = [name for name in contest.entries if name not in self.scores]
        self._answers = {name: estimator.answers(contest.entries[name]) for name in self.scores}
        self._expected = {name: estimator.expected(held, len(contest.images)) for name, held in self._answers.items()}
        self.standings = Standings(contest, list(self.scores), self._lead)
        self._to_settle = self._rulings_to_settle()

    def as_json(self) -> dict[str, Any]:
        estimator = self._estimator
        return {"drawn": len(estimator.drawn), "ruled": estimator.ruled, "rulings_to_settle": self._to_settle}

    def cautions(self) -> Iterator[str]:
        estimator = self._estimator
        drawn, ruled = len(estimator.drawn), estimator.ruled
        if 0 < ruled < drawn:
            yield f"Only {ruled:,} of the sample's {drawn:,} answers are ruled, and are taken to be typical of it."
        if ruled and (late := sum(not (case.stratum or case.ruled_outcome) for case in estimator.cases)):
            without = self._left_out
            yield (
                f"The sample could not reach {counted(late, 'unruled answer')}, so the intervals let them be all right "
                f"or all wrong{f', and there is no estimate for {units.listed(without)}' if without else ''}. "
                "Draw more to take them in."
            )

    def _lead_in_parts(self, first: str, second: str) -> tuple[Total, Comparison] | None:
        gaps = self._expected[first] - self._expected[second]
        if (of_items := self._contest.test(gaps)) is None:
            return None
        one, other = self._answers[first], self._answers[second]
        cases, shares = np.concatenate([one.cases, other.cases]), np.concatenate([one.shares, -other.shares])
        shared = ~np.isnan(gaps[np.concatenate([one.questions, other.questions])])
        return self._estimator.sample.total(cases[shared], shares[shared] / of_items.n), of_items

    def _lead(self, first: str, second: str) -> Comparison | None:
        parts = self._lead_in_parts(first, second)
        return parts and parts[0].difference(parts[1])

    def _rulings_to_settle(self) -> int | None:
        """Returns 0 if first place is settled, and None if there is none or rulings cannot settle it."""
        if len(self.standings.ranks) < 2:
            return None
        leader, *others = self.standings.order
        rivals = [name for name in others if self.standings.pair(leader, name).p_holm >= ALPHA]
        # Holm's level rises with each pair that is told apart.
        level = ALPHA / max(1, sum(pair.p_holm >= ALPHA for pair in self.standings.pairs() if pair.lead))
        ruled, unruled = self._estimator.ruled, sum(not case.ruled_outcome for case in self._estimator.cases)
        needed = [0]
        for total, of_items in filter(None, (self._lead_in_parts(leader, rival) for rival in rivals)):
            more = rulings_to_settle(total, of_items, level, ruled, unruled) if total.value > 0 else None
            if more is None:
                return None
            needed.append(min(unruled, more // 10 * 10 + 10))
        return max(needed)

    def _first_place(self) -> str:
        if len(self.standings.ranks) < 2:
            return ""
        if self._left_out:
            return f"First place is open until the sample takes in {units.listed(self._left_out)}."
        if self._to_settle is None:
            return "More rulings are unlikely to settle first place: the leaders are too close for so few images."
        if self._to_settle:
            return f"About {counted(self._to_settle, 'more ruling')} would settle first place, if the lead holds."
        return f"First place is settled: {self.standings.order[0]} is ahead of every other, by Holm's test."

    def ranking(self) -> ReportTable:
        rows, on_common = [], self._contest.on_common(self.standings.order, self._estimator.score)
        for name in self.standings.order:
            held = self._contest.entries[name]
            cells: dict[str, Cell] = {"rank": self.standings.ranks.get(name), "model": name, "questions": len(held)}
            cells |= {ESTIMATED.key: self.scores[name], "adjudicated": units.accuracy(held)}
            cells[units.COMMON.key] = on_common.get(name)
            rows.append(ReportRow(cells, units.item_ids(held)))
        about = (
            "Estimated is the score on clean pictures if a person had ruled every answer, from "
            f"{counted(self._estimator.ruled, 'ruling')} on a stratified random sample. Its 95% interval holds "
            "both the luck of that draw and the clustering by image."
        )
        if self._left_out:
            about += f" Left out, with too few answers in reach of the sample: {counted(len(self._left_out), 'model')}."
        if on_common:
            about += " Ranks go by the questions that models share; the score on common questions is estimated too."
        figures = *([units.COMMON] if on_common else []), ESTIMATED, units.ADJUDICATED
        columns = units.RANK, MODEL, QUESTIONS, *figures
        chart = Chart(tuple(column.key for column in figures), (MODEL.key,))
        return ReportTable(
            "estimated", "Accuracy estimated from rulings", about, columns, rows, chart, self._first_place()
        )

    def every_pair(self) -> ReportTable:
        about = f"Estimated from the sample, on the clean questions that both answered. {self.standings.on_holm}"
        rows = list(map(self.standings.row, self.standings.pairs()))
        return ReportTable("estimated_pairs", "Any two models, estimated from rulings", about, PAIR_COLUMNS, rows)

    def sample(self) -> ReportTable:
        cases = self._estimator.cases if self._estimator.drawn else []
        strata = units.grouped(cases, lambda case: [case.stratum] if case.stratum else [])
        tests: dict[str, Callable[[Case], object]] = {
            "drawn": is_drawn,
            "ruled": lambda case: case.ruled_outcome,
            "overturned": lambda case: case.ruled_outcome is not graders_outcome(case),
        }
        rows = []
        for doubt, label in _DOUBTS.items():
            left = [case for name, held in strata.items() if doubt_of_stratum(name) is doubt for case in held]
            cells: dict[str, Cell] = {"graders": label, "answers": len(left)}
            for key, holds in tests.items():
                left = list(filter(holds, left))
                cells[key] = len(left)
            rows += [ReportRow(cells, list({case.item.id: 1 for case in left}))] if cells["answers"] else []
        about = (
            "What the graders made of the answers when they were drawn, and how often a ruling overturned them. "
            "The same answer from several runs counts once."
        )
        counts = (Column(key, key.capitalize(), Measure.COUNT) for key in ("answers", *tests))
        return ReportTable("sample", "The random sample", about, (Column("graders", "Graders"), *counts), rows)
