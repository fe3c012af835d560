"""What is in the Author form."""

from dataclasses import replace
from typing import Any, Self

from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.items import Content, Item
from medqa_studio.domain.tags import Facet, Tag


@frozen
class Draft:
    content: Content
    tags: tuple[Tag, ...] = ()
    split: str = ""
    item: str = ""  # the item being edited, if it is not a new one
    revision: str = ""  # the one that the edit began from
    original: str = ""  # the item that this paraphrases
    before: "Draft | None" = None  # the form as the edit began, so that saving writes only what was changed
    accepted: tuple[str, ...] = ()  # further right answers

    @classmethod
    def of(cls, item: Item) -> Self:
        tags = tuple(sorted(item.tags))
        draft = cls(item.content, tags, item.split, item.id, item.revision.id, item.original, accepted=item.accepted)
        return replace(draft, before=draft)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        tags = tuple(Tag(Facet(tag["facet"]), tag["name"]) for tag in data.get("tags", ()))
        before = cls.from_json(data["before"]) if "before" in data else None
        content, accepted = Content.from_json(data["content"]), tuple(data.get("accepted", ()))
        return cls(**{**data, "content": content, "tags": tags, "before": before, "accepted": accepted})
