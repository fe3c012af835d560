"""Releases, and the rows that they are made of. A row holds no label, reader's name or header field."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.items import OPTION_LETTERS, Item
from medqa_studio.domain.tags import Facet
from medqa_studio.domain.variants import IMPORTED, Variant

LONGEST_NAME = 60

# The columns of every format, in order. A list holds text.
COLUMNS: dict[str, type] = {
    "id": str,
    "question": str,
    "answer": str,
    "kind": str,
    "options": list,
    "accepted_answers": list,
    "categories": list,
    "capabilities": list,
    "tags": list,
    "sub_tasks": list,
    "modality": str,
    "split": str,
    "source": str,
    "source_id": str,
    "revision": str,
    "paraphrase_of": str,
    "clean_id": str,
    "degradation_level": int,
    "degradation_type": str,
    "degradation_category": str,
    "degradation_seed": int,
    "degradation_parameters": str,
    "answerable": bool,
    "history": str,
    "captions": list,
    "tolerance": float,
    "source_of_truth": str,
    "prompt": str,
    "spacing": str,
    "spacing_at_detector": bool,
    "marks": str,
    "case": int,
}
# These follow from the rest or from the images, and are no part of a release's checksum.
_DERIVED = ("prompt", "spacing", "spacing_at_detector", "marks", "case")
# These are part of it only where they are filled, so that an older study exports as the same release.
_OPTIONAL = ("history", "captions", "tolerance", "source_of_truth")


@frozen
class ReleaseRow:
    """An item, or one of its variants."""

    pictures: tuple[str, ...]  # file names made of ids, one for each still
    fields: Mapping[str, Any]  # by COLUMNS

    @classmethod
    def of(
        cls,
        item: Item,
        source_id: str | None,
        variant: Variant | None = None,
        answerable: bool = True,
        category: str | None = None,
    ) -> Self:
        content, recipe = item.content, variant.recipe if variant else None
        views, own = content.stills, recipe if recipe and recipe.version != IMPORTED else None
        pictures = [f"{variant.id}-{n + 1}" for n in range(len(views))] if variant else [view.id for view in views]
        fields = {
            "id": variant.id if variant else item.id,
            "question": content.question,
            "answer": content.answer,
            "kind": content.kind.value,
            "options": list(content.options),
            "accepted_answers": sorted(item.accepted),
            "categories": sorted(item.tag_names(Facet.CATEGORY)),
            "capabilities": sorted(item.tag_names(Facet.CAPABILITY)),
            "tags": sorted(item.tag_names(Facet.OWN)),
            "sub_tasks": sorted(item.tag_names(Facet.SUB_TASK)),
            "modality": item.modality.value,
            "split": item.split or None,
            "source": item.source,
            "source_id": source_id,
            "revision": item.revision.id,
            "paraphrase_of": item.original or None,
            "clean_id": item.id,
            "degradation_level": recipe.level if recipe else 0,
            "degradation_type": recipe.type if recipe else None,
            "degradation_category": category,
            "degradation_seed": own.seed if own else None,
            "degradation_parameters": json.dumps(dict(own.parameters), sort_keys=True) if own else None,
            "answerable": answerable,
            "history": content.history or None,
            "captions": list(content.captions) if any(content.captions) else [],
            "tolerance": content.tolerance,
            "source_of_truth": content.source_of_truth or None,
            **dict.fromkeys(_DERIVED),
            "prompt": content.prompt,
        }
        return cls(tuple(f"{picture}.png" for picture in pictures), fields)

    @property
    def id(self) -> str:
        return str(self.fields["id"])

    @property
    def checksum(self) -> str:
        left_out = {*_DERIVED, *(column for column in _OPTIONAL if self.fields.get(column) in (None, []))}
        return content_id("row", replace(self, fields={k: v for k, v in self.fields.items() if k not in left_out}))

    @property
    def is_variant(self) -> bool:
        return self.id != str(self.fields["clean_id"])

    @property
    def letter(self) -> str:
        """The letter of the right option; empty if there are no options."""
        options = self.fields["options"]
        return OPTION_LETTERS[options.index(self.fields["answer"])] if options else ""


@frozen
class Contents:
    """What tells one release from another: a checksum for each id, and no text."""

    split: str
    items: Mapping[str, str]
    variants: Mapping[str, str]

    @classmethod
    def of(cls, split: str, rows: Sequence[ReleaseRow]) -> Self:
        items: dict[str, str] = {}
        variants: dict[str, str] = {}
        for row in rows:
            (variants if row.is_variant else items)[row.id] = row.checksum
        return cls(split, items, variants)

    @cached_property
    def checksum(self) -> str:
        return content_id("release", self)


@frozen
class Difference:
    added: tuple[str, ...]  # ids
    removed: tuple[str, ...]
    edited: tuple[str, ...]  # in any column or picture

    @classmethod
    def between(cls, old: Mapping[str, str], new: Mapping[str, str]) -> Self:
        edited = [id_ for id_ in old.keys() & new.keys() if old[id_] != new[id_]]
        return cls(*(tuple(sorted(ids)) for ids in (new.keys() - old.keys(), old.keys() - new.keys(), edited)))

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.edited)

    def __str__(self) -> str:
        return f"{len(self.added):,} added, {len(self.removed):,} removed, {len(self.edited):,} edited"


@frozen
class Changes:
    since: str  # a release's name
    items: Difference
    variants: Difference

    @classmethod
    def between(cls, old: "Release", new: Contents) -> Self:
        was = old.contents
        return cls(old.name, Difference.between(was.items, new.items), Difference.between(was.variants, new.variants))

    def __bool__(self) -> bool:
        return bool(self.items or self.variants)

    def __str__(self) -> str:
        return f"Items since {self.since}: {self.items}." + (f" Variants: {self.variants}." if self.variants else "")


@frozen
class Release:
    name: str
    number: int  # orders a project's releases
    contents: Contents
    changes: Changes | None  # None for a split's first release
    reader: str = ""  # who first exported it, and when (ISO 8601); neither leaves the project
    time: str = ""

    def as_json(self) -> dict[str, Any]:
        changes = self.changes
        return {
            "name": self.name,
            "split": self.contents.split or None,
            "checksum": self.contents.checksum,
            "items": len(self.contents.items),
            "variants": len(self.contents.variants),
            "reader": self.reader,
            "time": self.time,
            "changes": None
            if changes is None
            else {"since": changes.since, "items": vars(changes.items), "variants": vars(changes.variants)},
        }


def release_name(typed: str) -> str:
    name = " ".join(typed.split())
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise StudioError(f"A release's name may have up to {LONGEST_NAME} printable characters.")
    return name
