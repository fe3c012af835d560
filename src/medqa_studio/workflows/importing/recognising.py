"""Knowing a file again although today's decoders give other pixels, so that no copy gets past a mask or a purge."""

from functools import cached_property

from medqa_studio.domain.errors import StudioError
from medqa_studio.imaging.packing import PackedImage
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.tables.images import source_key
from medqa_studio.workflows.importing.known_images import images_by_md5


class Barred(StudioError):
    """An image must stay out. The message goes on from its name."""


class Recogniser:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored = store.images.stored_ids()
        self._masked = {mask.subject for mask in store.decisions.on(Topic.MASK)}
        self._purged = set(store.erasure.tombstones())
        # Reading twice is slow, so it is done only where an image of format 1 may be at stake.
        self.needs_former = bool(
            self._masked
            or self._purged
            or store.images.has_any_without_series()
            or store.images.frames.incomplete_images()
        )

    def known_as(self, packed: PackedImage) -> list[PackedImage | str]:
        """Returns what stands for the image: itself, its former decodings, or the ids of images of the same files."""
        if packed.id in self._stored:
            return [packed]
        erased = {packed.id, *(image.id for image in packed.former)}
        if not self._purged.isdisjoint(erased):
            raise Barred("was purged from this project as identifying")
        if former := [image for image in packed.former if self._counts(image.id)]:
            return [*former]
        sharing = {image for md5 in packed.source_md5s for image in self._by_md5.get(md5, ())}
        if same := [image for image in sorted(sharing - packed.source.siblings) if self._is_same(image, packed)]:
            return [same[0]]
        if self._purged and not self._purged.isdisjoint(map(source_key, packed.source_md5s)):
            raise Barred("comes from a file that was purged from this project as identifying")
        if not self._masked.isdisjoint(sharing):
            raise Barred("comes from a file that was masked in this project, and would show what the mask hides")
        return [packed]

    def _counts(self, image_id: str) -> bool:
        """An image whose import was undone gives way to the better decoding, unless it was masked."""
        is_present = image_id in self._stored and self._store.decisions.value(Topic.IMAGE, image_id)
        return bool(is_present) or image_id in self._masked & self._stored

    def _is_same(self, image_id: str, packed: PackedImage) -> bool:
        ours, theirs = self._store.images.get(image_id).header, packed.header
        return (
            self._counts(image_id)
            and self._md5s[image_id].issuperset(packed.source_md5s)
            and (ours.rows, ours.columns, ours.frame_count) == (theirs.rows, theirs.columns, theirs.frame_count)
        )

    @cached_property
    def _md5s(self) -> dict[str, set[str]]:
        return self._store.images.source_md5s()

    @cached_property
    def _by_md5(self) -> dict[str, list[str]]:
        return images_by_md5(self._store, self._stored)
