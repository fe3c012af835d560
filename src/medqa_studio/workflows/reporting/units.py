"""Each run's answers, folded into one set of scores for each thing that was asked."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import attrgetter
from statistics import fmean
from sys import intern
from typing import TypeAlias, TypeVar

import numpy as np

from medqa_studio.domain.disputes import Answer, Case
from medqa_studio.domain.grades import Outcome
from medqa_studio.domain.items import Content, Item, Kind
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.report import Column
from medqa_studio.domain.report_figures import Bounds, Comparison, Estimate, Measure
from medqa_studio.domain.runs import Prediction, Run
from medqa_studio.domain.text import is_yes_or_no
from medqa_studio.grading import exact
from medqa_studio.stats import reducers
from medqa_studio.stats.accuracy import clustered_mean, paired_test
from medqa_studio.stats.sampling import Floats, Numbers
from medqa_studio.workflows.runs.graded_answers import GradedAnswers

Member = TypeVar("Member")
Key = TypeVar("Key", bound=Hashable)

RANK = Column("rank", "Rank", Measure.COUNT)
MODEL = Column("model", "Model")
QUESTIONS = Column("questions", "Questions", Measure.COUNT)
ADJUDICATED = Column("adjudicated", "Adjudicated", Measure.RATE)
CLEAN = Column("clean", "Clean pictures", Measure.RATE)
COMMON = Column("common", "On common questions", Measure.RATE)
BOUNDS = Column("bounds", "Open disputes allow", Measure.BOUNDS)
EXACT = Column("exact", "Exact match", Measure.RATE)
IMPORTED = Column("imported", "As imported", Measure.RATE)
_MOST_NAMED = 3


@dataclass(slots=True)
class Unit:
    """One item, or one variant of it, over all of a run's epochs. A score is None where it does not count."""

    item: Item
    item_id: str
    variant: str
    answers: Sequence[Answer]
    form: str
    number: int  # the same in every run
    image: int  # the number of its cluster
    imported: float | None
    exact: float
    adjudicated: float | None = None
    strict: float | None = None  # a partial answer counts for nothing
    lowest: float = 0.0  # if every open dispute were ruled incorrect
    highest: float = 0.0


Score: TypeAlias = Callable[[Unit], float | None]
_ADJUDICATED: Score = attrgetter("adjudicated")


@dataclass(frozen=True)
class ScoredRun:
    run: Run
    name: str  # the model's, numbered if several runs share it
    units: Sequence[Unit]
    outdated: Sequence[Prediction]  # answers to a question or a picture that has changed since

    @cached_property
    def counted(self) -> list[Unit]:
        """The units that have an adjudicated score."""
        return [unit for unit in self.units if unit.adjudicated is not None]

    @cached_property
    def clean(self) -> list[Unit]:
        return [unit for unit in self.counted if not unit.variant]

    def within(self, items: Collection[str], variants: Collection[str] | None = None) -> "ScoredRun":
        kept = [u for u in self.units if u.item_id in items and (variants is None or u.variant in variants)]
        outdated = [p for p in self.outdated if p.item in items and (variants is None or p.variant in variants)]
        return replace(self, units=kept, outdated=outdated)

    def joined(self, other: "ScoredRun") -> "ScoredRun":
        return replace(self, units=[*self.units, *other.units], outdated=[*self.outdated, *other.outdated])


class Scorer:
    """Scores runs, giving a question and an image the same number in all of them."""

    def __init__(self) -> None:
        self._questions: dict[tuple[str, str], int] = {}
        self._images: dict[str, int] = {}

    def score(self, graded: GradedAnswers, progress: Progress) -> list[ScoredRun]:
        names, scored = _distinct_names([run.title for run in graded.runs]), list[ScoredRun]()
        # Runs share their items and most of their cases, so each is worked out once.
        items = {answer.item.id: answer.item for answers in graded.answers.values() for answer in answers}
        forms = {item_id: _form_of(item.content) for item_id, item in items.items()}
        images = {id_: self._images.setdefault(image_of(item), len(self._images)) for id_, item in items.items()}
        scores_of = cache(_scores_of)
        for run, name in zip(graded.runs, names, strict=True):
            progress("Scoring the runs", len(scored), len(names))
            reduce, units = reducers.find_reducer(run.reducer) or reducers.mean, []
            for key, answers in grouped(graded.answers[run.id], lambda answer: [answer.unit]).items():
                if len(answers) == 1:
                    scores = scores_of(answers[0].case)
                else:
                    answers.sort(key=lambda answer: answer.prediction.epoch)
                    scores = tuple(map(fmean, zip(*(scores_of(answer.case) for answer in answers), strict=True)))
                item, number = answers[0].item, self._questions.setdefault(key, len(self._questions))
                imported = reduce([answer.prediction.score for answer in answers])
                asked = item, intern(item.id), key[1], answers, forms[item.id], number, images[item.id]
                units.append(Unit(*asked, imported, *(scores[:1] if item.reference_in_doubt else scores)))
            asked_again = {(unit.item_id, unit.variant) for unit in units} if graded.outdated[run.id] else ()
            outdated = [one for one in graded.outdated[run.id] if (one.item, one.variant) not in asked_again]
            scored.append(ScoredRun(run, name, units, outdated))
        return scored


class ScoreColumns:
    """The columns of a table of accuracy. Where runs answered degraded pictures too, the clean score leads."""

    def __init__(self, runs: Sequence[ScoredRun]) -> None:
        is_mixed = any(run.clean for run in runs) and any(unit.variant for run in runs for unit in run.units)
        self.main, self.bounds = (CLEAN, "") if is_mixed else (ADJUDICATED, BOUNDS.key)

    def with_(self, *more: Column) -> tuple[Column, ...]:
        return *dict.fromkeys((self.main, ADJUDICATED)), *more, BOUNDS, EXACT, IMPORTED


def _form_of(content: Content) -> str:
    return "choice" if content.kind is Kind.CHOICE else "closed" if is_yes_or_no(content.answer) else "open"


def image_of(item: Item) -> str:
    """Returns the cluster that the item belongs to."""
    return item.content.views[0].image


def accuracy(units: Iterable[Unit], score: Score = _ADJUDICATED) -> Estimate | None:
    held = list(units)
    return _clustered(_values(held, score), _images(held))


def bounds(units: Sequence[Unit]) -> Bounds | None:
    """Returns None unless a dispute is open."""
    counted = [unit for unit in units if unit.adjudicated is not None]
    lowest, highest = ([*map(attrgetter(end), counted)] for end in ("lowest", "highest"))
    return None if lowest == highest else Bounds(fmean(lowest), fmean(highest))


def difference(pairs: Sequence[tuple[Unit, Unit]]) -> Comparison | None:
    """Returns the first's adjudicated score minus the second's. Both must have one."""
    gaps = [(first.adjudicated or 0) - (second.adjudicated or 0) for first, second in pairs]
    return paired_test(gaps, [first.image for first, _ in pairs])


def scores(units: Sequence[Unit]) -> dict[str, int | Estimate | Bounds | None]:
    """Returns the cells that every table of accuracy has."""
    images, clean = _images(units), [unit for unit in units if not unit.variant]
    adjudicated = _clustered(_values(units, _ADJUDICATED), images)
    return {
        QUESTIONS.key: len(units),
        ADJUDICATED.key: adjudicated,
        CLEAN.key: adjudicated if len(clean) == len(units) else accuracy(clean),
        BOUNDS.key: bounds(units),
        EXACT.key: _clustered(_values(units, attrgetter("exact")), images),
        IMPORTED.key: _clustered(_values(units, attrgetter("imported")), images),
    }


def item_ids(units: Iterable[Unit]) -> list[str]:
    return list(dict.fromkeys(map(attrgetter("item_id"), units)))


def grouped(members: Iterable[Member], keys: Callable[[Member], Iterable[Key]]) -> dict[Key, list[Member]]:
    """Groups members by their keys. A member may be in several groups, or in none."""
    groups = defaultdict(list)
    for member in members:
        for key in keys(member):
            groups[key].append(member)
    return dict(groups)


def largest_first(groups: Mapping[str, list[Member]]) -> list[tuple[str, list[Member]]]:
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def listed(names: Sequence[str]) -> str:
    """Returns the first few names, and how many more there are."""
    more = len(names) - _MOST_NAMED
    return ", ".join(names) if more < 2 else f"{', '.join(names[:_MOST_NAMED])} and {more} more"


def mean(epochs: Sequence[float]) -> float:
    return epochs[0] if len(epochs) == 1 else fmean(epochs)


def _values(units: Sequence[Unit], score: Score) -> Floats:
    return np.array(list(map(score, units)), np.float64)  # None becomes NaN


def _images(units: Sequence[Unit]) -> Numbers:
    return np.fromiter(map(attrgetter("image"), units), np.intp, len(units))


def _clustered(values: Floats, images: Numbers) -> Estimate | None:
    scored = ~np.isnan(values)
    return clustered_mean(values[scored], images[scored])


def _scores_of(case: Case) -> tuple[float, ...]:
    """Returns a unit's scores, from `exact` to `highest`."""
    score, matches = case.score, case.verdict_of(exact.GRADER) is Outcome.CORRECT
    return float(matches), score, float(score == 1), *((0.0, 1.0) if case.needs_person else (score, score))


def _distinct_names(models: Sequence[str]) -> list[str]:
    uses, names = Counter(models), list[str]()
    for model in models:
        name, number = model, 0
        while name in names or uses[name] > (name == model):
            number += 1
            name = f"{model} (run {number})"
        names.append(name)
    return names
