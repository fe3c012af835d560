"""Models' answers, and people's rulings on them."""

from enum import StrEnum

from medqa_studio.domain.errors import Skipped
from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.grades import Grade, Outcome

REAL, NO_IMAGE, WRONG_IMAGE = CONDITIONS = ("real", "no-image", "wrong-image")
ASKED = "ask"  # the harness of a run that this program asked for


def condition_labels(own: str = REAL) -> dict[str, str]:
    """Returns what the model saw under each of our conditions, and under a file's own."""
    ours = {REAL: "The real pictures", NO_IMAGE: "No picture", WRONG_IMAGE: "Another patient’s pictures"}
    return {own: f"“{own}” (not ranked)"} | ours


def condition_entries(own: str = REAL) -> list[tuple[str, str]]:
    return [(label, name) for name, label in condition_labels(own).items()]


class TiedBy(StrEnum):
    """The evidence that gave an answer its item."""

    ID = "id"
    TEXT = "text"
    ORDER = "order"
    PERSON = "person"


@frozen
class RunLabel:
    """What a person has since said that a run is."""

    model: str
    condition: str = REAL


@frozen
class Run:
    """One model's answers under one condition, from any number of files or sittings."""

    id: str
    model: str
    harness: str
    reducer: str = "mean"
    unmatched: tuple[Skipped, ...] = ()  # answers that fit no item, or several
    unanswered: int = 0  # failed model calls that no other file has answered
    notes: tuple[str, ...] = ()
    condition: str = REAL  # one of CONDITIONS, or a file's own word for what else the model was shown
    settings: tuple[tuple[str, str], ...] = ()  # by name, the prompts and settings with which it was asked

    @property
    def lost(self) -> int:
        """How many of its files' rows are in no score: answers without an item, and failed calls."""
        return len(self.unmatched) + self.unanswered

    @property
    def title(self) -> str:
        return self.model if self.condition == REAL else f"{self.model} ({self.condition})"


@frozen
class Prediction:
    run: str
    item: str
    revision: str  # the one that was answered
    text: str
    variant: str = ""
    epoch: int = 1
    score: float | None = None  # the harness's own
    grades: tuple[Grade, ...] = ()  # the harness's own
    tied_by: TiedBy | None = None  # format 1 did not record it
    given: str = ""  # the reply itself, where `text` had to be put in terms of the item's options
    tokens_in: int = 0  # as the server counted them, for an answer that was asked for
    tokens_out: int = 0


class RulingVerdict(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partial"
    INCORRECT = "incorrect"
    REFERENCE_WRONG = "reference-wrong"

    @property
    def outcome(self) -> Outcome | None:
        return None if self is RulingVerdict.REFERENCE_WRONG else Outcome(self.value)


@frozen
class Ruling:
    reader: str
    verdict: RulingVerdict
    item: str
    answer: str
    imported: bool = False
    rivals: tuple["Ruling", ...] = ()  # other readers' rulings that disagree, given without knowledge of this one

    @property
    def contested(self) -> bool:
        return bool(self.rivals)

    @property
    def summary(self) -> str:
        return " ".join(
            f"{each.reader or 'A reader'} ruled: {each.verdict.replace('-', ' ')}." for each in (self, *self.rivals)
        )
