"""The real window, worked by its keys and watched from outside."""

import subprocess
import time
from contextlib import contextmanager

from PIL import ImageChops, ImageStat
from program import expect

PATIENCE = 120
RAIL_AND_MENUS = (120, 80)  # the rail changes even when a workspace fails to open


class Screen:
    def __init__(self, desktop):
        self.desktop = desktop

    @contextmanager
    def window(self, studio, title, *arguments):
        """Yields the seconds until it showed with that title, and afterwards quits it by its key."""
        command, environment = [studio.window_executable, *arguments], studio.environment | self.desktop.environment
        errors, started = studio.folder / "window-errors.txt", time.perf_counter()
        with errors.open("w") as stream:
            process = subprocess.Popen(
                command, cwd=studio.folder, env=environment, stdout=subprocess.DEVNULL, stderr=stream
            )
        try:
            while not (found := self.desktop.find(title)):
                is_starting = process.poll() is None and time.perf_counter() - started < PATIENCE
                expect(is_starting, f"a window, but:\n{errors.read_text()}")
                time.sleep(0.02)
            seconds = time.perf_counter() - started
            self.desktop.focus(found)
            self.settled()
            yield seconds
            expect(not studio.fault_log.exists(), f"no fault in the window, but:\n{errors.read_text()}")
            self.desktop.press("ctrl+q")
            expect(process.wait(PATIENCE) == 0, f"a clean exit, but:\n{errors.read_text()}")
        finally:
            process.kill()
            process.wait()

    def press(self, key):
        """Returns the screen, once the key has changed it."""
        before, deadline = self.desktop.picture(), time.monotonic() + PATIENCE
        self.desktop.press(key)
        while not _differ(before, self.desktop.picture()):
            expect(time.monotonic() < deadline, f"{key} to change the window")
            time.sleep(0.1)
        return self.settled()

    def settled(self):
        before = self.desktop.picture()
        for _ in range(PATIENCE):
            time.sleep(1)
            if not _differ(before, before := self.desktop.picture()):
                break
        return before


def _differ(one, other):
    """By more than a blinking cursor."""
    change = ImageChops.difference(one, other).crop((*RAIL_AND_MENUS, *one.size))
    return ImageStat.Stat(change.convert("L")).mean[0] > 0.3
