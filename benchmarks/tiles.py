"""From a key to three painted tiles in Review and Explore, and whether input is ever blocked. Exits with 1 on a miss.

Arguments choose the parts to run: review, or a file's name.
It needs a quiet machine. Beside each figure is the processor time of the same steps, which other load sways less."""

import csv
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measuring import Targets, idle, open_window, p95_ms, press, run_until, seconds
from PIL import Image

from medqa_studio import Project
from medqa_studio.degradations import catalogue
from medqa_studio.demo import shipped_file
from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import ItemFilter
from medqa_studio.gui.degrade.explore import Explorer
from medqa_studio.gui.degrade.review import Reviewer
from medqa_studio.project import workflows_of
from medqa_studio.workflows.rendering import render

ROUNDS = 3
DECISIONS = 60
BLOCKED_MS = 50
# By file. Explore tries every type on each, whatever its modality.
MODALITIES = {"grey.png": "mri", "colour.png": "histopathology", "ct.dcm": "ct", "4k.png": "histopathology"}


class Step(NamedTuple):
    painted: float
    processor: float  # of all threads
    blocked: float


def step(act: Callable[[], object], is_painted: Callable[[], bool]) -> Step:
    start, processor = time.perf_counter(), time.process_time()
    # The last turn paints whatever arrived with the last tile.
    blocked = max(seconds(act), run_until(is_painted), idle(0))
    return Step(time.perf_counter() - start, time.process_time() - processor, blocked)


def report(targets: Targets, name: str, steps: list[Step], limit: float) -> None:
    processor = f"({p95_ms(each.processor for each in steps):.0f} ms of processor time)"
    targets.at_most(f"{name}, p95", p95_ms(each.painted for each in steps), limit, "ms", processor)


def build(folder: Path) -> Path:
    scan = shipped_file("pydicom/data/test_files/J2K_pixelrep_mismatch.dcm")
    head = render(shutil.copy(scan, folder / "ct.dcm"))
    colour = Image.fromarray(np.dstack([head, 255 - head, head // 2]))
    for name, picture in (("grey", Image.fromarray(head)), ("colour", colour), ("4k", colour.resize((4096, 4096)))):
        picture.save(folder / f"{name}.png", compress_level=1)
    names = [*list(MODALITIES)[:3] * DECISIONS, "4k.png", "4k.png", "4k.png"]
    with (folder / "items.csv").open("w", newline="") as file:
        rows = [(name, f"Question {n}?", "yes", MODALITIES[name]) for n, name in enumerate(names)]
        csv.writer(file).writerows([("image", "question", "answer", "modality"), *rows])
    with Project(folder / "study.medqa", create=True) as project:
        project.import_paths(folder / "items.csv")
        workflows_of(project).degrading.plan(ItemFilter(), [kind.id for kind in catalogue()])
    return project.path


def review(reviewer: Reviewer, targets: Targets, large: list[str]) -> None:
    tiles, steps, pauses = reviewer.tiles, [], []
    for _ in range(DECISIONS):
        run_until(lambda: tiles.is_complete)
        pauses.append(idle(max(1 - steps[-1].painted, 0) if steps else 1))
        steps.append(step(partial(press, "Return"), lambda: tiles.is_complete))
    report(targets, "Review, a decision a second, 512×512", steps, 50)
    targets.at_most("Review, the longest pause between keys", 1000 * max(pauses), BLOCKED_MS, "ms")
    pauses = [seconds(partial(reviewer.resume, large[0]))]
    for _ in large[1:]:
        pauses.append(run_until(lambda: tiles.is_complete and not tiles.is_working))
        pauses.append(step(partial(press, "Return"), lambda: tiles.is_complete).blocked)
    targets.at_most("Review, the longest pause of input, 4096×4096 colour", 1000 * max(pauses), BLOCKED_MS, "ms")
    run_until(lambda: not tiles.is_working)


def explore(explorer: Explorer, targets: Targets, name: str) -> None:
    tiles, pauses = explorer.tiles, []
    steps: dict[bool, list[Step]] = {False: [], True: []}
    for kind in catalogue() * (1 if name == "4k.png" else ROUNDS):
        pauses.append(max(run_until(lambda: tiles.is_complete), idle(0.3)))
        # At 4k the figures under the tiles take seconds, and a user moves on before they come.
        pauses.append(run_until(lambda: name == "4k.png" or not tiles.is_working))
        is_ct = kind.modalities == {Modality.CT} or (name, kind.id) == ("ct.dcm", "object_movement")
        steps[is_ct].append(step(partial(explorer.choose_type, kind.id), lambda: tiles.is_painted))
    report(targets, f"Explore, {name}", steps[False], 100)
    report(targets, f"Explore, {name}, CT types", steps[True], 250)
    longest = max(*pauses, *(each.blocked for each in steps[False] + steps[True]))
    targets.at_most(f"Explore, {name}, the longest pause of input", 1000 * longest, BLOCKED_MS, "ms")


def main(parts: list[str]) -> int:
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        window = open_window(build(Path(folder)), "degrade")
        workspace, library = window.view.workspace, window.session.workflows.library
        if "review" in parts:
            review(workspace.reviewer, targets, library.item_ids()[-3:])
        for image in library.images(library.image_ids()).values():
            for name in parts:
                if name.startswith(Path(image.label).stem):
                    workspace.explore(image.id, "")
                    explore(workspace.explorer, targets, name)
        window.close()
    return targets.missed


if __name__ == "__main__":
    sys.exit(bool(main(sys.argv[1:] or ["review", *MODALITIES])))
