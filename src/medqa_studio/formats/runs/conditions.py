"""Columns that mark under which condition a question was asked, such as with a blank picture or another prompt."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from medqa_studio.domain.runs import NO_IMAGE, REAL, WRONG_IMAGE
from medqa_studio.domain.text import fold, shortened
from medqa_studio.formats.runs.records import AnswerRecord
from medqa_studio.formats.tables import Row, Table, column_key

_PICTURE = r"(?: ?(?:image|img|picture)s?)"
_WORDS = {
    REAL: re.compile(rf"(?:real|original|clean|baseline|with){_PICTURE}?|(?:true|correct|normal)?{_PICTURE}"),
    NO_IMAGE: re.compile(rf"(?:no|without){_PICTURE}|(?:text|question) ?only|blind|(?:blank|black|white){_PICTURE}?"),
    WRONG_IMAGE: re.compile(rf"(?:wrong|random|other){_PICTURE}|(?:shuffled|swapped|mismatched){_PICTURE}?"),
}
# These tell repeats apart, or say how an answer came out.
_NEVER_CONDITIONS = re.compile(
    r"seed|run(?:id|index)?|sample(?:idx|index)|.*(?:time|date|tokens|latency|finishreason).*"
)
_MOST_CONDITIONS = 24
_SAME_QUESTIONS = 0.9
_SAME_IDS = 0.5
_ALIKE = 0.8


def _known_condition(word: str) -> str | None:
    plain = fold(re.sub(r"[_\-]", " ", word))
    return next((condition for condition, words in _WORDS.items() if words.fullmatch(plain)), None)


def condition_named(word: str, column: str | None) -> str:
    """Returns one of our conditions, or else the file's own word for it."""
    if not word:
        return REAL
    is_telling = re.search(r"[^\W\d]{3}", word) and word.lower() not in ("true", "false", "yes", "none")
    return _known_condition(word) or shortened(word if is_telling else f"{column} {word}", 60)


def names_conditions(table: Table, column: str) -> bool:
    return all(_known_condition(word) for word in {row[column] for row in table.rows()})


class ConditionMarks:
    """Watches a table's unused columns for one under each of whose values the same questions were asked again."""

    def __init__(self, table: Table, used: Collection[str]) -> None:
        free = [
            name for name in table.columns if name not in used and not _NEVER_CONDITIONS.fullmatch(column_key(name))
        ]
        self._rows: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in free}
        self._ids: list[int | None] = []
        self._questions: list[int | None] = []
        self._pictures: list[int | None] = []

    def add(self, row: Row, model: str, answer: AnswerRecord) -> None:
        for name, rows in list(self._rows.items()):
            rows[row[name]].append(len(self._ids))
            if len(rows) > _MOST_CONDITIONS:
                del self._rows[name]
        name, asked = answer.item or answer.sample_id, (model, answer.degradation, answer.epoch)
        self._ids.append(hash((asked, name, answer.references)) if name else None)
        self._questions.append(hash((asked, answer.question, answer.references)) if answer.question else None)
        self._pictures.append(hash((asked, answer.image_name, answer.references)) if answer.image_name else None)

    def separating(self) -> tuple[str, list[str]] | None:
        """Returns such a column with its values. Of several, it is the one that has most."""
        for name, rows in sorted(self._rows.items(), key=lambda entry: -len(entry[1])):
            if len(rows) > 1 and self._ask_the_same(list(rows.values())):
                return name, list(rows)
        return None

    def _ask_the_same(self, groups: Sequence[Sequence[int]]) -> bool:
        def counts(keys: Sequence[int | None]) -> list[Counter[int]]:
            each = [Counter(key for row in group if (key := keys[row]) is not None) for group in groups]
            return sorted(each, key=Counter.total, reverse=True)

        # A condition may have been tried on some items only. Without ids, that looks like questions which are common.
        most, *others = counts(self._ids)
        if most and all(other and (other & most).total() >= _SAME_IDS * other.total() for other in others):
            return self._are_asked_evenly(most, others)
        most, *others = counts(self._questions)
        if not most or any((other & most).total() < _SAME_QUESTIONS * most.total() for other in others):
            return False
        # The same questions about other pictures are other items, unless one blank picture stands for them all.
        most, *others = counts(self._pictures)
        return not most or len(most) > len(others[-1]) * 2 or any(other & most for other in others)

    @staticmethod
    def _are_asked_evenly(most: Counter[int], others: Sequence[Counter[int]]) -> bool:
        # Under a condition every item is asked equally often, while a value that depends on the reply falls at random.
        usual = [(*Counter(group.values()).most_common(1)[0], len(group)) for group in (most, *others)]
        return len({times for times, _, _ in usual}) == 1 and all(items >= _ALIKE * size for _, items, size in usual)
