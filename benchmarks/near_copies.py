"""The seeded split of 10,000 images beside that of 1,000, in processor time. Exits with 1 if a target is missed.

The pictures are random, or as alike in outline as heads are; name one kind to run it alone. A tenth of them are
cropped and turned copies, which must stay with their originals.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from leak_check import picture as head
from measuring import Targets
from PIL import Image, ImageOps
from studies import write_table

from medqa_studio import Project
from medqa_studio.project import workflows_of

SIZES = (1000, 10_000)
SIDE = 128
MOST_GROWTH = 12


def noise(seed: int, side: int) -> Image.Image:
    coarse = np.random.default_rng(seed).integers(0, 256, (12, 12), np.uint8)
    return Image.fromarray(coarse).resize((side, side), Image.Resampling.BICUBIC)


KINDS = {"random": noise, "look-alike": head}


def make_pictures(folder: Path, kind: str) -> None:
    for number in range(0, max(SIZES), 10):
        originals = [KINDS[kind](seed, SIDE) for seed in range(number, number + 9)]
        copy = ImageOps.crop(originals[0], (6, 0, 2, 4)).rotate(90, expand=True)
        for place, picture in enumerate([*originals, copy], number):
            picture.save(folder / f"{place}.jpg")


def split_seconds(folder: Path, size: int) -> tuple[float, int]:
    """Returns the time, and how many groups the split made."""
    rows = ((f"{n}.jpg", f"What is finding {n}?", f"answer {n}") for n in range(size))
    with Project(folder / f"{size}.medqa", "lead", create=True) as project:
        project.import_paths(write_table(folder / "items.csv", "image question answer", rows))
        start = time.process_time()
        plan = workflows_of(project).splitting.preview()
        return time.process_time() - start, plan.groups


if __name__ == "__main__":
    targets = Targets()
    for name in sys.argv[1:] or KINDS:
        with tempfile.TemporaryDirectory() as scratch:
            make_pictures(Path(scratch), name)
            (few, _), (many, groups) = (split_seconds(Path(scratch), size) for size in SIZES)
        times = f"{many:.1f} s and {few:.1f} s"
        targets.at_most(f"{name}: ten times the images", many / few, MOST_GROWTH, "×", times)
        originals = max(SIZES) * 9 // 10
        targets.at_most(f"{name}: groups too many or too few", abs(groups - originals), 10, "", f"{groups:,} groups")
    sys.exit(bool(targets.missed))
