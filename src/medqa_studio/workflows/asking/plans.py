"""What is still to be asked of a model, and what is withheld from it."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.items import TEST, Item, ItemFilter, split_name
from medqa_studio.domain.model_names import model_name
from medqa_studio.domain.prompts import check_prompt
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.runs import CONDITIONS, NO_IMAGE, REAL, WRONG_IMAGE
from medqa_studio.domain.text import counted
from medqa_studio.endpoint.chat import Sampling
from medqa_studio.endpoint.server import Endpoint
from medqa_studio.store import Store
from medqa_studio.workflows.asking import guard
from medqa_studio.workflows.blinding import images_of
from medqa_studio.workflows.checks.leaks.false_alarms import FalseAlarms
from medqa_studio.workflows.runs.graded_answers import as_asked
from medqa_studio.workflows.scanning.coverage import unscanned_images

MOST_REPEATS = 100


@dataclass(frozen=True)
class Order:
    """What the user wants asked."""

    endpoint: Endpoint
    prompts: Mapping[str, str]
    condition: str = REAL
    split: str = TEST
    status: Status | None = None  # None is any but rejected
    variants: bool = False
    repeats: int = 1
    limit: int | None = None  # of items
    sampling: Sampling = field(default_factory=Sampling)

    def __post_init__(self) -> None:
        for kind, template in self.prompts.items():
            check_prompt(kind, template)
        temperature, max_tokens = self.sampling.temperature, self.sampling.max_tokens
        if self.condition not in CONDITIONS:
            raise StudioError(f"The condition must be one of {', '.join(CONDITIONS)}.")
        if not 1 <= self.repeats <= MOST_REPEATS:
            raise StudioError(f"A question can be asked from 1 to {MOST_REPEATS} times.")
        if any(number is not None and number < 1 for number in (self.limit, max_tokens)):
            raise StudioError("A limit of items or tokens must be 1 or more.")
        if temperature is not None and not 0 <= temperature < math.inf:
            raise StudioError("The temperature must be 0 or more.")
        if self.repeats > 1 and temperature == 0:
            raise StudioError("At a temperature of 0, repeats give the same answer and say nothing of confidence.")

    @property
    def run_id(self) -> str:
        """The same for every sitting that asks alike. A server's address may change between them."""
        return content_id("asked", self.endpoint.model, self.condition, dict(self.prompts), self.sampling)

    @property
    def settings(self) -> tuple[tuple[str, str], ...]:
        sampling = {"temperature": self.sampling.temperature, "max tokens": self.sampling.max_tokens}
        return (
            ("model", model_name(self.endpoint.model)),
            ("address", self.endpoint.base_url),
            *((name, "the server's default" if value is None else f"{value:g}") for name, value in sampling.items()),
            *((f"{kind} prompt", template) for kind, template in self.prompts.items()),
        )


class Task(NamedTuple):
    item: str
    variant: str
    epochs: tuple[int, ...]
    lender: str  # the item whose pictures are shown; empty for none


@dataclass
class Plan:
    order: Order
    tasks: list[Task] = field(default_factory=list)
    answered: int = 0  # of the requests that the order comes to, those that the run has
    withheld: Counter[str] = field(default_factory=Counter)  # items, by reason
    images: int = 0
    unscanned: int = 0  # of those

    @property
    def requests(self) -> int:
        return sum(len(task.epochs) for task in self.tasks)

    @property
    def destination(self) -> str:
        """What to tell the user before anything is sent."""
        endpoint = self.order.endpoint
        pictures = f"pictures from {counted(self.images, 'image')}" if self.images else "no picture"
        return (
            f"The questions, with their options, captions and history, and {pictures} go to {endpoint.model} at"
            f" {endpoint.base_url}; {endpoint.journey}. No reference is sent."
        )

    @property
    def cautions(self) -> list[str]:
        said = [f"Withheld, as {reason}: {counted(count, 'item')}." for reason, count in self.withheld.items()]
        if self.unscanned:
            said.append(f"Not scanned for burned-in text: {counted(self.unscanned, 'image')}.")
        if self.order.variants and self.order.condition != REAL:
            said.append("Variants are asked only with the real pictures.")
        return said


def make_plan(store: Store, order: Order) -> Plan:
    if store.file.addressee:
        raise StudioError("A packet cannot ask a model. Ask from the study's own project.")
    chosen = store.items.load(store.index.find(ItemFilter(split=split_name(order.split), status=order.status)))
    items = [item for item in chosen if not item.is_draft and (order.status or item.status is not Status.REJECTED)]
    if not items:
        which = f"{order.status} item" if order.status else "item to ask"
        raise StudioError(f"The {split_name(order.split) or 'unnamed'} split has no {which}.")
    plan, done, false_alarms = Plan(order), _answered(store, order, items), FalseAlarms(store)
    flagged = guard.flagged_images(store, items) if order.condition == REAL else set()
    others = guard.OtherPatients(store) if order.condition == WRONG_IMAGE else None
    plans = store.variants.plans(items) if order.variants and order.condition == REAL else {}
    asked: list[tuple[Item | None, list[Task]]] = []
    for item in items:
        variants = ["", *(variant for kept in plans.get(item.id, ()) if kept.is_kept for variant in kept.judged)]
        left = {
            name: tuple(n for n in range(1, order.repeats + 1) if n not in done[item.id, name]) for name in variants
        }
        plan.answered += len(variants) * order.repeats - sum(map(len, left.values()))
        if not any(left.values()) or len(asked) == order.limit:
            continue
        lender = others.lender_for(item) if others else None if order.condition == NO_IMAGE else item
        if guard.may_identify(item, false_alarms):
            plan.withheld[guard.IDENTIFIER] += 1
        elif not flagged.isdisjoint(images_of([item])):
            plan.withheld[guard.FLAGGED] += 1
        elif others and not lender:
            plan.withheld[guard.NO_OTHER_PATIENT] += 1
        else:
            shown = lender.id if lender else ""
            asked.append((lender, [Task(item.id, name, epochs, shown) for name, epochs in left.items() if epochs]))
    # Items on one image follow each other, so that it is loaded once.
    by_image = defaultdict[str | None, list[Task]](list)
    for lender, tasks in asked:
        by_image[lender.content.views[0].image if lender else None] += tasks
    plan.tasks = [task for tasks in by_image.values() for task in tasks]
    lenders = [lender for lender, _ in asked if lender]
    plan.images, plan.unscanned = len(images_of(lenders)), len(unscanned_images(store, lenders))
    return plan


def _answered(store: Store, order: Order, items: Sequence[Item]) -> dict[tuple[str, str], set[int]]:
    """Returns the run's epochs by item and variant, without those of a question or picture that has changed since."""
    now = {item.id: as_asked(item.content) for item in items}
    predictions = store.runs.predictions(order.run_id).values()
    then = store.items.revisions({prediction.revision for prediction in predictions})
    done = defaultdict(set)
    for one in predictions:
        if one.revision in then and as_asked(then[one.revision].content) == now.get(one.item):
            done[one.item, one.variant].add(one.epoch)
    return done
