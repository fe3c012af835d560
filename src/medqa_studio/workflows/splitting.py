"""The seeded split: balanced by category and modality, with all that is related kept together."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import TEST, Item, ItemFilter, split_name
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.domain.text import counted
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.blinding import images_of
from medqa_studio.workflows.checks.leaks.inseparable import inseparable_groups
from medqa_studio.workflows.library import EVERYTHING

DEFAULT_SHARES: Mapping[str, float] = {TEST: 20, "validation": 10, "train": 70}
_ALL = "all"  # the stratum that every item is in
_WEIGHT_OF_ALL = 4
_TRIES = 20_000  # a small project gets more rounds
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 30


@dataclass(frozen=True)
class SplitCounts:
    """Without rejected items."""

    items: int
    images: int
    categories: Counter[Tag]
    modalities: Counter[Modality]


@dataclass(frozen=True)
class SplitPlan:
    seed: int
    splits: Mapping[str, str]  # by item
    counts: Mapping[str, SplitCounts]  # by split
    moved: int
    groups: int
    largest_group: int  # in items
    warnings: tuple[str, ...]
    basis: str  # a checksum of the items that it was made from


class Splitting(Workflow):
    def preview(
        self,
        shares: Mapping[str, float] = DEFAULT_SHARES,
        seed: int = 0,
        wanted: ItemFilter = EVERYTHING,
        progress: Progress = silent,
    ) -> SplitPlan:
        """Plans a split with `shares` as weights. A wanted item follows any related one that is not wanted."""
        fractions, everything = _fractions(shares), self._everything()
        chosen = set(self._store.index.find(wanted))
        if not chosen:
            raise StudioError(f"{self._store.file.path}: there are no items to split")
        groups, pins, tied, torn = [], [], 0, 0
        for group in inseparable_groups(self._store, everything, progress):
            if members := [item for item in group if item.id in chosen]:
                held = Counter(item.split for item in _kept(group) if item.split and item.id not in chosen)
                groups.append(members)
                pins.append(max(sorted(held), key=held.__getitem__, default=""))
                tied += len(members) * bool(held)
                torn += len(held) > 1
        dealt = _deal([_strata(group) for group in groups], pins, fractions, seed)
        splits = {item.id: name for group, name in zip(groups, dealt, strict=True) for item in group}
        items = [item for group in groups for item in group]
        names = dict.fromkeys([*fractions, *dealt])
        counts = {name: _counts([item for item in _kept(items) if splits[item.id] == name]) for name in names}
        moved = sum(item.split != splits[item.id] for item in items)
        warnings = _warnings(counts, fractions, tied, torn)
        return SplitPlan(seed, splits, counts, moved, len(groups), max(map(len, groups)), warnings, _basis(everything))

    def apply(self, plan: SplitPlan) -> None:
        summary = f"split {counted(len(plan.splits), 'item')} with seed {plan.seed}"
        with self._act(ActionKind.ORGANISE, summary) as action:
            if _basis(self._everything()) != plan.basis:
                raise StudioError("The items have changed since this split was previewed. Please preview it again.")
            for item_id, name in plan.splits.items():
                action.decide(Topic.SPLIT, item_id, name)

    def _everything(self) -> list[Item]:
        # By id, so that the order of import does not change the split.
        return list(self._store.items.load(sorted(self._store.index.find(EVERYTHING))))


def _fractions(shares: Mapping[str, float]) -> dict[str, float]:
    named = {split_name(name): share for name, share in shares.items()}
    if "" in named or len(named) < len(shares):
        raise StudioError("Each share needs a split's name of its own.")
    total = sum(named.values())
    if not (0 < total < math.inf and min(named.values()) >= 0):
        raise StudioError("Shares must be numbers of 0 or more, and one must be above 0.")
    return {name: share / total for name, share in named.items() if share / total > 0}


def _basis(items: Sequence[Item]) -> str:
    return content_id([(item.revision.id, item.split, item.original) for item in items])


def _kept(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.status is not Status.REJECTED]


def _counts(items: Sequence[Item]) -> SplitCounts:
    categories = Counter(tag for item in items for tag in item.tags if tag.facet is Facet.CATEGORY)
    return SplitCounts(len(items), len(images_of(items)), categories, Counter(item.modality for item in items))


def _strata(group: Sequence[Item]) -> Counter[Hashable]:
    counts, strata = _counts(_kept(group)), Counter[Hashable]()
    for part in ([_ALL] * counts.items, counts.categories.elements(), counts.modalities.elements()):
        strata.update(part)
    return strata


def _deal(
    groups: Sequence[Counter[Hashable]], pins: Sequence[str], fractions: Mapping[str, float], seed: int
) -> list[str]:
    """Deals at random, then moves or swaps groups whenever that brings the strata nearer their shares."""
    draw, names = random.Random(f"split/{seed}"), sorted(fractions)
    dealt = [pin or draw.choices(names, [fractions[name] for name in names])[0] for pin in pins]
    balance = _Balance(fractions, groups, dealt)
    free = [place for place, pin in enumerate(pins) if not pin]
    for _ in range(min(_MOST_ROUNDS, max(_FEWEST_ROUNDS, _TRIES // len(groups)))):
        for place in draw.sample(free, len(free)):
            for name in names:
                if balance.move_if_better(groups[place], dealt[place], name):
                    dealt[place] = name
            other = draw.choice(free)
            difference = groups[place].copy()
            difference.subtract(groups[other])
            if balance.move_if_better(difference, dealt[place], dealt[other]):
                dealt[place], dealt[other] = dealt[other], dealt[place]
    return dealt


class _Balance:
    """How much of each stratum each split holds, judged by chi-squared."""

    def __init__(
        self, fractions: Mapping[str, float], groups: Sequence[Counter[Hashable]], dealt: Sequence[str]
    ) -> None:
        self._fractions = fractions
        self._totals = Counter[Hashable]()
        self._held = defaultdict[str, Counter[Hashable]](Counter)
        for strata, name in zip(groups, dealt, strict=True):
            self._totals.update(strata)
            self._held[name].update(strata)

    def move_if_better(self, strata: Counter[Hashable], source: str, target: str) -> bool:
        # Before all else, no split stays empty while another can spare a group.
        if source == target:
            return False
        sizes, moving = (self._held[source][_ALL], self._held[target][_ALL]), strata[_ALL]
        emptied = (sizes[0] - moving, sizes[1] + moving).count(0) - sizes.count(0)
        is_better = (emptied, self._change(strata, source, -1) + self._change(strata, target, 1)) < (0, -1e-9)
        if is_better:
            self._held[source].subtract(strata)
            self._held[target].update(strata)
        return is_better

    def _change(self, strata: Counter[Hashable], name: str, sign: int) -> float:
        held = self._held[name]
        terms = (
            (2 * sign * held[stratum] + count)
            * count
            / self._totals[stratum]
            * (_WEIGHT_OF_ALL if stratum == _ALL else 1)
            for stratum, count in strata.items()
        )
        return math.fsum(terms) / self._fractions[name]


def _warnings(
    counts: Mapping[str, SplitCounts], fractions: Mapping[str, float], tied: int, torn: int
) -> tuple[str, ...]:
    total = sum(count.items for count in counts.values())
    warnings = [
        f"{name} gets {counts[name].items / total:.0%}, not {share:.0%}, since related items stay together."
        for name, share in fractions.items()
        if total and abs(counts[name].items / total - share) > min(0.05, share / 2)
    ]
    if tied:
        warnings.append(f"{counted(tied, 'item')} must follow related items that were not chosen.")
    if torn:
        warnings.append(f"{counted(torn, 'group')} will still lie in two splits, through items that were not chosen.")
    return tuple(warnings)
