"""The start page."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QWidget

from medqa_studio.domain.stages import Step
from medqa_studio.gui import preferences, theme
from medqa_studio.gui.recent import RecentProject
from medqa_studio.gui.widgets.buttons import Card
from medqa_studio.gui.widgets.layout import STRETCH, boxed, column, row
from medqa_studio.gui.widgets.text import Text, caption

if TYPE_CHECKING:
    from medqa_studio.gui.session import Session

_RECENT_SHOWN = 4
_WAYS_IN = {
    "project.demo": ("Try the demo", "A small study, with work in every workspace."),
    "project.open": ("Open a project or packet", "A .medqa file of yours, or one that you were sent."),
    "project.new": ("Start a new project", "From DICOM, NIfTI or PNG images, or a benchmark."),
}
_STEPS = {
    "author": "Write questions",
    "degrade": "Degrade pictures",
    "verify": "Verify by one key",
    "adjudicate": "Settle disputes",
    "release": "Release a split",
}


def start_page(
    actions: Mapping[str, QAction],
    open_project: Callable[[Path], object],
    session: Callable[[], "Session | None"] = lambda: None,
    reader: str | None = None,
) -> QWidget:
    """`session` gives the project that `open_project` has opened, and `reader` is whose next steps are shown."""

    def resume(path: Path, step: Step | None) -> None:
        from medqa_studio.gui.steps import take_step

        open_project(path)
        if step and (opened := session()):
            take_step(opened, step)

    logo = QLabel()
    logo.setPixmap(theme.app_icon().pixmap(theme.em(5), theme.em(5)))
    name = column(Text("MedQA Studio", "title"), Text("Test sets for medical vision-language models", "muted"), gap=0)
    recent = preferences.recent_projects()[:_RECENT_SHOWN]
    ways = [
        Card(title, [detail], actions[way].trigger, way == "project.demo" and not recent)
        for way, (title, detail) in _WAYS_IN.items()
    ]
    reopen = [RecentProject(path, reader or preferences.text("reader"), resume) for path in recent]
    no_recent = [] if recent else [Text("Projects that you open will be listed here.", "muted", wrap=True)]
    choices = row(
        (column(caption("Begin"), *ways, STRETCH), 4),
        (column(caption("Recent"), *reopen, *no_recent, STRETCH), 5),
        gap=28,
    )
    notice = Text("A research tool, not a medical device. Your work stays in one file on this computer.", "small")
    steps = row(*map(_step, _STEPS, _STEPS.values()), gap=12)
    content = boxed(column(row(logo, name, STRETCH, gap=16), 4, steps, 10, choices, notice, gap=16))
    content.setMaximumWidth(theme.em(76))
    return boxed(column(STRETCH, row(STRETCH, (content, 100), STRETCH, margins=20), STRETCH), "page")


def _step(icon: str, words: str) -> QWidget:
    picture = QLabel()
    picture.setPixmap(theme.icon(icon).pixmap(theme.em(1.5), theme.em(1.5)))
    return boxed(row(picture, Text(words, "muted"), STRETCH, gap=6))
