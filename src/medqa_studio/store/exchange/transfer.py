"""Copying into one file what another of the same study has and it lacks: the set union behind a merge."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from medqa_studio.domain.progress import Progress
from medqa_studio.imaging.stack import NOTHING
from medqa_studio.store.exchange.packet_reach import PacketReach, widen_reach
from medqa_studio.store.file.connection import EACH, ProjectFile, Role, listed
from medqa_studio.store.file.schema import STAND_IN
from medqa_studio.store.history.decisions import DERIVED, Register
from medqa_studio.store.history.erasure import Erasure
from medqa_studio.store.history.topics import RULES, Topic
from medqa_studio.store.tables.frames import ADD_ABSENT, Frames

_ROWS = 2000
_BLOBS = 8

# Where two files hold different rows under one key, a rule that ignores the order of merging picks one.
_ORIGINS = """INSERT INTO origins VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
    SET source_id = ifnull(source_id, excluded.source_id), patient = max(patient, excluded.patient),
        extra = iif(extra = '{}', excluded.extra, extra)
    WHERE source_id IS NULL AND excluded.source_id IS NOT NULL OR patient < excluded.patient
        OR extra = '{}' AND excluded.extra != '{}'"""
_RUNS = """INSERT INTO runs VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET details = excluded.details
    WHERE (length(excluded.details), excluded.details) < (length(details), details)"""
_PREDICTIONS = """INSERT INTO predictions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, position) DO UPDATE
    SET item = excluded.item, revision = excluded.revision, variant = excluded.variant, text = excluded.text,
        details = excluded.details
    WHERE (excluded.item, excluded.revision, excluded.variant, excluded.details) < (item, revision, variant, details)"""
_VARIANT_PICTURES = """INSERT INTO variant_pictures VALUES (?, ?, ?, ?, ?) ON CONFLICT (variant, position) DO UPDATE
    SET shape = excluded.shape, encoding = excluded.encoding, data = excluded.data WHERE excluded.data < data"""


@dataclass
class Arrivals:
    registers: set[Register] = field(default_factory=set)
    images: set[str] = field(default_factory=set)  # that gained pixels
    variants: set[str] = field(default_factory=set)  # whose pixels came
    left_out: Counter[tuple[Path, str]] = field(default_factory=Counter)  # by file, and by what they were
    grades: int = 0


class Transfer:
    """Runs inside a transaction of the target, and only reads the source."""

    def __init__(self, source: ProjectFile, target: ProjectFile, arrivals: Arrivals, progress: Progress) -> None:
        self._source = source
        self._target = target
        self._arrivals = arrivals
        self._progress = progress
        self._needed: dict[str, set[str]] | None = None  # what the chosen decisions name, by table; None is all
        self._reach: PacketReach | None = None

    def merge(self, pixels: bool = True) -> None:
        """Copies what the target lacks. Of a packet, only what was done in it: the rest stands in for the project."""
        source, target = self._source, self._target
        if source.addressee:
            self._needed = defaultdict(set)
            if target.addressee:
                widen_reach(target, source)
            else:
                self._reach = PacketReach(source)
        self._history("1")
        self._item_facts("source_id, patient, extra", pixels)
        self._images(pixels)
        self._copy("SELECT * FROM runs", _RUNS, "id", self._wanted("runs"))
        self._copy("SELECT * FROM predictions", _PREDICTIONS, "run", self._wanted("runs"))
        add_grades = "INSERT INTO grades VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self._arrivals.grades += self._copy("SELECT * FROM grades", add_grades)

    def erasures(self) -> None:
        """Copies only the masks, purges and relabellings."""
        self._needed = defaultdict(set)
        self._history("kind = 'erase'")

    def send_back(self, reader_key: str | None) -> None:
        """Copies one reader's actions, or all that were made in a packet, without images, runs and file names."""
        self._needed = defaultdict(set)
        relabelling = "action IN (SELECT number FROM actions WHERE kind = 'erase')"
        self._history(
            "reader_key = ifnull(?, reader_key)", reader_key, only=f"topic != '{Topic.LABEL}' OR {relabelling}"
        )
        self._needed["runs"].clear()
        self._item_facts("NULL, '', '{}'", pixels=True)

    def _history(self, condition: str, *parameters: object, only: str = "1") -> None:
        """Copies the actions that meet the condition, with their tombstones and the decisions that meet `only`."""
        numbers = self._actions(f"id != '{STAND_IN}' AND {condition}", *parameters)
        self._tombstones(numbers)
        self._decisions(numbers, only)

    def _tombstones(self, numbers: dict[int, int]) -> None:
        # Each must have its erasure, except in a backup, which format 1 gave the tombstones alone.
        erasure = Erasure(self._target)
        known = set(erasure.tombstones())
        for id_, action, number in self._source.rows(
            "SELECT t.id, action, number FROM tombstones t LEFT JOIN erased ON tombstone = t.id"
            " LEFT JOIN actions a ON a.id = action AND kind = 'erase'"
        ):
            is_explained = number in numbers or Role.BACKUP in (self._source.role, self._target.role)
            if is_explained and (self._reach is None or self._reach.may_purge(id_, self._target)):
                erasure.add_tombstones([id_], action)
            elif id_ not in known:
                self._arrivals.left_out[self._source.path, "purge"] += 1

    def _actions(self, condition: str, *parameters: object) -> dict[int, int]:
        """Returns each action's number in the target, by its number in the source."""
        numbers: dict[int, int] = {}
        last = self._target.value("SELECT ifnull(max(number), 0) FROM actions")
        columns = "number, id, reader, reader_key, time, kind, summary, focus, undoes"
        select = f"SELECT {columns} FROM actions WHERE {condition} ORDER BY number"
        for rows in self._source.batches(_ROWS, select, *parameters):
            self._report(len(numbers))
            ids, new = listed(row[1] for row in rows), []
            known = dict(self._target.rows(f"SELECT id, number FROM actions WHERE id IN {EACH}", ids))
            for number, action_id, *middle, undoes in rows:
                if action_id not in known:
                    known[action_id] = last = last + 1
                    new.append((last, action_id, *middle, undoes and numbers[undoes]))
                numbers[number] = known[action_id]
            self._target.write_many(f"INSERT INTO actions ({columns}, merged) VALUES ({'?, ' * 9}1)", new)
        return numbers

    def _decisions(self, numbers: dict[int, int], condition: str) -> None:
        columns = "subject, topic, scope, id, reader, value, replaces, depth, action"
        select = f"SELECT {columns} FROM decisions WHERE subject != '{STAND_IN}' AND ({condition}) ORDER BY subject"
        find = f"SELECT subject, topic, scope, id FROM decisions WHERE subject IN {EACH}"
        for count, batch in enumerate(self._source.batches(_ROWS, select)):
            self._report(count * _ROWS)
            rows = [row for row in batch if row[-1] in numbers]
            known = set(self._target.rows(find, listed({row[0] for row in rows})))
            if self._needed is not None:
                rows = [
                    row for row in rows if not row[3].startswith(DERIVED) and (row[:4] in known or self._admit(row))
                ]
                _note_needs(self._needed, rows)
            new = [(*row[:-1], numbers[row[-1]]) for row in rows if row[:4] not in known]
            self._target.write_many(f"INSERT INTO decisions ({columns}) VALUES ({'?, ' * 8}?)", new)
            self._arrivals.registers.update(Register._make(row[:3]) for row in new)

    def _admit(self, row: Any) -> bool:
        subject, topic, _, _, _, value, *_ = row
        if self._reach is None or self._reach.may_decide(subject, topic, value):
            return True
        if noun := RULES[topic].noun:
            self._arrivals.left_out[self._source.path, noun] += 1
        return False

    def _item_facts(self, origin_details: str, pixels: bool) -> None:
        revisions, variants = self._wanted("revisions"), self._wanted("variants")
        items = None
        if self._needed is not None:
            items = self._source.column(
                f"SELECT item FROM revisions WHERE id IN {EACH} UNION SELECT item FROM variants WHERE id IN {EACH}"
                f" UNION SELECT item FROM predictions WHERE run IN {EACH}",
                *(listed(self._needed[table]) for table in ("revisions", "variants", "runs")),
            )
        self._copy(f"SELECT id, source, {origin_details} FROM origins", _ORIGINS, "id", items)
        for table, places, ids in (("revisions", 6, revisions), ("variants", 4, variants)):
            add = f"INSERT INTO {table} VALUES ({', '.join('?' * places)}) ON CONFLICT (id) DO NOTHING"
            self._copy(f"SELECT * FROM {table}", add, "id", ids)
        if pixels and self._copy("SELECT * FROM variant_pictures", _VARIANT_PICTURES, "variant", variants, _BLOBS):
            offered = self._source.column("SELECT DISTINCT variant FROM variant_pictures")
            self._arrivals.variants.update(offered if variants is None else variants)

    def _images(self, pixels: bool) -> None:
        # A new image comes with empty frames, which are then filled like those that a restored backup lacks.
        source, target, wanted = self._source, self._target, self._wanted("images")
        settled = set(target.column("SELECT id FROM images UNION SELECT id FROM tombstones"))
        offered = set(source.column("SELECT id FROM images"))
        new = (offered if wanted is None else offered.intersection(wanted)) - settled
        self._copy("SELECT id, header, patient FROM images", "INSERT INTO images VALUES (NULL, ?, ?, ?)", "id", new)
        self._copy("SELECT image, number, tone FROM frames", ADD_ABSENT, "image", new)
        add_sources = "INSERT INTO image_sources SELECT id, ?2 FROM images WHERE id = ?1 ON CONFLICT DO NOTHING"
        for rows in source.batches(_ROWS, "SELECT image, md5 FROM image_sources"):
            target.write_many(add_sources, rows)
        if not pixels:
            return
        lacking = offered.intersection(Frames(target).incomplete_images())
        for count, image in enumerate(sorted(lacking)):
            self._progress("Copying images", count, len(lacking))
            if copy_missing_frames(source, target, image):
                self._arrivals.images.add(image)

    def _wanted(self, table: str) -> Collection[str] | None:
        return None if self._needed is None else self._needed[table]

    def _copy(self, select: str, add: str, key: str = "", ids: Collection[str] | None = None, size: int = _ROWS) -> int:
        """Copies all rows, or those whose `key` is among `ids`, in order. Returns how many this changes."""
        order = " ORDER BY rowid"
        query = (select + order,) if ids is None else (f"{select} WHERE {key} IN {EACH}{order}", listed(ids))
        changed = 0
        for count, rows in enumerate(self._source.batches(size, *query)):
            self._report(count * size)
            changed += self._target.write_many(add, rows)
        return changed

    def _report(self, done: int) -> None:
        self._progress(f"Reading {self._source.path.name}", done, 0)


def copy_missing_frames(source: ProjectFile, target: ProjectFile, image: str) -> bool:
    """Returns whether the source had any."""
    frames, offered, copied = Frames(target), Frames(source).parts(image), False
    for number, held in frames.parts(image).items():
        part = offered.get(number)
        if part is None or (held == NOTHING and part != NOTHING):
            select = "SELECT encoding, data FROM frames WHERE image = ? AND number = ?"
            for encoding, data in source.rows(select, image, number):
                frames.put(image, number, encoding, data, part)
                copied = True
    return copied


def _note_needs(needed: dict[str, set[str]], decisions: list[Any]) -> None:
    for subject, topic, _, _, _, value, *_ in decisions:
        if value is not None and (facts := RULES[topic].facts):
            table, ids = facts(subject, json.loads(value))
            needed[table].update(ids)
