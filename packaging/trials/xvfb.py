"""A screen of its own, of a small laptop's size."""

import shutil
import subprocess
from contextlib import contextmanager

from program import expect


@contextmanager
def virtual_display():
    """Yields the value for DISPLAY."""
    expect(shutil.which("Xvfb"), "Xvfb: sudo apt-get install xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            expect(number, "Xvfb to start")
            yield f":{number}"
        finally:
            server.terminate()
