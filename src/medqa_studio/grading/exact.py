"""Normalised exact match: the figure that papers print."""

from collections.abc import Sequence

from medqa_studio.domain.grades import Grade, Outcome
from medqa_studio.grading.extraction import chosen_option, final_answer, option_letter, yes_or_no
from medqa_studio.grading.text import normalise

GRADER = "exact"
VERSION = "2"


def grade_exact(reference: str, prediction: str, options: Sequence[str] = (), accepted: Sequence[str] = ()) -> Grade:
    """Grades by equal words. For a choice item, `reference` is the right option's text."""
    right = {normalise(text) for text in (reference, *accepted)} - {""}
    if options and (index := chosen_option(prediction, options)) is not None:
        return _grade(normalise(options[index]) in right, f"Chooses option {option_letter(index)}.")
    if right & {"yes", "no"} and (said := yes_or_no(prediction)) is not None:
        word = "yes" if said else "no"
        if word in right or right <= {"yes", "no"}:
            return _grade(word in right, f"Says {word}.")
    answer = normalise(final_answer(prediction))
    if answer in right:
        return _grade(True, "The same words.")
    if not answer:
        return _grade(False, "Gives no answer.")
    if options:
        return _grade(False, "Chooses no single option.")
    return _grade(False, "Says neither yes nor no." if normalise(reference) in ("yes", "no") else "Other words.")


def _grade(correct: bool, reason: str) -> Grade:
    return Grade(GRADER, VERSION, Outcome.CORRECT if correct else Outcome.INCORRECT, reason)
