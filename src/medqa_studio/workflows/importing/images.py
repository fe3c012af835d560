"""Bringing in the images of one import, each file once."""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from medqa_studio.domain.errors import InputError, Skipped, StudioError
from medqa_studio.domain.image_names import bare_name
from medqa_studio.domain.images import Image
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.records import Embedded, PictureSource
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.domain.text import counted
from medqa_studio.imaging.encoding import thumbnail_of
from medqa_studio.imaging.packing import PackedImage
from medqa_studio.imaging.readers import read_image, read_images
from medqa_studio.imaging.readers.finding import Found, find_files
from medqa_studio.imaging.readers.kinds import FileKind
from medqa_studio.imaging.readers.passed_over import passed_over_note
from medqa_studio.imaging.stack import Stack
from medqa_studio.scratch import unpacking_folder
from medqa_studio.store import Store
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.importing.exams import ExamRecorder
from medqa_studio.workflows.importing.image_finder import ImageFinder, NotFound
from medqa_studio.workflows.importing.recognising import Barred, Recogniser
from medqa_studio.workflows.importing.structures import SegmentationImporter

PURGED = "it was purged from this project as identifying"


class Unusable(StudioError):
    """A row's pictures cannot be had, so the row is left out."""


class ImageImporter:
    def __init__(self, store: Store, action: PendingAction, summary: ImportSummary) -> None:
        self.missing: dict[str, Path] = {}  # each name that was not found, with the first table that has it
        self.found_any = False
        self._store = store
        self._action = action
        self._summary = summary
        self._exams = ExamRecorder(store, action)
        self._recogniser = Recogniser(store)
        self._passed_over: dict[Path, str] = {}  # each file's kind
        self._filled_in = 0
        self._kept = set[str]()  # images that stand for files which are now decoded otherwise
        self._images: dict[str, Image] = {}
        self._read: dict[Path | bytes, Image | str] = {}  # by file or by digest; a text says why it cannot be used

    def add_loose(self, paths: Sequence[Path], progress: Progress) -> None:
        """Adds files and folders of images, less those that a table has brought in, and ties their segmentations."""
        segmentations = SegmentationImporter(self._store, self._action, self._summary)
        read = partial(read_images, progress=progress, with_former=self._recogniser.needs_former)
        with ExitStack() as zips:
            unread = self._unread(paths, progress, zips) if self._read else paths
            images = read(unread, passed_over=self._passed_over, set_aside=segmentations.set_aside, zips=zips)
            after_all = (image for path in segmentations.tie_set_aside(progress) for image in read([path]))
            for image in chain(images, after_all):
                if isinstance(image, Skipped):
                    self._summary.skipped.append(image)
                else:
                    self._add_or_skip(image)

    def finish(self, tables: Collection[Path]) -> None:
        """Records the days between exams, and says what was passed over besides the tables that were read."""
        self._exams.finish()
        notes = [passed_over_note(kind for path, kind in self._passed_over.items() if path not in tables)]
        if self._filled_in:
            notes.append(f"Filled in the exam or position of {counted(self._filled_in, 'image')}.")
        if self._kept:
            kept = counted(len(self._kept), "image")
            notes.append(f"Kept the pixels of {kept} as first imported; these files would now be shown differently.")
        self._summary.notes += filter(None, notes)

    def add_named(self, table: Path, pictures: Sequence[PictureSource], finder: ImageFinder) -> list[Image]:
        return [self._image(picture) for picture in self.locate(table, pictures, finder)]

    def has_met(self, image_id: str) -> bool:
        return image_id in self._images

    def locate(self, table: Path, pictures: Sequence[PictureSource], finder: ImageFinder) -> list[Path | Embedded]:
        located: list[Path | Embedded] = []
        faults = []
        for picture in pictures:
            try:
                located.append(picture if isinstance(picture, Embedded) else finder.find(picture))
                self.found_any = True
            except StudioError as error:
                faults.append(str(error))
                if isinstance(error, NotFound):
                    self.missing.setdefault(str(picture), table)
        if faults:
            raise Unusable("; ".join(faults))
        return located

    def _image(self, picture: Path | Embedded) -> Image:
        key = hashlib.sha256(picture.data).digest() if isinstance(picture, Embedded) else picture
        if key not in self._read:
            try:
                packed = read_picture(picture, self._recogniser.needs_former)
                self._read[key] = self._add(packed)
            except Barred as error:
                self._read[key] = f"its image {packed.name} {error}"
            except Unusable as error:
                self._read[key] = str(error)
        if isinstance(image := self._read[key], str):
            raise Unusable(image)
        return image

    def _add_or_skip(self, packed: PackedImage) -> None:
        try:
            self._add(packed)
        except Barred as error:
            self._summary.skipped.append(Skipped(packed.name, f"it {error}"))

    def _add(self, packed: PackedImage) -> Image:
        """Adds an image unless the project knows its files, and returns the one that stands for it."""
        images = []
        for known in self._recogniser.known_as(packed):
            if not isinstance(known, str):
                self._keep_pixels(known)
            image_id, facts = (known, packed) if isinstance(known, str) else (known.id, known)
            self._kept |= {image_id} - {packed.id}
            images.append(self._images.get(image_id) or self._admit(image_id, facts))
        return max(images, key=lambda image: image.header.frame_count)

    def _keep_pixels(self, packed: PackedImage) -> None:
        images = self._store.images
        if images.add(packed):
            images.set_thumbnail(packed.id, thumbnail_of(Stack.of(packed)))
            # A restored project may know the masks of an image that it had lost.
            images.apply_masks(packed.id)

    def _admit(self, image_id: str, packed: PackedImage) -> Image:
        image, has_news = self._store.images.get(image_id), self._exams.note(image_id, packed)
        if self._store.decisions.value(Topic.IMAGE, image_id):
            self._summary.present["image"] += 1
            self._filled_in += has_news
        else:
            self._action.decide(Topic.IMAGE, image_id, True)
            self._action.decide(Topic.LABEL, image_id, packed.name)
            self._summary.added["image"] += 1
            image = replace(image, label=packed.name)
        self._images[image_id] = image
        return image

    def _unread(self, paths: Sequence[Path], progress: Progress, zips: ExitStack) -> list[Path]:
        read = {path.resolve() for path in self._read if isinstance(path, Path)}
        entries = list(find_files(paths, progress, zips, self._passed_over))
        self._summary.skipped += [entry for entry in entries if isinstance(entry, Skipped)]
        files = [entry for entry in entries if isinstance(entry, Found)]
        was_read = {
            file: file.path.resolve() in read or (file.kind is FileKind.DICOM and file.path.resolve().parent in read)
            for file in files
        }
        # A series is read whole, also if a table has named one of its slices.
        series = {file.path.parent for file in files if file.kind is FileKind.DICOM and not was_read[file]}
        return [f.path for f in files if not was_read[f] or (f.kind is FileKind.DICOM and f.path.parent in series)]


def read_picture(picture: Path | Embedded, with_former: bool = False) -> PackedImage:
    name = label_of(picture) if isinstance(picture, Embedded) else picture.name
    try:
        if isinstance(picture, Path):
            return read_image(picture, with_former=with_former)
        packed = _read_bytes(picture.data, with_former)
    except InputError as error:
        raise Unusable(f"its image {name}{' ' * bool(name)}cannot be read: {error.cause}") from error
    return replace(packed, name=name or f"picture-{packed.id[:8]}")


def label_of(picture: PictureSource) -> str:
    return bare_name(picture.name if isinstance(picture, Embedded) else picture)


def _read_bytes(data: bytes, with_former: bool) -> PackedImage:
    try:
        with unpacking_folder() as folder:
            path = folder / "picture"
            path.write_bytes(data)
            return read_image(path, with_former=with_former)
    except OSError as error:
        raise StudioError(f"A picture cannot be unpacked to the temporary folder: {error.strerror}.") from error
