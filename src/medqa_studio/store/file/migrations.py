"""Bringing a file of an older format up to today's."""

import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from medqa_studio.domain.identity import to_json
from medqa_studio.domain.reviews import reader_key
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.store.file.new_files import free_name, named_after
from medqa_studio.store.file.schema import ADDED_IN_FORMAT_2, CUT_WITH, DERIVED_TABLES, FORMAT_VERSION, STAND_IN

if TYPE_CHECKING:
    from sqlite_utils import Database


def _to_format_2(db: "Database") -> None:
    _run(db, ADDED_IN_FORMAT_2)
    # Format 1 did not say which purge set a tombstone. One that no purge can have set stays without an erasure.
    purges = "SELECT max(id) AS purge FROM actions WHERE kind = 'erase' AND summary LIKE 'purge%'"
    db.execute(f"INSERT INTO erased SELECT id, purge FROM tombstones, ({purges}) WHERE purge IS NOT NULL")
    cut = db.execute(
        "SELECT subject FROM decisions JOIN actions a ON number = action WHERE a.id = ?"
        " AND topic IN ('image', 'revision')",
        [STAND_IN],
    ).fetchall()
    if cut:
        subjects = {row[0] for row in (*cut, *db.execute("SELECT tombstone FROM erased"))}
        db.execute("INSERT INTO meta VALUES (?, ?)", [CUT_WITH, to_json(sorted(subjects))])
    # Format 1 kept apart some spellings of one reader's name.
    db.conn.create_function("reader_key", 1, reader_key)
    for table, column, condition in (
        ("actions", "reader_key", "1"),
        ("drafts", "reader_key", "1"),
        ("decisions", "scope", "topic IN ('review', 'blind-answer', 'variant-review')"),
    ):
        key = f"reader_key({column})"
        db.execute(f"UPDATE OR IGNORE {table} SET {column} = {key} WHERE {condition} AND {column} != {key}")


# By the format that each leads to. A step spells out what it needs, as today's names may change.
_STEPS: dict[int, Callable[["Database"], None]] = {2: _to_format_2}


def migrate(file: ProjectFile) -> None:
    """Changes the tables in one transaction, or in the caller's. It leaves the caches empty."""
    if file.version == FORMAT_VERSION:
        return
    from sqlite_utils import Database, Migrations

    with file.transaction(), file.raw_connection() as connection:
        db, steps = Database(connection, execute_plugins=False, recursive_triggers=False), Migrations("medqa-studio")
        for version in range(file.version + 1, FORMAT_VERSION + 1):
            steps(name=f"format-{version}")(_STEPS[version])
        steps.apply(db)
        for kind, name in reversed(re.findall(r"CREATE (TABLE|VIEW) (\w+)", DERIVED_TABLES)):
            db.execute(f"DROP {kind} IF EXISTS {name}")
        _run(db, DERIVED_TABLES)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def keep_older_copy(file: ProjectFile) -> Path:
    """Copies the whole file to `NAME.format-1.medqa` for the release that wrote it, under the write lock."""
    word = f"format-{file.version}"
    path = named_after(file.path, word)
    path = free_name(file.path, word) if path.exists() else path
    # A connection that is writing cannot be copied from.
    with closing(ProjectFile(file.path, read_only=True)) as unchanged:
        unchanged.copy_to(path)
    return path


def older_copies(project: Path) -> list[Path]:
    """Returns the files beside a project that are named as `keep_older_copy` names them."""
    return sorted(project.parent.glob(f"*.format-[0-9]*{project.suffix}"))


def _run(db: "Database", statements: str) -> None:
    # `executescript` would commit first.
    for statement in filter(str.strip, statements.split(";")):
        db.execute(statement)
