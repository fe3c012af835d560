"""A recent project on the start page. It is described on a thread of its own, for which nothing ever waits."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from medqa_studio.domain.abandoning import abandoned_if
from medqa_studio.domain.stages import Standpoint, Step
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.widgets.buttons import Card, button
from medqa_studio.gui.widgets.layout import row
from medqa_studio.gui.widgets.text import plain_tooltip

_LOOK_EVERY = 100  # milliseconds


class RecentProject(QWidget):
    def __init__(self, path: Path, reader: str, resume: Callable[[Path, Step | None], object]) -> None:
        super().__init__()
        self._path = path
        self._step: Step | None = None
        self._card = Card(path.stem, [str(path.parent), ""], lambda: resume(path, None))
        self._take = button("Next step", lambda: resume(path, self._step))
        self._take.hide()
        self._card.parts.addWidget(self._take)
        self._card.setToolTip(plain_tooltip(str(path)))
        self.setLayout(row(self._card))
        self._found, self._left = Future[Standpoint | None](), threading.Event()
        # A daemon, since a share that is out of reach must not keep the program from ending.
        self._thread = threading.Thread(target=_describe, args=(path, reader, self._found, self._left), daemon=True)
        self._looking = after_a_pause(self, _LOOK_EVERY, self._look)
        self._looking.start()

    @property
    def is_reading(self) -> bool:
        return self._looking.isActive()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._left.set()
            self._looking.stop()

    def _look(self) -> None:
        if self._thread.ident is None:
            self._thread.start()
        if not self._found.done():
            self._looking.start()
        elif error := self._found.exception():
            # Any other fault is explained when the project is opened.
            self.setHidden(isinstance(error, FileNotFoundError))
        elif found := self._found.result():
            self._step = found.next
            self._card.describe(f"{found.summary} · {self._path.parent}", f"Next: {found.next.says}")
            self._take.setText(found.next.verb)
            self._take.show()


def _describe(path: Path, reader: str, found: Future[Standpoint | None], left: threading.Event) -> None:
    try:
        from medqa_studio.workflows.overview import peek_at

        with abandoned_if(left.is_set):
            found.set_result(peek_at(path, reader))
    except Exception as error:
        found.set_exception(error)
