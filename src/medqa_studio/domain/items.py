"""An item: a question with its reference answer, and all that was decided about it."""

import math
import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from itertools import groupby
from typing import Any, Self

from medqa_studio.domain.annotations import Generated
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.images import Modality
from medqa_studio.domain.reviews import BlindAnswer, Review, Status, Verdict, same_reader, status_of
from medqa_studio.domain.settings import Settings
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.domain.text import fold, is_yes_or_no
from medqa_studio.domain.views import LONGEST_CAPTION, MOST_FRAMES, View

OPTION_LETTERS = "ABCDEFGHIJ"
LONGEST_TEXT = 20_000
_OF_A_RANGE = re.compile(r"([1-9]\d*) frames in order$")
TEST = "test"
SPLITS = (TEST, "validation", "train")
_SPLIT_ALIASES = {
    "testing": TEST,
    "val": "validation",
    "valid": "validation",
    "validate": "validation",
    "training": "train",
}


class Kind(StrEnum):
    CLOSED = "closed"
    OPEN = "open"
    CHOICE = "choice"

    @classmethod
    def of(cls, answer: str, options: Sequence[str]) -> "Kind":
        if options:
            return cls.CHOICE
        return cls.CLOSED if is_yes_or_no(answer) else cls.OPEN


class Cause(StrEnum):
    """Why a revision was made."""

    IMPORTED = "imported"
    WRITTEN = "written"
    EDITED = "edited"
    RESTORED = "restored"
    MASKED = "masked"
    DOUBTED = "doubted"  # the same content, after a ruling that its reference is wrong


@frozen
class Content:
    """What a reader vouches for."""

    question: str
    answer: str  # for a choice, the right option's text
    kind: Kind
    views: tuple[View, ...]
    options: tuple[str, ...] = ()
    history: str = ""  # clinical, and part of the prompt
    tolerance: float | None = None  # how far a number may be from the answer's, in the answer's unit
    source_of_truth: str = ""  # such as "biopsy"; never part of the prompt

    def __post_init__(self) -> None:
        if self.tolerance is not None:  # 2 and 2.0 must give one id
            object.__setattr__(self, "tolerance", float(self.tolerance))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        views = tuple(map(View.from_json, data["views"]))
        details = {name: data[name] for name in ("history", "tolerance", "source_of_truth") if name in data}
        options = tuple(data.get("options", ()))
        return cls(data["question"], data["answer"], Kind(data["kind"]), views, options, **details)

    @property
    def stills(self) -> tuple[View, ...]:
        """A view for each picture that a model gets, in order."""
        return tuple(still for view in self.views for still in view.stills)

    @property
    def captions(self) -> tuple[str, ...]:
        """One for each of the stills."""
        return tuple(caption for view in self.views for caption in view.captions)

    @property
    def prompt(self) -> str:
        """The text that a model gets, without the options."""
        return preamble(self.history, self.captions) + self.question

    def is_twin_of(self, other: "Content") -> bool:
        """Returns whether both have the same reference, and a model gets the same for both."""
        return self.answer == other.answer and self._asked == other._asked

    @property
    def _asked(self) -> tuple[object, ...]:
        return self.prompt, self.options, self.stills

    @property
    def has_one_right_answer(self) -> bool:
        return bool(self.options) or is_yes_or_no(self.answer)

    def check(self) -> None:
        if not self.views:
            raise StudioError("An item needs a picture.")
        if not self.question.strip():
            raise StudioError("The question is empty.")
        if (
            max(map(len, (self.question, self.answer, *self.options, self.history, self.source_of_truth)))
            > LONGEST_TEXT
        ):
            raise StudioError(f"A question, answer or option may have at most {LONGEST_TEXT:,} characters.")
        if self.kind is not Kind.CHOICE and self.options:
            raise StudioError("Only a choice question has options.")
        if self.kind is Kind.CHOICE and not 2 <= len(self.options) <= len(OPTION_LETTERS):
            raise StudioError(f"A choice question needs 2 to {len(OPTION_LETTERS)} options.")
        if self.options and self.answer and self.answer not in self.options:
            raise StudioError("The answer is not one of the options.")
        if self.tolerance is not None and not 0 <= self.tolerance < math.inf:
            raise StudioError("A tolerance is a number of 0 or more.")
        if any(len(view.slices) > MOST_FRAMES for view in self.views):
            raise StudioError(f"A range may give a model at most {MOST_FRAMES} frames.")
        if any(len(view.caption) > LONGEST_CAPTION for view in self.views):
            raise StudioError(f"A caption may have at most {LONGEST_CAPTION} characters.")


def preamble(history: str, captions: Sequence[str]) -> str:
    """Returns the lines that come before the question, given a caption for each picture."""
    lines = [f"Clinical history: {history}"] if history else []
    first = 1
    for caption, alike in groupby(captions):
        end = first + len(list(alike))
        # Two ranges side by side may have the same words, and each still needs a line of its own.
        size = int(found[1]) if (found := _OF_A_RANGE.search(caption)) else end - first
        for start in range(first, end, size) if caption else ():
            last = min(start + size, end) - 1
            lines.append(f"Picture {start}: {caption}" if start == last else f"Pictures {start} to {last}: {caption}")
        first = end
    return "".join(f"{line}\n" for line in lines)


@frozen
class Revision:
    item: str
    content: Content
    cause: Cause
    parent: str = ""
    author: str = ""  # an imported revision has none

    @cached_property
    def id(self) -> str:
        return content_id("revision", self)


@frozen
class AcceptedAnswer:
    answer: str
    reference: str  # that it was taken to mean


@frozen
class Item:
    id: str
    number: int  # its place in this file, for people to cite; another copy may number it otherwise
    source: str
    source_id: str | None
    revision: Revision
    image: str  # the first picture's label
    modality: Modality
    settings: Settings
    split: str = ""
    tags: tuple[Tag, ...] = ()
    reviews: tuple[Review, ...] = ()  # of the current revision
    blind_answers: tuple[BlindAnswer, ...] = ()  # to the current revision
    tie_break: Review | None = None
    original: str = ""  # the item that this one paraphrases
    accepted: tuple[str, ...] = ()  # further right answers, from rulings
    edits_conflict: bool = False
    other_images: tuple[str, ...] = ()  # the labels of the views after the first
    generated: Generated | None = None  # a packet does not have it

    @property
    def content(self) -> Content:
        return self.revision.content

    @property
    def verdicts(self) -> list[Verdict]:
        """The verdicts on the current revision, without passes and without an author's own."""
        return [
            review.verdict
            for review in self.reviews
            if review.verdict is not Verdict.PASS and self.may_be_verified_by(review.reader)
        ]

    @property
    def status(self) -> Status:
        if self.edits_conflict:
            return Status.CONFLICT
        if self.tie_break and self.readers_disagree:
            return status_of([self.tie_break.verdict], 1)
        return status_of(self.verdicts, self.readers_needed)

    @property
    def readers_disagree(self) -> bool:
        return len(set(self.verdicts)) > 1

    @property
    def readers_needed(self) -> int:
        # An id is a hash, so its digits draw the same overlap sample in every copy of the project.
        return self.settings.readers if int(self.id[:8], 16) % 100 < self.settings.overlap else 1

    @property
    def is_draft(self) -> bool:
        return not self.content.answer

    @property
    def needs_verdicts(self) -> bool:
        # A tie-break settles an item only for as long as there is a tie.
        is_settled = self.tie_break is not None and self.readers_disagree
        return not (self.is_draft or self.edits_conflict or is_settled) and len(self.verdicts) < self.readers_needed

    @property
    def reference_in_doubt(self) -> bool:
        return self.revision.cause is Cause.DOUBTED and self.status is not Status.VERIFIED

    def may_be_verified_by(self, reader: str) -> bool:
        return self.settings.self_verify or not same_reader(reader, self.revision.author)

    def blind_answers_by(self, reader: str) -> list[BlindAnswer]:
        """The one at the clearest level comes first."""
        own = (answer for answer in self.blind_answers if same_reader(answer.reader, reader))
        return sorted(own, key=lambda answer: answer.level)

    def review_by(self, reader: str) -> Review | None:
        return next((review for review in self.reviews if same_reader(review.reader, reader)), None)

    def awaits(self, reader: str) -> bool:
        # While it does, this reader is not shown what the others said.
        return self.needs_verdicts and self.may_be_verified_by(reader) and self.review_by(reader) is None

    def tag_names(self, facet: Facet) -> list[str]:
        return [tag.name for tag in self.tags if tag.facet is facet]

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "revision": self.revision.id,
            "source": self.source,
            "source_id": self.source_id,
            "question": self.content.question,
            "answer": self.content.answer,
            "kind": self.content.kind.value,
            "options": list(self.content.options),
            "accepted_answers": list(self.accepted),
            "categories": self.tag_names(Facet.CATEGORY),
            "capabilities": self.tag_names(Facet.CAPABILITY),
            "tags": self.tag_names(Facet.OWN),
            "modality": self.modality.value,
            "split": self.split or None,
            "image": self.image,
            "views": [
                view.as_json(label)
                for view, label in zip(self.content.views, (self.image, *self.other_images), strict=False)
            ],
            "history": self.content.history,
            "tolerance": self.content.tolerance,
            "source_of_truth": self.content.source_of_truth,
            "paraphrase_of": self.original or None,
            "generated": self.generated and {"template": self.generated.template, "subject": self.generated.subject},
            "status": self.status.value,
            "reviews": [
                {"reader": review.reader, "verdict": review.verdict.value, "reason": review.reason or None}
                for review in self.reviews
            ],
        }


@frozen
class ItemFilter:
    """Every part that is set must hold."""

    text: str = ""
    status: Status | None = None
    split: str | None = None  # "" is the items in no split
    tag: Tag | None = None
    modality: Modality | None = None
    image: str | None = None
    ids: tuple[str, ...] | None = None


def split_name(typed: str) -> str:
    # Splits name folders in an export, so they are plain words.
    name = fold(typed).replace(" ", "_")
    if len(name) > 40 or not all(letter.isalnum() or letter in "_-" for letter in name):
        raise StudioError(f"A split's name may hold up to 40 letters, digits, - and _; {typed!r} does not fit.")
    return _SPLIT_ALIASES.get(name, name)
