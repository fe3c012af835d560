"""Walking folders for image files."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.image_names import is_named_as_image
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.text import encodable
from medqa_studio.imaging.readers.kinds import FileKind, NotAnImage, recognise
from medqa_studio.imaging.readers.passed_over import kind_of
from medqa_studio.imaging.readers.refusals import reading
from medqa_studio.imaging.readers.zips import is_zip, unpacked

_OF_THE_SYSTEM = ("Thumbs.db", "desktop.ini")
_DISC_INDEX = "DICOMDIR"
_DISC_INDEX_CLASS = b"1.2.840.10008.1.3.10"
_VIEWER_PICTURE = "not DICOM, and inside a DICOM disc, so taken for part of its viewer; import the file itself if not"


@dataclass(frozen=True)
class Found:
    path: Path
    name: str  # for messages: the path below the folder that was asked for
    kind: FileKind


def find_files(
    paths: Iterable[Path], progress: Progress, zips: ExitStack, passed_over: dict[Path, str] | None = None
) -> Iterator[Found | Skipped]:
    """Yields each file once. In a folder, a file that neither is nor claims to be an image is passed over.

    What zips hold stays unpacked until `zips` is closed.
    """
    search = _Search(progress, zips, {} if passed_over is None else passed_over)
    for path in paths:
        progress("Looking for images", len(search.seen), 0)
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where a parent is locked)
            yield from search.walk(path)
        elif (real := os.path.realpath(path)) not in search.seen:
            name = encodable(path.name)
            entry = _identify(path, name)
            if isinstance(entry, Found):
                search.seen.add(real)
                yield entry
            else:
                yield from search.walk_zip(path, name) if is_zip(path) else [Skipped(name, entry.cause)]


@dataclass(frozen=True)
class _Search:
    progress: Progress
    zips: ExitStack
    passed_over: dict[Path, str]
    seen: set[str] = field(default_factory=set)

    def walk_zip(self, path: Path, name: str) -> Iterator[Found | Skipped]:
        try:
            if _is_new(path, self.seen):
                yield from self.walk(self.zips.enter_context(unpacked(path, self.progress)), f"{name}/")
        except InputError as error:
            yield Skipped(name, error.cause)

    def walk(self, root: Path, zip_name: str = "") -> Iterator[Found | Skipped]:
        folders = [(root, False)]
        while folders:
            folder, in_disc = folders.pop()
            if not _is_new(folder, self.seen) or folder.name == "__MACOSX":
                continue
            try:
                with reading(folder):
                    children = {path: path.is_dir() for path in sorted(folder.iterdir(), key=_natural_order)}
            except InputError as error:
                yield Skipped(encodable(folder.name), error.cause)
                continue
            is_disc = any(path.name.upper() == _DISC_INDEX for path in children)
            folders += [(path, in_disc or is_disc) for path in reversed(children) if children[path]]
            for path, is_folder in children.items():
                self.progress("Looking for images", len(self.seen), 0)
                if not is_folder and path.name.upper() != _DISC_INDEX:
                    name = zip_name + encodable(path.relative_to(root).as_posix())
                    yield from self._sort(path, name, in_disc, may_unpack=not zip_name)

    def _sort(self, path: Path, name: str, in_disc: bool, may_unpack: bool) -> Iterator[Found | Skipped]:
        entry = _identify(path, name)
        if isinstance(entry, Found):
            if in_disc and entry.kind not in (FileKind.DICOM, FileKind.NIFTI):
                yield Skipped(name, _VIEWER_PICTURE)
            elif _is_new(path, self.seen) and not _is_copy_of_an_index(entry):
                yield entry
        elif _claims_to_be_an_image(path.name) or not isinstance(entry.__cause__, NotAnImage):
            yield Skipped(name, entry.cause)
        elif path.name.startswith(".") or path.name in _OF_THE_SYSTEM or _holds_voxels_of_a_pair(path):
            return
        elif may_unpack and path.suffix.lower() == ".zip" and is_zip(path):
            yield from self.walk_zip(path, name)
        else:
            self.passed_over[path] = kind_of(path)


def _claims_to_be_an_image(name: str) -> bool:
    return is_named_as_image(name) and not name.startswith(".")


def _is_copy_of_an_index(found: Found) -> bool:
    if found.kind is not FileKind.DICOM:
        return False
    try:
        with found.path.open("rb") as file:
            return _DISC_INDEX_CLASS in file.read(256)[132:]  # the class comes first after the preamble
    except OSError:
        return False  # its reader will say why


def _holds_voxels_of_a_pair(path: Path) -> bool:
    headers = {path.with_name(path.name.replace(".img", ".hdr").replace(".IMG", ".HDR"))} - {path}
    return any(isinstance(_identify(header, ""), Found) for header in headers)


def _identify(path: Path, name: str) -> Found | InputError:
    try:
        with reading(path):
            return Found(path, name, recognise(path))
    except InputError as error:
        return error


def _is_new(path: Path, seen: set[str]) -> bool:
    # Links can lead to a place twice, or in a circle.
    count = len(seen)
    seen.add(os.path.realpath(path))
    return len(seen) > count


def _natural_order(path: Path) -> list[str | int]:
    # IM2 before IM10.
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", path.name))]
