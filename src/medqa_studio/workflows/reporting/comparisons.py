"""Every model against every other on the clean questions that both answered, and the ranks that follow."""

from collections import UserList
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from medqa_studio.domain.report import Column, ReportRow, ReportTable
from medqa_studio.domain.report_figures import Cell, Comparison, Estimate, Measure
from medqa_studio.domain.text import counted
from medqa_studio.stats.accuracy import paired_test
from medqa_studio.stats.ranking import holm, ranks
from medqa_studio.stats.sampling import Floats, Numbers
from medqa_studio.stats.student import ALPHA
from medqa_studio.workflows.reporting import units
from medqa_studio.workflows.reporting.units import MODEL, Score, ScoredRun, Unit

PAIR_COLUMNS = (
    MODEL,
    Column("next", "Against"),
    Column("common", "In common", Measure.COUNT),
    Column("lead", "Lead, in points", Measure.DIFFERENCE),
    Column("p_holm", "p by Holm", Measure.P_VALUE),
    Column("finding", "Finding"),
)


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    lead: Comparison | None  # None if they have no question in common
    p_holm: float = 1.0

    def led_by(self, name: str) -> "Pair":
        if name == self.first:
            return self
        lead = self.lead and Comparison(
            0 - self.lead.difference, -self.lead.high, -self.lead.low, self.lead.p, self.lead.n
        )
        return Pair(name, self.first, lead, self.p_holm)

    @property
    def finding(self) -> str:
        if self.lead is None:
            return "Nothing in common"
        if self.lead.p >= ALPHA:
            return "Too close to call"
        return ("Ahead" if self.lead.difference > 0 else "Behind") + ", but not by Holm" * (self.p_holm >= ALPHA)


class _SharedItems(UserList[str]):
    """The items behind a pair, listed only when they are opened: forty models make 780 pairs."""

    def __init__(self, find: Callable[[], list[str]]) -> None:
        self._find = find

    @cached_property
    def data(self) -> list[str]:  # type: ignore[override]
        return self._find()


class Contest:
    """The runs that saw the real pictures, each with the questions that it is ranked on."""

    def __init__(self, runs: Sequence[ScoredRun]) -> None:
        self.is_on_clean = any(run.clean for run in runs)
        self.entries = {run.name: found for run in runs if (found := run.clean if self.is_on_clean else run.counted)}
        self._numbers = {name: np.array([unit.number for unit in held]) for name, held in self.entries.items()}
        self.images: Numbers = np.zeros(max((held.max() + 1 for held in self._numbers.values()), default=0), np.intp)
        for name, held in self.entries.items():
            self.images[self._numbers[name]] = [unit.image for unit in held]

    def by_question(self, name: str, score: Score) -> Floats:
        """Returns a run's scores under the questions' numbers, with NaN where it has none."""
        scores = np.full(len(self.images), np.nan)
        scores[self._numbers[name]] = np.array(list(map(score, self.entries[name])), np.float64)
        return scores

    def test(self, gaps: Floats) -> Comparison | None:
        shared = ~np.isnan(gaps)
        return paired_test(gaps[shared], self.images[shared])

    def ranks_by(self, score: Score) -> dict[str, int]:
        """Returns no ranks unless every run has such a score."""
        scores = {name: self.by_question(name, score) for name in self.entries}
        if any(np.isnan(held).all() for held in scores.values()):
            return {}

        def lead(first: str, second: str) -> Comparison | None:
            gaps = scores[first] - scores[second]
            gaps = gaps[~np.isnan(gaps)]
            return Comparison(float(gaps.mean()), -1, 1, 1, len(gaps)) if len(gaps) else None

        return Standings(self, list(scores), lead).ranks

    def shared_items(self, pair: Pair) -> Sequence[str]:
        def find() -> list[str]:
            theirs = set(self._numbers[pair.second].tolist())
            return units.item_ids(unit for unit in self.entries[pair.first] if unit.number in theirs)

        return _SharedItems(find)

    def common(self, names: Collection[str]) -> set[int]:
        """Returns the numbers of the questions that each of these runs answered."""
        counts = np.bincount(np.concatenate([np.zeros(0, np.intp), *(self._numbers[name] for name in names)]))
        return set(np.flatnonzero(counts == len(names)).tolist())

    def is_even(self, names: Collection[str]) -> bool:
        shared = len(self.common(names))
        return all(len(self.entries[name]) == shared for name in names)

    def on_common(
        self, order: Sequence[str], score: Callable[[list[units.Unit]], Estimate | None]
    ) -> dict[str, Estimate | None]:
        """Returns the scores on the questions that all in `order` answered, if those explain an uneven order."""
        if self.is_even(order) or not (common := self.common(order)):
            return {}
        found = {name: score([unit for unit in self.entries[name] if unit.number in common]) for name in order}
        values = [estimate.value for estimate in found.values() if estimate]
        return found if values and all(upper >= lower for upper, lower in pairwise(values)) else {}


class Standings:
    """The outcome of a contest by one kind of score."""

    def __init__(self, contest: Contest, names: Sequence[str], lead: Callable[[str, str], Comparison | None]) -> None:
        self._contest = contest
        pairs = [Pair(first, second, lead(first, second)) for first, second in combinations(sorted(names), 2)]
        tested = [(pair, pair.lead) for pair in pairs if pair.lead]
        adjusted = zip(tested, holm([found.p for _, found in tested]), strict=True)
        pairs += [replace(pair, p_holm=p) for (pair, _), p in adjusted]
        self._pairs = {frozenset((pair.first, pair.second)): pair for pair in pairs}
        # A short run must not decide the order of two long ones, nor a slight lead outweigh a proven one.
        tested.sort(key=lambda each: (each[1].p >= ALPHA, -each[1].n, -abs(each[1].difference)))
        places = {name: place for place, name in enumerate(names)}
        found = ranks(len(names), ((places[p.first], places[p.second], lead.difference) for p, lead in tested))
        met = {name for pair, _ in tested for name in (pair.first, pair.second)}
        self.ranks = {name: rank for name, rank in zip(names, found, strict=True) if name in met or len(names) == 1}
        self.order = sorted(names, key=lambda name: (self.ranks.get(name, len(names) + 1), name))
        self.tests = len(tested)

    def pair(self, first: str, second: str) -> Pair:
        return self._pairs[frozenset((first, second))].led_by(first)

    def pairs(self) -> list[Pair]:
        return [self.pair(*names) for names in combinations(self.order, 2)]

    def row(self, pair: Pair, remark: str = "") -> ReportRow:
        cells: dict[str, Cell] = {"model": pair.first, "next": pair.second, "finding": pair.finding + remark}
        cells |= {"common": pair.lead.n if pair.lead else 0, "lead": pair.lead, "p_holm": pair.lead and pair.p_holm}
        return ReportRow(cells, self._contest.shared_items(pair))

    @property
    def on_holm(self) -> str:
        return (
            "The test is paired and clustered by image. The interval and its p are for that pair alone; "
            f"Holm's p allows for testing {counted(self.tests, 'pair')}."
        )


class Adjudicated(Standings):
    def __init__(self, contest: Contest) -> None:
        scores = {name: contest.by_question(name, lambda unit: unit.adjudicated) for name in contest.entries}
        self._disputes = {name: contest.by_question(name, _open_disputes) for name in contest.entries}
        super().__init__(contest, list(scores), lambda first, second: contest.test(scores[first] - scores[second]))

    def neighbours(self) -> ReportTable:
        rows = [self._row(self.pair(*names)) for names in _neighbours(self.order, self._disputes)]
        about = (
            "Each model against the next, and against the next that was asked the same questions, as adjudicated, "
            f"on the clean questions that both answered. {self.on_holm}"
        )
        return ReportTable("neighbours", "Is each lead real?", about, PAIR_COLUMNS, rows)

    def every_pair(self) -> ReportTable:
        about = f"As adjudicated, on the clean questions that both answered. {self.on_holm}"
        return ReportTable("pairs", "Any two models", about, PAIR_COLUMNS, list(map(self._row, self.pairs())))

    def cautions(self) -> Iterator[str]:
        for pair in self.pairs():
            if pair.lead and pair.lead.difference < -1e-9:
                yield (
                    f"{pair.first} ranks above {pair.second}, though it is behind on the "
                    f"{counted(pair.lead.n, 'question')} that they share: surer comparisons outweigh that one."
                )

    def _row(self, pair: Pair) -> ReportRow:
        may_move = (np.abs(self._disputes[pair.first] - self._disputes[pair.second]) > 0).any()
        return self.row(pair, ", with disputes open" if may_move else "")


def _open_disputes(unit: Unit) -> float:
    """Returns a number that is the same for two units with the same open disputes."""
    if unit.lowest == unit.highest:
        return 0
    return sum(int(answer.case.id[:10], 16) for answer in unit.answers if answer.case.needs_person)


def _neighbours(order: Sequence[str], by_question: Mapping[str, Floats]) -> Iterator[tuple[str, str]]:
    # A short run that ranks between two full ones must not keep those from being compared.
    asked = [np.isnan(by_question[name]).tobytes() for name in order]
    for place, upper in enumerate(order[:-1]):
        alike = next((later for later in range(place + 1, len(order)) if asked[later] == asked[place]), place + 1)
        yield from ((upper, order[lower]) for lower in sorted({place + 1, alike}))
