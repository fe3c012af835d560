"""Launch to the first item beside a bare window, and a verdict to the next item. Exits with 1 on a missed target."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import studies
from measuring import Targets, idle, megabytes, open_window, p95_ms, peak_megabytes, press, seconds

# Each program leaves once its first frame is painted and it would take a key.
_LEAVE_WHEN_PAINTED = """
import os, sys
def leave_when_painted(kind, has_content):
    from PySide6.QtCore import QTimer
    paint = kind.paintEvent
    def paint_and_leave(widget, event):
        paint(widget, event)
        QTimer.singleShot(0, lambda: os._exit(0 if has_content(widget) else 1))
    kind.paintEvent = paint_and_leave
"""
_BARE = """
from PySide6.QtWidgets import QApplication, QLabel
class Bare(QLabel): pass
leave_when_painted(Bare, QLabel.text)
app = QApplication([])
window = Bare("bare")
window.resize(1366, 768)
window.show()
app.exec()
"""
# The finder only waits for the viewer to be imported, so that the program keeps its own order of imports.
_OURS = """
class Finder:
    def find_spec(name, *_):
        if name == "medqa_studio.gui.viewer.viewer":
            from medqa_studio.gui.viewer.canvas import Canvas
            leave_when_painted(Canvas, lambda canvas: canvas.picture is not None)
sys.meta_path.insert(0, Finder)
from medqa_studio.cli import main
main([sys.argv[1], "--as", "timed reader", "--workspace", "verify"])
"""


def launch(path: Path, rounds: int, targets: Targets) -> None:
    environment = {**os.environ, "MEDQA_STUDIO_HOME": str(path.parent / "home")}
    if environment["QT_QPA_PLATFORM"] == "offscreen":
        screen = path.with_name("screen.json")
        screen.write_text(json.dumps({"screens": [{"name": "laptop", "width": 1366, "height": 768}]}))
        environment["QT_QPA_PLATFORM"] += f":configfile={screen}"
    # Both sides run from bytecode, as an installed program does: an untimed first round compiles it.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment.setdefault("PYTHONPYCACHEPREFIX", str(path.parent / "bytecode"))

    def timed(script: str) -> float:
        command = [sys.executable, "-c", _LEAVE_WHEN_PAINTED + script, path]
        return seconds(partial(subprocess.run, command, env=environment, capture_output=True, check=True))

    pairs = [(timed(_OURS), timed(_BARE)) for _ in range(1 + rounds)][1:]
    ours, bare = map(min, zip(*pairs, strict=True))
    beside = f"({ours:.2f} s and {bare:.2f} s; median of the pairs {median(a / b for a, b in pairs):.2f}×)"
    targets.at_most(f"  launch to first item over a bare window, best of {rounds}", ours / bare, 3, "×", beside)


def give_verdicts(path: Path, count: int, targets: Targets) -> None:
    """In a process of its own, whose memory is then the window's."""
    window = open_window(path, "verify")
    idle(2)
    times, memory = [], []
    for _ in range(count):
        times.append(seconds(partial(press, "Return")))
        idle(0.004)
        memory.append(megabytes())
    growth = max(memory[-count // 5 :]) - max(memory[: count // 5])
    targets.at_most(f"  verdict to next item painted, p95 of {count:,}", p95_ms(times), 50, "ms")
    targets.at_most("  peak memory", peak_megabytes(), 300, "MB", f"({growth:+.1f} MB from first to last fifth)")
    given = window.session.workflows.reviewing.counts().done
    window.close()
    if given != count:
        sys.exit(f"{count:,} keys gave {given:,} verdicts")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2_500, 25_000, 250_000])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the studies here, and reuse them")
    parser.add_argument("--launches", type=int, default=15)
    parser.add_argument("--verdicts", type=int, default=2_000)
    parser.add_argument("--window", type=Path, help=argparse.SUPPRESS)
    options, targets = parser.parse_args(), Targets()
    if options.window:
        give_verdicts(options.window, options.verdicts, targets)
        return targets.missed
    with tempfile.TemporaryDirectory() as scratch:
        for items in options.sizes:
            path = Path(scratch, f"{items}.medqa")
            shutil.copy(studies.study(options.keep or Path(scratch), items), path)
            os.sync()
            print(f"{items:,} items, {path.stat().st_size / 1e6:,.0f} MB", flush=True)
            if options.launches:
                launch(path, options.launches, targets)
            if options.verdicts:
                command = [sys.executable, __file__, "--window", path, "--verdicts", str(options.verdicts)]
                targets.missed += subprocess.run(command, check=False).returncode
            path.unlink()
    return targets.missed


if __name__ == "__main__":
    sys.exit(bool(main()))
