"""Looking things up, and organising many at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.images import Image, Modality
from medqa_studio.domain.items import SPLITS, Item, ItemFilter, split_name
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.tags import Tag
from medqa_studio.domain.text import counted
from medqa_studio.imaging.stack import Stack
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.blinding import Blinding, images_of
from medqa_studio.workflows.image_search import FilterCounts, ImageFilter, count_images, find_images

EVERYTHING = ItemFilter()


class Library(Workflow):
    def item_ids(self, wanted: ItemFilter = EVERYTHING, limit: int = -1) -> list[str]:
        return self._store.index.find(wanted, limit)

    def prepare_search(self) -> None:
        """Makes later searches of a large study quicker. They are right without it."""
        self._store.index.concordance.prepare()

    def items(self, ids: Sequence[str]) -> Iterator[Item]:
        return self._store.items.load(ids)

    def item(self, item_id: str) -> Item:
        return self._store.items.get(item_id)

    def find_item(self, item_id: str) -> Item | None:
        return next(self.items([item_id]), None)

    def counts(self, wanted: ItemFilter = EVERYTHING) -> FilterCounts:
        index = self._store.index
        return FilterCounts(
            {Status(name): count for name, count in index.count_by_status(replace(wanted, status=None)).items()},
            index.count_by_split(replace(wanted, split=None)),
            index.count_by_tag(replace(wanted, tag=None)),
            {Modality(name): count for name, count in index.count_by_modality(replace(wanted, modality=None)).items()},
        )

    def splits(self) -> list[str]:
        """Returns the usual splits, then the project's own."""
        return [*SPLITS, *sorted(self._store.index.count_by_split(EVERYTHING).keys() - {"", *SPLITS})]

    def tags_in_use(self) -> list[Tag]:
        return sorted(self._store.index.count_by_tag(EVERYTHING))

    def image_ids(self, wanted: ItemFilter = EVERYTHING) -> list[str]:
        """Returns the images that `find_images` does, in the order of their import."""
        ids = self._store.images.ids()
        if wanted == EVERYTHING:
            return ids
        found = set(self.find_images(ImageFilter(wanted)))
        return [image_id for image_id in ids if image_id in found]

    def find_images(self, wanted: ImageFilter) -> list[str]:
        return find_images(self._store.index, wanted, self.undescribed() if wanted.word or wanted.items.text else set())

    def image_counts(self, wanted: ImageFilter) -> FilterCounts:
        return count_images(self._store.index, wanted, self.undescribed())

    def undescribed(self, among: Sequence[str] | None = None) -> set[str]:
        """Returns the images whose description is kept from this reader: "FLAIR" may be a blind read's answer."""
        if not self._store.items.settings().blind:
            return set()
        described = self._store.index.images.described(among)
        unread = Blinding(self._store, self._reader).hidden(described).references
        return images_of(self.items(list(unread))).intersection(described)

    def has_images(self) -> bool:
        return self._store.index.has_images()

    def is_present(self, image_id: str) -> bool:
        return bool(self._store.decisions.value(Topic.IMAGE, image_id))

    def images(self, ids: Sequence[str]) -> dict[str, Image]:
        return self._store.images.load(ids)

    def all_images(self) -> list[Image]:
        """Returns every image, by patient, exam and series."""
        return self._in_order(self._store.index.images.ids())

    def series_beside(self, image_id: str) -> list[Image]:
        """Returns the images of this one's patient, or else of its exam, in order and with itself among them."""
        return self._in_order(self._store.index.images.beside(image_id))

    def _in_order(self, ids: Sequence[str]) -> list[Image]:
        images = self.images(ids)
        return [images[image_id] for image_id in ids if image_id in images]

    def image(self, image_id: str) -> Image:
        return self._store.images.get(image_id)

    def stack(self, image_id: str) -> Stack:
        return self._store.images.stack(image_id)

    def thumbnail(self, image_id: str) -> bytes:
        return self._store.images.thumbnail(image_id)

    def tag(self, items: Sequence[str], add: Sequence[Tag] = (), remove: Sequence[Tag] = ()) -> None:
        with self._act(ActionKind.ORGANISE, f"tag {counted(len(items), 'item')}") as action:
            for item_id in items:
                for tag in (*add, *remove):
                    action.decide(Topic.TAG, item_id, tag in add or None, str(tag))

    def move(self, items: Sequence[str], split: str) -> None:
        name = split_name(split)
        with self._act(ActionKind.ORGANISE, f"move {counted(len(items), 'item')} to {name or 'no split'}") as action:
            for item_id in items:
                action.decide(Topic.SPLIT, item_id, name or None)

    def set_modality(self, images: Sequence[str], modality: Modality) -> None:
        with self._act(ActionKind.ORGANISE, f"set {counted(len(images), 'image')} to {modality.label}") as action:
            for image_id in images:
                action.decide(Topic.MODALITY, image_id, modality)

    def remove(self, items: Sequence[str]) -> None:
        """Removes items. Their history stays in the file, and undo brings them back."""
        with self._act(ActionKind.ORGANISE, f"remove {counted(len(items), 'item')}") as action:
            for item_id in items:
                action.decide(Topic.REVISION, item_id, None)
