"""Where a study stands, and what comes next. It never writes to the project, and a packet has none."""

from contextlib import closing
from pathlib import Path

from medqa_studio.domain.stages import Stage, Standpoint, Step
from medqa_studio.store import Store
from medqa_studio.store.file.schema import FORMAT_VERSION
from medqa_studio.store.queries.state import state_of
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.overview import local_notes
from medqa_studio.workflows.overview.steps import OpenSteps


class Overview(Workflow):
    def standpoint(self) -> Standpoint:
        steps, put_off = OpenSteps(self._store, self._reader), local_notes.stages_put_off(self._store.file)
        step = next(each for each in steps if not each.is_aside and not (each.is_optional and each.stage in put_off))
        counts = steps.counts
        return Standpoint(steps.images, counts.items, counts.verified, counts.rejected, step, steps.release)

    def state(self) -> object:
        """Is quick to ask, and equal for as long as the standpoint would be the same."""
        file = self._store.file
        return state_of(file), local_notes.stages_put_off(file), local_notes.packets_out(file)

    def steps(self) -> list[Step]:
        """Returns all that can be done now, in order, with what was put off."""
        return list(dict.fromkeys(OpenSteps(self._store, self._reader)))

    def note_packet(self, reader: str, items: int = 0) -> None:
        """The packet is awaited, even if an earlier one was put off, until its `items` to verify are back."""
        local_notes.note_packet(self._store.file, reader, items)
        self.put_off(Stage.MERGE, False)

    def put_off(self, stage: Stage, is_put_off: bool = True) -> None:
        local_notes.put_off(self._store.file, stage, is_put_off)


def peek_at(path: Path, reader: str) -> Standpoint | None:
    """Describes a project that is not open, with no lock and no change.

    Returns None for a packet, a file of an older format, and one that was being written.
    """
    before = _stamp_of(path)
    with closing(Store(path, peek=True)) as store:
        if before is None or store.file.addressee or store.file.version < FORMAT_VERSION:
            return None
        found = Overview(store, reader).standpoint()
    return found if _stamp_of(path) == before else None


def _stamp_of(path: Path) -> tuple[int, int] | None:
    """Returns what any commit would change; None while one is under way, or was cut short."""
    status = path.stat()
    return None if Path(f"{path.resolve()}-journal").exists() else (status.st_mtime_ns, status.st_size)
