"""Turning the records of one import into a project's items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from medqa_studio.domain.errors import InputError, Skipped, StudioError
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.image_names import repeats_file_name
from medqa_studio.domain.images import Image, Modality
from medqa_studio.domain.items import AcceptedAnswer, Cause, Content, ItemFilter, Kind, Revision, split_name
from medqa_studio.domain.records import OWN_TABLE, AskedView, ItemRecord
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.domain.tags import Facet, find_modality, find_tag
from medqa_studio.domain.text import answer_key, fold
from medqa_studio.domain.views import View
from medqa_studio.formats.items import ItemFile
from medqa_studio.store import Store
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.tables.items import ID_LABEL, Origin
from medqa_studio.workflows.importing.asked_views import view_of
from medqa_studio.workflows.importing.image_finder import ImageFinder
from medqa_studio.workflows.importing.images import PURGED, ImageImporter, Unusable, label_of


@dataclass(frozen=True)
class Batch:
    """One file of items, as this import takes it."""

    path: Path
    file: ItemFile
    finder: ImageFinder
    split: str  # for the rows that name none
    originals: dict[str, str] = field(default_factory=dict)  # by paraphrase group; empty if that row failed


class ItemImporter:
    def __init__(self, store: Store, action: PendingAction) -> None:
        self.summary = ImportSummary()
        self.images = ImageImporter(store, action, self.summary)
        self.added: set[str] = set()
        self._store = store
        self._action = action
        self._first_place: dict[str, tuple[Path, str]] = {}  # of the items met that are in the project
        self._paraphrases: dict[str, str] = {}

    def add(self, batch: Batch, record: ItemRecord, notes: Mapping[str, Any] | None = None) -> None:
        # `notes` are kept with the item's origin.
        try:
            item_id = self._take(batch, record, notes or {})
        except Unusable as fault:
            self.skip(batch, record.place, str(fault))
            item_id = ""
        except InputError:
            raise
        except StudioError as error:
            raise InputError(batch.path, str(error), record.place) from error
        group = record.paraphrase_group
        original = batch.originals.setdefault(group, item_id) if group else record.original
        if item_id and original and original != item_id:
            self._paraphrases.setdefault(item_id, original)

    def skip(self, batch: Batch, place: str, cause: str) -> None:
        self.summary.skipped.append(Skipped(f"{batch.path.name}, {place}", cause))

    def has(self, item_id: str) -> bool:
        return item_id in self._first_place or bool(self._store.decisions.value(Topic.REVISION, item_id))

    def link_paraphrases(self) -> None:
        # Last, since an original may follow its paraphrases, even by a later import.
        for item_id, original in self._paraphrases.items():
            is_new = item_id in self.added or (
                original in self.added and not self._store.decisions.value(Topic.PARAPHRASE, item_id)
            )
            if is_new and self.has(original):
                self._action.decide(Topic.PARAPHRASE, item_id, original)

    def _take(self, batch: Batch, record: ItemRecord, notes: Mapping[str, Any]) -> str:
        store = self._store
        item_id = _given_id(batch.file, record)
        if item_id:
            self.refuse_if_taken_out(item_id)
        # An export shows rendered views, which must not come back as new images of items that are here.
        is_ours = bool(record.id) and self.has(record.id)
        images = [] if is_ours else self.images.add_named(batch.path, record.images, batch.finder)
        kind = Kind(record.kind) if record.kind else Kind.of(record.answer, record.options)
        details = record.history, record.tolerance, record.source_of_truth
        content = Content(
            record.question, record.answer, kind, self._views(batch, record, images), record.options, *details
        )
        has_own_views = content.views != tuple(map(View.default, images))
        if not item_id:
            twin = batch.file.is_copy and self._published.get(_likeness(batch.file.source, content))
            item_id = twin or _content_id(batch.file, record, content)
            # Rows may differ in their slice or history alone. One from before those were read keeps its id.
            if (has_own_views or record.history) and not record.source_id:
                is_gone = store.erasure.was_purged(item_id) or store.items.was_removed(item_id)
                is_older = is_gone or (self.has(item_id) and item_id not in self.added)
                own_id = content_id(item_id, [replace(view, masks="") for view in content.views], record.history)
                item_id = item_id if is_older and not self.has(own_id) else own_id
            self.refuse_if_taken_out(item_id)
        first = self._first_place.get(item_id)
        if first and first[0] == batch.path and not batch.file.is_copy:
            self.skip(batch, record.place, f"it repeats {first[1]}")
        elif self.has(item_id):
            self.summary.present["item"] += not first
            if not (batch.file.is_copy or store.items.ever_said(item_id, content)):
                self.skip(batch, record.place, "the project has this item with other text, and keeps its own")
            elif has_own_views and not store.items.ever_said(item_id, content, with_views=True):
                self.skip(batch, record.place, "the project has this item with another view, and keeps its own")
        else:
            content.check()
            self._add_origin(item_id, record.source or batch.file.source, record, notes)
            revision = Revision(item_id, content, Cause.IMPORTED)
            store.items.add_revision(revision)
            self._action.decide(Topic.REVISION, item_id, revision.id)
            self._describe(item_id, record, images, split_name(record.split) or batch.split)
            self.added.add(item_id)
            self.summary.added["item"] += 1
        self._first_place.setdefault(item_id, (batch.path, record.place))
        return item_id

    def _views(self, batch: Batch, record: ItemRecord, images: Sequence[Image]) -> tuple[View, ...]:
        views = []
        for image, asked in zip_longest(images, record.views[: len(images)]):
            view, unused = view_of(image, asked or AskedView())
            views.append(view)
            for column in unused:
                why = "has no more than 8 bits" if column == "window" else "is a single picture"
                note = f'{batch.path.name}: "{column}" was not used where the image {why}.'
                self.summary.notes += [] if note in self.summary.notes else [note]
        return tuple(views)

    def refuse_if_taken_out(self, item_id: str) -> None:
        if self._store.erasure.was_purged(item_id):
            raise Unusable(PURGED)
        if self._store.items.was_removed(item_id):
            raise Unusable("it was removed from this project")

    @cached_property
    def _published(self) -> dict[tuple[object, ...], str]:
        # For a copy that has lost the publisher's ids.
        items = self._store.items.load(self._store.index.find(ItemFilter()))
        return {_likeness(item.source, item.content): item.id for item in items}

    def _add_origin(self, item_id: str, source: str, record: ItemRecord, notes: Mapping[str, Any]) -> None:
        # An origin is never rewritten, so no file name may be in it.
        labels, source_id = [label_of(picture) for picture in record.images], record.source_id
        if source == OWN_TABLE and source_id and repeats_file_name(source_id, labels):
            self._action.decide(Topic.LABEL, item_id, source_id, ID_LABEL)
            source_id = None
        extra = {name: held for name, held in record.extra.items() if not repeats_file_name(str(held), labels)}
        patient = self._store.images.patient_key(record.patient)
        self._store.items.add_origin(Origin(item_id, source, source_id, patient, {**extra, **notes}))

    def _describe(self, item_id: str, record: ItemRecord, images: Sequence[Image], split: str) -> None:
        decide = self._action.decide
        decide(Topic.SPLIT, item_id, split or None)
        names = {
            Facet.CATEGORY: record.categories,
            Facet.CAPABILITY: record.capabilities,
            Facet.OWN: (*record.tags, *(record.degradation.tags if record.degradation else ())),
            Facet.SUB_TASK: record.sub_tasks,
        }
        for facet in names:
            for name in names[facet]:
                decide(Topic.TAG, item_id, True, str(find_tag(facet, name)))
        for answer in record.accepted:
            decide(Topic.ACCEPTED, item_id, AcceptedAnswer(answer, record.answer), answer_key(answer))
        if (label := label_of(record.images[0])) and label != images[0].label:
            decide(Topic.LABEL, item_id, label, images[0].id)
        if (modality := find_modality(record.modality)) is not Modality.UNKNOWN:
            for image in images:
                if image.modality is Modality.UNKNOWN:
                    decide(Topic.MODALITY, image.id, modality)


def _given_id(file: ItemFile, record: ItemRecord) -> str:
    return record.id or (
        content_id("item", file.source, record.source_id) if file.unique_ids and record.source_id else ""
    )


def _content_id(file: ItemFile, record: ItemRecord, content: Content) -> str:
    images = [view.image for view in content.views]
    if record.source_id:
        # Everybody's tables count from 1, so such an id alone names nothing.
        # One's own table may come again with an answer mended; a publisher's files each number their rows anew.
        answer = [] if file.source == OWN_TABLE else [content.answer, content.options]
        return content_id("item", file.source, record.source_id, images, content.question, *answer)
    return content_id("item", file.source, images, content.question, content.answer, content.options, record.split)


def _likeness(source: str, content: Content) -> tuple[object, ...]:
    return source, content.views[0].image, fold(content.question), fold(content.answer)
