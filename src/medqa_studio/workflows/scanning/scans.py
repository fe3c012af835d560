"""Scanning for burned-in text. Only where it lies is recorded; what it says goes to the screen and nowhere else."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.found_text import FoundBox, Look, TextSeen, region_of
from medqa_studio.domain.identity import to_json
from medqa_studio.domain.images import Image, Region
from medqa_studio.domain.items import Item, ItemFilter
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.regions import joined, share_covered
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.text import counted
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.stack import NotHeld
from medqa_studio.imaging.text.finding import Line, read_box
from medqa_studio.imaging.text.models import load_models, models_folder
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.blinding import Blinding
from medqa_studio.workflows.scanning.answers import answered_by
from medqa_studio.workflows.scanning.coverage import looks_left, unscanned_images
from medqa_studio.workflows.scanning.running import scan_pictures

_SECONDS_BETWEEN_SAVES = 3
_SAME_LINE = 0.7  # of the smaller box, covered by the other


@dataclass
class ScanSummary:
    scanned: set[str] = field(default_factory=set)  # images
    with_text: set[str] = field(default_factory=set)
    lacking_pixels: set[str] = field(default_factory=set)
    answered: set[int] = field(default_factory=set)  # the numbers of the items whose answer is on their picture

    @property
    def sentences(self) -> list[str]:
        if not (self.scanned or self.lacking_pixels):
            return ["Every image has been scanned."]
        said = [f"Scanned {counted(len(self.scanned), 'image')}, and found text on {len(self.with_text):,}."]
        if self.lacking_pixels:
            said.append(f"This file lacks frames of {counted(len(self.lacking_pixels), 'image')}, left unscanned.")
        if self.answered:
            said.append(f"The text holds the answer of {_items_named(self.answered)}.")
        return said


class Reading(NamedTuple):
    """What a box says, for the screen."""

    text: str
    answered: list[Item]


class Scanning(Workflow):
    @property
    def is_installed(self) -> bool:
        return models_folder() is not None

    def unscanned(self, items: Iterable[Item] | None = None) -> set[str]:
        """Returns the unscanned images of these items, or by default of the project."""
        return set(self._left()) if items is None else unscanned_images(self._store, items)

    def scan(self, images: Collection[str] | None = None, progress: Progress = silent) -> ScanSummary:
        """Scans the frames that have not been scanned. What is done when it is stopped is kept."""
        progress("Looking for unscanned images", 0, 0)
        left, summary = self._left(images), ScanSummary()
        if not left:
            return summary
        total, done, saved_at = sum(map(len, left.values())), 0, time.monotonic()
        unsaved: list[tuple[str, Look, list[Line]]] = []
        pictures = self._pictures(left, summary)
        results = scan_pictures(load_models(), pictures, lambda: progress("Scanning pictures", done, total))
        try:
            with closing(results):
                for (image_id, look), lines in results:
                    unsaved.append((image_id, look, lines))
                    done += 1
                    if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                        self._record(unsaved, summary)
                        unsaved, saved_at = [], time.monotonic()
        finally:
            self._record(unsaved, summary)
        return summary

    def found(self, images: Collection[str]) -> dict[str, list[FoundBox]]:
        """Returns each image's boxes that nobody has masked or cleared, from the top down."""
        decided = self._store.decisions.about(images)
        return {
            image: sorted(
                (
                    FoundBox(image, region_of(standing.scope), TextSeen.from_json(standing.value))
                    for standing in decided[image]
                    if standing.topic == Topic.TEXT_FOUND
                ),
                key=lambda box: (box.region.top, box.region.left),
            )
            for image in images
        }

    def picture(self, image: Image, look: Look) -> Picture:
        return self._store.images.stack(image.id).on_stored_grid(look.view(image.id, image.header))

    def read(self, box: FoundBox) -> Reading:
        """Reads a box again, since what it says is never kept."""
        if not self.is_installed:
            return Reading("", [])
        text = read_box(load_models(), self.picture(self._store.images.get(box.image), box.seen), box.region)
        return Reading(text, self._may_be_named(answered_by(text, self._items_on([box.image]))))

    def dismiss(self, boxes: Sequence[FoundBox]) -> None:
        """Records that the reader read these boxes, and that they may stay. Any other flag on their images holds."""
        summary = f"clear a stamp on {counted(len({box.image for box in boxes}), 'image')}"
        with self._act(ActionKind.ORGANISE, summary) as action:
            for box in boxes:
                action.decide(Topic.TEXT_FOUND, box.image, None, to_json(box.region))

    def verdicts_voided(self, images: Collection[str]) -> int:
        """Returns how many items have verdicts that a mask on these images would void."""
        return sum(bool(item.verdicts) for item in self._items_on(images))

    def _left(self, images: Collection[str] | None = None) -> dict[str, list[Look]]:
        store = self._store
        wanted = [image for image in store.images.ids() if images is None or image in images]
        left = looks_left(store, store.items.load(store.index.find(ItemFilter())), wanted)
        return {image: left[image] for image in wanted if image in left}

    def _pictures(
        self, left: Mapping[str, list[Look]], summary: ScanSummary
    ) -> Iterator[tuple[tuple[str, Look], Picture]]:
        for image_id, looks in left.items():
            stack = self._store.images.stack(image_id)
            for look in looks:
                try:
                    yield (image_id, look), stack.on_stored_grid(look.view(image_id, stack.header))
                except NotHeld:
                    summary.lacking_pixels.add(image_id)

    def _record(self, results: Sequence[tuple[str, Look, list[Line]]], summary: ScanSummary) -> None:
        with self._act(ActionKind.SEEN, "scan for text") as action:
            # Another program may have purged an image meanwhile.
            found = self.found(self._store.images.load({image for image, _, _ in results}).keys())
            boxes = {image: {box.region: box.seen for box in held} for image, held in found.items()}
            for image, look, lines in (result for result in results if result[0] in found):
                action.decide(Topic.TEXT_SCANNED, image, bool(lines), look.scope)
                summary.scanned.add(image)
                items = self._items_on([image]) if lines else []
                for line in lines:
                    # The words of one label may each have a box.
                    touching = (other.text for other in lines if share_covered(other.box, [line.box]))
                    answered = answered_by(" ".join(touching), items)
                    _add_box(action, image, boxes[image], line.box, TextSeen(look.frame, look.window, bool(answered)))
                    summary.with_text.add(image)
                    summary.answered.update(item.number for item in self._may_be_named(answered))

    def _items_on(self, images: Collection[str]) -> list[Item]:
        return list(self._store.items.load(self._store.index.using(list(images))))

    def _may_be_named(self, items: Sequence[Item]) -> list[Item]:
        # To say that the text holds an item's answer is to tell the answer.
        hidden = Blinding(self._store, self._reader).held_back([item.id for item in items])
        return [item for item in items if item.id not in hidden and item.status is not Status.REJECTED]


def _add_box(action: PendingAction, image: str, boxes: dict[Region, TextSeen], new: Region, seen: TextSeen) -> None:
    """One line is outlined a little differently in each frame. It gets one box, around them all."""
    for old in [old for old in boxes if max(share_covered(new, [old]), share_covered(old, [new])) > _SAME_LINE]:
        earlier = boxes.pop(old)
        action.decide(Topic.TEXT_FOUND, image, None, to_json(old))
        new, seen = joined([new, old]), seen if seen.gives_answer else earlier
    boxes[new] = seen
    action.decide(Topic.TEXT_FOUND, image, seen, to_json(new))


def _items_named(numbers: Collection[int], most: int = 10) -> str:
    named = ", ".join(map(str, sorted(numbers)[:most]))
    return f"item{'s' * (len(numbers) > 1)} {named}" + (f" and {len(numbers) - most:,} more" * (len(numbers) > most))
