"""Finding a window and pressing keys, on each system. Keys are named as xdotool names them."""

import ctypes
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from PIL import ImageGrab
from program import expect
from xvfb import virtual_display


@contextmanager
def desktop():
    """On Linux a virtual one; elsewhere the user's own, which must be left alone meanwhile."""
    if sys.platform == "linux":
        expect(shutil.which("xdotool"), "xdotool: sudo apt-get install xdotool")
        with virtual_display() as display:
            yield X11(DISPLAY=display)
    else:
        yield Windows() if sys.platform == "win32" else MacOS()


class Desktop:
    def __init__(self, **environment):
        self.environment = environment

    def picture(self):
        return ImageGrab.grab(xdisplay=self.environment.get("DISPLAY"))

    def _ask(self, *command):
        environment = os.environ | self.environment
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, timeout=60).stdout.strip()


class X11(Desktop):
    def find(self, title):
        return self._ask("xdotool", "search", "--onlyvisible", "--limit", "1", "--name", title)

    def focus(self, window):
        self._ask("xdotool", "windowfocus", "--sync", window)

    def press(self, key):
        self._ask("xdotool", "key", key)


class Windows(Desktop):
    def find(self, title):
        user32, window, text = ctypes.windll.user32, None, ctypes.create_unicode_buffer(256)
        while window := user32.FindWindowExW(None, window, None, None):
            if (
                user32.IsWindowVisible(window)
                and user32.GetWindowTextW(window, text, len(text))
                and title in text.value
            ):
                return window
        return None

    def focus(self, window):
        ctypes.windll.user32.SetForegroundWindow(window)

    def press(self, key):
        user32, down, up = ctypes.windll.user32, 0, 2
        codes = [{"ctrl": 0x11, "Return": 0x0D}.get(name) or ord(name.upper()) for name in key.split("+")]
        for direction, order in ((down, codes), (up, codes[::-1])):
            for code in order:
                user32.keybd_event(code, user32.MapVirtualKeyW(code, 0), direction, 0)


class MacOS(Desktop):
    """NOT YET RUN. The terminal needs the permissions Accessibility and Screen Recording."""

    def find(self, title):
        return title in self._tell('get name of windows of (processes whose bundle identifier contains "medqa")')

    def focus(self, _):
        self._tell('set frontmost of (first process whose bundle identifier contains "medqa") to true')

    def press(self, key):
        ctrl, _, name = key.rpartition("+")
        stroke = "return" if name == "Return" else f'"{name}"'
        self._tell(f"keystroke {stroke}{' using command down' if ctrl else ''}")

    def _tell(self, what):
        return self._ask("osascript", "-e", f'tell application "System Events" to {what}')
