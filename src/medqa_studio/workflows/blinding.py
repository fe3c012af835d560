"""Blind reading: what a reader must answer next, what screens must hide until then, and what they have shown."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.blindness import CLEAR, READING_ORDER, Sightings
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.items import Item
from medqa_studio.domain.reviews import BlindAnswer, reader_key
from medqa_studio.domain.variants import PlannedType
from medqa_studio.store.history.decisions import Register
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries.sightings import (
    asking_alike,
    moments_of_blind_answers,
    picture_scope,
    sightings_of,
    with_plans,
)
from medqa_studio.store.tables.items import review_scope
from medqa_studio.workflows.base import Workflow


class BlindRead(NamedTuple):
    item: Item
    level: int


class Hidden(NamedTuple):
    """What this reader must not see before Verify has asked them."""

    references: set[str]  # by item
    images: set[str]

    def covers(self, item: Item) -> bool:
        return item.id in self.references or not self.images.isdisjoint(images_of([item]))


class Blinding(Workflow):
    def next_read(self, item: Item) -> BlindRead | None:
        """Returns what the reader must answer before they get further with this item; None once it may be shown.

        That may be another item, as all degraded reads of a picture come before any clearer one.
        """
        if not item.settings.blind:
            return None
        # Only a degraded read can come before this item's, so the many other items of a picture need no loading.
        neighbours = self._store.index.using(list(images_of([item])))
        reads = self._pending(with_plans(self._store.file, neighbours, also=item.id))
        own = next((read for read in reads if read.item.id == item.id), None)
        first = max(reads, key=lambda read: read.level, default=None)
        if first and first.level > (own.level if own else CLEAR):
            return self.next_read(first.item)
        return own

    def hidden(self, images: Collection[str]) -> Hidden:
        """Returns which of these images, and of the references of the items on them, must be hidden."""
        reads = self._pending(self._store.index.using(list(images))) if self._store.items.settings().blind else []
        return Hidden({read.item.id for read in reads}, images_of(read.item for read in reads if read.level))

    def held_back(self, item_ids: Sequence[str]) -> set[str]:
        """Returns those of the items whose reference or clear pictures must be hidden."""
        items = list(self._store.items.load(item_ids)) if self._store.items.settings().blind else []
        hidden = self.hidden(images_of(items))
        return {item.id for item in items if hidden.covers(item)}

    def plan_for(self, item: Item) -> PlannedType | None:
        """Returns the one degradation of the item that this reader reads. After it, they would know the picture."""
        plans = self._store.variants.plans([item])[item.id]
        key = reader_key(self._reader)
        return min(plans, key=lambda plan: content_id("blind", key, item.id, plan.type), default=None)

    def note_shown(self, images: Collection[str], level: int = CLEAR, reference_of: Item | None = None) -> None:
        """Records what a screen is about to show, if the study is blind."""
        shown = [(Topic.SEEN_PICTURE, image, picture_scope(level, self._reader)) for image in images]
        shown += [(Topic.SEEN_REFERENCE, reference_of.id, reader_key(self._reader))] if reference_of else []
        self._note(shown, "see an item")

    def note_findings_shown(self, image_id: str) -> None:
        """Records, if the study is blind, that the reader knows the answers of what is generated from this image."""
        self._note([(Topic.SEEN_REFERENCE, image_id, reader_key(self._reader))], "see an image's findings")

    def seen_of(self, items: Sequence[Item]) -> list[Register]:
        """Returns what the reader has seen of these items, for a packet, which lacks the decisions that imply it."""
        if not any(item.settings.blind for item in items):
            return []
        reader, images = self._reader, images_of(items)
        seen = self._sightings(items)
        pictures = [(image, level) for image in images for level in READING_ORDER]
        return [
            *(
                Register(i, Topic.SEEN_PICTURE, picture_scope(n, reader))
                for i, n in pictures
                if seen.has_seen(reader, i, n)
            ),
            *(
                Register(i.id, Topic.SEEN_REFERENCE, reader_key(reader))
                for i in items
                if seen.knows_reference(reader, i)
            ),
        ]

    def truly_blind_answers(self, items: Sequence[Item]) -> dict[str, list[BlindAnswer]]:
        """Returns each item's answers whose readers had seen neither its reference nor a clearer picture."""
        answered = [item for item in items if item.blind_answers]
        seen = self._sightings(answered)
        moments = moments_of_blind_answers(self._store.file, [item.id for item in answered])
        found = defaultdict(list)
        for item in answered:
            for answer in item.blind_answers:
                moment = moments[item.id, review_scope(f"{item.revision.id}/{answer.level}", answer.reader)]
                if seen.is_blind(answer.reader, item, answer.level, moment):
                    found[item.id].append(answer)
        return found

    def _note(self, shown: Sequence[tuple[Topic, str, str]], summary: str) -> None:
        store = self._store
        if not store.items.settings().blind:
            return
        if not all(store.decisions.value(*each) for each in shown) and store.file.is_writable:
            with self._act(ActionKind.SEEN, summary) as action:
                for topic, subject, scope in shown:
                    action.decide(topic, subject, True, scope)

    def _pending(self, ids: Sequence[str]) -> list[BlindRead]:
        """Returns the next read of each of these items that has one left."""
        waiting = [item for item in self._store.items.load(ids) if item.awaits(self._reader)]
        seen, plans, reads = self._sightings(waiting), self._store.variants.plans(waiting), []
        for item in waiting:
            given = {answer.level for answer in item.blind_answers_by(self._reader)}
            levels = [level for level in (READING_ORDER if plans[item.id] else [CLEAR]) if level not in given]
            reads += [BlindRead(item, level) for level in levels if seen.is_blind(self._reader, item, level)][:1]
        return reads

    def _sightings(self, items: Sequence[Item]) -> Sightings:
        """Returns what was seen of these items, and of the others on their pictures."""
        store, images = self._store, images_of(items)
        around = store.index.using(list(images))
        alike = store.items.load(asking_alike(store.file, items, among=around))
        return Sightings(sightings_of(store.file, images, around), [*items, *alike])


def images_of(items: Iterable[Item]) -> set[str]:
    return {view.image for item in items for view in item.content.views}
