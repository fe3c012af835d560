"""Replies that do not address the question: a notice, a new question, a request or an unrelated remark."""

import re
from functools import lru_cache

from medqa_studio.bundled import resource_json
from medqa_studio.domain.grades import Outcome
from medqa_studio.grading.rules.case import Verdict
from medqa_studio.grading.rules.expectation import Question
from medqa_studio.grading.rules.lexicon import Lexicon
from medqa_studio.grading.rules.reading import Term, read
from medqa_studio.grading.rules.vocabulary import CODE, NUMBER, UNKNOWN

_SENTENCE_END = re.compile(r"(?<=[?!])\s+|(?<=[a-z\])]{2}\.)\s+|\n+")
_LEAD = r"(?:\d{1,2}[.)] |q(?:uestion)?: ?|(?:ok|so|now|and|hi|hello),? |(?:based on|in|from|given) [^,?]{1,50}, )*"
_WH = r"(?:what|which|where|when|why|who|how)\b"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|would|will|should|has|have)\b"
# "Could it be melanoma?" is a hedged answer, and so is "What about melanoma?".
_GUESS = re.compile(r"(?:could|can) (?:it|this|that) be\b|is (?:it|this|that)\b|(?:what|how) about\b", re.I)
_VERBS = "describe|explain|provide|tell|show|give|choose|select|help|let|upload|send|write|display|evaluate|see|remind"
_REMARKS = {
    "a new question": rf"{_LEAD}(?:{_WH}|{_AUXILIARY}).*\?\W*$",
    "a request": (
        rf"{_LEAD}(?:please (?:{_VERBS})\b|(?:describe|explain|choose|tell me|show me|help me|let me know)\b"
        r"|i(?: would like|['’]d like| need| want| have a question)\b(?! to (?:say|point|note|answer)))"
    ),
    "a notice": r"\W*(?:©|\(c\) ?\d{4}|copyright\b|all rights reserved|https?://\S*$|www\.\S*$|doi ?:|downloaded from)",
}
_KINDS = {what: re.compile(pattern, re.I | re.S) for what, pattern in _REMARKS.items()}
_OFFERED_AGAIN = re.compile(r"\s*please choose from the following[^\[\n]{0,40}\[[^\]\n]{0,200}\]\.?", re.I)
_DATE_OR_SERIAL = re.compile(r"\b\d{4}[-/.]\d\d?[-/.]\d\d?\b|\b\d\d?[-/.]\d\d?[-/.]\d{4}\b|\d{7}")
_IMAGING = frozenset({"modality", "plane", "projection", "sequence", "technique"})
_COUNTED = frozenset({NUMBER, "bound"})
_PLAUSIBLE_COUNT = 3  # digits
_SPELT = re.compile(r"[^\W\d_]{2}")


def without_instruction(answer: str) -> str:
    """Returns the reply without a prompt's "Please choose from…" that it repeats, unless it has nothing else."""
    return _OFFERED_AGAIN.sub("", answer).strip() or answer


def remark_instead(answer: str, reference: str, may_guess: bool) -> Verdict | None:
    """Returns a verdict if every sentence is a question, a request or a notice, and the reference is none of these."""
    sentences = [sentence for sentence in _SENTENCE_END.split(answer) if any(map(str.isalpha, sentence))]
    kinds = [None if may_guess and _GUESS.match(sentence) else _kind_of(sentence) for sentence in sentences]
    if not kinds or None in kinds or _kind_of(reference):
        return None
    return _beside_the_point(f"it is {kinds[0]}")


def unrelated(question: Question, reference: str, answer: str, lexicon: Lexicon) -> Verdict | None:
    """Returns a verdict if nothing in the reply could be an answer. Any word that may be medical prevents one."""
    is_closed = reference.lower().rstrip(".") in ("yes", "no")
    wanted = question.terms if is_closed else _terms(reference, lexicon)
    said = [term for term in _terms(answer, lexicon) if term.kind != "generic"]
    if not said or (not is_closed and any(is_everyday(term, lexicon) for term in wanted)):
        return None
    kinds = {term.kind for term in wanted}
    is_serial = _DATE_OR_SERIAL.search(answer) is not None and not _DATE_OR_SERIAL.search(reference)

    def is_idle(term: Term) -> bool:
        if term.kind == NUMBER:
            digits = sum(map(str.isdigit, term.text))
            could_count = not kinds.isdisjoint(_COUNTED | {CODE}) and (not is_closed or digits <= _PLAUSIBLE_COUNT)
            # A lone 0 or 1 may stand for no or yes, and a grade or a count for "normal" or "multiple".
            could_stand_in = len(said) == 1 and (term.concept in ("0", "1") or (not is_closed and digits < 3))
            return is_serial or not (could_count or could_stand_in or (term.text[-1].isalpha() and "quality" in kinds))
        if term.kind in _IMAGING:  # "It is a CT" to "Is there a mass?"
            return is_closed and kinds.isdisjoint(_IMAGING) and "normal" not in question.given
        return is_everyday(term, lexicon) or (is_serial and term.kind == UNKNOWN and not _SPELT.match(term.text))

    return _beside_the_point("it is an unrelated remark") if all(map(is_idle, said)) else None


def is_everyday(term: Term, lexicon: Lexicon) -> bool:
    return term.kind == UNKNOWN and term.concept in _everyday(lexicon)


@lru_cache(maxsize=4)
def _everyday(lexicon: Lexicon) -> frozenset[str]:
    return frozenset(map(lexicon.base, " ".join(resource_json("vocabulary/everyday.json")["words"]).split()))


def _terms(text: str, lexicon: Lexicon) -> list[Term]:
    return [term for clause in read(text, lexicon) for term in clause.all_terms]


def _kind_of(sentence: str) -> str | None:
    return next((what for what, pattern in _KINDS.items() if pattern.match(sentence)), None)


def _beside_the_point(why: str) -> Verdict:
    return Outcome.INCORRECT, f"Does not address the question: {why}."
