"""The example models' answers, which come in as a harness's file would, and the rulings on a sample of them."""

import json
import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from medqa_studio.demo.items import Example
from medqa_studio.domain.runs import RulingVerdict
from medqa_studio.workflows.all_workflows import Workflows

_REPEATS = 5  # of each answer to an item with variants, which gives the report its calibration


def add_runs(workflows: Workflows, examples: Sequence[Example], models: Sequence[Mapping[str, Any]]) -> None:
    asked = [each for each in examples if "answers" in each.entry]
    rows: list[dict[str, object]] = []
    for position, model in enumerate(models):
        real = (row for each in asked for row in _answers(each, position, model["right_by_level"]))
        rows += [{"model": model["name"], "condition": "real", **row} for row in real]
        if guesses := model.get("without_picture"):
            unseen = {"model": model["name"], "condition": "no-image", "epoch": 1}
            rows += [{**unseen, "item": item.id, "prediction": guesses[item.content.kind]} for _, item, _ in asked]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "runs.json").write_text(json.dumps(rows), "utf-8")
        workflows.runs.import_run(Path(folder, "runs.json"))


def rule_a_sample(reader: Workflows, examples: Sequence[Example], size: int) -> None:
    by_item = {each.item.id: each.entry for each in examples}
    for case in reader.sampling.draw(size):
        entry = by_item[case.item.id]
        is_right = dict(zip(entry["answers"], entry.get("right", entry["graded"]), strict=True))
        known = is_right.get(case.text, case.text == entry["answer"])
        if known is not None:
            reader.adjudicating.rule(case, RulingVerdict.CORRECT if known else RulingVerdict.INCORRECT)


def _answers(example: Example, model: int, right_by_level: Sequence[float]) -> Iterator[dict[str, object]]:
    entry, item, variants = example
    draw = random.Random(f"{model}/{item.number}")
    for epoch in range(1, (_REPEATS if variants else 1) + 1):
        yield {"item": item.id, "epoch": epoch, "prediction": entry["answers"][model], "score": entry["graded"][model]}
        for variant in variants:
            is_right = draw.random() < right_by_level[variant.recipe.level - 1]
            text = item.content.answer if is_right else entry["wrong"]
            yield {"item": variant.id, "epoch": epoch, "prediction": text, "score": int(is_right)}
