"""The panel beside the list: the chosen item or image, and what can be done with the selection."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from medqa_studio.domain.images import Image
from medqa_studio.domain.items import Cause, Item
from medqa_studio.domain.tags import Facet
from medqa_studio.domain.text import counted
from medqa_studio.domain.views import View
from medqa_studio.gui.generate.panel import AnnotationPanel
from medqa_studio.gui.item_card import ItemCard
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.viewer import Viewer
from medqa_studio.gui.widgets.buttons import action_button, menu_button
from medqa_studio.gui.widgets.layout import STRETCH, boxed, column, scrolling
from medqa_studio.gui.widgets.text import Text, set_look

# Two rows leave a laptop's screen room for the item. The rest are under More.
_FOR_ITEMS = ("edit", "tag", "move", "write", "plan", "degrade", "modality", "mask", "remove", "purge")
_FOR_IMAGES = ("write", "generate", "modality", "scan", "mask", "degrade", "clear", "purge")
_ACROSS, _BUTTONS = 3, 5


class Details(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.viewer, self._card = Viewer(session), ItemCard(session, "strong")
        self._title, self._facts = Text(role="strong", wrap=True), Text(role="muted", wrap=True)
        self._warning, self.remark = (Text(role="note", tone="warn", wrap=True) for _ in range(2))
        self.remark.hide()
        self._item_buttons, self._image_buttons = (_buttons(actions, names) for names in (_FOR_ITEMS, _FOR_IMAGES))
        self._image_buttons.hide()
        known = AnnotationPanel(session, self.viewer)
        words = scrolling(column(self._card, self._title, self.remark, self._warning, self._facts, known, STRETCH))
        lower = column((words, 1), self._item_buttons, self._image_buttons, margins=(14, 10))
        self.setLayout(column((self.viewer, 1), (lower, 1), gap=0))
        set_look(self, "panel")

    def show_entry(self, entry: Item | Image | None, lists_images: bool, keep_picture: bool) -> None:
        self._item_buttons.setVisible(not lists_images)
        self._image_buttons.setVisible(lists_images)
        self._card.setVisible(isinstance(entry, Item))
        self._title.say(entry.title if isinstance(entry, Image) else "")
        views = entry.content.views if isinstance(entry, Item) else (View.default(entry),) if entry else ()
        images = {view.image for view in views}
        hidden = self._session.workflows.blinding.hidden(images)
        self.viewer.canvas.placeholder = "Hidden until you read it in Verify" if entry else "Nothing is selected"
        if isinstance(entry, Item):
            self._card.show_item(entry, with_reference=entry.id not in hidden.references)
            self._facts.say("\n".join(_facts_of(entry, self._session.workflows.reader) + self._exams_of(images)))
        else:
            self._facts.say("\n".join(_facts_of_image(entry)) if entry else "")
        if hidden.images & images or not keep_picture:
            self.viewer.show_views(() if hidden.images & images else views, follows=not isinstance(entry, Item))
        image = self.viewer.state.own.image if self.viewer.state else None
        risk = image.text_risk if image else ""
        self._warning.say(
            risk and f"⚠ May carry burned-in text: {risk}. Look at every frame, then mask it or mark it as clear."
        )

    def _exams_of(self, images: set[str]) -> list[str]:
        return sorted(
            {image.exam_title for image in self._session.workflows.library.images(list(images)).values()} - {""}
        )


def _buttons(actions: Mapping[str, QAction], names: tuple[str, ...]) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(5)
    more = menu_button("More", [actions[name] for name in names[_BUTTONS:]])
    for position, each in enumerate([*(action_button(actions[name]) for name in names[:_BUTTONS]), more]):
        grid.addWidget(each, *divmod(position, _ACROSS))
    return boxed(grid)


def _facts_of_image(image: Image) -> list[str]:
    return [f"{image.summary} · {counted(image.item_count, 'question')}", *[image.label] * bool(image.description)]


def _facts_of(item: Item, reader: str) -> list[str]:
    own_tags = ", ".join(tag.label for tag in item.tags if tag.facet in (Facet.OWN, Facet.SUB_TASK))
    reviews = [] if item.awaits(reader) else [f"{review.reader} {review.summary}" for review in item.reviews]
    tie_break = [f"Tie-break: {item.tie_break.reader} {item.tie_break.summary}"] if item.tie_break else []
    author, did = item.revision.author, "Written" if item.revision.cause is Cause.WRITTEN else "Last edited"
    source = "Generated" if item.generated else f"From {item.source} {item.source_id or ''}"
    origin = f"{did} by {author}" if author else source
    return [*reviews, *tie_break, *([f"Tags: {own_tags}"] if own_tags else []), f"{origin.strip()} · {item.image}"]
