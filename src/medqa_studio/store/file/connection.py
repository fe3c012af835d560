"""The SQLite file: creating and opening it, transactions, and what its failures mean to a user."""

import gc
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any
from weakref import WeakSet

from medqa_studio.domain.abandoning import stop_if_abandoned
from medqa_studio.domain.errors import InputError
from medqa_studio.domain.identity import new_id
from medqa_studio.store.file.errors import DAMAGED, GONE, NOT_A_PROJECT, REPLACED, DamagedFile, explain
from medqa_studio.store.file.locks import ConnectionLock
from medqa_studio.store.file.new_files import lay_out, new_file
from medqa_studio.store.file.schema import APPLICATION_ID, FORMAT_VERSION

LOCK_WAIT_SECONDS = 5.0
# Stands for a list of any length, given as one parameter through `listed`.
EACH = "(SELECT value FROM json_each(?))"
_USUAL_CACHE = "cache_size = -16000"
_PRAGMAS = (
    "foreign_keys = ON",
    "secure_delete = ON",
    "trusted_schema = OFF",
    _USUAL_CACHE,
    # Deleting the journal is the commit, and only EXTRA waits until that is on the disk.
    "synchronous = EXTRA",
)
_BULK_CACHE_KILOBYTES = 250_000
_IN_BULK = threading.Lock()
ITEMS_IN_A_PIECE = 1000
_LATEST_ACTION = "SELECT number, id FROM actions ORDER BY number DESC LIMIT 1"


class Role(StrEnum):
    PROJECT = "project"  # a packet too
    SEND_BACK = "send-back"
    BACKUP = "backup"


class _Rehearsed(Exception):
    pass


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def address(path: Path, mode: str) -> str:
    """Returns a URI, with which SQLite creates no missing file. It takes a share's host as part of the path."""
    full = path.resolve()
    uri = f"{full.as_uri()}?mode={mode}"
    return uri.replace("file://", "file:////", 1) if full.drive.startswith("\\") else uri


class ProjectFile:
    """Statements may come from any thread, one at a time; a transaction belongs to the thread that began it."""

    def __init__(self, path: Path, read_only: bool = False, damaged: bool = False, peek: bool = False) -> None:
        # With `peek`, SQLite takes no lock and heeds none, so the caller must see that the file did not change.
        # With `damaged`, SQLite reads on in a file that was cut short.
        if not path.is_file():
            raise InputError(path, "this is a folder, not a project" if path.is_dir() else "there is no such project")
        self.path = path
        self.location = path.resolve()
        self._statement_lock = ConnectionLock()
        self._transaction_lock = threading.RLock()
        self._in_bulk = threading.Lock()
        self._is_writing = False
        self.is_copy = False
        self._cursors = WeakSet[sqlite3.Cursor]()
        with self._explained():
            self._connection = sqlite3.connect(
                address(path, "ro&immutable=1" if peek else "ro" if read_only else "rw"),
                LOCK_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
        try:
            if damaged:
                self.rows("PRAGMA writable_schema = ON")
            self._check_format()
            self._set_up()
            self.study = self.meta("study")
            self.role = self.meta("role") or Role.PROJECT
            self.addressee = self.meta("addressee")  # of a packet
            self._last_seen = self.location.stat(), [] if damaged else self.rows(_LATEST_ACTION)
            self._data_version = self.value("PRAGMA data_version")
        except BaseException:
            self.close()
            raise

    @staticmethod
    def create(path: Path) -> None:
        """Makes an empty project, which appears whole or not at all."""
        with new_file(path) as unfinished:
            lay_out(unfinished, {"study": new_id(), "salt": os.urandom(16).hex()})

    @property
    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    @property
    def is_writable(self) -> bool:
        return not self.is_copy and all(os.access(path, os.W_OK) for path in (self.location, self.location.parent))

    def switch_to_copy(self) -> None:
        """Goes on with a private copy that may be changed. SQLite deletes it however the process ends."""
        if not self.is_copy:
            with self._statement_lock, self._explained():
                copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
                with closing(self._connection):
                    self._connection.backup(copy)
                self._connection, self.is_copy = copy, True
            self._set_up()

    @contextmanager
    def raw_connection(self) -> Iterator[sqlite3.Connection]:
        with self._statement_lock, self._explained():
            yield self._connection

    def close(self) -> None:
        with self._statement_lock:
            self._connection.close()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        with self._statement_lock, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def batches(self, size: int, sql: str, *parameters: object) -> Iterator[list[Any]]:
        """Yields the rows in lists of `size`. Call it inside `unchanging` or a transaction."""
        with self._statement_lock, self._explained():
            cursor = self._connection.execute(sql, parameters)
            self._cursors.add(cursor)
        while True:
            with self._statement_lock, self._explained():
                rows = cursor.fetchmany(size)
            if not rows:
                return
            yield rows

    def scan_items(self, sql: str, *parameters: object) -> list[Any]:
        """Runs a query on all of `item_index`, whose last two parameters are for `number BETWEEN ? AND ?`.

        It runs in pieces, so that a count in the background keeps no verdict or repaint waiting.
        """
        return [row for span in self.giving_way(self.item_pieces()) for row in self.rows(sql, *parameters, *span)]

    def item_pieces(self) -> list[tuple[int, int]]:
        """Returns the first and last number of each piece of `item_index`."""
        end = (self.value("SELECT max(number) FROM item_index") or 0) + 1
        return [(first, first + ITEMS_IN_A_PIECE - 1) for first in range(0, end, ITEMS_IN_A_PIECE)]

    def giving_way(self, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """Yields each span when the window's thread is quiet, for as long as the result is wanted."""
        for span in spans:
            self._statement_lock.give_way()
            stop_if_abandoned()
            yield span

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """Returns the first column of the first row, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    def write(self, sql: str, *parameters: object) -> int:
        """Returns how many rows it changed."""
        return self.write_many(sql, [parameters])

    def write_many(self, sql: str, rows: Sequence[Sequence[object]]) -> int:
        with self._statement_lock, self._explained():
            # After some failures SQLite rolls back by itself, and the rest would then be committed alone.
            if self._is_writing and not self._connection.in_transaction:
                raise InputError(self.path, "the change failed, and nothing of it was kept")
            if len(rows) == 1:
                return self._connection.execute(sql, rows[0]).rowcount
            return self._connection.executemany(sql, rows).rowcount

    def meta(self, key: str) -> str:
        return str(self.value("SELECT value FROM meta WHERE key = ?", key) or "")

    def set_meta(self, key: str, value: str) -> None:
        """Sets a key of `meta`. An empty value removes it."""
        self.write("DELETE FROM meta WHERE key = ?", key)
        if value:
            self.write("INSERT INTO meta VALUES (?, ?)", key, value)

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Keeps work on very many rows in proportion to their number.

        Rows are keyed by hashes, so a small cache would read each page many times; and nearly every object that is
        made stays alive, so the collector's full sweeps would only add time.
        """
        # Only the first to come changes each, or a later one would restore the changed values.
        with ExitStack() as undo:
            if _IN_BULK.acquire(blocking=False):
                undo.callback(_IN_BULK.release)
                undo.callback(gc.set_threshold, *gc.get_threshold())
                gc.set_threshold(20_000, 10, 1_000_000)
            if self._in_bulk.acquire(blocking=False):
                undo.callback(self._in_bulk.release)
                undo.callback(self.rows, f"PRAGMA {_USUAL_CACHE}")
                self.rows(f"PRAGMA cache_size = -{_BULK_CACHE_KILOBYTES}")
            yield

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Opens a transaction that is not kept, and of which no byte reaches the file."""
        with self._transaction_lock:
            self.rows("PRAGMA cache_spill = OFF")
            try:
                with suppress(_Rehearsed), self.transaction():
                    yield
                    raise _Rehearsed
            finally:
                self.rows("PRAGMA cache_spill = ON")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so that what is read inside still holds at the commit."""
        with self._transaction_lock:
            if self._is_writing:
                yield
                return
            self._check_in_place()
            self.rows("BEGIN IMMEDIATE")
            try:
                self._is_writing = True
                self._check_history()
                yield
                latest, status = self.rows(_LATEST_ACTION), self._check_in_place()
                self.write("COMMIT")
                with suppress(OSError):
                    status = self.location.stat()
                self._last_seen = status, latest
            finally:
                self._is_writing = False
                with self._statement_lock, self._explained():
                    self._connection.rollback()

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """Keeps other programs from committing, so that several statements read one state."""
        with self._transaction_lock:
            self.rows("BEGIN")
            try:
                yield
            finally:
                with self._statement_lock:
                    # One that an error left unfinished would keep the file locked.
                    for cursor in self._cursors:
                        cursor.close()
                    self._connection.rollback()

    def changed_elsewhere(self) -> bool:
        """Whether another window or a command has committed since the last call."""
        before, self._data_version = self._data_version, self.value("PRAGMA data_version")
        return bool(before != self._data_version)

    def is_in_place(self) -> bool:
        try:
            self._check_in_place()
        except InputError:
            return False
        return True

    def check_sound(self) -> None:
        if self.column("PRAGMA integrity_check(1)") != ["ok"]:
            raise DamagedFile(self.path, DAMAGED)

    def compact(self) -> None:
        """Rewrites the file, so that no page keeps a stale copy of a deleted row."""
        with self._transaction_lock:
            self.rows("VACUUM")

    def copy_to(self, path: Path) -> None:
        """Works even if the file has lost its name."""
        with new_file(path) as unfinished, self._transaction_lock, closing(sqlite3.connect(unfinished)) as copy:
            self._connection.backup(copy)

    def _set_up(self) -> None:
        for pragma in _PRAGMAS:
            self.rows(f"PRAGMA {pragma}")

    def _check_format(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID or self.version < 1:
            raise DamagedFile(self.path, NOT_A_PROJECT)
        if self.version > FORMAT_VERSION:
            raise InputError(self.path, f"it has format {self.version}, from a newer MedQA Studio; update to open it")

    def _check_in_place(self) -> os.stat_result:
        # A commit to a file that has lost its name would succeed, and be gone on closing.
        try:
            now, before = self.location.stat(), self._last_seen[0]
        except OSError as error:
            raise InputError(self.path, GONE) from error
        if not os.path.samestat(now, before):
            raise InputError(self.path, REPLACED)
        if not self._is_writing and now.st_mtime_ns != before.st_mtime_ns:
            # SQLite trusts its cache if the count of commits is the same, as it may be in a copy written over this one.
            self.rows("PRAGMA shrink_memory")
        return now

    def _check_history(self) -> None:
        # Other programs only add to it, so a file without our latest action is another copy.
        self._check_format()
        same_action = "SELECT 1 FROM actions WHERE number = ? AND id = ?"
        if self.meta("study") != self.study or not all(self.value(same_action, *row) for row in self._last_seen[1]):
            raise InputError(self.path, REPLACED)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if fault := explain(self.path, error):
                raise fault from error
            raise
        except UnicodeDecodeError as error:  # SQLite's message quotes the damaged bytes
            raise DamagedFile(self.path, DAMAGED) from error
