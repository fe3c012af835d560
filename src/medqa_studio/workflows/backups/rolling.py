"""Rolling backups of the decisions, kept by study in the user's own folder."""

from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from medqa_studio.domain.identity import path_tag
from medqa_studio.store.exchange.backup_folder import (
    SUFFIX,
    Backup,
    backup_folder,
    backups_of_study,
    scrub_backups,
)
from medqa_studio.store.exchange.backups import write_backup
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.store.file.errors import Busy
from medqa_studio.store.queries.state import has_reached, state_of
from medqa_studio.workflows.base import Workflow

LATEST_KEPT = 5
DAYS_KEPT = 7  # and the last backup of so many days of work


class Backups(Workflow):
    def keep(self) -> Backup | None:
        """Makes a backup, on any thread. Returns None if nothing has changed, or the project is too busy."""
        file = self._store.file
        if file.is_copy:
            return None
        try:
            # A connection of its own sees only what is committed, and keeps no verdict waiting.
            with closing(ProjectFile(file.location, read_only=True)) as project:
                scrub_backups(project)
                made = _keep(project)
            self._store.erasure.compact_if_due()
        except Busy:
            return None
        return made

    def list(self) -> Sequence[Backup]:
        """Returns the backups of every copy of the study, the newest first. A packet gets only its reader's."""
        file = self._store.file
        return [backup for backup in backups_of_study(file.study) if file.addressee in ("", backup.addressee)]

    def ahead(self) -> Backup | None:
        """Returns the newest backup of this file with work that it now lacks, as when an old copy replaced it."""
        file = self._store.file
        own = (backup for backup in self.list() if backup.project == file.location)
        return next((backup for backup in own if not has_reached(file, backup.state)), None)

    def is_in_place(self) -> bool:
        # If not, this connection may be all that is left of the project.
        return self._store.file.is_in_place()

    def save_copy(self, path: Path) -> None:
        """Copies the whole project. On Linux and macOS this also rescues one that was deleted while open."""
        self._store.file.copy_to(path)


def _keep(project: ProjectFile) -> Backup | None:
    own = [backup for backup in backups_of_study(project.study) if backup.project == project.location]
    if own and own[0].state == state_of(project):
        return None
    now, folder = datetime.now(UTC), backup_folder(project.study)
    path = folder / f"{now:%Y%m%d-%H%M%S-%f}-{path_tag(project.location)}{SUFFIX}"
    write_backup(project, path, {"of": str(project.location), "time": now.isoformat(timespec="seconds")})
    made = Backup.at(path)
    own.insert(0, made)
    last_of_each_day = {backup.time[:10]: backup for backup in reversed(own)}
    kept = {*own[:LATEST_KEPT], *list(last_of_each_day.values())[-DAYS_KEPT:]}
    with suppress(OSError):
        for backup in own:
            # One that is ahead of the project is the only home of that work.
            if backup not in kept and has_reached(project, backup.state):
                backup.path.unlink()
    return made
