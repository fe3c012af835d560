"""The program as it is started, in a process of its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import indent

from medqa_studio.project import workflows_of

from support.projects import items_of

# Runs `steps` when the program is about to wait for its user, and prints what they return.
_PROGRAM = """
import json, sys
from PySide6.QtWidgets import QApplication, QMainWindow
from medqa_studio.cli import main

def steps(window):
{steps}

def instead_of_waiting(app):
    window = next(each for each in app.topLevelWidgets() if isinstance(each, QMainWindow))
    print(json.dumps(steps(window)))
    window.close()

QApplication.exec = instead_of_waiting
main(sys.argv[1:])
"""
NOT_FOR_THE_FIRST_ITEM = (
    *(
        "pydicom",
        "nibabel",
        "scipy",
        "pyarrow",
        "openpyxl",
        "onnxruntime",
        "httpx2",
        "openai",
        "jinja2",
        "sqlite_utils",
    ),
    *("importlib.metadata", "PIL", "html"),
    *(f"medqa_studio.{name}" for name in ("degradations", "grading", "stats", "endpoint", "demo", "imaging.readers")),
    *(f"medqa_studio.workflows.{name}" for name in ("authoring", "importing", "runs", "reporting", "checks")),
    *(f"medqa_studio.gui.{name}" for name in ("start", "library", "author", "degrade", "adjudicate", "report")),
)


def launched(steps, *arguments):
    program = _PROGRAM.format(steps=indent(steps, "    "))
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments],
        capture_output=True,
        text=True,
        check=False,
        cwd=Path(__file__).parents[1],
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_first_item_is_painted_before_the_heavy_modules_load_and_takes_the_first_key(project):
    steps = """
from PySide6.QtTest import QTest
verify = window.view.workspace
QTest.qWaitForWindowActive(window)
first = verify.item.id, verify.viewer.canvas.picture is not None, list(sys.modules)
QTest.keyClick(QApplication.focusWidget(), "\\r")
return first
"""
    item, has_picture, modules = launched(steps, project.path, "--as", "reader-b", "--workspace", "verify")
    assert has_picture
    assert [name for name in NOT_FOR_THE_FIRST_ITEM if name in modules] == []
    assert [each.id for each in items_of(workflows_of(project)) if each.review_by("reader-b")] == [item]


def test_the_demo_s_visitor_is_not_the_reader_of_the_next_project(project, tmp_path):
    steps = f"""
from pathlib import Path
from support.window import confirming, named, with_dialogs
def give_name(dialog):
    named(dialog, "Your name").setText("Reader C")
    confirming(dialog)
visitor = window.session.project.reader
with_dialogs(lambda: window.open_project(Path({str(project.path)!r})), give_name)
return visitor, window.session.project.reader
"""
    assert launched(steps, "demo", tmp_path / "demo.medqa") == ["Demo visitor", "Reader C"]


def test_an_upgrade_at_the_start_is_told_in_the_window(tmp_path):
    old = shutil.copy(Path(__file__).parents[1] / "released" / "format-1.medqa", tmp_path / "old.medqa")
    assert "kept as old.format-1.medqa" in launched("return window.status.text()", old, "--as", "reader-b")
