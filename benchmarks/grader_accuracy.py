"""How often the rules decide an answer, and how often rightly: `grader_accuracy.py [FILE...]`.

A file has the columns question, reference, prediction and label. The default, `held_out_answers.csv`, is model-written
and model-labelled. It says something of new answers only for as long as nobody adjusts the rules to it.
"""

import csv
import sys
from pathlib import Path

from medqa_studio import grade_answer

HELD_OUT = Path(__file__).with_name("held_out_answers.csv")


def accuracy_on(path: Path) -> str:
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    pairs = [(grade_answer(row["question"], row["reference"], row["prediction"]).verdict, row["label"]) for row in rows]
    decided = [(verdict == "correct", label == "correct") for verdict, label in pairs if verdict != "unsure"]
    right = sum(ours == theirs for ours, theirs in decided)
    wrong_answers = sum(label != "correct" for _, label in pairs)
    return (
        f"{len(decided) / len(rows):.1%} of {len(rows)} decided, {right / len(decided):.1%} of those rightly; "
        f"{decided.count((True, False))} of {wrong_answers} wrong answers passed"
    )


if __name__ == "__main__":
    for path in [*map(Path, sys.argv[1:])] or [HELD_OUT]:
        print(f"{path.name}: {accuracy_on(path)}")
