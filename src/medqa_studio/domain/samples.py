"""The random sample of cases that people rule, so that their rulings can stand for the rest.

A recorded draw holds the strata as they were, since a later run, grader or ruling must not change a case's chance.
The `audit-size` setting is a draw too: of the undisputed cases only, made afresh on every reading.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import fsum, sqrt

from medqa_studio.domain.disputes import Case, Reason
from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.grades import Outcome
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.settings import Settings

USUAL_SIZE = 200
_KEY_LENGTH = 12
_FEWEST_FOR_A_RUN = 3  # a run that would get fewer of a kind's rulings shares its stratum with others
_LESSER_WEIGHT = 0.25  # of a case outside the paper's main table


class Doubt(StrEnum):
    """How far the graders' verdict on a case can be trusted."""

    UNSURE = "unsure"
    DISPUTED = "disputed"
    ROUTINE = "routine"
    AGREED = "agreed"
    PLAIN = "plain"  # agreed, and a yes, a no, an option or the reference's own words

    @property
    def spread(self) -> float:
        """The standard deviation that is expected of such rulings before any is seen."""
        return {"unsure": 0.5, "disputed": 0.4, "routine": 0.2, "agreed": 0.2, "plain": 0.12}[self.value]


@frozen
class Draw:
    """Cases go by the first letters of their ids, as a large study has very many."""

    number: int
    seed: int
    strata: dict[str, list[str]]  # the unruled cases that no earlier draw had placed, by doubt, verdict and run
    drawn: list[str]  # in the order of drawing, so that any first part of them is a sample too


def graders_outcome(case: Case) -> Outcome:
    """Returns the verdict that would stand without a ruling."""
    return (replace(case, ruling=None) if case.ruling else case).outcome


def doubt_of_stratum(stratum: str) -> Doubt:
    name = stratum.partition("/")[0]
    return Doubt(name) if name in tuple(Doubt) else Doubt.UNSURE


def mark_sample(cases: Collection[Case], draws: Sequence[Draw], settings: Settings) -> None:
    """Gives each case its stratum, and puts the drawn ones in the queue."""
    by_key = {_key(case): case for case in cases} if draws else {}
    # Cases share a stratum only if every draw gave them the same chance, also draws made in two copies.
    for number, draw in enumerate(draws):
        for name, keys in draw.strata.items():
            for case in filter(None, map(by_key.get, keys)):
                case.stratum += f"{name}/{number} "
    audited = []
    if settings.audit_size:
        undisputed = [case for case in cases if case.is_routine or not case.reasons]
        for case in undisputed:
            case.stratum += f"{Doubt.AGREED}/{graders_outcome(case)}/audit"
        audited = _shuffled(undisputed, settings.audit_seed)[: settings.audit_size]
    drawn = [by_key[key] for draw in draws for key in draw.drawn if key in by_key]
    for place, case in enumerate(dict.fromkeys(drawn), 1):
        case.place_in_sample = place
    for case in dict.fromkeys([*drawn, *audited]):
        case.call_for_person(Reason.AUDIT)


def draw_sample(cases: Collection[Case], earlier: Sequence[Draw], size: int, seed: int) -> tuple[Draw, list[Case]]:
    """Draws up to `size` more unruled cases, from cases that `mark_sample` has marked. Returns them with the record."""
    counted = [case for case in cases if not case.item.reference_in_doubt]
    weights, by_key = _weights(counted), {_key(case): case for case in counted}
    strata = [
        (name, [by_key.pop(key) for key in keys if key in by_key])
        for draw in earlier
        for name, keys in draw.strata.items()
    ]
    new = _stratify([case for case in by_key.values() if not case.ruled_outcome], weights, max(size, USUAL_SIZE))
    taken, to_rule = [], list[Case]()
    for case in _in_drawing_order([*strata, *new.items()], weights, seed):
        if len(to_rule) == size:
            break
        # One that was ruled meanwhile is drawn like any other, and costs nothing.
        taken.append(_key(case))
        to_rule += [] if case.ruled_outcome else [case]
    number = max((draw.number for draw in earlier), default=0) + 1
    return Draw(number, seed, {name: sorted(map(_key, members)) for name, members in new.items()}, taken), to_rule


def _key(case: Case) -> str:
    return case.id[:_KEY_LENGTH]


def _shuffled(cases: Iterable[Case], seed: int) -> list[Case]:
    # A larger sample contains the smaller, and neither rulings nor the order of import change who is in it.
    return sorted(cases, key=lambda case: content_id("audit", seed, case.id))


def _doubt(case: Case) -> Doubt:
    if Reason.UNSURE in case.reasons:
        return Doubt.UNSURE
    if case.is_routine:
        return Doubt.ROUTINE
    if any(reason is not Reason.AUDIT for reason in case.reasons):
        return Doubt.DISPUTED
    is_plain = case.item.content.has_one_right_answer or case.verdict_of("exact") is Outcome.CORRECT
    return Doubt.PLAIN if is_plain else Doubt.AGREED


@dataclass(frozen=True, slots=True)
class _Weight:
    squared: float  # the sum over runs of the squared share of its score that the case holds
    owner: str  # its run, or about how many runs share it
    is_lesser: bool


def _weights(cases: Collection[Case]) -> dict[Case, _Weight]:
    runs = {case: Counter(answer.prediction.run for answer in case.answers if answer.is_real) for case in cases}
    lengths = Counter[str]()
    for counts in runs.values():
        lengths.update(counts)
    statuses = {item.id: item.status for item in {case.item.id: case.item for case in cases}.values()}
    main = {Status.VERIFIED} if Status.VERIFIED in statuses.values() else set(Status) - {Status.REJECTED}
    weights = {}
    for case, counts in runs.items():
        is_lesser = bool(case.variant) or statuses[case.item.id] not in main
        squared = fsum((count / lengths[run]) ** 2 for run, count in counts.items())
        owner = next(iter(counts))[:_KEY_LENGTH] if len(counts) == 1 else f"shared-{len(counts).bit_length()}"
        weights[case] = _Weight(squared * _LESSER_WEIGHT ** (2 * is_lesser), owner, is_lesser)
    return weights


def _need(name: str, members: Collection[Case], weights: Mapping[Case, _Weight]) -> float:
    """Returns a number to which a stratum's rulings should be proportional: Neyman's allocation."""
    return doubt_of_stratum(name).spread * sqrt(len(members) * fsum(weights[case].squared for case in members))


def _stratify(cases: Iterable[Case], weights: Mapping[Case, _Weight], size: int) -> dict[str, list[Case]]:
    fine = defaultdict(list)
    for case in cases:
        weight = weights[case]
        fine[f"{_doubt(case)}/{case.outcome}/{'lesser' if weight.is_lesser else 'main'}/{weight.owner}"].append(case)
    needs = {name: _need(name, members, weights) for name, members in fine.items()}
    least, strata = _FEWEST_FOR_A_RUN * fsum(needs.values()) / size, defaultdict[str, list[Case]](list)
    for name in sorted(fine):
        strata[name if needs[name] >= least else f"{name.rpartition('/')[0]}/others"] += fine[name]
    return dict(strata)


def _in_drawing_order(
    strata: Sequence[tuple[str, list[Case]]], weights: Mapping[Case, _Weight], seed: int
) -> Iterator[Case]:
    """Yields the cases not yet drawn, each from the stratum in which one more ruling helps most."""

    def turns(name: str, members: list[Case]) -> Iterator[tuple[float, str, Case]]:
        waiting, need = [case for case in members if Reason.AUDIT not in case.reasons], _need(name, members, weights)
        for held, case in enumerate(_shuffled(waiting, seed), len(members) - len(waiting)):
            yield (held + 0.5) / need, case.id, case

    return (case for *_, case in heapq.merge(*(turns(*stratum) for stratum in strata)))
