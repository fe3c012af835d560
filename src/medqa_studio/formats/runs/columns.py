"""Which column of a table of answers is which."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from medqa_studio.formats.runs.conditions import names_conditions
from medqa_studio.formats.tables import ColumnsNeeded, Roles, Table, assign_roles
from medqa_studio.formats.tables.degraded import LEVEL_COLUMNS, TYPE_COLUMN
from medqa_studio.formats.tables.options import option_columns


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


ROLES: Roles = {
    "prediction": _names(
        "predictions, pred, predict, predicted, answer pred, pred answer, predicted answer, model answer,"
        "model prediction, model output, model response, llm answer, llm response, ai answer, response, output,"
        "completion, generation, generated answer, generated text, reply, hypothesis, filtered resps"
    ),
    "item": _names("item id, source id"),
    "question": _names("question text, questions"),
    "answer": _names(
        "reference, references, reference answer, answer gt, gt answer, gt ans, gt, ground truth, ground truth answer,"
        "gold, gold answer, correct answer, true answer, expected, expected answer, target, answers"
    ),
    "image": _names("image name, image path, image file, img name, img path, img, file name, figure path, image id"),
    "verdict": _names(
        "correct, is correct, correctness, hit, eval score, grade, judgement, judgment, judge verdict, judge score,"
        "score, accuracy, acc, exact match, em, match"
    ),
    "epoch": _names("repeat, repetition, trial, attempt"),
    "model": _names("model name, model id"),
    "condition": (),
}
# Names that mean the role only where no column has a plainer one, as in LLaVA's `prompt` and `text`.
_VAGUE = {"question": ("prompt", "query", "input"), "prediction": ("resps", "text")}
_IDS = ("id", "qid", "question id", "sample id", "doc id", "index", "idx")
_REASONS = ("log", "explanation", "judge explanation", "judge reason", "reason")
ENOUGH_WITHOUT_TEXT = 10  # rows, for numbers to prove themselves ids in a file without questions
_COUNTER = re.compile(r"[\d.,\s]*")

EXPECTED = frozenset((*ROLES, *_IDS, *(name for names in (*ROLES.values(), *_VAGUE.values()) for name in names)))


@dataclass(frozen=True)
class Columns:
    roles: Mapping[str, str]
    verdicts: tuple[str, ...]  # the first gives the imported score
    sample_id: str | None
    reason: str | None
    revision: str | None
    clean: str | None
    variant: str | None
    error: str | None
    lettered: Mapping[str, str]  # the options' columns, by letter
    listed: str | None  # the column that lists the options
    degradation_type: str | None
    degradation_level: str | None

    @property
    def describing(self) -> list[str]:
        """The columns that are read although they have no role."""
        about = self.sample_id, self.reason, self.revision, self.clean, self.error, self.listed
        return list(filter(None, (*about, *self.lettered.values(), self.degradation_type, self.degradation_level)))


def find_columns(table: Table, chosen: Mapping[str, str] | None) -> Columns:
    chosen = chosen or {}
    found = assign_roles(table, ROLES, chosen, decisive=("prediction",))
    # In a medical table, "condition" is as likely to be the diagnosis.
    if "condition" in found and "condition" not in chosen and not names_conditions(table, found["condition"]):
        del found["condition"]

    def fill(role: str, *names: str) -> None:
        free = [column for column in table.find_all(*names) if column not in found.values()]
        if free and role not in found and role not in chosen:
            found[role] = free[0]

    for role, names in _VAGUE.items():
        fill(role, *names)
    answers = table.find_all("answer", *ROLES["answer"])
    # Beside a column that is plainly the reference, "answer" is the model's.
    if "prediction" not in found and not chosen and table.find("answer") and len(answers) > 1:
        found["prediction"], found["answer"] = answers[:2]
    if "item" not in found:
        fill("item", *_naming_ids(table))

    if "prediction" not in found:
        raise ColumnsNeeded(table, 'has no column for the model\'s answers: name it "prediction"', ROLES, found)
    if "item" not in found and "question" not in found and not _may_prove_ids(table, found):
        problem = 'has no "item" or "question" column to tie its answers to items'
        if numbers := table.find(*_IDS):
            problem += f' ("{numbers}" may be mere row numbers: if they are the items\' ids, name it "item")'
        raise ColumnsNeeded(table, problem, ROLES, found)

    verdicts = [found["verdict"]] if "verdict" in found else []
    if "verdict" not in chosen:
        verdicts += [column for column in table.find_all(*ROLES["verdict"]) if column not in found.values()]
    return Columns(
        roles=found,
        verdicts=tuple(verdicts),
        sample_id=table.find(*_IDS),
        reason=table.find(*_REASONS),
        revision=table.find("revision"),
        clean=table.find("clean_id"),
        variant=table.find("variant"),
        error=table.find("error", "error message", "exception"),
        lettered=option_columns(table),
        listed=table.find("options", "choices"),
        degradation_type=table.find(TYPE_COLUMN),
        degradation_level=table.find(*LEVEL_COLUMNS),
    )


def _may_prove_ids(table: Table, found: Mapping[str, str]) -> bool:
    """Returns whether references, or gaps among the numbers, could show that they are the publisher's ids."""
    column = table.find(*_IDS)
    numbers = {int(row[column]) for row in table.rows() if row[column].isdecimal() and len(row[column]) < 19}
    return len(numbers) >= ENOUGH_WITHOUT_TEXT and ("answer" in found or has_gaps(numbers))


def has_gaps(numbers: Collection[int]) -> bool:
    """Returns whether too many numbers are missing for these to count a file's rows."""
    return max(numbers) - min(numbers) > 1.5 * len(numbers)


def _naming_ids(table: Table) -> list[str]:
    """Returns the id columns that hold names. A bare number could be any copy's row number."""
    candidates = table.find_all(*_IDS)
    for row in table.rows() if candidates else ():
        candidates = [column for column in candidates if not (row[column] and _COUNTER.fullmatch(row[column]))]
        if not candidates:
            break
    return candidates
