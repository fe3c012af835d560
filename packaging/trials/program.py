"""An installed copy of the program, driven as a user's script would drive it."""

import csv
import json
import os
import subprocess
import sys

_KEPT_VARIABLES = ("SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "LANG")


class Program:
    """It runs in `folder`, which is also its home, with nothing on the path."""

    def __init__(self, executable, folder, window_executable=None):
        self.executable = executable
        self.window_executable = window_executable or executable
        self.folder = folder
        self.fault_log = folder / "home" / "faults.log"
        self.environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        self.environment |= dict.fromkeys(("PATH", "HOME", "USERPROFILE", "MEDQA_STUDIO_HOME"), str(folder / "home"))

    def __call__(self, *arguments, **variables):
        command = [self.executable, *map(str, arguments)]
        environment = self.environment | variables
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, encoding="utf-8", timeout=300
        )
        expect(done.returncode == 0, f"`{' '.join(command[1:])}` to succeed, but:\n{done.stderr}")
        return done.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def table(self, name, header, rows):
        with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return name


def expect(holds, what):
    if not holds:
        sys.exit(f"FAILED: expected {what}")


def passed(what):
    print(f"ok: {what}", flush=True)
