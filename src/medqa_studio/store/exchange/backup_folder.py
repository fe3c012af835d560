"""The folder on this computer in which each study's backups are kept."""

from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from medqa_studio import folders
from medqa_studio.domain.errors import InputError
from medqa_studio.domain.file_names import legal_name
from medqa_studio.domain.identity import content_id, path_tag
from medqa_studio.scratch import delete_abandoned
from medqa_studio.store.exchange import backups
from medqa_studio.store.file.connection import ProjectFile, Role
from medqa_studio.store.file.errors import DamagedFile
from medqa_studio.store.file.migrations import older_copies

SUFFIX = ".medqa-backup"


@dataclass(frozen=True)
class Backup:
    path: Path
    project: Path  # where the file was that it is a backup of
    study: str
    time: str  # ISO 8601, in UTC
    addressee: str  # if that file was a packet
    state: str
    erasures: frozenset[str]  # that it has been scrubbed of

    @classmethod
    def at(cls, path: Path) -> "Backup":
        with closing(ProjectFile(path, read_only=True)) as file:
            if file.role != Role.BACKUP:
                raise InputError(path, "it is not a backup")
            time_, state, erasures = map(file.meta, ("time", "state", "erasures"))
            return cls(
                path, Path(file.meta("of")), file.study, time_, file.addressee, state, frozenset(erasures.split())
            )


def backups_of_study(study: str) -> list[Backup]:
    return _read(backup_folder(study).glob(f"*{SUFFIX}"))


def backups_for(project: Path | None) -> list[Backup]:
    """Returns the backups of the file that is or was at this path, or else of all files, the newest first."""
    return _read((folders.data_folder() / "backups").glob(f"*/*-{path_tag(project) if project else '*'}{SUFFIX}"))


def scrub_backups(project: ProjectFile) -> None:
    """Deletes what the project has erased from its backups, and deletes what killed jobs left."""
    erasures = backups.erasures_of(project)
    for folder in (backup_folder(project.study), project.location.parent):
        delete_abandoned(folder, exports=bool(erasures))
    if not erasures:
        return
    for path in backup_folder(project.study).glob(f"*{SUFFIX}"):
        try:
            backup = Backup.at(path)
            if erasures - backup.erasures and project.addressee in ("", backup.addressee):
                backups.scrub(path, project)
        except DamagedFile as error:
            if error.path != path:
                raise
            path.unlink()
    for path in older_copies(project.location):
        with suppress(InputError, OSError):
            if backups.is_outdated_copy(path, project):
                path.unlink()


def backup_folder(study: str) -> Path:
    # The id comes from a file that anyone may have written.
    name = study if study.isascii() and study.isalnum() else content_id(study)
    return folders.data_folder() / "backups" / legal_name(name)


def _read(paths: Iterable[Path]) -> list[Backup]:
    found = []
    for path in sorted(paths, key=lambda path: path.name, reverse=True):
        with suppress(InputError):
            found.append(Backup.at(path))
    return found
