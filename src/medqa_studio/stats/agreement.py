"""How far readers, or a grader and the rulings, agree. Verdicts are labels with no order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import product
from math import fsum, sqrt
from typing import TypeAlias

from medqa_studio.domain.report_figures import Estimate
from medqa_studio.stats.student import critical_t

# How many items got each run of verdicts. There are few such runs, however many items there are.
Patterns: TypeAlias = Mapping[tuple[Hashable, ...], float]
# For each item, the verdicts that it was given. Items with fewer than two are left out.
Units: TypeAlias = Iterable[Sequence[Hashable]] | Patterns
Coefficient: TypeAlias = Callable[[Units], float | None]

_MADE_UP_ITEMS = 2.0
_NUDGE = 1e-4


def cohen_kappa(pairs: Units) -> float | None:
    """Returns Cohen's kappa. The first verdict of every pair is the same side's."""
    if not (patterns := _patterns(pairs)):
        return None
    firsts, seconds = (_shares(([unit[side]], count) for unit, count in patterns.items()) for side in (0, 1))
    return _beyond_chance(_observed(patterns), fsum(share * seconds.get(said, 0) for said, share in firsts.items()))


def raw_agreement(units: Units) -> float | None:
    """Returns the share of an item's pairs of readers that agree, averaged over the items."""
    patterns = _patterns(units)
    return _observed(patterns) if patterns else None


def fleiss_kappa(units: Units) -> float | None:
    if not (patterns := _patterns(units)):
        return None
    return _beyond_chance(_observed(patterns), fsum(share**2 for share in _prevalences(patterns)))


def gwet_ac1(units: Units) -> float | None:
    if not (patterns := _patterns(units)):
        return None
    shares = _prevalences(patterns)
    # Readers who only ever accepted still had two verdicts to choose from.
    chance = fsum(share * (1 - share) for share in shares) / max(len(shares) - 1, 1)
    return _beyond_chance(_observed(patterns), chance)


def krippendorff_alpha(units: Units) -> float | None:
    by_verdicts = {unit: count * len(unit) for unit, count in _patterns(units).items()}
    if not by_verdicts:
        return None
    total = fsum(by_verdicts.values())
    chance = fsum(share * (share * total - 1) for share in _prevalences(by_verdicts)) / (total - 1)
    return _beyond_chance(_observed(by_verdicts), chance)


def with_interval(coefficient: Coefficient, units: Units) -> Estimate | None:
    """Adds an interval by the delta method over items. The work grows with the square of the distinct units."""
    patterns = _patterns(units)
    if (value := coefficient(patterns)) is None:
        return None
    n, lowest = round(fsum(patterns.values())), min(value, 0.0 if coefficient is raw_agreement else -1.0)
    padded = _padded(patterns)
    centre = coefficient(padded)
    if n == 1 or centre is None:
        return Estimate(value, lowest, 1.0, n)
    variance = fsum(
        count * (((coefficient({**padded, unit: count + _NUDGE}) or 0) - centre) / _NUDGE) ** 2
        for unit, count in padded.items()
    )
    reach = critical_t(n - 1) * sqrt(variance * n / (n - 1))
    return Estimate(value, max(lowest, min(value, centre - reach)), min(1.0, max(value, centre + reach)), n)


def _padded(patterns: Patterns) -> Patterns:
    """Adds made-up items for every pair of verdicts, or a few items in full agreement would seem certain."""
    verdicts = list(dict.fromkeys(verdict for unit in patterns for verdict in unit))
    if len(verdicts) == 1:
        verdicts.append(object())
    padded = defaultdict(float, patterns)
    for pair in product(verdicts, repeat=2):
        padded[pair] += _MADE_UP_ITEMS / len(verdicts) ** 2
    return padded


def _patterns(units: Units) -> Patterns:
    counts: Patterns = units if isinstance(units, Mapping) else Counter(map(tuple, units))
    return {unit: count for unit, count in counts.items() if len(unit) > 1}


def _observed(patterns: Patterns) -> float:
    def agreeing(unit: tuple[Hashable, ...]) -> float:
        return sum(unit.count(verdict) - 1 for verdict in unit) / (len(unit) * (len(unit) - 1))

    return fsum(count * agreeing(unit) for unit, count in patterns.items()) / fsum(patterns.values())


def _prevalences(patterns: Patterns) -> list[float]:
    """Returns each verdict's share, with every item weighing the same however many read it."""
    return list(_shares(patterns.items()).values())


def _shares(counted: Iterable[tuple[Sequence[Hashable], float]]) -> dict[Hashable, float]:
    weights = defaultdict(list)
    for verdicts, count in counted:
        for verdict in verdicts:
            weights[verdict].append(count / len(verdicts))
    total = fsum(weight for held in weights.values() for weight in held)
    return {verdict: fsum(held) / total for verdict, held in weights.items()}


def _beyond_chance(observed: float, chance: float) -> float | None:
    return (observed - chance) / (1 - chance) if chance < 1 else None
