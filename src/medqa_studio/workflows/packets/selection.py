"""Choosing what goes into a reader's packet, and guessing its size."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from medqa_studio.domain.disputes import Case
from medqa_studio.domain.grades import Grade
from medqa_studio.domain.identity import to_json
from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import AcceptedAnswer, Item, split_name
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.runs import Prediction
from medqa_studio.domain.tags import Tag
from medqa_studio.domain.text import answer_key
from medqa_studio.domain.variants import Plan, PlannedType
from medqa_studio.imaging.excerpts import SLICES_EITHER_SIDE, Excerpt
from medqa_studio.store import Store
from medqa_studio.store.exchange.packets import PacketContents, stored_bytes, variant_bytes, waiting_items
from medqa_studio.store.file.schema import STAND_IN
from medqa_studio.store.history.decisions import Register
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.tables.variants import variant_review_scope
from medqa_studio.workflows.blinding import Blinding, images_of
from medqa_studio.workflows.degrading import Degrading
from medqa_studio.workflows.runs.adjudicating import twins_of
from medqa_studio.workflows.runs.graded_answers import load_graded_answers

# Bytes of rows and indexes, measured on VQA-RAD.
_AN_ITEM = 2400
_A_DISPUTE = 700
_A_FRAME = 200
_LARGE_PICTURE = 500_000


@dataclass(frozen=True)
class PacketOptions:
    """By default, all that still needs the reader. An item must fit all of `split`, `tags` and `modalities`."""

    split: str | None = None
    tags: Sequence[Tag] = ()  # any of them
    modalities: Sequence[Modality] = ()  # any of them
    count: int | None = None  # at most so many each of items to verify, disputes, and items with variants
    max_bytes: int | None = None
    items: bool = True
    disputes: bool = True
    variants: bool = True
    neighbours: bool = True  # the slices either side of each picture, to scroll through

    def suits(self, item: Item) -> bool:
        return (
            (self.split is None or item.split == split_name(self.split))
            and (not self.tags or any(tag in item.tags for tag in self.tags))
            and (not self.modalities or item.modality in self.modalities)
        )


@dataclass(frozen=True)
class Task:
    """An item to verify, a dispute to rule on, or an item's variants to judge."""

    item: Item
    verdict: bool = False
    case: Case | None = None
    plans: Sequence[PlannedType] = ()  # with a verdict, the one that a blind reader answers first

    @property
    def stored_variants(self) -> list[str]:
        if self.case:
            return [self.case.variant] if self.case.variant else []
        return [variant for plan in self.plans for variant in plan.judged or plan.imported]


class PacketSelection:
    """The tasks are in the order in which they get a place."""

    def __init__(self, store: Store, reader: str, options: PacketOptions, progress: Progress) -> None:
        self._store = store
        self.reader = reader
        self._options = options
        self._models: list[str] = []

        self.tasks: list[Task] = []
        most = options.count and min(options.count, sys.maxsize)  # islice takes no more
        for wanted, tasks in (
            (options.items, self._verdicts()),
            (options.disputes, self._disputes(progress)),
            (options.variants, self._variants()),
        ):
            for task in islice(tasks, most if wanted else 0):
                progress("Choosing", len(self.tasks), 0)
                self.tasks.append(task)

    def weights(self) -> list[Counter[str]]:
        """Returns roughly how many bytes each task adds to the ones before it, by what takes them."""
        file, weights, seen = self._store.file, [], set[str]()
        excerpts, frame_bytes = self._empty_excerpts(self.tasks), dict[str, float]()
        for task in self.tasks:
            added = Counter({"text": _A_DISPUTE + len(task.case.text) if task.case else 0})
            added["degraded pictures"] = sum(variant_bytes(file, v) for v in task.stored_variants if v not in seen)
            if task.item.id not in seen:
                added["text"] += _AN_ITEM + 2 * len(to_json(task.item.content))
                for view in task.item.content.views:
                    excerpt, size = excerpts[view.image], 0
                    if view.image not in frame_bytes:
                        frame_bytes[view.image], thumbnail = stored_bytes(file, view.image)
                        size = thumbnail + _AN_ITEM + _A_FRAME * excerpt.header.frame_count
                    before, a_frame = excerpt.frames_worth, frame_bytes[view.image]
                    excerpt.add([view])
                    alone = "large pictures" if a_frame > _LARGE_PICTURE else "pictures"
                    cause = "slices of volumes and loops" if excerpt.header.frame_count > 1 else alone
                    added[cause] += size + round((excerpt.frames_worth - before) * a_frame)
            seen.update([task.item.id, *task.stored_variants])
            weights.append(added)
        return weights

    def contents(self, count: int) -> PacketContents:
        tasks = self.tasks[:count]
        items, excerpts = {task.item.id: task.item for task in tasks}, self._empty_excerpts(tasks)
        for item in {task.item.id: task.item for task in tasks if task.case}.values():
            items |= {twin.id: twin for twin in twins_of(self._store, item)}
        plans = [plan for task in tasks for plan in task.plans]
        # Without the other readers' reviews, the packet would draw their variants anew with today's levels.
        chosen: dict[Register, object] = {
            Register(plan.item, Topic.PLAN, plan.type): Plan(plan.seed, plan.judged or plan.imported) for plan in plans
        }
        for item in items.values():
            for answer in item.accepted:
                accepted = AcceptedAnswer(answer, item.content.answer)
                chosen[Register(item.id, Topic.ACCEPTED, answer_key(answer))] = accepted
        scopes = ((plan, variant_review_scope(items[plan.item].revision.id, plan.type, self.reader)) for plan in plans)
        for item in items.values():
            for view in item.content.views:
                excerpts[view.image].add([view])
        return PacketContents(
            self.reader,
            list(items.values()),
            frozenset(task.item.id for task in tasks if task.verdict),
            {task.case.id: self._stand_in(task.case) for task in tasks if task.case},
            chosen,
            frozenset(
                Register(p.item, Topic.VARIANT_REVIEW, scope) for p, scope in scopes if not p.review_by(self.reader)
            ),
            Blinding(self._store, self.reader).seen_of(list(items.values())),
            frozenset(variant for task in tasks for variant in task.stored_variants),
            excerpts,
        )

    def flagged_images(self, count: int) -> int:
        ids = images_of(task.item for task in self.tasks[:count])
        return sum(image.may_carry_text for image in self._store.images.load(ids).values())

    def _verdicts(self) -> Iterator[Task]:
        blinding = Blinding(self._store, self.reader)
        for item in self._store.items.load(waiting_items(self._store.file)):
            if item.awaits(self.reader) and self._options.suits(item):
                plan = blinding.plan_for(item) if item.settings.blind else None
                yield Task(item, verdict=True, plans=[plan] if plan else ())

    def _disputes(self, progress: Progress) -> Iterator[Task]:
        graded = load_graded_answers(self._store, progress)
        self._models = sorted({run.model for run in graded.runs}, key=len, reverse=True)
        yield from (Task(case.item, case=case) for case in graded.queue() if self._options.suits(case.item))

    def _variants(self) -> Iterator[Task]:
        for item, plans in Degrading(self._store, self.reader).all_plans():
            waiting = [plan for plan in plans if plan.awaits(self.reader)]
            if waiting and self._options.suits(item) and not item.is_draft and item.status is not Status.REJECTED:
                yield Task(item, plans=waiting)

    def _empty_excerpts(self, tasks: Sequence[Task]) -> dict[str, Excerpt]:
        ids = dict.fromkeys(view.image for task in tasks for view in task.item.content.views)
        images = self._store.images.load(ids)
        return {image: Excerpt(images[image].header, SLICES_EITHER_SIDE * self._options.neighbours) for image in ids}

    def _stand_in(self, case: Case) -> Prediction:
        # The packet works out exact match and the rules by itself.
        item = case.item
        shown = [grade for grade in case.grades if item.settings.show_grades and grade.family in ("judge", "imported")]
        graders = list(dict.fromkeys(grade.grader for grade in shown))
        grades = tuple(
            Grade(f"{grade.family}:{graders.index(grade.grader) + 1}", "", grade.verdict, self._unnamed(grade))
            for grade in shown
        )
        return Prediction(STAND_IN, item.id, item.revision.id, case.text, case.variant, grades=grades)

    def _unnamed(self, grade: Grade) -> str:
        # A reason that names a model is left out whole.
        names = filter(None, [*self._models, grade.grader.partition(":")[2] if grade.family == "judge" else ""])
        return "" if any(name.casefold() in grade.reason.casefold() for name in names) else grade.reason
