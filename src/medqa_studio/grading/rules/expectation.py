"""What an answer has to say, given the question and the reference."""

from dataclasses import dataclass
from functools import lru_cache

from medqa_studio.grading.rules.lexicon import Lexicon
from medqa_studio.grading.rules.reading import Clause, Term, read
from medqa_studio.grading.rules.vocabulary import CONDITIONS, PLACES, Relation
from medqa_studio.grading.text import plain_letters

_CACHED_ITEMS = 4096


@dataclass(frozen=True, slots=True)
class Question:
    terms: list[Term]
    given: frozenset[str]  # its concepts, and all that are broader
    phrases: frozenset[tuple[str, str]]  # each concept with the word after it, by which an echo is known
    alternatives: list[list[Term]]  # of an either/or question
    asks_for: frozenset[str]  # kinds
    is_open: bool


@dataclass(frozen=True, slots=True)
class Expectation:
    question: Question
    terms: list[Term]
    required: list[Term]
    wrong_choices: frozenset[str]  # the concepts that the question offers and the reference does not take
    any_item: bool  # the reference is "this or that"
    negative: bool
    refuses: bool


@lru_cache(_CACHED_ITEMS)
def read_question(text: str, lexicon: Lexicon) -> Question:
    clauses = read(text, lexicon)
    terms = [term for clause in clauses for term in clause.all_terms]
    vocabulary, folded = lexicon.vocabulary, plain_letters(text)
    cued = (kind for kind, cues in vocabulary.cues.items() if any(map(folded.__contains__, cues)))
    return Question(
        terms,
        frozenset().union(*(vocabulary.lineage(term.concept) for term in terms)),
        frozenset((term.concept, term.following) for term in terms),
        [choice for clause in clauses for choice in _alternatives(clause)],
        frozenset(() if " and " in folded else cued),
        folded.startswith(("wh", "how")),
    )


@lru_cache(_CACHED_ITEMS)
def expect(question_text: str, reference: str, lexicon: Lexicon) -> Expectation:
    question, clauses = read_question(question_text, lexicon), read(reference, lexicon)
    terms = [term for clause in clauses for term in clause.all_terms]
    concepts = {term.concept for term in terms}
    offered = {term.concept for choice in question.alternatives for term in choice}
    wrong = {
        concept
        for concept in offered - concepts
        if all(lexicon.relation(own, concept) not in (Relation.NARROWER, Relation.BROADER) for own in concepts)
    }
    return Expectation(
        question,
        terms,
        _required(question, terms, offered & concepts, lexicon),
        frozenset(wrong if offered & concepts else ()),
        any(clause.choices and not clause.negative for clause in clauses),
        any(clause.negative for clause in clauses),
        any(clause.refuses for clause in clauses),
    )


def _alternatives(clause: Clause) -> list[list[Term]]:
    """Returns the words on each side of an "or", and of the commas that lead up to it."""
    if not clause.choices:
        return []
    items: dict[int, list[Term]] = {}
    for term in clause.all_terms:
        items.setdefault(term.item, []).append(term)
    last = clause.choices[-1]
    if last not in items or len(items) < 2:
        return []
    *earlier, final = (terms for item, terms in items.items() if item <= last)
    if len(earlier) > 1 and earlier[0][-1].kind != final[0].kind:
        del earlier[0]  # "Which is larger, liver or spleen?"
    if not earlier:
        return []
    shared = {term.concept for term in earlier[-1]} & {term.concept for term in final}
    first, *middle, final = ([t for t in terms if t.concept not in shared] or terms for terms in [*earlier, final])
    # The first and the last run on into the question, so only their nearest phrase counts.
    alike = [term for term in first if term.kind == final[0].kind] or first
    return [[t for t in first if t.end == alike[-1].end], *middle, [t for t in final if t.start == final[0].start]]


def _required(question: Question, terms: list[Term], chosen: set[str], lexicon: Lexicon) -> list[Term]:
    """Leaves out remarks in brackets, words that the question gave and what it did not ask about."""
    terms = [term for term in terms if not term.bracketed] or terms
    terms = [term for term in terms if term.kind != "generic" or term.concept in chosen] or terms
    if question.asks_for.intersection(term.kind for term in terms):
        terms = [term for term in terms if term.kind not in PLACES | CONDITIONS and term.kind != "part"] or terms
    asked = {(term.concept, term.denied) for term in question.terms}
    own = [term for term in terms if term.concept in chosen or _is_news(term, question, asked, lexicon)]
    return own or terms


def _is_news(term: Term, question: Question, asked: set[tuple[str, bool]], lexicon: Lexicon) -> bool:
    if term.kind == "side" or (term.denied and (term.concept, True) not in asked):
        return (term.concept, term.following) not in question.phrases
    if (term.concept, term.denied) in asked:
        return any(lexicon.relation(term.concept, other) is Relation.RIVAL for other, _ in asked)
    return not (term.kind in PLACES and term.concept in question.given)
