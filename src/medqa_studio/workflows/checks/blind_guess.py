"""What a guesser scores that never sees the picture. It learns from the project's items about other images."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from medqa_studio.domain.findings import Finding
from medqa_studio.domain.items import Item, Kind
from medqa_studio.domain.text import answer_key, is_yes_or_no
from medqa_studio.workflows.checks.leaks.groups import question_key
from medqa_studio.workflows.checks.scope import Scope

FEWEST_ITEMS = 20
_OPENINGS = (None, 4, 3, 2, 1, 0)  # words of the question, the most telling first
_ANSWERS_WEIGHED = 20


def check(scope: Scope) -> Iterator[Finding]:
    items = [item for item in scope.items if not item.is_draft]
    if len(items) < FEWEST_ITEMS:
        return
    guesser = _Guesser([item for item in (*items, *scope.others) if not item.is_draft])
    asked, won, luck = Counter(item.content.kind for item in items), dict.fromkeys(Kind, 0.0), dict.fromkeys(Kind, 0.0)
    right = []
    for item in items:
        guesses, possible = guesser.guesses(item), _possible_answers(item)
        share = (answer_key(item.content.answer) in guesses) / max(len(guesses), 1)
        won[item.content.kind] += share
        luck[item.content.kind] += 1 / len(possible) if possible else 0
        right += [item.id] * (share == 1)
    # Where its habits do worse than a coin, a guesser would toss the coin.
    scores = {kind: max(won[kind], luck[kind]) for kind in Kind if asked[kind]}
    by_kind = ", ".join(f"{score / asked[kind]:.0%} of {asked[kind]:,} {kind}" for kind, score in scores.items())
    score = f"{sum(scores.values()) / len(items):.0%}"
    title = f"A guesser that never sees the picture scores {score}"
    chance = f"{sum(luck.values()) / len(items):.0%}"
    advice = (
        "There is nothing to mend: report this as the floor."
        if chance == score
        else "Report this as the floor, or vary the answers to the questions that it gets right."
    )
    message = f"{title} ({by_kind}); chance gives {chance}. {advice}"
    yield Finding("blind-guess", False, message, tuple(right), title)


class _Guesser:
    """Gives the commonest answer to the same question, or failing that to questions that open alike."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._answers: dict[Hashable, Counter[str]] = defaultdict(Counter)
        self._of_image: Counter[tuple[str, Hashable, str]] = Counter()
        self._asked_of_image: Counter[tuple[str, Hashable]] = Counter()
        for item in items:
            answer = answer_key(item.content.answer)
            for opening in _openings(item):
                self._answers[opening][answer] += 1
                self._of_image[item.content.views[0].image, opening, answer] += 1
                self._asked_of_image[item.content.views[0].image, opening] += 1
        self._commonest: dict[Hashable, list[str]] = {}

    def guesses(self, item: Item) -> list[str]:
        """Returns the answers between which it cannot decide."""
        image, left = item.content.views[0].image, _possible_answers(item)
        for opening in _openings(item):
            counts = self._answers[opening]
            if opening not in self._commonest:
                self._commonest[opening] = [answer for answer, _ in counts.most_common(_ANSWERS_WEIGHED)]
            votes = {one: counts[one] - self._of_image[image, opening, one] for one in left or self._commonest[opening]}
            # In a balanced set, leaving out the item's own image makes the wrong answer the commonest. So a lead
            # counts only if neither that nor luck explains it.
            top = max(votes.values())
            margin = self._asked_of_image[image, opening] + math.sqrt(top)
            left = [one for one, count in votes.items() if (count or left) and top - count <= margin]
            if len(left) == 1:
                break
        return left


def _possible_answers(item: Item) -> list[str]:
    if is_yes_or_no(item.content.answer) and not item.content.options:
        return ["yes", "no"]
    return list(dict.fromkeys(map(answer_key, item.content.options)))


def _openings(item: Item) -> list[Hashable]:
    words = question_key(item)
    return [(bool(item.content.options), length, words[:length]) for length in _OPENINGS]
