"""What a grader, or a person, says of a model's answer."""

from enum import StrEnum
from functools import cached_property

from medqa_studio.domain.frozen import frozen

FAMILY_LABELS = {
    "exact": "Exact match",
    "rules": "Built-in rules",
    "judge": "Judge model",
    "imported": "The run’s own score",
}


class Outcome(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partial"
    INCORRECT = "incorrect"
    UNSURE = "unsure"
    FAILED = "failed"  # the grader gave no verdict; never counted as incorrect

    @cached_property
    def score(self) -> float | None:
        return {"correct": 1.0, "partial": 0.5, "incorrect": 0.0}.get(self.value)


@frozen
class Grade:
    grader: str
    version: str
    verdict: Outcome
    reason: str = ""

    @property
    def family(self) -> str:
        """`exact`, `rules`, `judge` or `imported`; the last two add a model's or a scorer's name after a colon."""
        return self.grader.partition(":")[0]

    @property
    def label(self) -> str:
        name = self.grader.partition(":")[2]
        return FAMILY_LABELS[self.family] + (f" ({name})" if name else "")
