"""Hidden files that a job fills before they get their name. They may hold pixels, so a killed job's are found again."""

import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from medqa_studio.folders import cache_folder
from medqa_studio.process_lock import try_lock

_NAME = f".{'[0-9a-f]' * 32}.partial"
_UNPACKED = ".unpacked"
_ABANDONED_AFTER_SECONDS = 600


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """Yields the path of a hidden file in `folder`, which is deleted at the end unless it was renamed."""
    delete_abandoned(folder)
    with tracked(folder / f".{uuid.uuid4().hex}.partial") as path:
        yield path


@contextmanager
def unpacking_folder() -> Iterator[Path]:
    """Yields a folder for the pictures out of a zip or a table, which only this user can read."""
    with tracked(Path(tempfile.gettempdir(), f".{uuid.uuid4().hex}{_UNPACKED}")) as folder:
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def tracked(path: Path) -> Iterator[Path]:
    """Deletes the file or folder at the end. A note of its path, locked while the job lives, outlasts a kill."""
    note = _notes() / f"{uuid.uuid4().hex}.path"
    release = try_lock(note.with_suffix(".lock"))
    with suppress(OSError):
        note.write_bytes(os.fsencode(path.absolute()))
    try:
        yield path
    finally:
        _delete(path, note)
        if release:
            release()
        _unlink(note.with_suffix(".lock"))


def delete_abandoned(folder: Path, *, exports: bool = False) -> None:
    """Deletes what killed jobs left, anywhere, and what jobs of other computers left in `folder`.

    An export's folder goes only with `exports`, as the next export uses it to tidy a half-replaced target.
    """
    in_use = set()
    for note in _notes().glob("*.path"):
        with suppress(OSError):
            path = Path(os.fsdecode(note.read_bytes()))
            if release := try_lock(note.with_suffix(".lock")):
                if path.name.startswith(".") and (exports or path.suffix == _UNPACKED or not path.is_dir()):
                    _delete(path, note)
                release()
                _unlink(note.with_suffix(".lock"))
            else:
                in_use.add(path.name)
    with suppress(OSError):
        for path in folder.glob(_NAME):
            if path.name not in in_use and time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                _delete(path)


def _notes() -> Path:
    return cache_folder() / "unfinished"


def _delete(path: Path, note: Path | None = None) -> None:
    shutil.rmtree(path, ignore_errors=True)
    _unlink(path)
    _unlink(path.with_name(f"{path.name}-journal"))
    if note and not os.path.lexists(path):
        _unlink(note)


def _unlink(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
