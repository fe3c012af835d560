"""Keeping what stands, and the index of items, in step with the history."""

from collections.abc import Collection, Iterable, Sequence

from medqa_studio.domain.progress import Progress, silent
from medqa_studio.store.file.connection import EACH, ProjectFile, listed
from medqa_studio.store.history.decisions import Decisions, Register
from medqa_studio.store.history.erasure import Erasure
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.tables.index import ItemIndex
from medqa_studio.store.tables.masks import Masks

_SUBJECTS = 2000


class Caches:
    def __init__(
        self, file: ProjectFile, decisions: Decisions, masks: Masks, index: ItemIndex, erasure: Erasure
    ) -> None:
        self._file = file
        self._decisions = decisions
        self._masks = masks
        self._index = index
        self._erasure = erasure

    def update_for(self, changed: Collection[Register]) -> None:
        """Brings the caches up to date for registers that are settled."""
        self._hide_items_without_image(changed)
        self._index.update_for([*changed, *self._masks.update_for(changed)])

    def catch_up(
        self, touched: Iterable[Register], relabelled: Sequence[str] = (), progress: Progress = silent
    ) -> None:
        """Brings the caches up to date after rows arrived from elsewhere, or tombstones were set."""
        changed = {*touched, *self._recount_undone(), *self._hidden_items()}
        self._settle(changed, progress)
        self._erasure.add_tombstones_for_orphans()
        erased = self._erasure.enforce(relabelled)
        self._settle(erased, progress)
        self._index.delete_erased()
        progress("Updating the item list", 0, 0)
        self.update_for(changed.union(erased))

    def rebuild(self, progress: Progress = silent) -> None:
        for table in ("undone", "standing"):
            self._file.write(f"DELETE FROM {table}")
        self._index.clear()
        everything = self._file.rows("SELECT DISTINCT subject, topic, scope FROM decisions")
        self.catch_up(map(Register._make, everything), progress=progress)

    def _settle(self, registers: Collection[Register], progress: Progress) -> None:
        ordered = sorted(registers)
        for start in range(0, len(ordered), _SUBJECTS):
            progress("Updating item statuses", start, len(ordered))
            self._decisions.settle_all(ordered[start : start + _SUBJECTS])

    def _recount_undone(self) -> list[Register]:
        # An action is undone while an undo of it holds. An undo always has the higher number.
        undone = set[int]()
        for number, undoes in self._file.rows("SELECT number, undoes FROM actions WHERE undoes ORDER BY number DESC"):
            if number not in undone:
                undone.add(undoes)
        before = set(self._file.column("SELECT action FROM undone"))
        self._file.write(f"DELETE FROM undone WHERE action IN {EACH}", listed(before - undone))
        self._file.write_many("INSERT INTO undone VALUES (?)", [(number,) for number in undone - before])
        select = f"SELECT subject, topic, scope FROM decisions WHERE action IN {EACH}"
        return list(map(Register._make, self._file.rows(select, listed(before ^ undone))))

    def _hidden_items(self) -> list[Register]:
        ids = self._file.column(
            f"SELECT id FROM origins EXCEPT SELECT subject FROM standing WHERE topic = '{Topic.REVISION}'"
        )
        return [Register(item, Topic.REVISION, "") for item in ids]

    def _hide_items_without_image(self, changed: Collection[Register]) -> None:
        # A reader's edit may arrive before the copy that has its image. The item shows once that is merged.
        if items := [subject for subject, topic, _ in changed if topic == Topic.REVISION]:
            self._file.write(
                f"""
                DELETE FROM standing WHERE subject IN {EACH} AND topic = '{Topic.REVISION}' AND EXISTS (
                    SELECT 1 FROM revisions r, json_each(content, '$.views') view
                    WHERE r.id = json_extract(standing.value, '$')
                        AND json_extract(view.value, '$.image') NOT IN (SELECT id FROM images)
                )
                """,
                listed(items),
            )
