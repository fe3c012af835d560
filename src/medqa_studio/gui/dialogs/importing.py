"""Importing from the window."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.stages import Stage
from medqa_studio.domain.summaries import ImagesMissing, ImportSummary
from medqa_studio.domain.text import counted
from medqa_studio.formats.tables import ColumnsNeeded
from medqa_studio.gui.dialogs import organising
from medqa_studio.gui.dialogs.annotations import took_as_label_sheet
from medqa_studio.gui.dialogs.mapping import ask_columns, ask_encodings
from medqa_studio.gui.dialogs.run_import import import_run_file
from medqa_studio.gui.dialogs.summary import summary_dialog
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import Dialog, choose_file, choose_files, choose_folder
from medqa_studio.gui.widgets.text import Text
from medqa_studio.workflows.importing.classify_paths import classify_paths

_POINT_AT_IMAGES = "Choose the images’ folder…"


@dataclass(frozen=True)
class _Request:
    paths: Sequence[Path]
    images: Path | None = None
    columns: dict[str, str] | None = None


def import_files(session: Session) -> None:
    import_paths(session, choose_files(session.window, "Import images, a benchmark or a table"))


def import_folder(session: Session) -> None:
    import_paths(session, [choose_folder(session.window, "Import a folder")])


def import_paths(session: Session, paths: Sequence[Path]) -> None:
    if all(path.suffix.lower() == ".eval" for path in paths):
        for path in paths:
            import_run_file(session, path)
        return
    request, unsplit = _Request(paths), _unsplit(session)
    encodings = ask_encodings(session, session.run_job("Looking for tables", partial(classify_paths, paths)).tables)
    while True:
        work = partial(
            session.workflows.importing.import_paths,
            request.paths,
            request.images,
            "",
            request.columns,
            encoding=encodings,
        )
        try:
            summary = session.run_job("Importing", work)
        except ColumnsNeeded as needed:
            if request.paths == [needed.path] and took_as_label_sheet(session, needed, encodings.get(needed.path, "")):
                return
            request = replace(request, columns=ask_columns(session.window, needed))
            continue
        except ImagesMissing as missing:
            if not Dialog(
                session.window, "Where are the images?", Text(str(missing), wrap=True), confirm=_POINT_AT_IMAGES
            ).ask():
                return
        else:
            _warn_of_text(session, summary)
            session.go("library")
            homeless = sorted(_unsplit(session) - unsplit)
            if not _report(session, summary, _POINT_AT_IMAGES if summary.missing_images else "", homeless):
                return
        request = replace(request, images=choose_folder(session.window, "The folder that holds the images"))


def import_reviews(session: Session) -> None:
    _import_verdicts(session, "item, reader and verdict", session.workflows.verdict_tables.import_reviews)


def import_rulings(session: Session) -> None:
    _import_verdicts(session, "dispute, reader and verdict", session.workflows.verdict_tables.import_rulings)


def _import_verdicts(session: Session, columns: str, read: Callable[[Path, str], ImportSummary]) -> None:
    path = choose_file(session.window, f"Import a table of {columns}")
    encoding = ask_encodings(session, [path]).get(path, "")
    summary = session.run_job("Importing", lambda _: read(path, encoding))
    session.changed.emit()
    _report(session, summary)


def _unsplit(session: Session) -> set[str]:
    return set(session.read(partial(session.workflows.library.item_ids, ItemFilter(split=""))))


def _warn_of_text(session: Session, summary: ImportSummary) -> None:
    if not summary.added["image"]:
        return
    for stage in (Stage.SCAN, Stage.CLEAR):
        session.workflows.overview.put_off(stage, False)
    if flagged := session.read(session.workflows.privacy.flagged_images):
        summary.notes.append(f"{counted(len(flagged), 'image')} may carry burned-in text: see Library › Images.")


def _report(session: Session, summary: ImportSummary, offer: str = "", unsplit: Sequence[str] = ()) -> bool:
    """Returns whether the offer was taken. A plain success only gets a line in the status bar."""
    session.said.emit(summary.headline)
    details = [*summary.details, *([f"In no split yet: {counted(len(unsplit), 'item')}."] if unsplit else [])]
    if not details:
        return False

    def choose_split() -> None:
        organising.move(session, unsplit)
        if _unsplit(session).isdisjoint(unsplit) and not offer:
            dialog.reject()

    extra = [button("Choose their split…", choose_split)] if unsplit else []
    dialog = summary_dialog(session.window, summary.headline, details, offer, extra)
    return dialog.ask()
