"""Yes/no questions, also where the reply is a sentence that says neither word."""

import re

from medqa_studio.domain.grades import Outcome
from medqa_studio.grading.extraction import yes_or_no
from medqa_studio.grading.rules.case import Verdict
from medqa_studio.grading.rules.expectation import Question
from medqa_studio.grading.rules.lexicon import Lexicon
from medqa_studio.grading.rules.reading import Clause, Term, read
from medqa_studio.grading.rules.vocabulary import CONDITIONS, Relation

_EITHER_OR = frozenset({"plane", "modality", "projection", "sex", "signal"})
_STATES = frozenset({"enlarged", "abnormal", "normal"})
_END_OF_THE_POINT = re.compile(r"\. (?!However|But\b)")
# "No abnormality is seen" answers "Is it normal?" with yes.
_DENIES_A_THING = re.compile(r"no +(?!(?:it|there|this|the|they|i|not)\b)\w", re.I)


def judge_closed(question: Question, reference: bool, answer: str, lexicon: Lexicon) -> Verdict:
    said = None if _DENIES_A_THING.match(answer) else yes_or_no(answer)
    clauses = read(_END_OF_THE_POINT.split(answer, maxsplit=1)[0], lexicon)
    if said is None and (not clauses or clauses[0].refuses):
        return Outcome.INCORRECT, "Says neither yes nor no."
    implied = _implied(question, clauses[0], lexicon) if clauses else None
    if said is not None and implied is not None and said != implied:
        return Outcome.UNSURE, f"Says {_word(said)}, but goes on as if it meant {_word(implied)}."
    meant = implied if said is None else said
    if meant is False and any(_implied(question, later, lexicon) for later in clauses[1:] if not later.aside):
        return Outcome.UNSURE, "Denies it, but goes on to affirm it."
    if said and clauses and _says_the_opposite_of_normal(question, clauses[0]):
        return Outcome.UNSURE, "Says yes, but goes on as if it meant no."
    if said is not None:
        return _outcome(said == reference), f"Says {_word(said)}; the reference is {_word(reference)}."
    if implied is not None:
        return _outcome(implied == reference), f"Amounts to {_word(implied)}; the reference is {_word(reference)}."
    return Outcome.UNSURE, "Says neither yes nor no."


def _word(yes: bool) -> str:
    return "yes" if yes else "no"


def _outcome(right: bool) -> Outcome:
    return Outcome.CORRECT if right else Outcome.INCORRECT


def _implied(question: Question, clause: Clause, lexicon: Lexicon) -> bool | None:
    """Returns yes where the clause affirms all that was asked, no where it denies it or says an opposite."""
    asked = [term for term in question.terms if term.kind != "generic"]
    if not asked or clause.hedged or clause.refuses or question.is_open or any(term.denied for term in asked):
        return None
    if question.alternatives and not clause.negative:
        return None
    said = clause.all_terms
    echoes = [[term for term in said if term.concept == own.concept] for own in asked]
    unmet = [own for own, found in zip(asked, echoes, strict=True) if not found]
    denied = [own for own, found in zip(asked, echoes, strict=True) if found and all(term.denied for term in found)]
    news = [term for term in said if term.concept not in question.given and term.kind != "generic"]
    if not unmet:
        if denied:
            return False
        in_order = not clause.compared_with or echoes[0][0].start <= echoes[-1][0].start
        doubted = any(
            term.kind == "reversal" or term.concept == "normal" or _is_rival(asked, term, lexicon) for term in news
        )
        return True if in_order and not clause.negative and not doubted else None
    if [own.concept for own in unmet] == ["normal"] and any(t.concept == "abnormal" and t.denied for t in said):
        return True
    if len(unmet) == 1 and not clause.negative and any(_is_rival(unmet, term, lexicon) for term in news):
        return False if unmet[0].kind in _EITHER_OR or unmet[0].concept in ("normal", "abnormal") else None
    return None


def _says_the_opposite_of_normal(question: Question, clause: Clause) -> bool:
    # Such as "the heart is normal" to "Is it enlarged?", or "it is enlarged" to "Is it normal?".
    asked, said = (
        {term.concept for term in terms if not term.denied and (term.kind in CONDITIONS or term.concept in _STATES)}
        for terms in (question.terms, clause.terms)
    )
    if "normal" in asked and len(asked) == 1:
        return bool(said) and "normal" not in said
    return bool(asked) and said == {"normal"}


def _is_rival(asked: list[Term], term: Term, lexicon: Lexicon) -> bool:
    return any(lexicon.relation(own.concept, term.concept) is Relation.RIVAL for own in asked)
