"""Setting many images' modalities: a contact sheet, and one key for each."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QIdentityProxyModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QListView, QWidget

from medqa_studio.domain.actions import Action
from medqa_studio.domain.images import Modality
from medqa_studio.domain.text import counted
from medqa_studio.gui.actions import bind
from medqa_studio.gui.library.image_grid import style_grid
from medqa_studio.gui.library.models import ImageModel
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import colour, em
from medqa_studio.gui.widgets.buttons import KeyButton
from medqa_studio.gui.widgets.dialogs import Dialog
from medqa_studio.gui.widgets.text import Text

_ACROSS = 5
_HOW = "A key sets the chosen images and moves on. Shift chooses several, and Ctrl+A all. Each is saved at once."


class _Step(NamedTuple):
    action: Action | None  # None where the key changed nothing
    before: dict[int, Modality]  # by row


def set_modalities(session: Session, images: Sequence[str]) -> None:
    ModalitySheet(session.window, session, images).ask()
    session.changed.emit()


class _Labelled(QIdentityProxyModel):
    """The Library's thumbnails, each over its modality."""

    def __init__(self, images: ImageModel, modalities: list[Modality]) -> None:
        super().__init__()
        self._modalities = modalities
        self.setSourceModel(images)

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        modality = self._modalities[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return "?" if modality is Modality.UNKNOWN else modality.label
        if role == Qt.ItemDataRole.ForegroundRole:
            return colour("warn" if modality is Modality.UNKNOWN else "good")
        return super().data(index, role)


class ModalitySheet(Dialog):
    def __init__(self, parent: QWidget, session: Session, images: Sequence[str]) -> None:
        self._session, self._ids, self.grid = session, images, QListView()
        found = session.read(partial(session.workflows.library.images, images))
        self._modalities = [found[image].modality for image in images]
        self._steps: list[_Step] = []
        self._left, keys = Text(role="strong"), QGridLayout()
        parts = Text(_HOW, "muted", wrap=True), (self.grid, 1), keys
        super().__init__(parent, f"The modality of {counted(len(images), 'image')}", *parts, extra=[self._left])
        for place, modality in enumerate(Modality):
            action = bind(self, f"modality.{modality}", partial(self._set, modality))
            keys.addWidget(KeyButton(action), *divmod(place, _ACROSS))
        bind(self, "undo", self._undo)
        source = ImageModel(session)
        source.setParent(self)
        source.set_ids(list(images))
        self._model = _Labelled(source, self._modalities)
        style_grid(self.grid, "Images")
        self.grid.setGridSize(self.grid.iconSize() + QSize(em(0.8), em(2.2)))
        self.grid.setModel(self._model)
        self.grid.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.sized(*((120, 70) if len(images) > _ACROSS else (66, 30)))
        self._go_to(0)
        self.grid.setFocus()

    def _set(self, modality: Modality) -> None:
        if rows := sorted(index.row() for index in self.grid.selectionModel().selectedIndexes()):
            library, chosen = self._session.workflows.library, [self._ids[row] for row in rows]
            history, before = self._session.workflows.history, {row: self._modalities[row] for row in rows}
            earlier = history.undoable()
            self._session.run_job("Setting the modality", lambda _: library.set_modality(chosen, modality))
            latest = history.undoable()
            self._steps.append(_Step(None if latest == earlier else latest, before))
            for row in rows:
                self._modalities[row] = modality
            self._go_to(min(rows[-1] + 1, len(self._ids) - 1))

    def _undo(self) -> None:
        # Only what was set on this sheet: anything else would be taken back unseen.
        history = self._session.workflows.history
        if self._steps and self._steps[-1].action in (None, history.undoable()):
            if self._steps[-1].action:
                self._session.run_job("Undoing", lambda _: history.undo())
            before = self._steps.pop().before
            for row, modality in before.items():
                self._modalities[row] = modality
            self._go_to(min(before))

    def _go_to(self, row: int) -> None:
        flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.grid.selectionModel().setCurrentIndex(self._model.index(row, 0), flag)
        self.grid.viewport().update()
        left = self._modalities.count(Modality.UNKNOWN)
        self._left.setText(f"{left:,} still unknown" if left else "All are set")
