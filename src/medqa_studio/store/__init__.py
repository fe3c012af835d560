"""The project file. All SQL is in this package."""

from contextlib import suppress
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.store.file.connection import ProjectFile, Role
from medqa_studio.store.file.schema import FORMAT_VERSION
from medqa_studio.store.history.actions import ActionLog
from medqa_studio.store.history.decisions import Decisions
from medqa_studio.store.history.erasure import Erasure
from medqa_studio.store.tables.caches import Caches
from medqa_studio.store.tables.drafts import Drafts
from medqa_studio.store.tables.images import Images
from medqa_studio.store.tables.index import ItemIndex
from medqa_studio.store.tables.items import Items
from medqa_studio.store.tables.masks import Masks
from medqa_studio.store.tables.packet_items import PacketItems
from medqa_studio.store.tables.runs import RunTable
from medqa_studio.store.tables.variants import Variants

_NOT_TO_OPEN: dict[str, str] = {
    Role.SEND_BACK: "it holds only a reader's decisions; open the project and merge this file into it",
    Role.BACKUP: "it is a backup; restore a project from it",
}


class Store:
    def __init__(self, path: Path, repair: bool = False, peek: bool = False) -> None:
        """Migrates an older file, unless it is to `peek`. With `repair`, damaged records are deleted, not refused."""
        self.file = ProjectFile(path, peek=peek)
        if cause := _NOT_TO_OPEN.get(self.file.role):
            self.file.close()
            raise InputError(path, cause)
        self.decisions = Decisions(self.file)
        self.images = Images(self.file, self.decisions)
        self.items = (PacketItems if self.file.addressee else Items)(self.file, self.decisions, self.images)
        self.index = ItemIndex(self.file, self.items)
        self.erasure = Erasure(self.file)
        self.masks = Masks(self.file, self.decisions, self.items)
        self.caches = Caches(self.file, self.decisions, self.masks, self.index, self.erasure)
        self.actions = ActionLog(self.file, self.decisions, self.caches.update_for)
        self.runs = RunTable(self.file, self.decisions)
        self.variants = Variants(self.file, self.decisions)
        self.drafts = Drafts(self.file)
        self.older_copy: Path | None = None  # kept by the migration that opening it ran
        self.repaired: list[str] = []
        try:
            if repair or (self.file.version < FORMAT_VERSION and not peek):
                self._upgrade(repair)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.file.close()

    def _upgrade(self, repair: bool) -> None:
        # All of it is one transaction, so a kill leaves the file as it was.
        from medqa_studio.store.exchange import damage
        from medqa_studio.store.file import migrations

        file = self.file
        if not repair:
            damage.refuse_if_damaged(file)
            if not file.is_writable:
                file.switch_to_copy()
        with file.in_bulk(), file.transaction():
            if repair:
                self.repaired = damage.delete_damage(file)
            elif file.version == FORMAT_VERSION:
                return  # another program was quicker
            elif not file.is_copy:
                self.older_copy = migrations.keep_older_copy(file)
            migrations.migrate(file)
            self.caches.rebuild()
        if file.is_copy:
            file.rows("PRAGMA query_only = ON")
        else:
            with suppress(InputError):
                self.erasure.compact_if_due()
