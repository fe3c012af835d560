"""Whether the text on a picture gives an answer away."""

import re
from collections.abc import Iterable

from medqa_studio.domain.items import Item
from medqa_studio.domain.text import fold, is_yes_or_no

_SHORTEST = 3  # letters; anything shorter is on many pictures by chance
_SAFE_WITHOUT_SPACES = 8
_FILLERS = frozenset({"a", "an", "the", "of", "in"})


def answered_by(text: str, items: Iterable[Item]) -> list[Item]:
    """Returns the items whose answer is in the text, in any order of its words."""
    read = _words(text)
    return [item for item in items if not is_yes_or_no(item.content.answer) and _holds(read, item.content.answer)]


def _holds(read: list[str], answer: str) -> bool:
    words = _words(answer)
    joined = "".join(words)
    # The recogniser often loses a space, and Chinese has none.
    if (len(joined) >= _SAFE_WITHOUT_SPACES or (len(joined) > 1 and not joined.isascii())) and joined in "".join(read):
        return True
    # A box may cut off the first letter or the last.
    if len(joined) > _SAFE_WITHOUT_SPACES and (joined[1:] in "".join(read) or joined[:-1] in "".join(read)):
        return True
    return len(joined) >= _SHORTEST and set(words) <= set(read)


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", fold(text)) if word not in _FILLERS]
