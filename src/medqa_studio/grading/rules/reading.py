"""Reads a text as clauses of terms, each affirmed or denied."""

from dataclasses import dataclass, field

from medqa_studio.grading.rules.lexicon import Lexicon

_GRAMMAR = frozenset(
    {"stop", "?", ",", "(", ")", "/", "and", "or", "with", "both", "verb", "contrast word", "aside", "addition"}
    | {"negation", "prefix", "denial", "hedge", "refusal", "than"}
)
_SIGHTINGS = frozenset(
    {"seen", "present", "identified", "visible", "evident", "demonstrated", "shown", "noted", "observed", "detected"}
    | {"found", "apparent", "appreciated", "visualized", "visualised", "affected", "involved", "likely"}
)
_FRESH_STARTS = frozenset({"no", "not", "a", "an", "the", "there", "it", "but", "just", "only", "with", "which", "and"})


@dataclass(slots=True)
class Term:
    concept: str
    kind: str
    text: str
    item: int  # its place in a list: the count of commas, "and"s and stops before it
    start: int
    end: int
    following: str  # the word after it
    denied: bool = False
    bracketed: bool = False

    def __str__(self) -> str:
        return f"“{self.text[:60]}”"


@dataclass(slots=True)
class Clause:
    terms: list[Term] = field(default_factory=list)
    compared_with: list[Term] = field(default_factory=list)  # what follows "than" or "among"
    choices: list[int] = field(default_factory=list)  # the items that follow an "or"
    joined: list[int] = field(default_factory=list)  # those that follow "or" or "and" before any verb
    has_verb: bool = False
    negative: bool = False
    hedged: bool = False
    refuses: bool = False
    aside: bool = False  # explains what came before: "which is…", "such as…"
    addition: bool = False  # goes on with what came before: "also…", "actually…"

    @property
    def all_terms(self) -> list[Term]:
        return self.terms + self.compared_with


def read(text: str, lexicon: Lexicon) -> list[Clause]:
    return _Reader(lexicon.words(text)).read(lexicon)


class _Reader:
    def __init__(self, words: list[str]) -> None:
        self._words = words
        self._clauses = [Clause()]
        self._item = 0
        self._negation = ""  # the word whose scope is open
        self._negation_used = self._prefixed = self._bracketed = self._comparing = False

    def read(self, lexicon: Lexicon) -> list[Clause]:
        for meaning, start, end in lexicon.scan(self._words):
            for concept, kind in meaning:
                if kind in _GRAMMAR:
                    self._follow(concept, kind, start, end)
                elif kind != "filler":
                    self._add(concept, kind, start, end)
            if len(meaning) > 1 and meaning[0][1] == "negation" and self._negation_used:
                self._negation = ""
        self._close_negation()
        return [clause for clause in self._clauses if clause.terms or clause.negative or clause.refuses]

    def _add(self, concept: str, kind: str, start: int, end: int) -> None:
        words, clause = self._words, self._clauses[-1]
        denied = bool(self._negation) != self._prefixed
        text = words[start] if end == start + 1 else " ".join(words[start:end])
        following = words[end] if end < len(words) else ""
        term = Term(concept, kind, text, self._item, start, end, following, denied, self._bracketed)
        (clause.compared_with if self._comparing else clause.terms).append(term)
        self._negation_used, self._prefixed = True, False

    def _follow(self, concept: str, kind: str, start: int, end: int) -> None:
        clause = self._clauses[-1]
        match kind:
            case "stop" | "?" | "contrast word" | "aside":
                clause.hedged |= kind == "?"
                self._open_clause(aside=kind == "aside" or (kind == "contrast word" and clause.aside))
            case "," | "and" | "or" | "with" | "/":
                self._next_item(kind, end)
            case "verb":
                clause.has_verb = True
                self._comparing = self._comparing and not clause.compared_with
            case "(" | ")":
                self._bracketed = kind == "("
                if kind == ")":
                    self._close_negation()
            case "both" if "and" not in self._words[end : end + 4]:
                self._add("left", "side", start, end)
                self._add("right", "side", start, end)
            case "negation" | "denial" if not (start == 0 and self._words[1:2] == [","]):
                self._negate(concept, kind, end)
            case "prefix":
                self._prefixed = True
            case "than":
                self._comparing = True
            case "hedge" | "refusal" | "addition":
                clause.hedged |= kind == "hedge" and not self._comparing
                clause.refuses |= kind == "refusal"
                clause.addition |= kind == "addition"

    def _next_item(self, mark: str, end: int) -> None:
        clause, ahead = self._clauses[-1], self._words[end : end + 8]
        listed = mark in ("or", "/") or (mark == "," and self._negation == "no" and ("or" in ahead or "nor" in ahead))
        if self._negation and not listed and not (mark == "with" and not self._negation_used):
            # "No ulcer and bleeding" may deny one or both.
            runs_on = self._negation == "no" and self._negation_used and mark != "with"
            clause.hedged |= runs_on and _FRESH_STARTS.isdisjoint(ahead[:1])
            self._close_negation()
        self._item += 1
        if mark in ("and", "or") and not clause.has_verb:
            clause.joined.append(self._item)
        if mark == "or":
            clause.choices.append(self._item)
            clause.addition |= not clause.terms

    def _open_clause(self, aside: bool) -> None:
        self._close_negation()
        self._clauses.append(Clause(aside=aside))
        self._item += 1
        self._comparing = self._prefixed = False

    def _negate(self, concept: str, kind: str, end: int) -> None:
        clause = self._clauses[-1]
        # "Not absent" and "not without" are too easily misread to be relied on.
        clause.hedged |= bool(self._negation) and not self._negation_used
        self._negation, self._negation_used, clause.negative = concept, False, True
        looks_back = kind == "denial" or (concept == "not" and not _SIGHTINGS.isdisjoint(self._words[end : end + 2]))
        if looks_back and clause.terms and clause.terms[-1].item == self._item:
            self._deny_last(clause)
            self._negation_used = True

    def _close_negation(self) -> None:
        # A negation with nothing after it looks back: "Melanoma, which is unlikely", "Effusion? No.".
        if self._negation and not self._negation_used:
            self._deny_last(next((clause for clause in reversed(self._clauses) if clause.terms), Clause()))
        self._negation = ""

    @staticmethod
    def _deny_last(clause: Clause) -> None:
        """Denies the last item, and the list before it: "effusion and edema are not seen"."""
        for term in clause.terms:
            term.denied |= term.item >= clause.terms[-1].item or clause.terms[-1].item in clause.joined
