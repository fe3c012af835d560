"""The real window on a screen of its own, through Xvfb and xdotool."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

from PIL import ImageChops, ImageGrab, ImageStat
from program import expect
from xvfb import virtual_display

PATIENCE = 60
WORKSPACE_AREA = (120, 40, 1366, 720)  # without the rail, which changes even when a workspace fails to open


@contextmanager
def virtual_screen():
    expect(shutil.which("xdotool"), "xdotool: sudo apt-get install xdotool")
    with virtual_display() as display:
        yield Screen(display)


class Screen:
    def __init__(self, display):
        self.display = display

    @contextmanager
    def window(self, studio, title, *arguments):
        """Yields the seconds until it showed with that title, and afterwards quits it by its key."""
        command, environment = [studio.executable, *arguments], studio.environment | {"DISPLAY": self.display}
        errors, started = studio.folder / "window-errors.txt", time.perf_counter()
        with errors.open("w") as stream:
            process = subprocess.Popen(
                command, cwd=studio.folder, env=environment, stdout=subprocess.DEVNULL, stderr=stream
            )
        try:
            while not (found := self.xdotool("search", "--onlyvisible", "--name", title).split()):
                is_starting = process.poll() is None and time.perf_counter() - started < PATIENCE
                expect(is_starting, f"a window, but:\n{errors.read_text()}")
                time.sleep(0.02)
            seconds = time.perf_counter() - started
            self.xdotool("windowfocus", "--sync", found[0])
            self.settled()
            yield seconds
            expect(not studio.fault_log.exists(), f"no fault in the window, but:\n{errors.read_text()}")
            self.xdotool("key", "ctrl+q")
            expect(process.wait(PATIENCE) == 0, f"a clean exit, but:\n{errors.read_text()}")
        finally:
            process.kill()
            process.wait()

    def press(self, key):
        """Returns the screen, once the key has changed it."""
        before, deadline = self._picture(), time.monotonic() + PATIENCE
        self.xdotool("key", key)
        while not _differ(before, self._picture()):
            expect(time.monotonic() < deadline, f"{key} to change the window")
            time.sleep(0.1)
        return self.settled()

    def settled(self):
        before = self._picture()
        for _ in range(PATIENCE):
            time.sleep(1)
            if not _differ(before, before := self._picture()):
                break
        return before

    def xdotool(self, *arguments):
        environment = os.environ | {"DISPLAY": self.display}
        done = subprocess.run(
            ["xdotool", *arguments], env=environment, capture_output=True, text=True, timeout=PATIENCE
        )
        return done.stdout

    def _picture(self):
        return ImageGrab.grab(xdisplay=self.display)


def _differ(one, other):
    """By more than a blinking cursor."""
    return ImageStat.Stat(ImageChops.difference(one, other).crop(WORKSPACE_AREA).convert("L")).mean[0] > 0.3
