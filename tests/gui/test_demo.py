"""The demo keeps what its list of things to try promises."""

import os
import shutil
import subprocess
import sys

import pytest

from medqa_studio import Project
from medqa_studio.demo import DEMO_READER, ensure_demo
from medqa_studio.project import workflows_of
from medqa_studio.workflows.generating.planning import Wanted

from support.projects import items_of

pytestmark = pytest.mark.slow

TOUR = """
import faulthandler, sys
from pathlib import Path
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication
from medqa_studio.gui import application
from medqa_studio.gui.project_view import WORKSPACES
from medqa_studio.gui.widgets.buttons import Segments
from medqa_studio.gui.window import MainWindow

faulthandler.dump_traceback_later(240, exit=True)  # a message would wait for ever

def pause():
    loop = QEventLoop()
    QTimer.singleShot(500, loop.quit)
    loop.exec()

def tour():
    window = next(each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
    try:
        pause()
        for name in WORKSPACES:
            window.go(name)
            pause()
            for tabs in window.view.workspace.findChildren(Segments):
                for tab in tabs.findChildren(QAbstractButton):
                    if tab.isVisible():
                        tab.click()
                        pause()
            print(window.view.name)
        window.close_project()
        pause()
    finally:
        window.close()

run = QApplication.exec
QApplication.exec = lambda *_: (QTimer.singleShot(0, tour), run())[1]
sys.exit(application.run(Path(sys.argv[1]), "Demo visitor", "verify"))
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.medqa"
    ensure_demo(path)
    return path


@pytest.fixture
def demo(built, tmp_path):
    with Project(shutil.copy(built, tmp_path), DEMO_READER) as project:
        yield project


def test_it_has_every_kind_of_question(demo):
    workflows = workflows_of(demo)
    items = items_of(workflows)
    views = [view for item in items for view in item.content.views]
    for part in ("caption", "last_slice", "crop", "scale_bar", "measurements", "marks"):
        assert any(getattr(view, part) for view in views), part
    assert any(len(item.content.views) == 2 and item.content.history for item in items)
    assert {item.generated.template for item in items if item.generated} == {"finding-present", "structure-name"}
    left = {item.generated.template for item in workflows.generating.plan(Wanted(seed=1)).items}
    assert left >= {"structure-side", "structure-size"}
    planned = {plan.type for item in items for plan in workflows.degrading.plans(item)}
    assert planned >= {"low_dose", "metal_streaks", "ring_artifact", "speckle", "acoustic_shadow", "ghosting"}


def test_its_report_has_estimates_and_a_run_without_the_picture_and_disputes_are_left(demo):
    runs = demo.report()["runs"]
    assert [bool(run.get("estimated")) for run in runs if run["condition"] == "real"] == [True] * 3
    assert [run["model"] for run in runs if run["condition"] == "no-image"] == ["Example model A"]
    assert sum(not dispute["routine"] for dispute in demo.disputes()) > 5


def test_nobody_in_it_could_be_taken_for_a_person(demo):
    workflows = workflows_of(demo)
    names = [*workflows.study.readers(with_imported=True), *(run.model for run in workflows.runs.all())]
    assert all(name.startswith("Example ") for name in names)
    assert all(item.generated or "model-written" in {tag.name for tag in item.tags} for item in items_of(workflows))


def test_its_scan_finds_a_label_that_gives_an_answer_away(demo):
    workflows = workflows_of(demo)
    if not workflows.scanning.is_installed:
        pytest.skip("the extra `scan` is not installed")
    item = next(item for item in items_of(workflows) if item.content.answer == "Lymph node")
    assert item.number in workflows.scanning.scan([item.content.views[0].image]).answered


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_no_workspace_prints_a_warning_under_x11(demo, tmp_path):
    environment = {**os.environ, "QT_QPA_PLATFORM": "xcb", "XDG_RUNTIME_DIR": str(tmp_path)}
    command = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", sys.executable, "-c", TOUR, demo.path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    visited = "library author degrade verify adjudicate report release"
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, visited.split(), "")
