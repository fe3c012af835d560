"""Every answer as a row."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from medqa_studio.domain.progress import Progress
from medqa_studio.domain.runs import Run
from medqa_studio.store import Store
from medqa_studio.workflows.runs.graded_answers import load_graded_answers

ANSWER_COLUMNS = (
    *("model", "condition", "run", "item", "source_id", "variant", "epoch", "question", "reference", "prediction"),
    *("verdict", "score", "tied_by", "dispute"),
)


class RunTotals(NamedTuple):
    answers: int
    tokens_in: int
    tokens_out: int


def answer_rows(store: Store, runs: Sequence[Run], progress: Progress) -> list[dict[str, Any]]:
    """Returns the runs' answers. One that is in no score, as its item has changed or is a draft, has no verdict."""
    graded = load_graded_answers(store, progress)
    predictions = {run: store.runs.predictions(run.id).values() for run in runs}
    answered = sorted({prediction.item for of_run in predictions.values() for prediction in of_run})
    items = {item.id: item for item in store.items.load(answered)}
    asked = store.items.revisions({prediction.revision for of_run in predictions.values() for prediction in of_run})
    rows = []
    for run, of_run in predictions.items():
        answers = {answer.prediction: answer for answer in graded.answers.get(run.id, ())}
        for prediction in of_run:
            if (item := items.get(prediction.item)) is None:
                continue
            answer = answers.get(prediction)
            case = answer.case if answer else None
            values = (
                *(run.model, run.condition, run.id, item.id, item.source_id, prediction.variant or None),
                prediction.epoch,
                asked.get(prediction.revision, item.revision).content.question,
                item.content.answer,
                prediction.given or prediction.text,
                case and case.outcome.value,
                case and case.score,
                prediction.tied_by and prediction.tied_by.value,
                case.id if case and (case.reasons or case.ruling) else None,
            )
            rows.append(dict(zip(ANSWER_COLUMNS, values, strict=True)))
    return rows
