"""Which items belong together."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from medqa_studio.domain.groups import Groups
from medqa_studio.domain.items import Item
from medqa_studio.domain.text import fold
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic

_WORD_OR_SIGN = re.compile(r"\d+(?:\.\d+)?|[^\W\d]+|[<>=+%≤≥]|-(?!\w)")


def paraphrase_groups(store: Store) -> Callable[[str], str]:
    """Returns each item's group by its id. A paraphrase of a paraphrase is in the same group."""
    groups = Groups[str]()
    for link in store.decisions.on(Topic.PARAPHRASE):
        groups.join(link.subject, link.value)
    return groups.root


def question_key(item: Item) -> tuple[str, ...]:
    """Returns the question's words, without differences of case or punctuation."""
    return tuple(_WORD_OR_SIGN.findall(fold(item.content.question)))


def asking_the_same(items: Iterable[Item]) -> list[list[Item]]:
    """Groups the answered items that put one question, with the same options, about the same pictures."""
    by_question = defaultdict(list)
    for item in items:
        if not item.is_draft:
            content = item.content
            given = content.stills, content.captions, fold(content.history)
            by_question[given, question_key(item), frozenset(map(fold, content.options))].append(item)
    return [group for group in by_question.values() if len(group) > 1]
