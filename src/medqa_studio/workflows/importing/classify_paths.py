"""Sorting the paths of an import into files of items, and files and folders of images."""

import filecmp
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.image_names import is_named_as_image
from medqa_studio.domain.progress import Progress
from medqa_studio.formats.items import format_at_a_glance
from medqa_studio.formats.items.plain import FORMAT as PLAIN_TABLE
from medqa_studio.formats.tables.table import quoted
from medqa_studio.imaging.readers import looks_like_image
from medqa_studio.imaging.readers.zips import is_zip, member_names, unpacked
from medqa_studio.workflows.given_paths import check_exist

_TABLE_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".parquet", ".xlsx", ".xml")
_DEEPEST = 3  # folders below the one that was given


@dataclass
class ClassifiedPaths:
    tables: list[Path] = field(default_factory=list)
    pictures: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def classify_paths(paths: Sequence[Path], progress: Progress) -> ClassifiedPaths:
    check_exist(paths)
    classified = ClassifiedPaths()
    for path in paths:
        if path.is_dir():
            _sort_folder(path, classified, progress)
        elif looks_like_image(path) or is_named_as_image(path.name) or is_zip(path):
            classified.pictures.append(path)
        else:
            classified.tables.append(path)
    classified.tables = list({path.resolve(): path for path in classified.tables}.values())
    return classified


@contextmanager
def with_tables_unzipped(paths: Sequence[Path], progress: Progress) -> Iterator[list[Path]]:
    """Yields the paths with a folder in place of each zip that may hold tables. Errors still name the zip."""
    with ExitStack() as zips:
        folders = {
            path: zips.enter_context(unpacked(path, progress))
            for path in paths
            if is_zip(path) and any(name.lower().endswith(_TABLE_SUFFIXES) for name in member_names(path))
        }
        try:
            yield [_past_wrappers(folders[path]) if path in folders else path for path in paths]
        except InputError as error:
            for path, folder in folders.items():
                error.args = (str(error).replace(str(folder), str(path)),)
            raise


def _past_wrappers(folder: Path) -> Path:
    inside = [path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    return _past_wrappers(inside[0]) if len(inside) == 1 and inside[0].is_dir() else folder


def _sort_folder(folder: Path, classified: ClassifiedPaths, progress: Progress) -> None:
    # A publisher's files outrank tables beside them, and its other pictures, such as masks, are not taken.
    published, plain = list[Path](), list[Path]()
    for count, path in enumerate(_possible_tables(folder)):
        progress("Looking for items", count, 0)
        if (found := format_at_a_glance(path)) is None:
            continue
        if found is not PLAIN_TABLE:
            # A VLMEvalKit export has one table under two names.
            if not any(other.parent == path.parent and filecmp.cmp(other, path, shallow=False) for other in published):
                published.append(path)
        elif path.parent == folder:
            plain.append(path)
    classified.tables += published or plain
    if not published:
        classified.pictures.append(folder)
    elif plain:
        classified.notes.append(f"Beside the benchmark, {quoted(path.name for path in plain)} was not read.")


def _possible_tables(top: Path) -> Iterator[Path]:
    """Yields any file at the top. Below it, where thousands of slices may lie, only those named like a table."""
    for folder, below, names in os.walk(top):
        depth = len(Path(folder).parts) - len(top.parts)
        below[:] = sorted(name for name in below if depth < _DEEPEST and not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            if name.startswith((".", "~$")) or (depth and not name.lower().endswith(_TABLE_SUFFIXES)):
                continue
            if not is_named_as_image(name):
                yield Path(folder, name)
