"""The demo's label sheet and segmentation, which come in as a user's files would."""

import csv
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from PIL import Image, ImageDraw

from medqa_studio.bundled import resource_json
from medqa_studio.workflows.all_workflows import Workflows


def add_annotations(workflows: Workflows, images: Mapping[str, str]) -> None:
    """`images` has the ids of the demo's images by their names in `resources/demo.json`."""
    plan = resource_json("demo-annotations.json")
    scan = workflows.library.image(images[plan["segmented"]])
    labels = Image.new("L", plan["size"])
    for number, outline in enumerate(plan["outlines"].values(), 1):
        ImageDraw.Draw(labels).polygon(outline, number)
    with tempfile.TemporaryDirectory() as folder:
        sheet, mask, names = (Path(folder, name) for name in ("labels.csv", "mask.png", "names.json"))
        rows = [[workflows.library.image(images[name]).label, *marks] for name, marks in plan["sheet"].items()]
        with sheet.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["image", *plan["findings"]], *rows])
        labels.resize((scan.header.columns, scan.header.rows), Image.Resampling.NEAREST).save(mask)
        names.write_text(json.dumps(dict(enumerate(plan["outlines"], 1))), "utf-8")
        workflows.labels.import_sheet(sheet)
        workflows.segmentations.import_paths([mask], scan.id, names)
