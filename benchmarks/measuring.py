"""What the benchmarks of the window share. They run the real window; set QT_QPA_PLATFORM=xcb to include an X server."""

import gc
import os
import resource
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import quantiles
from typing import TYPE_CHECKING

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

if TYPE_CHECKING:
    from medqa_studio.gui.window import MainWindow


class Targets:
    """Prints each figure beside its limit, and remembers whether all were met."""

    def __init__(self) -> None:
        self.missed = 0

    def at_most(self, name: str, figure: float, limit: float, unit: str, beside: str = "") -> None:
        self.missed += figure > limit
        verdict = "MISSED" if figure > limit else "met"
        print(f"{name:<58}{figure:8.2f} {unit:<3} at most {limit:g}: {verdict}  {beside}".rstrip(), flush=True)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def p95_ms(times: Iterable[float]) -> float:
    return 1000 * quantiles(times, n=20, method="inclusive")[-1]


def peak_megabytes() -> float:
    if sys.platform == "linux":  # getrusage there starts from the peak of the parent process
        return _status("VmHWM")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def megabytes() -> float:
    return _status("VmRSS") if sys.platform == "linux" else peak_megabytes()


def _status(name: str) -> float:
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(name))
    return int(line.split()[1]) * 1024 / 1e6


def open_window(path: Path, workspace: str, reader: str = "timed reader") -> "MainWindow":
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from medqa_studio.gui import theme
    from medqa_studio.gui.window import MainWindow

    os.environ["MEDQA_STUDIO_HOME"] = str(path.parent / "home")
    app = QApplication.instance() or QApplication([])
    theme.apply_theme(app)
    window = MainWindow(reader)
    window.resize(1366, 768)
    window.open_project(path, workspace)
    window.show()
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    gc.freeze()  # as the program does once its window is up
    return window


def press(key: str) -> None:
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    combination = QKeySequence(key)[0]
    QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())


def run_until(is_done: Callable[[], object]) -> float:
    """Returns the longest time for which the window would not have taken a key."""
    from PySide6.QtWidgets import QApplication

    longest = 0.0
    while True:
        longest = max(longest, seconds(lambda: (time.sleep(0.0005), QApplication.processEvents())))
        if is_done():
            return longest


def idle(duration: float) -> float:
    end = time.perf_counter() + duration
    return run_until(lambda: time.perf_counter() > end)
