"""Backup files: a project's history and facts, without pixels or caches."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from medqa_studio.domain.progress import silent
from medqa_studio.store import Store
from medqa_studio.store.exchange.transfer import Arrivals, Transfer
from medqa_studio.store.file.connection import ProjectFile, Role, address
from medqa_studio.store.file.errors import Busy, DamagedFile
from medqa_studio.store.file.migrations import migrate
from medqa_studio.store.file.new_files import lay_out, new_file
from medqa_studio.store.history.erasure import UNCOMPACTED, Erasure
from medqa_studio.store.queries.state import has_reached, state_of

_ROWS = 500  # a writer waits for one such step at most
_NUMBERED = ("actions", "images", "frames", "origins", "revisions", "variants", "runs", "predictions", "grades")
_COLUMNS = {"frames": "image, number, tone, '', x''"}
_KEYED = {"decisions": "subject", "image_sources": "image", "tombstones": "id", "erased": "tombstone"}
_OWN_KEYS = ("role", "of", "time", "state", "erasures")


def erasures_of(file: ProjectFile) -> set[str]:
    """Returns the ids of its masks, purges and relabellings."""
    return set(file.column("SELECT id FROM actions WHERE kind = 'erase'"))


def is_outdated_copy(path: Path, project: ProjectFile) -> bool:
    """Whether it is a copy from before a migration that holds what was erased since, and no work of its own."""
    with closing(ProjectFile(path, read_only=True)) as copy:
        is_ours = (copy.study, copy.addressee, copy.role) == (project.study, project.addressee, project.role)
        if not is_ours or copy.version >= project.version:
            return False
        return has_reached(project, state_of(copy)) and bool(erasures_of(project) - erasures_of(copy))


def write_backup(project: ProjectFile, path: Path, about: Mapping[str, str]) -> None:
    # Rows are only added, so those up to a noted number are one state, however many short steps read them.
    meta = {key: value for key, value in project.rows("SELECT * FROM meta") if key != UNCOMPACTED}
    with project.unchanging():
        ends = {table: project.value(f"SELECT ifnull(max(rowid), 0) FROM {table}") for table in _NUMBERED}
        erasures = erasures_of(project)
        marks = {"state": state_of(project), "erasures": " ".join(erasures)}
    with new_file(path) as unfinished:
        lay_out(unfinished, {**meta, **about, **marks, "role": Role.BACKUP})
        with closing(ProjectFile(unfinished)) as backup:
            for pragma in ("foreign_keys", "journal_mode", "synchronous"):
                backup.rows(f"PRAGMA {pragma} = OFF")
            try:
                backup.rows("ATTACH ? AS project", address(project.location, "ro"))
                for statement, *parameters in _steps(backup, ends):
                    backup.write(str(statement), *parameters)
            except (Busy, DamagedFile) as error:
                raise type(error)(project.path, error.cause) from error
        if erasures_of(project) != erasures:
            raise Busy(project.path, "something was erased while the backup was made")


def _steps(backup: ProjectFile, ends: Mapping[str, int]) -> Iterator[tuple[object, ...]]:
    for table, end in ends.items():
        # Frames lie far apart in the file, and take longer to reach.
        step = _ROWS // 10 if table == "frames" else _ROWS
        copy = f"INSERT INTO main.{table} SELECT {_COLUMNS.get(table, '*')} FROM project.{table}"
        for start in range(0, end, step):
            yield f"{copy} WHERE rowid > ? AND rowid <= ?", start, min(start + step, end)
    for table, key in _KEYED.items():
        settled = f"action <= {ends['actions']}" if table == "decisions" else "1"
        step_end = f"SELECT max({key}) FROM (SELECT {key} FROM project.{table} WHERE {key} > ? ORDER BY 1 LIMIT ?)"
        copy, first = f"INSERT INTO main.{table} SELECT * FROM project.{table} WHERE {settled}", ""
        while last := backup.value(step_end, first, _ROWS):
            yield f"{copy} AND {key} > ? AND {key} <= ?", first, last
            first = last


def scrub(path: Path, project: ProjectFile) -> None:
    """Gives a backup the project's erasures, so that restoring it brings back neither their text nor their pixels."""
    ours = Erasure(project)
    with closing(ProjectFile(path)) as backup:
        theirs = Erasure(backup)
        with project.unchanging(), backup.transaction():
            migrate(backup)
            Transfer(project, backup, Arrivals(), silent).erasures()
            if theirs.enforce() and ours.tombstones():
                theirs.forget_grades_except(project.column("SELECT subject FROM grades"))
        theirs.compact_if_due()
        with backup.transaction():
            backup.set_meta("erasures", " ".join(erasures_of(project).union(backup.meta("erasures").split())))


def write_project(backup: Path, unfinished: Path) -> list[str]:
    """Turns a copy of the backup into a project whose images have no pixels yet. Returns what it had to leave out."""
    shutil.copyfile(backup, unfinished)
    with closing(ProjectFile(unfinished)) as file, file.transaction():
        for key in _OWN_KEYS:
            file.set_meta(key, "")
    with closing(Store(unfinished, repair=True)) as store:
        return store.repaired
