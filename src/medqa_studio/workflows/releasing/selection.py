"""Which items and variants of a split leave, and which are held back."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from medqa_studio.degradations import catalogue
from medqa_studio.domain.items import Item, ItemFilter
from medqa_studio.domain.releases import ReleaseRow
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.variants import LEVELS, PlannedType, Variant
from medqa_studio.store import Store
from medqa_studio.workflows.checks.answerable_without_image import answerable_without_image
from medqa_studio.workflows.sources import Source, Sources


@dataclass(frozen=True)
class Selection:
    split: str
    leaving: list[Item]
    variants: list[tuple[Variant, bool]]  # each with whether its readers found it answerable
    held_back: dict[str, list[Item]]  # by reason
    plans: list[PlannedType]  # of the leaving items, kept or not
    sources: dict[str, Source]  # of the leaving items, by id
    variants_held_back: dict[str, int]  # by reason

    def rows(self) -> list[ReleaseRow]:
        items = {item.id: item for item in self.leaving}
        categories = {kind.id: kind.category.value for kind in catalogue()}
        rows = [ReleaseRow.of(item, self._public_id(item)) for item in self.leaving]
        for variant, answerable in self.variants:
            item, category = items[variant.item], categories.get(variant.recipe.type)
            rows.append(ReleaseRow.of(item, self._public_id(item), variant, answerable, category))
        return rows

    def _public_id(self, item: Item) -> str | None:
        return self.sources[item.source].public_id(item)


def select(store: Store, sources: Sources, split: str) -> Selection:
    leaving, held_back = [], defaultdict(list)
    for item in store.items.load(store.index.find(ItemFilter(split=split))):
        if item.status is Status.VERIFIED and not item.is_draft:
            leaving.append(item)
        else:
            held_back["without an answer" if item.is_draft else item.status.value].append(item)
    if store.items.settings().needs_image and (guessable := set(answerable_without_image(store, leaving))):
        held_back["answerable without the picture"] = [item for item in leaving if item.id in guessable]
        leaving = [item for item in leaving if item.id not in guessable]
    plans = [plan for of_item in store.variants.plans(leaving).values() for plan in of_item]
    used = {source: sources.get(source) for source in sorted({item.source for item in leaving})}
    variants = _kept_variants(store, plans)
    return Selection(
        split, leaving, variants, dict(held_back), plans, used, _variants_held_back(store, plans, held_back)
    )


def _variants_held_back(store: Store, plans: Sequence[PlannedType], items: Mapping[str, list[Item]]) -> dict[str, int]:
    why = [_why_not_kept(plan) for plan in plans if not plan.is_kept]
    for reason, held in items.items():
        state = "in conflict" if reason == Status.CONFLICT else reason
        why += [f"the item is {state}"] * sum(map(len, store.variants.plans(held).values()))
    return {reason: count * len(LEVELS) for reason, count in sorted(Counter(why).items())}


def _why_not_kept(plan: PlannedType) -> str:
    if plan.dropped:
        return f"dropped as {plan.dropped.replace('-', ' ')}"
    return "judged by too few readers" if plan.reviews else "not judged for the item as it now is"


def _kept_variants(store: Store, plans: Sequence[PlannedType]) -> list[tuple[Variant, bool]]:
    kept = {id_: plan for plan in plans if plan.is_kept for id_ in plan.judged}
    variants = store.variants.load(kept)
    return [(variants[id_], plan.is_answerable(variants[id_].recipe.level)) for id_, plan in kept.items()]
