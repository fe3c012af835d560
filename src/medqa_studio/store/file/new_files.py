"""Making a file that appears whole or not at all, and never in another's place."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.file_names import legal_name
from medqa_studio.scratch import scratch_file
from medqa_studio.store.file.errors import explain
from medqa_studio.store.file.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

_EXISTS = "a file of this name exists already"


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yields a path to write, and to close, which then gets its name."""
    if os.path.lexists(path):
        raise InputError(path, _EXISTS)
    with scratch_file(path.parent) as unfinished:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished.touch()
            yield unfinished
            with unfinished.open("rb+") as written:
                os.fsync(written.fileno())
            _publish(unfinished, path)
        except OSError as error:
            raise InputError(path, f"it cannot be made here ({error.strerror})") from error
        except sqlite3.Error as error:
            raise explain(path, error) or error from None
        except InputError as error:
            if error.path != unfinished:
                raise
            raise InputError(path, error.cause) from error


def named_after(path: Path, word: str) -> Path:
    """Returns `NAME.word.medqa`, in the same folder."""
    return path.with_name(legal_name(path.stem, f".{word}{path.suffix}"))


def free_name(beside: Path, word: str) -> Path:
    """Returns the first of `NAME.word-1.medqa`, `NAME.word-2.medqa` and so on that is not taken."""
    names = (named_after(beside, f"{word}-{number}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def lay_out(path: Path, meta: Mapping[str, str], page_size: int = 8192) -> None:
    """Writes the empty tables. Each takes a page, so a file that is to be mailed gets small pages."""
    # Imported here, as opening a project is quicker without it.
    from sqlite_utils import Database

    with closing(Database(path, execute_plugins=False)) as db:
        db.executescript(
            f"PRAGMA page_size = {page_size}; BEGIN; PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; {SCHEMA} COMMIT;"
        )
        db.table("meta").insert_all({"key": key, "value": value} for key, value in meta.items() if value)


def _publish(unfinished: Path, path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(path, _EXISTS)
    if (journal := journal_of(path)).exists():
        # It belongs to a file that had this name, and SQLite would play it back into the new one.
        journal.replace(journal.with_name(f"{journal.name}-orphaned"))
    try:
        path.hardlink_to(unfinished)  # unlike a rename, it fails if the name was taken this instant
    except FileExistsError:
        raise InputError(path, _EXISTS) from None
    except OSError:
        unfinished.rename(path)
