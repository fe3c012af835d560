"""The Help menu."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from medqa_studio.formats.saving import whole_file
from medqa_studio.gui.actions import key_sheet
from medqa_studio.gui.errors import log_text
from medqa_studio.gui.widgets.dialogs import Dialog, choose_new_file
from medqa_studio.gui.widgets.layout import STRETCH, Part, column, row, scrolling
from medqa_studio.gui.widgets.text import Text, caption

_NOT_ACTIONS = {
    "A picture": [
        ("Left drag", "Window"),
        ("Middle drag", "Pan; or Space and drag"),
        ("Right drag", "Zoom; or Ctrl and wheel"),
        ("Wheel", "Slices"),
    ],
    "Verify": [("A … J", "Choose an option, when blind")],
    "Degrade": [("Hold F", "Flicker against the original")],
}
_COLUMNS = (
    ("Verify", "Reasons, after X", "Adjudicate", "Burned-in text"),
    ("A picture", "Library", "Setting modalities"),
    ("Degrade", "Reasons to drop a type", "Author"),
    ("Everywhere", "Release"),
)


def show_keys(window: QWidget) -> None:
    groups = {name: keys + _NOT_ACTIONS.get(name, []) for name, keys in key_sheet()}
    columns = [
        column(*(part for name in names for part in _group(name, groups[name])), STRETCH, gap=5) for names in _COLUMNS
    ]
    Dialog(window, "Keys", (scrolling(row(*columns, gap=20)), 1)).sized(96, 54).ask()


def _group(name: str, keys: list[tuple[str, str]]) -> list[Part]:
    grid = QGridLayout()
    grid.setVerticalSpacing(3)
    grid.setHorizontalSpacing(10)
    grid.setColumnStretch(1, 1)
    for line, (key, label) in enumerate(keys):
        grid.addWidget(Text(key, "key"), line, 0, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        grid.addWidget(Text(label, wrap=True), line, 1)
    return [caption(name), grid, 8]


def save_log(window: QWidget) -> None:
    with whole_file(choose_new_file(window, "Save the log", "medqa-studio-log.txt", "Text (*.txt)")) as path:
        path.write_text(log_text(), "utf-8")


def show_about(window: QWidget) -> None:
    from importlib.metadata import version

    about = (
        "For authoring, verifying and releasing test sets for medical vision-language models.\n\n"
        "This is a research tool, not a medical device. Do not use it for diagnosis or care.\n\n"
        "It is under the MIT licence, and uses Qt through PySide6 under the LGPL, version 3, "
        "and the font Inter under the SIL Open Font License."
    )
    Dialog(window, f"MedQA Studio {version('medqa-studio')}", Text(about, wrap=True)).ask()
