"""The training images behind a path: a folder, an image file or a manifest."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from medqa_studio.domain.errors import InputError, Skipped, StudioError
from medqa_studio.domain.findings import Outside
from medqa_studio.domain.image_names import IMAGE_SUFFIXES
from medqa_studio.domain.records import Embedded
from medqa_studio.domain.text import counted, fold
from medqa_studio.formats.items import looks_like_items
from medqa_studio.formats.manifests import Listed, Manifest, read_manifest
from medqa_studio.imaging.readers import looks_like_image
from medqa_studio.workflows.importing.image_finder import ImageFinder

_HOLD_PICTURES = {".parquet", ".tsv"}
# Anything else in a folder may hide pictures, as an archive does, so it is read or reported.
_SIDE_SUFFIXES = {".txt", ".md", ".csv", ".tsv", ".json", ".jsonl", ".xml", ".yaml", ".yml", ".xlsx", ".py", ".md5"}
_SIDE_NAMES = {"dicomdir", "thumbs.db", "desktop.ini", "license", "licence", "readme", "__macosx"}


@dataclass(frozen=True, slots=True)
class TrainingImage:
    path: Path
    place: str = ""  # in a manifest that holds the picture itself, or only its MD5
    embedded: Embedded | None = None
    md5: str = ""  # set if there are no pixels

    @property
    def name(self) -> str:
        return str(Outside(self.path, "", place=self.place))


class TrainingSet:
    """Streamed, so that a file with a million pictures in it is never held whole."""

    def __init__(self, path: Path, split: str, encoding: str = "") -> None:
        # Rows that a manifest itself puts in `split` are not training, unless it has no others.
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on some names)
            raise InputError(path, "there is no such file or folder")
        self.path = path
        self.skipped: list[Skipped] = []
        self.remarks: list[str] = []
        self._split = split
        self._encoding = encoding

    def __iter__(self) -> Iterator[TrainingImage]:
        if self.path.is_dir():
            yield from self._folder(self.path)
        elif looks_like_image(self.path) or self.path.suffix.lower() in IMAGE_SUFFIXES:
            yield TrainingImage(self.path)
        else:
            yield from self._manifest(self.path)

    def _folder(self, top: Path) -> Iterator[TrainingImage]:
        def note(error: OSError) -> None:
            self.skipped.append(Skipped(str(error.filename), str(error.strerror).lower()))

        seen: set[str] = set()
        for folder, folders, names in os.walk(top, onerror=note, followlinks=True):
            real = os.path.realpath(folder)
            folders[:] = [] if real in seen else sorted(filter(_may_matter, folders))  # links can lead in a circle
            for name in [] if real in seen else sorted(filter(_may_matter, names)):
                path, suffix = Path(folder, name), f".{name.rpartition('.')[2].lower()}"
                if suffix in _HOLD_PICTURES and looks_like_items(path, published=True):
                    yield from self._manifest(path, only_embedded=True)
                elif suffix not in _SIDE_SUFFIXES:
                    yield TrainingImage(path)
            seen.add(real)

    def _manifest(self, path: Path, only_embedded: bool = False) -> Iterator[TrainingImage]:
        manifest = read_manifest(path, self._encoding)
        self.remarks += [f"{path}: {note}" for note in manifest.notes if "not UTF-8" in note]
        folders = [*(path.parent / name for name in manifest.image_folders), path.parent]
        finder, seen = ImageFinder(folders, manifest.whole_paths), set[object]()
        for entry in self._entries(path, manifest, keep_all=only_embedded):
            picture = entry.picture
            key = hashlib.sha1(picture.data).digest() if isinstance(picture, Embedded) else (picture, entry.md5)
            if key in seen:
                continue
            seen.add(key)
            if isinstance(picture, Embedded):
                yield TrainingImage(path, entry.place, picture)
            elif not only_embedded:
                yield from self._named(path, entry, picture, finder)

    def _entries(self, path: Path, manifest: Manifest, keep_all: bool) -> Iterator[Listed]:
        listed = (entry for entry in manifest.entries() if isinstance(entry, Listed))
        keep_all = keep_all or all(fold(entry.split) == self._split for entry in listed)
        left_out = 0
        for entry in manifest.entries():
            if isinstance(entry, Skipped):
                self.skipped.append(Skipped(f"{path}, {entry.name}", entry.cause))
            elif keep_all or not entry.split or fold(entry.split) != self._split:
                yield entry
            else:
                left_out += 1
        if left_out:
            self.remarks.append(f"{path}: left out {counted(left_out, 'row')} of its own {self._split} split")

    def _named(self, path: Path, entry: Listed, name: str, finder: ImageFinder) -> Iterator[TrainingImage]:
        try:
            found = finder.find(name) if name else None
        except StudioError as error:
            # A list that a shell wrote names its files from where the user stood.
            found = Path(name) if os.path.isfile(name) else None  # noqa: PTH113
            if not (found or entry.md5):
                self.skipped.append(Skipped(f"{path}, {entry.place}", str(error)))
        if found:
            yield from self._folder(found) if found.is_dir() else [TrainingImage(found)]
        elif entry.md5:
            yield TrainingImage(path, entry.place, md5=entry.md5)


def _may_matter(name: str) -> bool:
    is_hidden = name.startswith(".") and (name.startswith("._") or Path(name).suffix.lower() not in IMAGE_SUFFIXES)
    return not is_hidden and name.lower() not in _SIDE_NAMES


def source_of(outside: Outside) -> Path | Embedded | None:
    """Returns where its pixels are; None if a manifest gave only its MD5."""
    if not outside.place:
        return outside.path
    for entry in read_manifest(outside.path).entries():
        if isinstance(entry, Listed) and entry.place == outside.place:
            if not isinstance(entry.picture, Embedded):
                return None
            if md5_of(entry.picture.data) == outside.md5:
                return entry.picture
    return None


def md5_of(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest()
