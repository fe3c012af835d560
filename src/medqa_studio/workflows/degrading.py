"""Planning degradations for items, and judging them."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from medqa_studio.degradations import Basis, Category, DegradationType, catalogue, find_type
from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import Item, ItemFilter
from medqa_studio.domain.text import counted
from medqa_studio.domain.variants import (
    LEVELS,
    ON_PICTURE,
    ON_SOURCE,
    DropReason,
    Plan,
    PlannedType,
    Recipe,
    Variant,
    VariantReview,
)
from medqa_studio.domain.views import View
from medqa_studio.imaging.codec import Picture
from medqa_studio.store.history.topics import STUDY, Topic
from medqa_studio.store.tables.variants import Encoded as Encoded
from medqa_studio.store.tables.variants import variant_review_scope
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.pictures import modalities_of

MOST_TYPES_AN_ITEM = 3


@dataclass(frozen=True)
class PlanSummary:
    types: Counter[str]  # newly planned, by id
    items: int
    planned_before: int
    unsuited: int  # items that none of the chosen types suits
    unknown: int  # of the items that had no plan, those whose modality is unknown

    def __str__(self) -> str:
        sentences = [
            f"Planned {counted(self.types.total() * len(LEVELS), 'variant')} for {counted(self.items, 'item')}."
        ]
        if self.planned_before:
            sentences.append(f"Kept the plans of {counted(self.planned_before, 'item')}.")
        if self.unsuited:
            sentences.append(f"No chosen type suits the modality of {counted(self.unsuited, 'item')}.")
        if self.unknown:
            sentences.append(
                f"The modality of {counted(self.unknown, 'item')} is unknown, so only the general types suit them."
            )
        return " ".join(sentences)


@dataclass(frozen=True)
class Prospect:
    """What a plan for some items would start from."""

    modalities: Mapping[Modality, int]  # items, by each that occurs
    planned: int  # items that have a plan, and would keep it


@dataclass(frozen=True)
class TypeTally:
    planned: int
    judged: int
    dropped: int
    reasons: Counter[DropReason]


@dataclass(frozen=True)
class Judgement:
    """A reader's word on one type, with the variants and pictures that were on screen, by level."""

    variants: Sequence[Variant]
    pictures: Sequence[Sequence[Picture | Encoded]]
    answerable: tuple[bool, ...]
    dropped: DropReason | None = None


class Degrading(Workflow):
    def recipe(self, type_id: str, level: int, seed: int, modality: Modality, views: Sequence[View] = ()) -> Recipe:
        """Returns a recipe with the project's parameters for that level, as the type acts on these views."""
        kind, images = find_type(type_id), self._store.images.load(view.image for view in views)
        headers = [images[view.image].header for view in views if view.image in images]
        kinds = [kind.on(basis) for basis in map(Basis.of, headers, modalities_of(headers, modality))] or [kind]
        parameters: dict[str, float] = {}
        for each in kinds:
            parameters |= each.resolve(
                level, self._store.decisions.value(Topic.LEVEL, STUDY, _level_scope(each, level))
            )
        # Where it makes no difference the first version stays, and with it the id that an older program gives.
        is_plain = all(each.basis is Basis.PICTURE for each in kinds) and not any(v.crop or v.last_slice for v in views)
        return Recipe(kind.id, level, seed, modality, parameters, ON_PICTURE if is_plain else ON_SOURCE)

    def set_levels(
        self, type_id: str, by_level: Mapping[int, Mapping[str, float]], basis: Basis = Basis.PICTURE
    ) -> None:
        """Sets a type's parameters on a basis. Variants that someone has judged keep those that they had."""
        kind = find_type(type_id).on(basis)
        with self._act(ActionKind.SETTING, f"change the levels of {kind.label.lower()}") as action:
            for level, parameters in by_level.items():
                resolved = kind.resolve(level, parameters)
                action.decide(
                    Topic.LEVEL,
                    STUDY,
                    None if resolved == kind.defaults(level) else resolved,
                    _level_scope(kind, level),
                )

    def prospect(self, wanted: ItemFilter) -> Prospect:
        index, planned = self._store.index, set(self.planned_items())
        modalities = {Modality(name): count for name, count in index.count_by_modality(wanted).items() if count}
        return Prospect(modalities, len(planned.intersection(index.find(wanted))) if planned else 0)

    def plan(self, wanted: ItemFilter, types: Sequence[str] = (), seed: int = 0) -> PlanSummary:
        """Gives each item without a plan one to three suitable types, always taking those that are least used."""
        kinds = _find_types(types)
        with self._act(ActionKind.ORGANISE) as action:
            items = list(self._store.items.load(self._store.index.find(wanted)))
            standing = self._store.decisions.on(Topic.PLAN)
            used, has_plan = Counter(plan.scope for plan in standing), {plan.subject for plan in standing}
            fresh = [item for item in items if item.id not in has_plan]
            added, unsuited = Counter[str](), 0
            for item in sorted(fresh, key=lambda item: content_id("plan", seed, item.id)):
                draw = random.Random(f"{seed}/{item.id}")
                suitable = [kind.id for kind in kinds if kind.suits(item.modality)]
                unsuited += not suitable
                draw.shuffle(suitable)
                for type_id in sorted(suitable, key=used.__getitem__)[: draw.randint(1, MOST_TYPES_AN_ITEM)]:
                    action.decide(Topic.PLAN, item.id, Plan(draw.randrange(2**31)), type_id)
                    used[type_id] += 1
                    added[type_id] += 1
            action.summary = f"plan variants for {counted(len(fresh) - unsuited, 'item')}"
        unknown = sum(item.modality is Modality.UNKNOWN for item in fresh)
        return PlanSummary(added, len(fresh) - unsuited, len(items) - len(fresh), unsuited, unknown)

    def add_type(self, item: Item, type_id: str, seed: int) -> None:
        kind = find_type(type_id)
        with self._act(ActionKind.ORGANISE, f"plan {kind.label.lower()} for item {item.number}", item.id) as action:
            if any(plan.type == kind.id and plan.reviews for plan in self.plans(item)):
                raise StudioError(f"{kind.label} was already judged for item {item.number}.")
            action.decide(Topic.PLAN, item.id, Plan(seed), kind.id)

    def planned_items(self) -> list[str]:
        return self._store.variants.planned_items()

    def judged_items(self) -> list[str]:
        """Returns the items of which this reader has judged a type."""
        return self._store.variants.items_judged_by(self._reader)

    def plans(self, item: Item) -> list[PlannedType]:
        return self._store.variants.plans([item])[item.id]

    def all_plans(self) -> list[tuple[Item, list[PlannedType]]]:
        items = list(self._store.items.load(self.planned_items()))
        plans = self._store.variants.plans(items)
        return [(item, plans[item.id]) for item in items]

    def variants(self, item: Item, plan: PlannedType) -> list[Variant]:
        """Returns the variants by level. Once one reader has judged them, every reader gets the same."""
        if plan.reviews:
            judged = self._store.variants.load(plan.judged)
            return [judged[variant_id] for variant_id in plan.judged]
        stored = self._store.variants.load(plan.imported)
        # Imported pictures show the views of their time. After a new window or a mask, we make our own.
        if stored and all(variant.views == item.content.views for variant in stored.values()):
            return [stored[variant_id] for variant_id in plan.imported]
        recipes = [self.recipe(plan.type, level, plan.seed, item.modality, item.content.views) for level in LEVELS]
        return [Variant(item.id, item.content.views, recipe) for recipe in recipes]

    def judged_pictures(self, variant_id: str) -> list[Picture]:
        """Returns a picture for each still; none while the variant is only a recipe."""
        return self._store.variants.pictures(variant_id)

    def judge(self, shown: Item, judgements: Sequence[Judgement]) -> None:
        with self._act(ActionKind.VARIANT_REVIEW, f"judge the variants of item {shown.number}", shown.id) as action:
            item = self._still_as_shown(shown)
            for judgement in judgements:
                for variant, pictures in zip(judgement.variants, judgement.pictures, strict=True):
                    self._store.variants.add(variant, pictures)
                ids = tuple(variant.id for variant in judgement.variants)
                scope = variant_review_scope(item.revision.id, judgement.variants[0].recipe.type, self._reader)
                review = VariantReview(self._reader, ids, judgement.answerable, judgement.dropped)
                action.decide(Topic.VARIANT_REVIEW, item.id, review, scope)

    def tallies(self) -> dict[str, TypeTally]:
        """Counts the plans by type. A type counts as dropped for an item once any reader dropped it."""
        by_type: dict[str, list[PlannedType]] = {}
        for _, plans in self.all_plans():
            for plan in plans:
                by_type.setdefault(plan.type, []).append(plan)
        tallies = {}
        for type_id, plans in sorted(by_type.items()):
            first_reasons = [
                reasons[0] for plan in plans if (reasons := [r.dropped for r in plan.reviews if r.dropped])
            ]
            judged = sum(bool(plan.reviews) for plan in plans)
            tallies[type_id] = TypeTally(len(plans), judged, len(first_reasons), Counter(first_reasons))
        return tallies


def _level_scope(kind: DegradationType, level: int) -> str:
    return f"{kind.id}/{level}/{kind.basis}" if kind.deeper.get(kind.basis) else f"{kind.id}/{level}"


def _find_types(names: Sequence[str]) -> list[DegradationType]:
    """Returns the types that were named, or else MedQ-Deg's."""
    try:
        wanted = {find_type(name).id for name in names}
    except ValueError as error:
        raise StudioError(str(error)) from error
    return [kind for kind in catalogue() if kind.id in wanted or not (names or kind.category is Category.OURS)]
