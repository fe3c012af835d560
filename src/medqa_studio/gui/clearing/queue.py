"""The queue of flagged images: first the stamps that many share, then each image that is still flagged."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.found_text import FoundBox, stamps_among
from medqa_studio.domain.images import Header, Image, Region
from medqa_studio.domain.text import counted
from medqa_studio.gui.actions import HeldKey, bind
from medqa_studio.gui.clearing.pages import ImagePage, StampPage
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import KeyButton, icon_button
from medqa_studio.gui.widgets.dialogs import Dialog, confirm
from medqa_studio.gui.widgets.layout import row
from medqa_studio.gui.widgets.text import Line, Text

_FOR_GOOD = "Masking blanks the boxes in every frame. Neither it nor anything done before it can then be undone."

_MUCH_OF_THE_MIDDLE = 0.2  # the scan can read a spine as a column of digits


class ClearingQueue(Dialog):
    """Each decision is saved as its key is pressed. A step is a stamp's boxes, or an image's id."""

    def __init__(self, session: Session, images: Sequence[Image]) -> None:
        self._session, self._workflows = session, session.workflows
        self._ids = [image.id for image in images]
        self._flagged = set(self._ids)
        found = session.read(partial(self._workflows.scanning.found, self._ids))
        boxes, headers = [box for held in found.values() for box in held], {image.id: image.header for image in images}
        self._stamps = session.read(partial(stamps_among, boxes, headers))
        self._place = 0  # among the stamps, then the images
        self._is_shown = False
        self._undoable: list[tuple[int, list[FoundBox], int]] = []  # the place, its stamp if any, and the action
        self.has_masked = False
        self._held_key: HeldKey | None = None
        self._reading = session.background()
        self.image_page, self.stamp_page = ImagePage(session, self._reading), StampPage(session, self._reading)
        self._pages = QStackedWidget()
        self._pages.addWidget(QWidget())  # for while a page is being made
        self._title, self._left = Line(role="strong"), Text(role="muted")
        self._answers, self._voided = (Text(role="note", tone="warn", wrap=True) for _ in range(2))
        self._mask = bind(self._pages, "text.mask", self._mask_step)
        self._clear = bind(self._pages, "text.clear", self._clear_step)
        ways = [bind(self._pages, f"go.{way}", partial(self._step, n)) for way, n in (("previous", -1), ("next", 1))]
        bind(self._pages, "undo", self._undo)
        for page in (self.image_page, self.stamp_page):
            self._pages.addWidget(page)
            page.warned.connect(self._answers.say)
        self.image_page.editor.changed.connect(self._enable)
        self.stamp_page.changed.connect(self._enable)
        top = row((self._title, 1), self._left, *map(icon_button, ways))
        keys = KeyButton(self._mask, "accent"), KeyButton(self._clear)
        super().__init__(
            session.window, "Burned-in text", top, (self._pages, 1), self._answers, self._voided, extra=keys
        )
        self.cancel_button.setDefault(False)
        self.sized(120, 76)
        self.finished.connect(self._reading.drop)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._held_key = self._held_key or HeldKey(self.windowHandle())
        super().showEvent(event)

    @property
    def left(self) -> int:
        return len(self._flagged)

    @property
    def _stamp(self) -> list[FoundBox]:
        return self._stamps[self._place] if self._place < len(self._stamps) else []

    @property
    def _image(self) -> str:
        return self._ids[self._place - len(self._stamps)]

    def _is_open(self, place: int) -> bool:
        count = len(self._stamps)
        return bool(self._stamps[place]) if place < count else self._ids[place - count] in self._flagged

    def _step(self, count: int) -> None:
        total = len(self._stamps) + len(self._ids)
        places = ((self._place + count * n) % total for n in range(1, total + 1))
        if (place := next(filter(self._is_open, places), None)) is None:
            self.accept()
        else:
            self._place = place
            self._show()

    def _show(self) -> None:
        # Until the page is whole, no key may decide on it.
        self._is_shown = False
        self._enable()
        self._answers.say("")
        self._pages.setCurrentIndex(0)
        if stamp := self._stamp:
            images = {box.image for box in stamp}
            self.stamp_page.open(stamp)
            self._title.setText(f"Text in the same place on {counted(len(images), 'image')}")
        else:
            image, images = self._workflows.library.image(self._image), {self._image}
            self.image_page.open(image, self._workflows.scanning.found(images)[image.id])
            self._title.setText(f"{image.label}: {image.text_risk}")
        page = self.stamp_page if stamp else self.image_page
        self._pages.setCurrentWidget(page)
        page.setFocus()
        stamps = sum(map(bool, self._stamps))
        self._left.setText(f"{counted(stamps, 'stamp')} and " * bool(stamps) + f"{counted(self.left, 'image')} left")
        voided = self._session.read(partial(self._workflows.scanning.verdicts_voided, images))
        self._voided.say(f"A mask would void the verdicts on {counted(voided, 'item')}." if voided else "")
        self._is_shown = True
        self._enable()
        self.repaint()
        if self.isVisible():  # a dialog of progress that only flashed may have kept the keyboard
            self.activateWindow()

    def _enable(self) -> None:
        count = len(self.stamp_page.ticked if self._stamp else self.image_page.editor.boxes) if self._is_shown else 0
        self._mask.setText(f"Mask {counted(count, 'box', 'boxes')}")
        self._mask.setEnabled(count > 0)
        self._clear.setText(f"Clear {count:,}: they identify nobody" if self._stamp else "Clear: it identifies nobody")
        self._clear.setEnabled(count > 0 if self._stamp else self._is_shown)

    def _mask_step(self) -> None:
        regions: dict[str, list[Region]] = defaultdict(list)
        if self._stamp:
            for box in self.stamp_page.ticked:
                regions[box.image].append(box.region)
        else:
            regions[self._image] = self.image_page.editor.boxes
        self._confirm_masking(regions)
        self._session.run_job("Masking", partial(self._workflows.privacy.mask_all, regions, not self._stamp))
        self.has_masked = True
        self._undoable.clear()
        self._session.pictures.forget()
        self._go_on()

    def _confirm_masking(self, regions: Mapping[str, Sequence[Region]]) -> None:
        """Asks the first time, when many images are masked at once, and when anatomy may be lost."""
        images = self._session.read(partial(self._workflows.library.images, list(regions)))
        share = max(_share_of_middle(box, images[image].header) for image in regions for box in regions[image])
        is_large = share >= _MUCH_OF_THE_MIDDLE
        if self.has_masked and len(regions) == 1 and not is_large:
            return
        large = f"One box hides {share:.0%} of the middle of the picture: is it text, or anatomy? " if is_large else ""
        later = "" if self._stamp or self.has_masked else " From now on, one key masks an image."
        text = f"{large}{_FOR_GOOD} {self._voided.text()}".strip() + later
        if not confirm(self, f"Mask {counted(len(regions), 'image')} permanently?", text, "Mask"):
            raise Cancelled

    def _clear_step(self) -> None:
        if self._stamp:
            self._workflows.scanning.dismiss(self.stamp_page.ticked)
        else:
            self._workflows.privacy.clear([self._image])
        if action := self._workflows.history.undoable():
            self._undoable.append((self._place, self._stamp, action.number))
        self._go_on()

    def _undo(self) -> None:
        """Takes back what was cleared in this queue, and nothing else."""
        action = self._workflows.history.undoable()
        if self._undoable and action and action.number == self._undoable[-1][2]:
            self._workflows.history.undo()
            self._place, stamp, _ = self._undoable.pop()
            if stamp:
                self._stamps[self._place] = stamp
            self._recount()
            self._show()

    def _go_on(self) -> None:
        self._recount()
        if self._stamp:
            self._stamps[self._place] = []
        self._step(1)

    def _recount(self) -> None:
        """Reads again which of this step's images are flagged, and drops their settled boxes from the stamps."""
        ids = list({box.image for box in self._stamp}) or [self._image]
        images = self._session.read(partial(self._workflows.library.images, ids))
        self._flagged = self._flagged.difference(ids) | {id_ for id_, image in images.items() if image.may_carry_text}
        if not self._stamp:
            self._stamps = [[box for box in stamp if box.image in self._flagged] for stamp in self._stamps]


def _share_of_middle(box: Region, header: Header) -> float:
    """The middle is half as wide and half as high as the picture."""
    across = min(box.right / header.columns, 0.75) - max(box.left / header.columns, 0.25)
    down = min(box.bottom / header.rows, 0.75) - max(box.top / header.rows, 0.25)
    return 4 * max(across, 0) * max(down, 0)
