"""No query that grows with the study runs on the window's thread."""

import threading

import pytest
from PySide6.QtTest import QTest

from medqa_studio.domain.items import ItemFilter
from medqa_studio.gui.jobs import BackgroundTask
from medqa_studio.project import workflows_of

from support.projects import ROWS, add_run, make_project
from support.window import press


def steps_on_the_windows_thread(folder, count, open_window):
    """Returns how many hundreds of SQLite's steps it takes to visit each workspace and type in it."""
    rows = [{**ROWS[1], "image": f"{n}.png", "question": f"Which side in case {n}?"} for n in range(count)]
    with make_project(folder, rows) as project:
        workflows_of(project).degrading.plan(ItemFilter(), ["gaussian_blur"])
        add_run(project, "m", ["right"] * count, ["correct"] * count)
    window, steps = open_window(project.path, "verify"), dict.fromkeys("1234567", 0)

    def count_a_step():
        steps[number] += threading.current_thread() is threading.main_thread()

    def press_and_settle(key):
        # Otherwise the computer's speed decides which of the delayed reads happen, and in which workspace.
        press(key)
        for _ in range(3):
            QTest.qWait(60)
            while any(task.is_busy for task in window.findChildren(BackgroundTask)):
                QTest.qWait(10)

    with window.session.project._store.file.raw_connection() as connection:
        connection.set_progress_handler(count_a_step, 100)
    for number in steps:
        typed = {"1": ("Ctrl+F", "Z", "Z"), "2": ("Return", "Z", "Z")}.get(number, ())
        for key in (f"Ctrl+{number}", *typed):
            press_and_settle(key)
    window.close()
    return steps


@pytest.mark.slow
def test_four_times_the_items_cost_the_window_no_more(tmp_path, open_window):
    # Both fill the pages that the Library reads for its first screen.
    few, many = (steps_on_the_windows_thread(tmp_path / str(count), count, open_window) for count in (100, 400))
    assert {number: many[number] for number in many if many[number] > 1.3 * few[number] + 5} == {}
