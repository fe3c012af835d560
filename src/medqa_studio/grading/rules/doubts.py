"""Reasons not to pass an answer that holds every required term."""

from itertools import combinations

from medqa_studio.grading.rules.case import GradingInput, quoted
from medqa_studio.grading.rules.matching import State, TermMatch
from medqa_studio.grading.rules.reading import Term
from medqa_studio.grading.rules.vocabulary import CONDITIONS, NUMBER, PLACES, UNKNOWN, Relation

_UNDOING = frozenset({"negative", "0", "loss", "aplasia"})


def doubt_about(case: GradingInput) -> str:
    """Returns why the verdict is in doubt; empty if it is not."""
    if case.statement.hedged:
        return "Names the reference, but does not commit to it."
    used = [found.said for found in case.required if found.said]
    for found in case.matches:
        others = [term for term in found.others if _competes(found, term)]
        if found.rivals or others:
            return f"Also says {quoted(found.rivals + others)}, which the reference does not."
    affirmed = {term.concept for term in used if not term.denied and term.kind in CONDITIONS}
    affirmed -= {term.concept for term in case.expected.terms if term.denied}
    sided = any(term.kind == "side" and term.denied for term in case.statement.terms)
    if not sided and any(term.denied and term.concept in affirmed for term in case.statement.terms):
        return "Both affirms and denies the reference."
    asked_about = (case.expected.question.given & {"lesion", "abnormal"}) and not case.expected.negative
    cleared = (
        t.concept == "normal" if not t.denied else t.concept in ("lesion", "abnormal") for t in case.statement.terms
    )
    if asked_about and any(cleared) and all(term.kind not in CONDITIONS for term in used):
        return "Names the reference, but calls it normal."
    changing = [term for term in case.extras if _changes_meaning(case, term, used)]
    if changing:
        return f"Adds {quoted(changing)}, which may change the meaning."
    if _is_rearranged(case) or _swaps_roles(case):
        return "Has the reference's terms, but pairs or orders them differently."
    if not case.expected.wrong_choices and all(term.concept in case.expected.question.given for term in used):
        own = {term.concept for term in case.expected.terms}
        if any(term.concept not in own and term.kind != "generic" for term in case.statement.terms):
            return "May only be repeating the question."
    return ""


def _competes(found: TermMatch, other: Term) -> bool:
    if found.said is None:
        return other.kind != "region" and found.wanted.kind not in CONDITIONS
    if other.kind == "site" or other.kind == found.wanted.kind == "diagnosis" or other.concept == "normal":
        return found.required
    return found.required and other.item != found.said.item and other.kind != NUMBER


def _changes_meaning(case: GradingInput, extra: Term, used: list[Term]) -> bool:
    if extra.kind == UNKNOWN and not extra.bracketed:
        alone = all(term.kind == UNKNOWN for term in case.statement.terms if term.item == extra.item)
        beside = any(extra.item == term.item for term in used)  # "the effusion has vanished"
        terse = len(case.statement.terms) < 2 * len(used) + 4
        return beside or (alone and terse) or case.statement.either or not extra.text.isascii()
    if extra.kind == "generic":  # an extra only where the reference is such a word too: "bone and muscle"
        return all(extra.item != term.item for term in used)
    if extra.kind == "structure":  # the renal artery is not the kidney
        return any(term.kind in PLACES and term.item == extra.item for term in used)
    if extra.kind == "relation":  # "beside the liver"
        return any(term.kind in PLACES and 0 <= term.start - extra.end <= 3 for term in used)
    if extra.kind == "site" and any(_is_moved(case, term, extra) for term in used):
        return True
    if extra.kind == "bound":
        return any(term.kind == NUMBER for term in used)
    return (
        extra.kind == "reversal"
        or extra.concept in _UNDOING
        or (case.statement.either and all(extra.item != term.item for term in used))
    )


def _is_moved(case: GradingInput, disease: Term, site: Term) -> bool:
    # A disease of one organ named after another is another disease: "orbital emphysema".
    vocabulary = case.lexicon.vocabulary
    homes = [name for name in vocabulary.lineage(disease.concept) if vocabulary.kind(name) == "site"]
    elsewhere = all(case.lexicon.relation(home, site.concept) is Relation.OTHER for home in homes)
    return disease.kind == "diagnosis" and site.end == disease.start and bool(homes) and elsewhere


def _is_rearranged(case: GradingInput) -> bool:
    """Tells "left cyst and right stone" from "right cyst and left stone", and Gleason 3+4 from 4+3."""
    pairs = [(found.wanted, found.said) for found in case.required if found.said]
    concepts = [wanted.concept for wanted, _ in pairs]
    said = [term.concept for term in case.statement.terms]
    pairs = [(own, other) for own, other in pairs if concepts.count(own.concept) == said.count(other.concept) == 1]
    items = [wanted.item for wanted, _ in pairs]
    paired_list = sum(items.count(item) > 1 for item in set(items)) > 1
    for (one, one_said), (other, other_said) in combinations(pairs, 2):
        if paired_list and one.item == other.item and one_said.item != other_said.item:
            return True
        ordered = (one.item == other.item and one.start != other.start) or one.following == "+"
        swapped = ordered and one_said.start > other_said.start and one.following not in ("x", "by")
        if swapped and case.lexicon.relation(one.concept, other.concept) in (Relation.RIVAL, Relation.OTHER):
            return one.kind == other.kind and one.kind not in PLACES | CONDITIONS
    return False


def _swaps_roles(case: GradingInput) -> bool:
    """Tells "the tumor compresses the vein" from "the vein compresses the tumor"."""
    pairs = [(found.wanted, found.said) for found in case.matches if found.said and found.state is State.MET]
    for verb, said in pairs:
        if verb.kind == "relation" or verb.following == said.following == "the":
            moved = {
                own.start < verb.start for own, other in pairs if (own.start < verb.start) != (other.start < said.start)
            }
            if len(moved) == 2:
                return True
    return False
