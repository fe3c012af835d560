"""What every check is given."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from medqa_studio.domain.findings import LeakPair
from medqa_studio.domain.items import Item
from medqa_studio.domain.progress import Progress
from medqa_studio.store import Store
from medqa_studio.workflows.checks.leaks.false_alarms import FalseAlarms
from medqa_studio.workflows.checks.leaks.inside_pairs import pairs_inside
from medqa_studio.workflows.checks.leaks.likeness import KnownPictures


@dataclass(frozen=True)
class Scope:
    """Rejected items never leave the project, so no check sees them."""

    store: Store
    split: str
    items: Sequence[Item]  # of the split
    others: Sequence[Item]  # of the other splits
    against: Sequence[Path]
    progress: Progress
    encoding: str = ""  # of the manifests among `against`

    def items_on(self, images: Container[str]) -> tuple[str, ...]:
        """Returns the ids of the split's items that show any of these images."""
        return tuple(item.id for item in self.items if any(view.image in images for view in item.content.views))

    @cached_property
    def false_alarms(self) -> FalseAlarms:
        return FalseAlarms(self.store)

    @cached_property
    def pictures(self) -> KnownPictures:
        return KnownPictures(self.store, self.items, self.progress)

    @cached_property
    def pairs_inside(self) -> list[LeakPair]:
        """The split's images that leak into the project's other splits."""
        if not (self.items and self.others):
            return []
        return pairs_inside(self.store, self.items, self.others, self.pictures, self.false_alarms)
