"""Bringing images and items in. An import is one action: all of it, or nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import InputError, Skipped, StudioError
from medqa_studio.domain.items import split_name
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.records import ItemRecord
from medqa_studio.domain.summaries import ImagesMissing, ImportSummary
from medqa_studio.formats.items import ItemFile, read_items
from medqa_studio.formats.tables import ColumnsNeeded
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.given_paths import check_folder_of_images
from medqa_studio.workflows.importing.classify_paths import classify_paths, with_tables_unzipped
from medqa_studio.workflows.importing.image_finder import ImageFinder
from medqa_studio.workflows.importing.items import Batch, ItemImporter
from medqa_studio.workflows.importing.variants import Claim, VariantImporter, claim_of, notes_for_tying
from medqa_studio.workflows.sources import Sources


class Importing(Workflow):
    def import_paths(
        self,
        paths: Sequence[Path],
        images: Path | None = None,
        split: str = "",
        columns: Mapping[str, str] | None = None,
        progress: Progress = silent,
        encoding: str | Mapping[Path, str] = "",
    ) -> ImportSummary:
        """Imports images and items. `split` is for rows that name none; `columns` maps roles to a table's columns.

        `encoding` is that of every text file, or of some by their paths; the others' is detected.
        """
        split = split_name(split)
        check_folder_of_images(images)
        with with_tables_unzipped(paths, progress) as unzipped:
            return self._import(unzipped, images, split, columns, progress, encoding)

    def _import(
        self,
        paths: Sequence[Path],
        images: Path | None,
        split: str,
        columns: Mapping[str, str] | None,
        progress: Progress,
        encoding: str | Mapping[Path, str],
    ) -> ImportSummary:
        classified = classify_paths(paths, progress)
        encodings = dict.fromkeys(classified.tables, encoding) if isinstance(encoding, str) else encoding
        files = {
            path: _read(path, columns, encodings.get(path, ""), len(classified.tables) == 1)
            for path in classified.tables
        }
        notes = [*classified.notes, *_drop_copies(files)]
        notes += self._publishers(files)
        notes += [f"{path.name}: {note}" for path, file in files.items() for note in file.notes]
        batches = [Batch(path, file, _finder(path, file, images), split) for path, file in files.items()]
        with self._store.file.in_bulk() if batches else nullcontext(), self._act(ActionKind.IMPORT) as action:
            importer = ItemImporter(self._store, action)
            summary = importer.summary
            summary.notes += notes
            self._add_items(action, importer, batches, progress)
            missing = importer.images.missing
            if missing and not importer.images.found_any:
                example, table = next(iter(missing.items()))
                raise ImagesMissing(table, Counter(missing.values())[table], example)
            summary.missing_images = len(missing)
            importer.images.add_loose(classified.pictures, progress)
            importer.images.finish(set(classified.tables))
            if not summary.added.total() and not summary.present.total():
                raise _nothing_came_in(paths, summary)
            action.summary = f"import {summary.additions}" if summary.added.total() else "import files again"
            progress("Saving", 0, 0)
        return summary

    def _publishers(self, files: Mapping[Path, ItemFile]) -> list[str]:
        sources = map(Sources(self._store, self._reader).get, dict.fromkeys(file.source for file in files.values()))
        return [f"Read as {source.label}. Its licence: {source.licence}" for source in sources if source.citation]

    def _add_items(
        self, action: PendingAction, importer: ItemImporter, batches: Sequence[Batch], progress: Progress
    ) -> None:
        # Degraded rows are read twice: what becomes of one depends on all the others.
        claims: dict[Path, list[Claim]] = {}
        for batch in batches:
            for record in _records(batch, progress):
                if isinstance(record, Skipped):
                    importer.skip(batch, record.name, record.cause)
                elif claim := claim_of(record):
                    claims.setdefault(batch.path, []).append(claim)
                else:
                    importer.add(batch, record, notes_for_tying(batch, record))
        variants = VariantImporter(self._store, action, importer, (claim for held in claims.values() for claim in held))
        for batch in batches:
            for record in _records(batch, progress) if batch.path in claims else ():
                if isinstance(record, ItemRecord) and (claim := claim_of(record)):
                    variants.add(batch, record, claim)
        variants.finish()
        importer.link_paraphrases()


def _read(path: Path, columns: Mapping[str, str] | None, encoding: str, is_alone: bool) -> ItemFile:
    # Among several files, a mapping is not meant for those of a known publisher.
    if columns and not is_alone:
        with suppress(ColumnsNeeded):
            if not (file := read_items(path, encoding=encoding)).is_plain:
                return file
    return read_items(path, columns, encoding)


def _drop_copies(files: dict[Path, ItemFile]) -> list[str]:
    published = {file.source for file in files.values() if not file.is_copy}
    copies = [path for path, file in files.items() if file.is_copy and file.source in published]
    for path in copies:
        del files[path]
    return [f"{path.name} repeats a part of the publisher's own file, and was not read." for path in copies]


def _finder(path: Path, file: ItemFile, images: Path | None) -> ImageFinder:
    # The folder that was given comes first; it need hold only the images that are not beside the file.
    beside = ImageFinder([*(path.parent / name for name in file.image_folders), path.parent], file.whole_paths)
    return ImageFinder([images], file.whole_paths, then=beside) if images else beside


def _records(batch: Batch, progress: Progress) -> Iterator[ItemRecord | Skipped]:
    step = f"Reading {batch.path.name}"
    for count, record in enumerate(batch.file.records):
        progress(step, count, 0)
        yield record


def _nothing_came_in(paths: Sequence[Path], summary: ImportSummary) -> StudioError:
    if not (skipped := summary.skipped):
        return InputError(paths[0], ". ".join(["it holds no images or items", *summary.notes[-1:]]))
    others = f" (and {len(skipped) - 1:,} more)" if skipped[1:] else ""
    return StudioError(f"Nothing was imported. {skipped[0]}{others}")
