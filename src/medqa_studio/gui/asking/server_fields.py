"""The fields that say which model is asked, at which server and with which key."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from medqa_studio.endpoint.address import clean_address
from medqa_studio.endpoint.models import list_models
from medqa_studio.gui import preferences
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import Field
from medqa_studio.gui.widgets.layout import boxed, row

_SERVERS_KEPT = 8


class Purpose(NamedTuple):
    """Models and judges have their servers and keys apart."""

    # The servers are this user's and not the project's, so that no merged file can suggest where pictures should go.
    preference: str
    find_key: Callable[[str], str | None]
    save_key: Callable[[str, str], object]


class ServerFields(QObject):
    changed = Signal()

    def __init__(self, session: Session, purpose: Purpose) -> None:
        super().__init__()
        self._session, self._purpose = session, purpose
        self._address = _editable("Server", "Such as http://localhost:11434/v1, for Ollama")
        self._model = _editable("Model", "As the server names it")
        self._key, self._keep = Field("Key", "If it needs one that is not yet saved"), QCheckBox("Save in the keyring")
        self._key.setEchoMode(QLineEdit.EchoMode.Password)
        self._keep.setToolTip("For this address only. A key never enters the project.")
        self._address.addItems(list(self._saved()))
        self._address.currentTextChanged.connect(self._follow_address)
        self._model.currentTextChanged.connect(self.changed)
        self._follow_address()
        self.rows: list[tuple[str, QWidget]] = [
            ("Server", self._address),
            ("Key", boxed(row((self._key, 1), self._keep))),
            ("Model", boxed(row((self._model, 1), button("List its models", self._list_models)))),
        ]

    @property
    def address(self) -> str:
        return self._address.currentText().strip()

    @property
    def model(self) -> str:
        return self._model.currentText().strip()

    @property
    def key(self) -> str:
        return self._key.text().strip()

    def choose(self, address: str, model: str) -> None:
        self._address.setCurrentText(address)
        self._model.setCurrentText(model)

    def save(self) -> None:
        address = clean_address(self.address)
        if self.key and self._keep.isChecked():
            self._purpose.save_key(address, self.key)
        servers = {address: self.model} | {other: model for other, model in self._saved().items() if other != address}
        preferences.remember(self._purpose.preference, "\n".join(map(" ".join, list(servers.items())[:_SERVERS_KEPT])))

    def _follow_address(self) -> None:
        self._key.clear()  # it was meant for the address before
        if saved := self._saved().get(self.address):
            self._model.clear()
            self._model.setCurrentText(saved)
        self.changed.emit()

    def _list_models(self) -> None:
        address, key, before = self.address, self.key, self.model
        find_key = self._purpose.find_key
        names = self._session.run_job("Listing the models", lambda _: list_models(address, key or find_key(address)))
        self._model.clear()
        self._model.addItems(names)
        if before in names:
            self._model.setCurrentText(before)
        self._model.setFocus()
        if len(names) > 1:
            self._model.showPopup()

    def _saved(self) -> dict[str, str]:
        """Returns each server's last model, the latest first."""
        lines = preferences.text(self._purpose.preference).splitlines()
        return {address: model for address, _, model in (line.partition(" ") for line in lines)}


def _editable(name: str, hint: str) -> QComboBox:
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, minimumContentsLength=20)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    if field := box.lineEdit():
        field.setPlaceholderText(hint)
    return box
