"""What a department already knows of its images: findings from label sheets, and segmented structures."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from medqa_studio.domain.frozen import frozen


@dataclass(frozen=True, order=True)
class FindingBox:
    """Where a sheet places a finding, as shares of the picture's width and height."""

    finding: str
    left: float
    top: float
    right: float
    bottom: float


@frozen
class ImageFindings:
    """Findings are spelt as in their sheet. One that is in none of the lists is unknown."""

    present: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    uncertain: tuple[str, ...] = ()
    boxes: tuple[FindingBox, ...] = ()

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        present, absent, uncertain = (tuple(data.get(key, ())) for key in ("present", "absent", "uncertain"))
        return cls(present, absent, uncertain, tuple(FindingBox(**box) for box in data.get("boxes", ())))

    @classmethod
    def agreed(cls, sources: Iterable["ImageFindings"]) -> Self:
        """Joins what several sources say. A finding on which they differ is uncertain."""
        present, absent, uncertain, boxes = set[str](), set[str](), set[str](), set[FindingBox]()
        for source in sources:
            present.update(source.present)
            absent.update(source.absent)
            uncertain.update(source.uncertain)
            boxes.update(source.boxes)
        uncertain |= present & absent
        lists = (tuple(sorted(names)) for names in (present - uncertain, absent - uncertain, uncertain))
        return cls(next(lists), next(lists), next(lists), tuple(sorted(boxes)))

    def updated_by(self, newer: "ImageFindings") -> "ImageFindings":
        """Returns these findings with what a later sheet says in place of what was said before."""
        said = {*newer.present, *newer.absent, *newer.uncertain}
        present, absent, uncertain = (
            tuple(name for name in names if name not in said) for names in (self.present, self.absent, self.uncertain)
        )
        outdated = {*newer.absent, *(box.finding for box in newer.boxes)}
        boxes = tuple(box for box in self.boxes if box.finding not in outdated)
        return ImageFindings.agreed([ImageFindings(present, absent, uncertain, boxes), newer])


@frozen
class StoredStructure:
    """A structure's voxels on its image's own grid, without its name."""

    runs: str  # see `imaging.voxels`
    first: int  # the slices that its segmentation covers; beyond them nothing is known
    last: int
    number: int  # in its file


GENERATED = "generated"  # the source of generated items


@frozen
class Generated:
    """What an item was generated from."""

    template: str
    subject: str  # the finding or structure, spelt as in its source
    basis: str  # "label sheet" or "segmentation"
    seed: int
    image: str
    answer: str


@frozen
class Template:
    """A way to word the questions of one rule. `{name}` in a wording stands for the finding or structure."""

    id: str
    rule: str  # the id of the built-in template whose conditions it shares
    wordings: tuple[str, ...]
    categories: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(data["id"], data["rule"], tuple(data["wordings"]), tuple(data.get("categories", ())))
