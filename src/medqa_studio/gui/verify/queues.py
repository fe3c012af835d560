"""The two queues of Verify, behind one interface. No Qt in here."""

from medqa_studio.domain.items import Item
from medqa_studio.domain.reviews import Status, Verdict
from medqa_studio.workflows.all_workflows import Workflows
from medqa_studio.workflows.reviewing import QueueCounts


class OwnQueue:
    """The items that need this reader's verdict."""

    def __init__(self, workflows: Workflows, split: str | None) -> None:
        self._reviewing, self._reader, self._split = workflows.reviewing, workflows.reader, split

    def urgent(self) -> Item | None:
        # A doubted reference keeps its item out of the adjudicated scores, so it does not wait its turn.
        return self._reviewing.first_doubted(self._split)

    def holds(self, item: Item) -> bool:
        return self._split in (None, item.split) and (item.awaits(self._reader) or self.is_done(item))

    def is_done(self, item: Item) -> bool:
        return item.review_by(self._reader) is not None

    def next_waiting(self, after: Item | None) -> Item | None:
        return self._reviewing.next_waiting(after, self._split) if after else self._reviewing.resume(self._split)

    def neighbour(self, item: Item | None, direction: int) -> Item | None:
        return self._reviewing.neighbour(item, direction, self._split)

    def counts(self) -> QueueCounts:
        return self._reviewing.counts(self._split)

    def decide(self, item: Item, verdict: Verdict, reason: str, comment: str, seconds: float) -> None:
        self._reviewing.review(item, verdict, reason, comment, seconds)


class TieQueue:
    """The items that were in conflict when the queue was opened."""

    def __init__(self, workflows: Workflows, split: str | None, ids: list[str]) -> None:
        self._workflows, self._split, self._ids = workflows, split, ids

    def urgent(self) -> Item | None:
        return None

    def holds(self, item: Item) -> bool:
        return item.id in self._ids

    def is_done(self, item: Item) -> bool:
        return item.status is not Status.CONFLICT

    def next_waiting(self, after: Item | None) -> Item | None:
        start = self._ids.index(after.id) + 1 if after and after.id in self._ids else 0
        items = map(self._workflows.library.find_item, self._ids[start:] + self._ids[:start])
        return next((item for item in items if item and not self.is_done(item)), None)

    def neighbour(self, item: Item | None, direction: int) -> Item | None:
        place = (self._ids.index(item.id) if item else len(self._ids)) + direction
        return self._workflows.library.find_item(self._ids[place]) if 0 <= place < len(self._ids) else None

    def counts(self) -> QueueCounts:
        conflicts = set(self._workflows.reviewing.conflicts(self._split))
        left = len(conflicts.intersection(self._ids))
        return QueueCounts(done=len(self._ids) - left, waiting=left, own=0, conflicts=len(conflicts))

    def decide(self, item: Item, verdict: Verdict, reason: str, comment: str, seconds: float) -> None:
        self._workflows.reviewing.break_tie(item, verdict, reason, comment)
