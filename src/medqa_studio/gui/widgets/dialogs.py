"""Dialogs, and choosing files."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QPushButton, QWidget

from medqa_studio.domain.errors import Cancelled, StudioError
from medqa_studio.domain.file_names import legal_name
from medqa_studio.gui import preferences
from medqa_studio.gui.errors import wait_for
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import RETURNS, Paragraphs
from medqa_studio.gui.widgets.layout import STRETCH, Part, column, row
from medqa_studio.gui.widgets.text import Text
from medqa_studio.gui.wording import without_flags

PROJECT_FILES = "MedQA Studio projects (*.medqa)"


class Dialog(QDialog):
    """With `apply`, it closes only once that has worked; a refusal is shown in place, and what was typed stays."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        *parts: Part,
        confirm: str = "",
        apply: Callable[[], object] | None = None,
        ems: float = 36,
        extra: Sequence[QWidget] = (),
    ) -> None:
        super().__init__(parent)
        self._apply = apply
        self._fits_its_text = True
        self.setWindowTitle(title)
        self._refusal = Text(role="note", tone="bad", wrap=True)
        self._refusal.hide()
        self.cancel_button = button("Cancel" if confirm else "Close", self.reject)
        self.confirm_button = button(confirm, self._confirm, "accent")
        buttons = row(*extra, STRETCH, self.cancel_button, self.confirm_button)
        self.setLayout(column(Text(title, "heading"), *parts, self._refusal, 4, buttons, gap=10, margins=18))
        self.confirm_button.setHidden(not confirm)
        (self.confirm_button if confirm else self.cancel_button).setDefault(True)
        self.setMinimumWidth(min(em(ems), self.screen().availableGeometry().width() - 40))

    def sized(self, width_ems: float, height_ems: float) -> "Dialog":
        self._fits_its_text, room = False, self.screen().availableGeometry()
        self.resize(min(em(width_ems), room.width() - 40), min(em(height_ems), room.height() - 60))
        return self

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Show, QEvent.Type.LayoutRequest) and self._fits_its_text:
            # Qt leaves gaps around wrapped text, and squeezes the fields when that text grows.
            height = min(self.heightForWidth(self.width()), self.screen().availableGeometry().height() - 60)
            if height > 0:
                self.setMinimumHeight(height)
                self.resize(self.width(), height)
        return handled

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Return on Cancel must not confirm. Only a button that the user went to counts: Qt focuses some unasked.
        focused, was_chosen = self.focusWidget(), self.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        if event.key() in RETURNS and was_chosen and type(focused) is QPushButton and not focused.isCheckable():
            focused.click()
        else:
            super().keyPressEvent(event)

    def ask(self) -> bool:
        try:
            return wait_for(self)
        finally:
            self.deleteLater()

    def _confirm(self) -> None:
        try:
            if self._apply:
                self._apply()
        except Cancelled:
            return
        except StudioError as error:
            self._refusal.say(without_flags(str(error)))
        else:
            self.accept()


def form(*rows: tuple[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setHorizontalSpacing(14)
    layout.setVerticalSpacing(8)
    for label, field in rows:
        layout.addRow(Text(label), field)
    return layout


def confirm(parent: QWidget, title: str, text: str, verb: str) -> bool:
    """Asks before something that is hard to take back, so Return cancels."""
    dialog = Dialog(parent, title, Text(text, wrap=True), confirm=verb)
    dialog.cancel_button.setDefault(True)
    dialog.cancel_button.setFocus()
    return dialog.ask()


def read_only(name: str, text: str) -> Paragraphs:
    view = Paragraphs(name)
    view.setPlainText(text)
    view.setReadOnly(True)
    return view


def choose_files(parent: QWidget, title: str, kinds: str = "All files (*)") -> list[Path]:
    return _remembered(QFileDialog.getOpenFileNames(parent, title, _last_folder(), kinds)[0])


def choose_file(parent: QWidget, title: str, kinds: str = "All files (*)") -> Path:
    return _remembered([QFileDialog.getOpenFileName(parent, title, _last_folder(), kinds)[0]])[0]


def choose_folder(parent: QWidget, title: str) -> Path:
    return _remembered([QFileDialog.getExistingDirectory(parent, title, _last_folder())])[0]


def choose_new_file(parent: QWidget, title: str, name: str, kinds: str) -> Path:
    dialog = QFileDialog(parent, title, _last_folder(), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix.lstrip("."))
    # A project is never replaced, so the dialog must neither offer to nor propose a name that is taken.
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, kinds == PROJECT_FILES)
    dialog.selectFile(_unused_name(Path(_last_folder()), name) if kinds == PROJECT_FILES else legal_name(name))
    chosen = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return _remembered(chosen)[0]


def _unused_name(folder: Path, wanted: str) -> str:
    name, first = legal_name(wanted), Path(legal_name(wanted))
    with suppress(OSError):  # a folder that cannot be read is the dialog's to explain
        for number in count(2):
            if not (folder / name).exists():
                break
            name = legal_name(first.stem, f" ({number}){first.suffix}")
    return name


def _last_folder() -> str:
    return preferences.text("folder", str(Path.home()))


def _remembered(names: Sequence[str]) -> list[Path]:
    """Raises Cancelled if nothing was chosen."""
    paths = [Path(name) for name in names if name]
    if not paths:
        raise Cancelled
    preferences.remember("folder", str(paths[0].parent))
    return paths
