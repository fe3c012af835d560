"""Variants: an item's views under one degradation, and readers' judgements of them."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property

from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.images import Modality
from medqa_studio.domain.reviews import same_reader
from medqa_studio.domain.views import View

LEVELS = (1, 2)
IMPORTED = 0  # the version of a recipe whose pictures came ready-made
ON_PICTURE = 1  # of one that acts on each 8-bit picture by itself
ON_SOURCE = 2  # of one that acts on what the image offers: its values, its sector, its whole field, its range


class DropReason(StrEnum):
    """MedQ-Deg's five."""

    POOR_ORIGINAL = "poor-original"
    WRONG_MODALITY = "wrong-modality"
    TOO_DEGRADED = "too-degraded"
    NOT_DEGRADED_ENOUGH = "not-degraded-enough"
    MEANINGLESS = "meaningless-for-modality"


@frozen
class Recipe:
    type: str
    level: int
    seed: int
    modality: Modality
    parameters: Mapping[str, float]
    version: int  # how it is drawn. A version's pictures never change, so a better model needs a new one
    digest: str = ""  # of the pictures, where they were imported and no algorithm gives them


@frozen
class Variant:
    item: str
    views: tuple[View, ...]
    recipe: Recipe

    @cached_property
    def id(self) -> str:
        return content_id("variant", self)


@frozen
class VariantReview:
    """One reader's judgement of one type, at both levels, for one revision."""

    reader: str
    variants: tuple[str, ...]  # ids, by level
    answerable: tuple[bool, ...]  # by level
    dropped: DropReason | None = None


@frozen
class Plan:
    """What is stored when a type is planned for an item."""

    seed: int
    variants: tuple[str, ...] = ()  # the ids of those that came ready-made, by level


@frozen
class PlannedType:
    item: str
    type: str
    seed: int
    reviews: tuple[VariantReview, ...] = ()  # of the item's current revision
    imported: tuple[str, ...] = ()  # the ids of variants that came ready-made, by level
    readers: int = 1  # who must judge it

    @property
    def judged(self) -> tuple[str, ...]:
        """The ids of the variants that every reader gets once one has judged them, by level.

        Readers in two copies may have judged different ones, if the levels were changed in between.
        """
        counts = Counter(review.variants for review in self.reviews)
        return max(counts, key=lambda variants: counts[variants] >= self.readers, default=())

    @property
    def counted_reviews(self) -> list[VariantReview]:
        judged = self.judged
        return [review for review in self.reviews if review.dropped or review.variants == judged]

    @property
    def is_settled(self) -> bool:
        return len(self.counted_reviews) >= self.readers

    @property
    def dropped(self) -> DropReason | None:
        """The reason of the first reader who dropped it."""
        return next((review.dropped for review in self.reviews if review.dropped), None)

    @property
    def is_kept(self) -> bool:
        """Whether enough readers have judged it, and none has dropped it."""
        return self.is_settled and not self.dropped

    def review_by(self, reader: str) -> VariantReview | None:
        return next((review for review in self.counted_reviews if same_reader(review.reader, reader)), None)

    def awaits(self, reader: str) -> bool:
        return not self.is_settled and self.review_by(reader) is None

    def is_answerable(self, level: int) -> bool:
        """Whether every reader found the level answerable."""
        return bool(self.reviews) and all(review.answerable[LEVELS.index(level)] for review in self.counted_reviews)
