"""Search and bulk work at 2,500, 25,000 and 250,000 items with three reviews each. Exits with 1 on a missed target."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import studies
from measuring import Targets, idle, open_window, peak_megabytes, run_until, seconds

from medqa_studio import Project
from medqa_studio.project import workflows_of

SEARCHES = ("cyst", "region 77 ", "absent", "#2400", "ж", "cyst hernia stenosis", "")


def search(folder: Path, items: int, scratch: Path) -> float:
    """Returns the longest time from a change of the Library's search or filters to the first rows painted."""
    path = Path(shutil.copy(studies.study(folder, items), scratch))
    os.sync()
    window = open_window(path, "library")
    library = window.view.workspace
    idle(2)
    run_until(lambda: not library.is_reading)
    filters, waits = library.filters, []
    changes = [partial(filters.search.setText, text) for text in SEARCHES]
    for choice in (filters.status, filters.tag, filters.split, filters.modality):
        changes += [
            lambda c=choice, n=n: (c.setCurrentIndex(n), filters.changed.emit()) for n in (choice.count() - 1, 1, 0)
        ]
    shown, set_ids = [], library.items.set_ids
    library.items.set_ids = lambda ids: shown.append(set_ids(ids))
    for change in changes:
        shown.clear()
        waits.append(seconds(lambda change=change: (change(), run_until(lambda: bool(shown)), library.repaint())))
        run_until(lambda: not library.is_reading)
    window.close()
    return max(waits)


def import_items(_: Path, items: int, scratch: Path) -> float:
    table = studies.write_items(scratch / "input", items)
    with Project(scratch / "study.medqa", "lead", create=True) as project:
        return _processor_seconds(lambda: project.import_paths(table))


def merge(folder: Path, items: int, scratch: Path) -> float:
    reviewed = studies.reviewed(folder, items)
    with Project(shutil.copy(studies.imported(folder, items), scratch), "lead") as project:
        return _processor_seconds(lambda: workflows_of(project).merging.merge([reviewed]))


def report(folder: Path, items: int, scratch: Path) -> float:
    with Project(shutil.copy(studies.answered(folder, items), scratch), "lead") as project:
        return _processor_seconds(project.report)


def export(folder: Path, items: int, scratch: Path) -> float:
    with Project(shutil.copy(studies.answered(folder, items), scratch), "lead") as project:
        return _processor_seconds(lambda: project.export(scratch / "out", "hf", allow=["all"]))


JOBS = {"search": search, "import": import_items, "merge": merge, "report": report, "export": export}


def _processor_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(job: str, folder: Path, sizes: list[int], targets: Targets) -> None:
    times = {}
    for items in sizes:
        if job != "import":
            studies.study(folder, items)
        # In a process of its own, which has no caches or heap from the size before.
        command = [sys.executable, __file__, "--alone", "--only", job, "--sizes", str(items), "--keep", str(folder)]
        times[items], peak = map(float, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split())
        if job == "search":
            targets.at_most(f"slowest search or filter of {items:,}", 1000 * times[items], 100, "ms")
        else:
            print(f"{job} of {items:,}: {times[items]:.1f} s of processor time, {peak:,.0f} MB", flush=True)
    for few, many in pairwise(sizes) if job != "search" else ():
        targets.at_most(f"{job} of {many:,} against {few:,}", times[many] / times[few], 1.2 * many / few, "×")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2_500, 25_000, 250_000])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the studies here, and reuse them")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--alone", action="store_true", help=argparse.SUPPRESS)
    options, targets = parser.parse_args(), Targets()
    with tempfile.TemporaryDirectory() as scratch:
        for job in options.only:
            if options.alone:
                print(JOBS[job](options.keep, options.sizes[0], Path(scratch)), peak_megabytes())
            else:
                measure(job, options.keep or Path(scratch), options.sizes, targets)
    return targets.missed


if __name__ == "__main__":
    sys.exit(bool(main()))
