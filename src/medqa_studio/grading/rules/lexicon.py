"""Finds the vocabulary's phrases, and a project's own, in a run of words."""

from collections.abc import Iterator
from functools import lru_cache

from medqa_studio.grading.rules.quantities import quantity
from medqa_studio.grading.rules.spelling import Speller
from medqa_studio.grading.rules.vocabulary import UNKNOWN, built_in
from medqa_studio.grading.rules.words import split_words

Groups = tuple[tuple[str, ...], ...]
Meaning = tuple[tuple[str, str], ...]  # concepts, each with its kind

_MARKS = {
    **dict.fromkeys(".;!\n", ("stop", "stop")),
    **dict.fromkeys("&+", ("and", "and")),
    **dict.fromkeys("<≤", ("less than", "bound")),
    **dict.fromkeys(">≥", ("more than", "bound")),
    **{mark: (mark, mark) for mark in ",?()/"},
}
_ALWAYS_JOINED = frozenset({"hyper", "hypo", "iso", "intra", "infra", "supra", "peri", "retro", "pseudo", "sub"})
_CACHED_WORDS = 50_000


class Lexicon:
    def __init__(self, synonyms: Groups) -> None:
        self.vocabulary = vocabulary = built_in()
        phrases = [*vocabulary.phrases, *vocabulary.compounds, *(phrase for group in synonyms for phrase in group)]
        words = {phrase: split_words(phrase) for phrase in phrases}
        self._speller = Speller(word for split in words.values() for word in split)
        self.base = lru_cache(_CACHED_WORDS)(self._speller.base)
        self.relation = lru_cache(_CACHED_WORDS)(vocabulary.relation)
        self._parts = lru_cache(_CACHED_WORDS)(self._split_word)
        self._joins = lru_cache(_CACHED_WORDS)(self._is_one_word)
        self._meanings: dict[tuple[str, ...], Meaning] = {(mark,): (means,) for mark, means in _MARKS.items()}
        self._openings: set[tuple[str, ...]] = set()
        for phrase, concept in vocabulary.phrases.items():
            self._define(words[phrase], ((concept, vocabulary.kinds[concept]),))
        for phrase, parts in vocabulary.compounds.items():
            self._define(words[phrase], self.meaning(parts))
        for group in synonyms:
            self._equate([phrase for phrase in group if words[phrase]])

    def meaning(self, phrase: str) -> Meaning:
        return tuple(part for meaning, _, _ in self.scan(self.words(phrase)) for part in meaning)

    def words(self, text: str) -> list[str]:
        return self._respaced(split_words(text))

    def scan(self, words: list[str]) -> Iterator[tuple[Meaning, int, int]]:
        """Yields the longest phrase at each place, with its start and its end."""
        bases = tuple(map(self.base, words))
        meanings, openings = self._meanings, self._openings
        start, count = 0, len(bases)
        while start < count:
            end = reach = start + 1
            key = bases[start:reach]
            meaning = meanings.get(key)
            while key in openings and reach < count:
                reach += 1
                key = bases[start:reach]
                if key in meanings:
                    meaning, end = meanings[key], reach
            if meaning is None:
                concept = str(quantity(bases[start]) or bases[start])
                meaning = ((concept, UNKNOWN if concept.isalpha() else self.vocabulary.kind(concept)),)
            yield meaning, start, end
            start = end

    def _respaced(self, words: list[str]) -> list[str]:
        """Joins "gall bladder" and parts "nonenhancing"."""
        out: list[str] = []
        for word in words:
            if out and self._joins(out[-1], word):
                out[-1] += word
            elif word.startswith("non"):
                out += self._parts(word)
            else:
                out.append(word)
        return out

    def _is_one_word(self, first: str, second: str) -> bool:
        if first in _ALWAYS_JOINED:
            return second.isalpha() and second not in ("or", "and", "to")
        return len(first) > 2 and len(second) > 2 and first != "non" and self._speller.knows(first + second)

    def _split_word(self, word: str) -> tuple[str, ...]:
        return ("non", word[3:]) if len(word) > 7 and not self._speller.knows(word) else (word,)

    def _define(self, words: list[str], meaning: Meaning) -> None:
        key = tuple(map(self.base, self._respaced(words)))
        self._meanings[key] = meaning
        self._openings.update(key[:length] for length in range(1, len(key)))

    def _equate(self, phrases: list[str]) -> None:
        """Gives every phrase the meaning of the best known one, so that what is built in still holds for it."""
        if not phrases:
            return
        meanings = [self.meaning(phrase) for phrase in phrases]
        worded = [meaning for meaning in meanings if any(kind != "filler" for _, kind in meaning)]
        shared = min(worded, key=lambda parts: sum(kind == UNKNOWN for _, kind in parts), default=None)
        shared = shared or ((phrases[0], UNKNOWN),)
        renamed = {meaning[0] for meaning in worded if len(meaning) == 1 and meaning[0][1] != UNKNOWN} - set(shared)
        if renamed:
            for key, parts in self._meanings.items():
                if not renamed.isdisjoint(parts):
                    self._meanings[key] = tuple(new for old in parts for new in (shared if old in renamed else (old,)))
        for phrase in phrases:
            self._define(split_words(phrase), shared)


@lru_cache(maxsize=4)
def lexicon_with(synonyms: Groups) -> Lexicon:
    return Lexicon(synonyms)
