"""The built-in grader: reads the reference and the answer as medical terms, and compares those."""

import re
from collections.abc import Hashable, Sequence
from functools import cache

from medqa_studio.domain.grades import Grade, Outcome
from medqa_studio.domain.items import Item
from medqa_studio.domain.settings import parse_setting
from medqa_studio.domain.text import shortened
from medqa_studio.grading.extraction import chosen_option, final_answer, option_letter, yes_or_no
from medqa_studio.grading.rules.acronyms import spell_out
from medqa_studio.grading.rules.case import Leniency, Verdict
from medqa_studio.grading.rules.closed import judge_closed
from medqa_studio.grading.rules.expectation import expect, read_question
from medqa_studio.grading.rules.lexicon import Lexicon, lexicon_with
from medqa_studio.grading.rules.quantities import SCALES
from medqa_studio.grading.rules.reading import read
from medqa_studio.grading.rules.relevance import remark_instead, unrelated, without_instruction
from medqa_studio.grading.rules.shortfall import ADDS
from medqa_studio.grading.rules.tolerance import judge_within
from medqa_studio.grading.rules.verdicts import judge_open
from medqa_studio.grading.rules.viewpoint import other_viewpoint
from medqa_studio.grading.text import normalise

GRADER = "rules"
VERSION = "2"

_LONGEST_ANSWER, _LONGEST_REFERENCE = 4000, 1000  # in characters
_BEST_FIRST = (Outcome.CORRECT, Outcome.UNSURE, Outcome.PARTIAL, Outcome.INCORRECT)
_BARE_GRADE = re.compile(r"(?:[a-e]|[ivx]{1,4}[abc]?|\d[abc])\.?", re.I)


def grade_answer(
    question: str,
    reference: str,
    prediction: str,
    *,
    options: Sequence[str] = (),
    accepted: Sequence[str] = (),
    synonyms: Sequence[Sequence[str]] = (),
    tolerance: float | None = None,
    broader: str = "partial",
    narrower: str = "unsure",
) -> Grade:
    """Grades an answer as correct, partial, incorrect or unsure, with the reason.

    For a choice item, `reference` is the right option's text. `accepted` are further right answers, and `synonyms`
    are groups of phrases that mean the same. A number may be off by `tolerance`, in the reference's own unit.
    `broader` and `narrower` are the verdicts for an answer that is less or more specific than the reference.
    """
    leniency = Leniency(_outcome("broader", broader), _outcome("narrower", narrower), tolerance)
    lexicon = lexicon_with(tuple(map(tuple, synonyms)))
    question = question[-_LONGEST_REFERENCE:]
    references = [reference, *accepted]
    if options:
        verdict = _judge_choice(question, references, prediction, options, lexicon, leniency)
    else:
        verdict = _judge(question, references, final_answer(prediction), lexicon, leniency)
    return Grade(GRADER, VERSION, *verdict)


def grade_item(item: Item, answer: str, synonyms: Sequence[Sequence[str]], with_accepted: bool = True) -> Grade:
    """Grades an answer to an item, with all that the item and its study allow."""
    content, settings = item.content, item.settings
    return grade_answer(
        content.question,
        content.answer,
        answer,
        options=content.options,
        accepted=item.accepted if with_accepted else (),
        synonyms=synonyms,
        tolerance=content.tolerance,
        broader=settings.broader,
        narrower=settings.narrower,
    )


def is_sure(grade: Grade) -> bool:
    """Whether a verdict of the rules can stand unseen. Half marks for an answer with claims of its own cannot."""
    return grade.verdict.score is not None and not (grade.verdict is Outcome.PARTIAL and ADDS in grade.reason)


def meaning_of(question: str, answer: str) -> Hashable:
    """Returns a value that open answers share if they say the same in other words; None if it says nothing."""
    lexicon, said = lexicon_with(()), final_answer(answer)[:_LONGEST_REFERENCE]
    asked = read_question(question[-_LONGEST_REFERENCE:], lexicon)
    clauses = read(said, lexicon)
    if not clauses or clauses[0].refuses or remark_instead(said, "", may_guess=True):
        return None
    terms = [term for term in clauses[0].terms if term.kind != "generic"]
    news = [term for term in terms if term.concept not in asked.given] or terms
    return frozenset((term.concept, term.denied) for term in news) or None


@cache
def _outcome(setting: str, value: str) -> Outcome:
    return Outcome(str(parse_setting(setting, value)))


def _judge_choice(
    question: str, references: list[str], prediction: str, options: Sequence[str], lexicon: Lexicon, leniency: Leniency
) -> Verdict:
    right = {normalise(reference) for reference in references}
    if (index := chosen_option(prediction, options)) is not None:
        outcome = Outcome.CORRECT if normalise(options[index]) in right else Outcome.INCORRECT
        return outcome, f"Chooses option {option_letter(index)}."
    answer = final_answer(prediction)
    outcome, reason = _judge(question, references, answer, lexicon, leniency)
    wrong = [option for option in options if normalise(option) not in right]
    fits_wrong = bool(wrong) and _judge(question, wrong, answer, lexicon, Leniency())[0] is Outcome.CORRECT
    if outcome is Outcome.CORRECT and fits_wrong:
        return Outcome.UNSURE, "Fits more than one option."
    if fits_wrong:
        return Outcome.INCORRECT, "Describes another option."
    return (Outcome.UNSURE, "Chooses no single option.") if outcome is Outcome.PARTIAL else (outcome, reason)


def _judge(question: str, references: list[str], answer: str, lexicon: Lexicon, leniency: Leniency) -> Verdict:
    if not any(map(str.isalnum, answer)) and answer not in filter(None, references):
        return Outcome.INCORRECT, "Gives no answer."
    verdicts = [_judge_one(question, reference.strip(), answer, lexicon, leniency) for reference in references]
    best = min(verdicts, key=lambda verdict: _BEST_FIRST.index(verdict[0]))
    if place := verdicts.index(best):
        return best[0], f"Against “{shortened(references[place], 60)}”: {best[1]}"
    return best


def _judge_one(question: str, reference: str, answer: str, lexicon: Lexicon, leniency: Leniency) -> Verdict:
    plain, said = reference.lower().rstrip("."), answer.lower().rstrip(".")
    if plain == said:
        return Outcome.CORRECT, "The same words."
    if len(answer) > _LONGEST_ANSWER or len(reference) > _LONGEST_REFERENCE:
        return Outcome.UNSURE, "Too long to grade by rule."
    if said.rstrip("?") == question.lower().strip("? "):
        return Outcome.INCORRECT, "Only repeats the question."
    answer = without_instruction(answer)
    if remark := remark_instead(answer, reference, may_guess=plain not in ("yes", "no")):
        return remark
    verdict = _compare(question, reference, answer, lexicon, leniency)
    if verdict[0] is Outcome.UNSURE and yes_or_no(answer) is None:
        return unrelated(read_question(question, lexicon), reference, answer, lexicon) or verdict
    return verdict


def _compare(question: str, reference: str, answer: str, lexicon: Lexicon, leniency: Leniency) -> Verdict:
    plain, said = reference.lower().rstrip("."), answer.lower().rstrip(".")
    if plain in ("yes", "no"):
        return judge_closed(read_question(question, lexicon), plain == "yes", answer, lexicon)
    if doubt := other_viewpoint(question.lower(), plain, said):
        return Outcome.UNSURE, doubt
    answer = spell_out(answer, reference, lexicon)
    reference = spell_out(reference, answer, lexicon)
    expected = expect(question, _on_its_scale(question, reference), lexicon)
    clauses = read(_on_its_scale(question, answer), lexicon)
    if leniency.tolerance is not None:
        return judge_within(question, expected, clauses, lexicon, leniency)
    verdict = judge_open(expected, clauses, lexicon, leniency)
    if verdict[0] is Outcome.UNSURE and len(answer) < 2 * len(reference) and normalise(answer) == normalise(reference):
        return verdict if "?" in answer else (Outcome.CORRECT, "The same words.")
    return verdict


def _on_its_scale(question: str, text: str) -> str:
    # Asked for a grade, "IV" is a number and "A" is no article.
    if _BARE_GRADE.fullmatch(text):
        scale = next((word for word in normalise(question).split() if word in SCALES), None)
        if scale and (scale, text.lower()) != ("type", "iv"):
            return f"{scale} {text}"
    return text
