"""A cache of what lists and queues ask about each item, kept in step within the same transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from medqa_studio.domain.items import Item, ItemFilter
from medqa_studio.domain.reviews import reader_key
from medqa_studio.domain.settings import OF_VERIFYING
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.domain.text import fold
from medqa_studio.store.file.connection import EACH, ProjectFile, listed
from medqa_studio.store.history.decisions import Register
from medqa_studio.store.history.topics import RULES, Stale, Topic
from medqa_studio.store.queries.concordance import Concordance
from medqa_studio.store.queries.queue import place_in_queue
from medqa_studio.store.queries.tag_column import parse_tags, tag_column
from medqa_studio.store.tables.image_index import ImageIndex, place_in
from medqa_studio.store.tables.images import PRESENT_IMAGES
from medqa_studio.store.tables.items import Items


class _Row(NamedTuple):
    number: int
    id: str
    revision: str
    author_key: str
    split: str
    place: int
    modality: str
    status: str
    waiting: bool
    tags: str
    answer: str
    words: str


class ItemIndex:
    def __init__(self, file: ProjectFile, items: Items) -> None:
        self._file = file
        self._items = items
        self.images = ImageIndex(file)
        self.concordance = Concordance(file)

    def update_for(self, changed: Collection[Register]) -> None:
        edited = [subject for subject, topic, _ in changed if topic == Topic.REVISION]
        before = self._images_with_named_patient(edited)
        self._update_items(changed)
        self.images.update_for(changed, before | self._images_with_named_patient(edited))

    def _images_with_named_patient(self, items: Sequence[str]) -> set[str]:
        sql = f"SELECT image FROM origins JOIN item_images ON item = number WHERE id IN {EACH} AND patient != ''"
        return set(self._file.column(sql, listed(items))) if items else set()

    def _update_items(self, changed: Collection[Register]) -> None:
        by_reach = defaultdict(set)
        for subject, topic, scope in changed:
            if topic != Topic.SETTING or scope in OF_VERIFYING:
                by_reach[RULES[topic].stale].add(subject)
        if by_reach[Stale.ALL_ITEMS]:
            self.refresh(self._file.column("SELECT id FROM origins"))
        else:
            either = by_reach[Stale.ITEM_OR_ITS_IMAGE]
            self.refresh(list(by_reach[Stale.ITEM].union(either, self.using(list(either)))))

    def refresh(self, ids: Sequence[str]) -> None:
        rows, uses = [], []
        for item in self._items.load(sorted(ids)):
            rows.append(row := _row(item))
            self.concordance.expect(row.number, row.words, row.status, row.split, row.modality, row.tags)
            uses += [(image, item.number) for image in {view.image for view in item.content.views}]
        self._delete(f"id IN {EACH}", listed(set(ids).difference(row.id for row in rows)))
        self._file.write(f"DELETE FROM item_index WHERE id IN {EACH}", listed(row.id for row in rows))
        self._file.write_many("INSERT INTO item_index VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", sorted(rows))
        self._file.write_many("INSERT INTO item_images VALUES (?, ?)", sorted(uses))

    def delete_erased(self) -> None:
        self._delete("id NOT IN (SELECT id FROM origins)")

    def clear(self) -> None:
        self._delete("1")

    def _delete(self, condition: str, *parameters: object) -> None:
        numbers = self._file.column(f"SELECT number FROM item_index WHERE {condition}", *parameters)
        self.concordance.forget(numbers)
        self._file.write(f"DELETE FROM item_index WHERE number IN {EACH}", listed(numbers))

    def using(self, images: Sequence[str]) -> list[str]:
        sql = f"SELECT id FROM item_index WHERE number IN (SELECT item FROM item_images WHERE image IN {EACH})"
        return self._file.column(f"{sql} ORDER BY number", listed(images))

    def find(self, wanted: ItemFilter, limit: int = -1) -> list[str]:
        """With a `limit` somebody is waiting for the rows, so it does not give way to the window."""
        rows = self._matching("id FROM item_index", wanted, f"ORDER BY number LIMIT {limit:d}", is_urgent=limit >= 0)
        return [item for (item,) in islice(rows, limit if limit >= 0 else None)]

    def has_images(self) -> bool:
        return bool(self._file.value(f"SELECT EXISTS {PRESENT_IMAGES}"))

    def images_of(self, wanted: ItemFilter) -> set[str]:
        return self.images_by("''", wanted)[""]

    def images_by(self, column: str, wanted: ItemFilter) -> defaultdict[str, set[str]]:
        """Returns the matching items' images by their "status", "split" or "tags"."""
        found = defaultdict[str, set[str]](set)
        uses = f"{column}, group_concat(image, ' ') FROM item_index CROSS JOIN item_images ON item = number"
        for value, images in self._matching(uses, wanted, "GROUP BY 1"):
            found[value].update(images.split())
        return found

    def count_by_status(self, wanted: ItemFilter) -> dict[str, int]:
        return self._count_by("status", wanted)

    def count_by_split(self, wanted: ItemFilter) -> dict[str, int]:
        return self._count_by("split", wanted)

    def count_by_modality(self, wanted: ItemFilter) -> dict[str, int]:
        return self._count_by("modality", wanted)

    def count_by_tag(self, wanted: ItemFilter) -> dict[Tag, int]:
        counts: dict[Tag, int] = {}
        for tags, count in self._count_by("tags", wanted).items():
            for tag in parse_tags(tags):
                counts[tag] = counts.get(tag, 0) + count
        return counts

    def _count_by(self, column: str, wanted: ItemFilter) -> dict[str, int]:
        counts: dict[str, int] = {}
        for value, count in self._matching(f"{column}, count(*) FROM item_index", wanted, "GROUP BY 1"):
            counts[value] = counts.get(value, 0) + count
        return dict(sorted(counts.items()))

    def _matching(self, selected: str, wanted: ItemFilter, ending: str, is_urgent: bool = False) -> Iterator[Any]:
        """Yields the rows of a query that runs on one piece after another, unless an index leads to the items."""
        place, texts = _sought(wanted.text)
        condition, parameters = _where(wanted, place, texts)
        if wanted.ids is not None or wanted.image or place:
            yield from self._file.rows(f"SELECT {selected} WHERE {condition} {ending}", *parameters)
            return
        sql = f"SELECT {selected} WHERE {condition} AND number BETWEEN ? AND ? {ending}"
        spans = self.concordance.spans(wanted, texts)
        for span in spans if is_urgent else self._file.giving_way(spans):
            yield from self._file.rows(sql, *parameters, *span)


def _row(item: Item) -> _Row:
    content = item.content
    # A search for the answer would give it away to a blind reader.
    answer = "" if item.settings.blind else content.answer
    names = [*item.tag_names(Facet.OWN), item.image, item.source_id or "", f"#{item.number}#"]
    words = [content.question, answer, *content.options, *names]
    return _Row(
        item.number,
        item.id,
        item.revision.id,
        reader_key(item.revision.author),
        item.split,
        place_in_queue(item),
        item.modality,
        item.status,
        item.needs_verdicts,
        tag_column(item.tags),
        content.answer,
        fold(" ".join(words)),
    )


def _sought(text: str) -> tuple[str, list[str]]:
    """Returns a search's condition on `image_index`, and the texts that an item's words must hold."""
    place, words = place_in(text)
    return place, [f"{word}#" if word[0] == "#" and word[1:].isdecimal() else word for word in words.split()[:20]]


def _where(wanted: ItemFilter, place: str, texts: Sequence[str]) -> tuple[str, list[object]]:
    tests: list[tuple[str, object]] = [
        ("status = ?", wanted.status),
        ("split = ?", wanted.split),
        ("modality = ?", wanted.modality),
        ("instr(tags, ?)", wanted.tag and tag_column([wanted.tag])),
        ("number IN (SELECT item FROM item_images WHERE image = ?)", wanted.image),
        (f"id IN {EACH}", None if wanted.ids is None else listed(wanted.ids)),
        *(("instr(words, ?)", text) for text in texts),
    ]
    there = f"number IN (SELECT item FROM item_images WHERE image IN (SELECT id FROM image_index WHERE {place}))"
    tests = [(sql, value) for sql, value in tests if value is not None]
    return " AND ".join([there if place else "1", *(sql for sql, _ in tests)]), [value for _, value in tests]
