"""Merging other files of the study into a project."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.reviews import same_reader
from medqa_studio.imaging.codec import zstd
from medqa_studio.store import Store
from medqa_studio.store.exchange.backups import erasures_of
from medqa_studio.store.exchange.damage import delete_damage, find_damage, has_its_checksum
from medqa_studio.store.exchange.transfer import Arrivals, Transfer
from medqa_studio.store.file.connection import ProjectFile, Role
from medqa_studio.store.file.errors import DAMAGED, DamagedFile
from medqa_studio.store.file.migrations import migrate
from medqa_studio.store.file.schema import FORMAT_VERSION
from medqa_studio.store.history.decisions import DERIVED, Register
from medqa_studio.store.history.topics import Topic

_NOT_MERGED = "so nothing was merged; ask for the file again"
_CONTESTED = "SELECT subject, topic, scope FROM standing WHERE contested"
_IN_CONFLICT = "SELECT id FROM item_index WHERE status = 'conflict'"


@dataclass(frozen=True)
class Merged:
    decisions: Counter[tuple[str, str]]  # new and not undone, by reader and topic
    actions: Counter[tuple[str, str]]  # by reader and kind
    outdated_reviews: int  # of the new ones, those of a revision that is not the current one
    contested: list[Register]  # newly
    items_in_conflict: list[str]  # newly
    lost_items: int  # to another copy's purges
    grades: int
    refilled_images: int
    left_out: Counter[tuple[Path, str]]  # by file, and by what they were


def merge_files(store: Store, paths: Sequence[Path], progress: Progress, pixels: bool = True) -> Merged:
    """Merges the files, inside a transaction. Without `pixels` it serves only a rehearsal."""
    file, arrivals = store.file, Arrivals()
    last = file.value("SELECT ifnull(max(number), 0) FROM actions")
    contested, in_conflict = set(file.rows(_CONTESTED)), set(file.column(_IN_CONFLICT))
    items, incomplete = set(file.column("SELECT id FROM item_index")), store.images.frames.incomplete_images()
    for path in paths:
        if not (path.exists() and path.samefile(file.location)):
            with opened_for_merging(path, file, arrivals) as other:
                Transfer(other, file, arrivals, progress).merge(pixels)
    with _blaming(paths):
        store.caches.catch_up(arrivals.registers, progress=progress)
        if pixels:
            _check_pixels(store, arrivals)
            _apply_masks(store, arrivals, progress)
    new = f"action > ? AND action NOT IN undone AND d.id NOT LIKE '{DERIVED}%'"
    decisions = file.rows(f"SELECT reader, topic, count(*) FROM decisions d WHERE {new} GROUP BY 1, 2", last)
    actions = file.rows("SELECT reader, kind, count(*) FROM actions WHERE number > ? GROUP BY 1, 2", last)
    outdated = file.value(
        "SELECT count(*) FROM decisions d LEFT JOIN item_index i ON i.id = subject"
        f" WHERE {new} AND topic = '{Topic.REVIEW}' AND NOT instr(scope, ifnull(revision, '?'))",
        last,
    )
    return Merged(
        Counter({(reader, topic): count for reader, topic, count in decisions}),
        Counter({(reader, kind): count for reader, kind, count in actions}),
        outdated,
        [Register._make(row) for row in file.rows(_CONTESTED) if row not in contested],
        [item for item in file.column(f"{_IN_CONFLICT} ORDER BY number") if item not in in_conflict],
        len(items.intersection(store.erasure.tombstones())),
        arrivals.grades,
        len(arrivals.images.intersection(incomplete)),
        arrivals.left_out,
    )


def merge_erasures(store: Store, paths: Sequence[Path], progress: Progress) -> None:
    """Takes only the masks, purges and relabellings, from those of the files that can be read. Inside a transaction."""
    file, arrivals = store.file, Arrivals()
    for path in filter(Path.is_file, paths):
        with suppress(InputError):
            with closing(ProjectFile(path, read_only=True)) as other:
                if other.addressee not in ("", file.addressee) or erasures_of(other) <= erasures_of(file):
                    continue
            with _opened(path, file.study, arrivals) as other:
                Transfer(other, file, arrivals, progress).erasures()
    store.caches.catch_up(arrivals.registers, progress=progress)
    _apply_masks(store, arrivals, progress)


@contextmanager
def opened_for_merging(path: Path, target: ProjectFile, arrivals: Arrivals) -> Iterator[ProjectFile]:
    with _opened(path, target.study, arrivals, target.path.name) as other:
        if target.addressee and not same_reader(other.addressee, target.addressee):
            raise InputError(
                path, f"it cannot be merged into {target.addressee}'s packet; merge the packet into the project"
            )
        yield other


@contextmanager
def _opened(path: Path, study: str, arrivals: Arrivals, target_name: str = "") -> Iterator[ProjectFile]:
    """Yields the file, checked and in today's format. Whatever must be changed for that is changed in a copy."""
    with _blaming([path]), closing(ProjectFile(path, read_only=True)) as other, other.in_bulk():
        with other.unchanging():
            other.check_sound()
            if not has_its_checksum(other):
                raise DamagedFile(path, f"it was changed after it was written, {_NOT_MERGED}")
            if other.study != study:
                raise InputError(path, f"it belongs to another study than {target_name}")
            damage = next(find_damage(other), None)
        if damage and other.role != Role.BACKUP:
            raise DamagedFile(path, f"it holds a damaged record, {damage.what}, {_NOT_MERGED}")
        if damage or other.version < FORMAT_VERSION:
            other.switch_to_copy()
            with other.transaction():
                # A backup has whatever damage its project had, and may be all that is left of the rest.
                if damage:
                    arrivals.left_out[path, "damaged record"] += len(delete_damage(other))
                migrate(other)
        with other.unchanging():
            yield other


def _check_pixels(store: Store, arrivals: Arrivals) -> None:
    for variant in arrivals.variants:
        store.variants.pictures(variant)
    if not all(store.images.is_intact(image) for image in arrivals.images.intersection(store.images.stored_ids())):
        raise ValueError("an image's pixels are not those of its id")


def _apply_masks(store: Store, arrivals: Arrivals, progress: Progress) -> None:
    masked = {subject for subject, topic, _ in arrivals.registers if topic == Topic.MASK}
    images = sorted((masked | arrivals.images).intersection(store.images.stored_ids()))
    for count, image in enumerate(images):
        progress("Preparing images", count, len(images))
        store.images.apply_masks(image, image in arrivals.images)
    if store.masks.forget_outdated_variants():
        store.erasure.note_deletion()


@contextmanager
def _blaming(paths: Sequence[Path]) -> Iterator[None]:
    # A file may be sound to SQLite and still hold rows that this program never wrote.
    try:
        yield
    except DamagedFile as error:
        if error.cause != DAMAGED or error.path not in paths:
            raise
        raise DamagedFile(error.path, f"it is damaged, {_NOT_MERGED}") from error
    except (sqlite3.Error, LookupError, ValueError, TypeError, OSError, zstd.ZstdError) as error:
        others = "".join(f" or {path.name}" for path in paths[1:])
        raise DamagedFile(paths[0], f"it{others} holds damaged records, {_NOT_MERGED}") from error
