"""Builds the large studies that the benchmarks use, in stages that are each kept."""

import csv
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from medqa_studio import Project
from medqa_studio.demo import shipped_file
from medqa_studio.project import workflows_of
from medqa_studio.workflows.rendering import render

READERS = ("reader a", "reader b", "reader c")
PICTURES_PER_ITEM = 1 / 100  # few, so that the files fit a laptop; each verdict still decodes another one
_WORDS = ("nodule", "effusion", "fracture", "mass", "cyst", "oedema", "haemorrhage", "opacity", "stenosis", "hernia")
_CATEGORIES = ("presence", "position", "size", "abnormality", "organ")


def study(folder: Path, items: int) -> Path:
    """Returns a copy of `answered` in which every item awaits a fourth reader."""

    def configure(project: Project) -> None:
        workflows_of(project).study.configure({"readers": len(READERS) + 1})

    return _kept(folder / str(items) / "study.medqa", partial(answered, folder, items), configure)


def answered(folder: Path, items: int) -> Path:
    """Returns a copy of `reviewed` with one model's answer to each item."""

    def answer(project: Project) -> None:
        ids = workflows_of(project).library.item_ids()
        answers = ((item, _WORDS[n * n % len(_WORDS)]) for n, item in enumerate(ids))
        project.import_run(write_table(project.path.with_name("run.csv"), "item prediction", answers), "model")

    return _kept(folder / str(items) / "answered.medqa", partial(reviewed, folder, items), answer)


def reviewed(folder: Path, items: int) -> Path:
    """Returns a copy of `imported` in which three readers have reviewed each item."""

    def review(project: Project) -> None:
        workflows = workflows_of(project)
        reviews = (
            (item, reader, "accept" if n % 20 or reader != READERS[0] else "reject")
            for n, item in enumerate(workflows.library.item_ids())
            for reader in READERS
        )
        table = write_table(project.path.with_name("reviews.csv"), "item reader verdict", reviews)
        workflows.verdict_tables.import_reviews(table)

    return _kept(folder / str(items) / "reviewed.medqa", partial(imported, folder, items), review)


def imported(folder: Path, items: int) -> Path:
    """Returns a study of items that nobody has reviewed."""

    def fill(project: Project) -> None:
        workflows_of(project).study.configure({"readers": len(READERS)})
        project.import_paths(write_items(project.path.with_name("input"), items))

    return _kept(folder / str(items) / "imported.medqa", None, fill)


def _kept(path: Path, earlier: Callable[[], Path] | None, change: Callable[[Project], None]) -> Path:
    """Builds the file from the earlier stage, unless it is there already."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            unfinished = Path(scratch) / path.name
            if earlier:
                shutil.copy(earlier(), unfinished)
            with Project(unfinished, "lead", create=not earlier) as project:
                change(project)
            unfinished.replace(path)
    return path


def write_items(folder: Path, items: int) -> Path:
    folder.mkdir()
    head = render(shipped_file("pydicom/data/test_files/J2K_pixelrep_mismatch.dcm"))
    count, noise = round(items * PICTURES_PER_ITEM), np.random.default_rng(0)
    for number in range(count):
        blobs = Image.fromarray(noise.integers(0, 200, (12, 12), np.uint8)).resize((512, 512), Image.Resampling.BICUBIC)
        Image.fromarray(np.asarray(blobs) + head // 5).save(folder / f"{number}.jpg")
    rows = (
        (
            f"{n % count}.jpg",
            f"What lies in region {n} beside the {_WORDS[n % 7]}?",
            _WORDS[n % 10],
            _CATEGORIES[n % 5],
            "test",
        )
        for n in range(items)
    )
    return write_table(folder / "items.csv", "image question answer category split", rows)


def write_table(path: Path, header: str, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header.split())
        writer.writerows(rows)
    return path
