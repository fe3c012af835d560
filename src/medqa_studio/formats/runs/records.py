"""What files of answers hold, in the one shape that every harness's is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from medqa_studio.domain.errors import Skipped
from medqa_studio.domain.grades import Grade
from medqa_studio.domain.records import Degradation
from medqa_studio.domain.runs import REAL


@dataclass(frozen=True)
class AnswerRecord:
    """One model answer, with every clue that the file gives to its item."""

    place: str
    text: str
    item: str = ""  # said to be an item's id, ours or its publisher's; never a mere row number
    question: str = ""
    references: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # in the order that the model saw; an unused letter is empty
    degradation: Degradation | None = None
    image_name: str = ""
    image_md5s: tuple[str, ...] = ()  # of the picture files that a log embeds
    sample_id: str = ""  # the harness's own name for the question; its epochs share it
    revision: str = ""  # where our own export came back
    clean: str = ""  # likewise: the item's id, also in an answer to one of its variants
    epoch: int = 1
    grades: tuple[Grade, ...] = ()  # the file's own verdicts; the first scorer's comes first
    score: float | None = None  # the first scorer's value; None if it gave none or failed
    failed: bool = False  # the call failed, so this holds only the question


@dataclass(frozen=True)
class FailedCall(Skipped):
    asked: AnswerRecord  # the clues to its item, with no text


@dataclass(frozen=True)
class RunRecord:
    model: str  # as the file has it, which may be a path
    harness: str  # "inspect", "vlmevalkit", "lmms-eval" or "table"
    answers: tuple[AnswerRecord, ...]
    reducer: str = "mean"  # how the harness folds an item's epochs
    unanswered: tuple[Skipped, ...] = ()  # samples whose model call failed
    calls: tuple[AnswerRecord, ...] = ()  # answers and failed calls in the file's order; empty if none failed
    notes: tuple[str, ...] = ()  # what the user should know, such as that the log was cut short
    condition: str = REAL
    columns: tuple[str, ...] = ()  # of a table
    roles: Mapping[str, str] = field(default_factory=dict)  # the column that was read for each
