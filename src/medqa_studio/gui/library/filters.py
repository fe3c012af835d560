"""The search box and the filters, each choice with its count."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.domain.text import shortened
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import Choice, Field
from medqa_studio.gui.widgets.layout import row
from medqa_studio.gui.widgets.text import without_mnemonics
from medqa_studio.workflows.image_search import FilterCounts, ImageFilter

_UNASKED = "unasked"  # among the statuses, for images
_HINTS = ("Search questions, answers and labels, or #12", "Search series, or patient 12")


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._ids: tuple[str, ...] | None = None
        self.search = Field("Search")
        self.search.setClearButtonEnabled(True)
        self.status, self.split, self.tag, self.modality, self.word = self._choices = [
            Choice(name, letters=9) for name in ("Status", "Split", "Category or tag", "Modality", "Series")
        ]
        self._only = button("", self.reset)
        self._only.setToolTip("Show everything again")
        self._only.hide()
        self.setLayout(row(self._only, (self.search, 3), *((choice, 1) for choice in self._choices), gap=6))
        self._of_images = self._has_words = False
        self.switch(of_images=False)
        self.search.textChanged.connect(self.changed)
        for choice in self._choices:
            choice.activated.connect(self.changed)

    @property
    def wanted(self) -> ItemFilter:
        text, status = self.search.text().strip(), None if self.status.value == _UNASKED else self.status.value
        return ItemFilter(text, status, self.split.value, self.tag.value, self.modality.value, ids=self._ids)

    @property
    def wanted_images(self) -> ImageFilter:
        return ImageFilter(self.wanted, self.word.value, self.status.value == _UNASKED)

    def switch(self, of_images: bool) -> None:
        """Offers what applies to images, or to items. The counts follow."""
        self._of_images = of_images
        self.search.setPlaceholderText(_HINTS[of_images])
        if not of_images:
            self.word.choose(None)
        self.show_counts(FilterCounts())

    def reset(self, ids: Sequence[str] | None = None, title: str = "") -> None:
        """Clears the filters. With `ids`, only those items are listed."""
        self._ids = None if ids is None else tuple(ids)
        self._only.setText(without_mnemonics(f"{shortened(title, 36)}  ×"))
        self._only.setVisible(ids is not None)
        self.search.blockSignals(True)
        self.search.clear()
        self.search.blockSignals(False)
        for choice in self._choices:
            choice.choose(None)
        self.changed.emit()

    def show_counts(self, counts: FilterCounts) -> None:
        splits = sorted({*counts.split, self.split.value} - {None})
        tags = sorted({*counts.tag, self.tag.value} - {None}, key=lambda tag: (list(Facet).index(tag.facet), tag.label))
        modalities = [each for each in Modality if each in counts.modality or each is self.modality.value]
        unasked = [("No questions yet", _UNASKED)] if self._of_images else []
        statuses = [*unasked, *((status.capitalize(), status) for status in Status)]
        words = sorted({*counts.word, self.word.value} - {None}, key=str.casefold)
        _offer(self.status, "Any status", statuses, {**counts.status, _UNASKED: counts.unasked})
        _offer(self.word, "Any series", ((word[0].upper() + word[1:], word) for word in words), counts.word)
        self._has_words |= bool(words)
        self.word.setVisible(self._of_images and self._has_words)
        _offer(self.split, "Any split", ((split or "No split", split) for split in splits), counts.split)
        _offer(self.tag, "Any category", ((_tag_name(tag), tag) for tag in tags), counts.tag)
        _offer(self.modality, "Any modality", ((each.label, each) for each in modalities), counts.modality)


def _offer(choice: Choice, anything: str, entries: Iterable[tuple[str, Any]], counts: Mapping[Any, int]) -> None:
    choice.offer([(anything, None), *((f"{label} ({counts.get(value, 0):,})", value) for label, value in entries)])


def _tag_name(tag: Tag) -> str:
    return shortened(tag.label if tag.facet is Facet.CATEGORY else f"{tag.facet.capitalize()}: {tag.label}", 60)
