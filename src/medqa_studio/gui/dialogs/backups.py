"""Looking after an open project's file, and restoring from a backup."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QStorageInfo
from PySide6.QtWidgets import QWidget

from medqa_studio.domain.errors import Cancelled, DamagedRecords, StudioError
from medqa_studio.domain.text import local_time
from medqa_studio.gui.jobs import after_a_pause, run_job
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import (
    PROJECT_FILES,
    Dialog,
    choose_file,
    choose_folder,
    choose_new_file,
    confirm,
    read_only,
)
from medqa_studio.gui.widgets.text import Text
from medqa_studio.project import Project
from medqa_studio.workflows.backups.file_risks import lock_for_window, network_share_warning, synced_folder_warning

_FIRST_BACKUP_MS = 5_000
_BACKUP_EVERY_MS = 5 * 60_000
_GONE = (
    "It was moved, deleted or replaced while it was open. If it was moved, it holds all your work. "
    "Otherwise this window holds the last copy, and closing loses whatever is newer than the latest backup."
)
_OPEN_TWICE = "This project is open in another window too. Both save to the same file, and nothing is lost."


class BackupScheduler(QObject):
    """Keeps rolling backups while a project is open, and warns of what endangers its file."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._work = session.background()
        self._release = lock_for_window(session.project.path)
        self._timer = after_a_pause(self, _FIRST_BACKUP_MS, self._back_up)
        self._timer.start()
        session.warned.emit(_risk_to(session.project.path) if self._release else _OPEN_TWICE)

    def close(self) -> None:
        self._timer.stop()
        if not self._session.workflows.backups.is_in_place():
            self._offer_rescue()
        with suppress(StudioError, OSError):
            self._session.run_job("Keeping a backup", lambda _: self._session.workflows.backups.keep())
        if self._release:
            self._release()

    def _offer_rescue(self) -> None:
        session = self._session
        title, save = "The project’s file is gone", partial(save_copy, session)
        dialog = Dialog(session.window, title, Text(_GONE, wrap=True), confirm="Save a copy…", apply=save)
        dialog.cancel_button.setText("Close without a copy")
        dialog.ask()

    def _back_up(self) -> None:
        self._timer.start(_BACKUP_EVERY_MS)
        self._work.ask(self._keep, self._session.warned.emit)

    def _keep(self) -> str:
        backups = self._session.workflows.backups
        try:
            ahead = backups.ahead()
            backups.keep()
        except (StudioError, OSError) as error:
            return f"No backup could be kept. {error}"
        lacking = "holds work that this file lacks, as if an older copy had replaced it. File › Restore brings it back."
        return f"The backup of {local_time(ahead.time)} {lacking}" if ahead else ""


def _risk_to(path: Path) -> str:
    file_system = bytes(QStorageInfo(str(path)).fileSystemType().data()).decode()
    return synced_folder_warning(path) or network_share_warning(path, file_system) or ""


def open_or_repair(parent: QWidget, path: Path, reader: str | None) -> Project:
    """Opens a project, which may take a migration, and offers to set aside any damaged records."""
    try:
        return run_job(parent, "Opening", lambda _: Project(path, reader))
    except DamagedRecords as damage:
        from medqa_studio.workflows.backups.recovery import recover

        text = (
            f"{path.name}: {damage.cause.partition(';')[0]}. Repairing keeps everything else, and a copy of the file."
        )
        if not confirm(parent, "Repair the project?", text, "Repair it"):
            raise Cancelled from damage
        _show_recovery(parent, run_job(parent, "Repairing", partial(recover, path, None, ())).lines)
        return Project(path, reader)


def _show_recovery(parent: QWidget, lines: list[str]) -> None:
    Dialog(parent, "Restored", (read_only("What was restored", "\n".join(lines)), 1)).sized(50, 22).ask()


def back_up(session: Session) -> None:
    made = session.run_job("Keeping a backup", lambda _: session.workflows.backups.keep())
    nothing = "No new backup: nothing has changed, or another program is writing."
    session.said.emit("Kept a backup of the decisions on this computer." if made else nothing)


def save_copy(session: Session) -> None:
    path = choose_new_file(session.window, "Save a copy", f"{session.workflows.path.stem} copy.medqa", PROJECT_FILES)
    session.run_job("Saving a copy", lambda _: session.workflows.backups.save_copy(path))
    session.said.emit(f"Saved a copy as {path}. Open it to go on working there.")


def restore(window: QWidget, session: Session | None, close_project: Callable[[], object]) -> Path:
    """Restores from a backup that the user picks, and returns the project to open."""
    from medqa_studio.gui.widgets.tables import TextTable
    from medqa_studio.workflows.backups.recovery import backups_for, recover

    backups = list(session.workflows.backups.list()) if session else backups_for(None)
    if not backups:
        raise StudioError("This computer has no backup yet. One is kept every few minutes while a project is open.")
    table = TextTable("Backups", ["Kept", "Of the project"], wide=1)
    table.fill((local_time(backup.time), backup.project) for backup in backups)
    table.selectRow(0)
    sources: list[Path] = []
    chosen = Text(role="small", wrap=True)

    def add_source(path: Path) -> None:
        sources.append(path)
        chosen.setText("Pictures from: " + ", ".join(source.name for source in sources))

    about = (
        "A backup holds every decision, but no pictures. Restoring adds what is missing and removes nothing. "
        "A damaged or lost project is built again, with the pictures that are left in it or that you choose."
    )
    pointers = [
        button("Images folder…", lambda: add_source(choose_folder(dialog, "The original images"))),
        button("Another copy…", lambda: add_source(choose_file(dialog, "Another copy of the project", PROJECT_FILES))),
    ]
    dialog = Dialog(
        window,
        "Restore from a backup",
        Text(about, "muted", wrap=True),
        (table, 1),
        chosen,
        confirm="Restore",
        extra=pointers,
    )
    if not dialog.sized(60, 34).ask():
        raise Cancelled
    backup = backups[table.currentRow()]
    path = session.project.path if session else backup.project
    close_project()
    recovery = run_job(window, "Restoring", partial(recover, path, backup, sources))
    _show_recovery(window, recovery.lines)
    return path
