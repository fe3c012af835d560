"""Acronyms that the vocabulary lacks, and that the other text spells out."""

import re

from medqa_studio.grading.rules.lexicon import Lexicon
from medqa_studio.grading.rules.vocabulary import UNKNOWN

_ACRONYM = re.compile(r"(?<![\w(])[A-Z]{3,6}\b")
_MOST_ACRONYMS = 10
_WORD = re.compile(r"\b(?!(?:of|the|and|with|in|an?|s)\b)[^\W\d_]+", re.I)


def spell_out(text: str, other: str, lexicon: Lexicon) -> str:
    """Gives "SCFE" as "slipped capital femoral epiphysis" where `other` has those words in a row."""

    def replace(acronym: re.Match[str]) -> str:
        letters = acronym[0]
        if [kind for _, kind in lexicon.meaning(letters)] != [UNKNOWN] or letters in other:
            return letters
        words = list(_WORD.finditer(other))
        at = "".join(word[0][0].upper()[0] for word in words).find(letters)
        return other[words[at].start() : words[at + len(letters) - 1].end()] if at >= 0 else letters

    return _ACRONYM.sub(replace, text, count=_MOST_ACRONYMS)
