"""`check --against` beside the bare decoding of the same training images. Exits with 1 if a target is missed.

The pictures are synthetic, and as alike in outline as heads are, so that the shortlist has work to do.
"""

import os
import shutil
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import seconds
from PIL import Image, ImageOps

from medqa_studio import Project
from medqa_studio.folders import cache_folder
from medqa_studio.project import workflows_of

TEST_IMAGES = 1000
TRAINING_IMAGES = 3000
LEAKS = 100
SIDE = 768
MS_PER_1000_TEST_IMAGES = 2
MOST_MEMORY_GROWTH = 1.25
ROUNDS = 3
GRAIN = np.random.default_rng(0).normal(0, 3, (SIDE, SIDE)).astype(np.float32)


def picture(seed: int, side: int) -> Image.Image:
    """A bright ring round tissue of its own."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[-1:1:192j, -1:1:192j]
    radius = np.hypot(x / random.uniform(0.7, 0.9), y / random.uniform(0.8, 0.95))
    tissue = sum(
        np.asarray(Image.fromarray(random.normal(0, spread, (cells, cells)).astype("f")).resize((192, 192)))
        for cells, spread in ((8, 25), (20, 20), (48, 12))
    )
    small = np.where(radius < 0.9, 110 + tissue, np.where(radius < 1, 230, 0)).astype("f")
    pixels = np.asarray(Image.fromarray(small).resize((side, side), Image.Resampling.BILINEAR)) + GRAIN[:side, :side]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).convert("RGB")


def make_project(folder: Path) -> Project:
    rows = ["image,question,answer"]
    for seed in range(TEST_IMAGES):
        picture(seed, 256).save(folder / f"{seed}.jpg")
        rows.append(f"{seed}.jpg,What is finding {seed}?,answer {seed}")
    (folder / "items.csv").write_text("\n".join(rows))
    project = Project(folder / "study.medqa", "lead", create=True)
    project.import_paths(folder / "items.csv", split="test")
    return project


def make_training(folder: Path, count: int, side: int) -> Path:
    folder.mkdir()
    for number in range(count):
        made = ImageOps.mirror(picture(number, side)) if number < LEAKS else picture(TEST_IMAGES + number, side)
        made.save(folder / f"{number}.jpg", quality=85)
    return folder


def decode(folder: Path) -> None:
    for path in folder.iterdir():
        with Image.open(path) as image:
            image.load()


def peak_megabytes(job: Callable[[], object]) -> float:
    """Of Python and NumPy, which hold every file's bytes, fingerprint and array."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(folder: Path, project: Project) -> bool:
    training, few = make_training(folder / "all", TRAINING_IMAGES, SIDE), make_training(folder / "few", 500, SIDE // 3)

    def check(path: Path, cached: bool = False) -> None:
        if not cached:
            shutil.rmtree(cache_folder(), ignore_errors=True)
        (leak,) = (
            found for found in workflows_of(project).checking.check(against=[path]) if found.kind == "image-leak"
        )
        assert len(leak.items) == LEAKS, f"{len(leak.items)} leaks were found, not {LEAKS}"

    jobs = lambda: decode(training), lambda: check(training), lambda: check(training, cached=True)
    decoding, first, second = np.min([[seconds(job) for job in jobs] for _ in range(ROUNDS)], axis=0)
    allowed = 2 * decoding + TRAINING_IMAGES * MS_PER_1000_TEST_IMAGES * TEST_IMAGES / 1e6
    small, large = peak_megabytes(lambda: check(few)), peak_megabytes(lambda: check(training))
    print(f"{TEST_IMAGES:,} test images, {TRAINING_IMAGES:,} training JPEGs of {SIDE}², {os.cpu_count()} cores")
    print(f"decoding alone, on one core {decoding:.1f} s")
    print(f"first check {first:.1f} s, {first / allowed:.2f} of the {allowed:.1f} s allowed")
    print(f"second check {second:.1f} s, {second / first:.2f} of the first")
    print(f"peak memory {large:.0f} MB; {small:.0f} MB with a 54th of the training pixels")
    return bool(first <= allowed and second < first and large <= MOST_MEMORY_GROWTH * small)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEDQA_STUDIO_HOME"] = scratch
        with make_project(Path(scratch)) as opened:
            passed = measure(Path(scratch), opened)
    sys.exit(not passed)
