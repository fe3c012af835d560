"""The `tags` of `item_index`: each lies between line breaks, so that `instr` finds only a whole one."""

from collections.abc import Iterable

from medqa_studio.domain.tags import Tag


def tag_column(tags: Iterable[Tag]) -> str:
    return "\n".join(["", *map(str, tags), ""])


def parse_tags(column: str) -> list[Tag]:
    return [Tag.parse(line) for line in column.split("\n") if line]
