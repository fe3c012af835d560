"""Importing files that the user says are segmentations."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.summaries import ImportSummary
from medqa_studio.domain.text import counted
from medqa_studio.formats.structure_names import read_structure_names
from medqa_studio.imaging.readers.finding import find_files
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.given_paths import check_exist
from medqa_studio.workflows.importing.known_images import images_named
from medqa_studio.workflows.importing.structures import SegmentationImporter, SeveralFit


class Segmentations(Workflow):
    def import_paths(
        self,
        paths: Sequence[Path],
        image: str = "",
        names: Path | None = None,
        encoding: str = "",
        progress: Progress = silent,
    ) -> ImportSummary:
        """Imports files, or folders of them. `image` is the label or id of their scan, if geometry does not tell."""

        store, summary, failures = self._store, ImportSummary(), list[InputError]()
        if store.file.addressee:
            raise InputError(paths[0], "a packet takes no segmentation; import it in the project")
        check_exist(paths)
        chosen = images_named(store, image)
        if image and not chosen:
            raise InputError(store.file.path, f'no image has the label "{image}"')
        given = read_structure_names(names, encoding) if names else None
        with self._act(ActionKind.IMPORT) as action, ExitStack() as zips:
            importer = SegmentationImporter(store, action, summary)
            importer.load_scans(chosen if image else None)
            for file in find_files(paths, progress, zips):
                if isinstance(file, Skipped):
                    summary.skipped.append(file)
                    continue
                try:
                    if file.path in paths or importer.set_aside(file):
                        importer.add(file.path, progress, given, bool(image), by_name_too=file.path not in paths)
                    else:
                        summary.skipped.append(Skipped(file.name, "it is no segmentation"))
                except InputError as error:
                    failures.append(error)
                    summary.skipped.append(Skipped(file.name, error.cause))
            importer.finish()
            if not (summary.added.total() or summary.present.total()):
                several = [failure for failure in failures if isinstance(failure, SeveralFit)]
                cause = summary.skipped[0].cause if summary.skipped else "it marks nothing on its scan"
                raise next(iter(several or failures), InputError(paths[0], cause))
            action.summary = f"import {counted(summary.added.total() or summary.present.total(), 'structure')}"
        return summary
