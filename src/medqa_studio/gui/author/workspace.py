"""Author: a draft, from its first letter to a saved item."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.errors import Cancelled, StudioError
from medqa_studio.domain.items import TEST, Content, Item, Kind
from medqa_studio.domain.text import shortened
from medqa_studio.domain.views import View
from medqa_studio.gui.actions import bind
from medqa_studio.gui.author.balance import Balance
from medqa_studio.gui.author.form import ItemForm
from medqa_studio.gui.author.history import HistoryDialog
from medqa_studio.gui.author.picture_side import PictureSide, work_on
from medqa_studio.gui.author.siblings import Siblings
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.generate.panel import AnnotationPanel
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import KeyButton, action_button, icon_button
from medqa_studio.gui.widgets.dialogs import confirm
from medqa_studio.gui.widgets.layout import STRETCH, beside, boxed, column, row, scrolling
from medqa_studio.gui.widgets.text import Line, Text
from medqa_studio.gui.workspace import Workspace
from medqa_studio.workflows.blinding import images_of
from medqa_studio.workflows.image_search import ImageFilter


class AuthorWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "author")
        self._start: Draft | None = None  # as the form was before any typing
        self._item: Item | None = None  # being edited
        self._back_to = ""
        self._is_packet = self.workflows.addressee is not None  # whose reader edits only the item on screen
        self.form = ItemForm(session)
        self.pictures = PictureSide(session, self.form.typing_field, self._take_along)
        self.viewer = self.pictures.viewer
        self.title, self._place = Line(role="heading"), Line(role="small")
        self.advice, self._siblings = Text(role="note", tone="warn", wrap=True), Siblings(self.workflows)
        self.balance = Balance(session)
        self._pause = after_a_pause(self, 350, self._keep_and_advise)
        handlers: dict[str, Callable[[], object]] = {
            "save": self._save,
            "save-and-go": partial(self._save, 1),
            "previous": partial(self._step, -1),
            "next": partial(self._step, 1),
            "paraphrase": self._paraphrase,
            "history": self._history,
            "cancel": self._cancel,
        }
        self._actions = {name: bind(self.form, f"author.{name}", handler) for name, handler in handlers.items()}
        for way, count in (("previous", -1), ("next", 1)):
            bind(self.viewer, f"go.{way}", partial(self._step, count))
        self._lay_out()
        for changed in (self.form.edited, self.viewer.views_changed):
            changed.connect(self._pause.start)
        self.form.edited.connect(self.viewer.controls.pause)
        self.form.submitted.connect(self._actions["save"].trigger)
        self.pictures.rearranged.connect(guarded(self._follow_pictures))
        self._siblings.chosen.connect(lambda item_id: guarded(partial(self.edit, item_id))())

    def _lay_out(self) -> None:
        act = self._actions
        icons = [icon_button(act[name]) for name in ("previous", "next")]
        top = row((column(self.title, self._place, gap=0), 1), *([] if self._is_packet else icons), gap=2)
        self._editing_buttons = boxed(
            row(action_button(act["history"]), action_button(act["paraphrase"]), STRETCH, KeyButton(act["cancel"]))
        )
        rest = STRETCH if self._is_packet else (self._siblings, 1)
        known = [] if self._is_packet else [AnnotationPanel(self.session, self.viewer, authoring=True)]
        middle = scrolling(column(self.form, self.advice, *known, self.balance, rest, gap=6))
        self._go_on = KeyButton(act["save-and-go"])
        panel = column(
            top,
            (middle, 1),
            self._editing_buttons,
            KeyButton(act["save"], "accent"),
            self._go_on,
            gap=6,
            margins=(18, 12),
        )
        self.set_content(beside(self.pictures, boxed(panel, "panel"), "author", 33))

    def refresh(self) -> None:
        # What was being typed stays, unless its image or its item has left the project.
        draft = self._draft if self._start else self.workflows.authoring.kept_draft()
        if draft and self._start and draft.item and draft == self._start:
            item = self.workflows.library.find_item(draft.item)
            draft = Draft.of(item) if item else self._blank(draft.content.views)
        if draft and all(self.workflows.library.is_present(view.image) for view in draft.content.views):
            self._load(draft, self._start if self._has_typing else None, self._back_to)
        elif images := self._images():
            if self.may_show_unasked(images[0]):
                self._load(self._blank((View.default(self.workflows.library.image(images[0])),)))
        else:
            self._start = None
            step = "Import a folder…", partial(self.session.trigger, "import.folder")
            self.show_empty("There is no image to ask about", "Bring in DICOM, NIfTI, PNG or JPEG files first.", step)

    def leave(self) -> None:
        if self._pause.isActive():
            self._keep_and_advise()

    def edit(self, item_id: str, then_back_to: str = "") -> None:
        if self._start is None:
            self.refresh()
        if not (self._item and self._item.id == item_id and self._has_typing):
            item = self.workflows.library.item(item_id)
            self._confirm_unblinding(item)
            self._confirm_discard()
            self._load(Draft.of(item))
        self._back_to = then_back_to
        self.form.setFocus()

    def settle_edits(self, item_id: str, then_back_to: str) -> None:
        self.edit(item_id, then_back_to)
        self._history()
        self._cancel()

    def write_about(self, image_id: str) -> None:
        if self._start is None:
            self.refresh()
        self._confirm_discard()
        self._load(self._blank((View.default(self.workflows.library.image(image_id)),)))

    @property
    def _draft(self) -> Draft:
        return self.form.draft(self.pictures.views)

    @property
    def _has_typing(self) -> bool:
        if self._start is None:
            return False
        draft = self._draft
        if draft.item:
            return draft != self._start
        content = draft.content
        typed = content.question, content.answer, content.options, content.history, content.source_of_truth
        return any(typed) or any(map(work_on, content.views))

    def _images(self) -> list[str]:
        """Returns them in the Library's order: by patient, exam and series."""
        return self.session.read(partial(self.workflows.library.find_images, ImageFilter()))

    def _blank(self, views: tuple[View, ...]) -> Draft:
        # The next question is likely to be in the same split.
        last = self._draft if self._start and not self._item else None
        return Draft(Content("", "", Kind.OPEN, views), split=last.split if last else TEST)

    def _load(self, draft: Draft, start: Draft | None = None, back_to: str = "") -> None:
        item = self.workflows.library.find_item(draft.item) if draft.item else None
        if draft.item and item is None:
            draft = replace(draft, item="", revision="")
        if item:
            self.workflows.blinding.note_shown((), reference_of=item)
        self._item, self._back_to = item, back_to
        self.show_content()
        self.form.load(draft)
        self.pictures.load(draft.content.views, follows=not (item or draft.original))
        self._start = start or (Draft.of(item) if item else draft)
        self.title.setText(f"Item {item.number}" if item else "New paraphrase" if draft.original else "New question")
        self._editing_buttons.setVisible(bool(item or draft.original))
        self._go_on.setVisible(not (item or draft.original))
        self._actions["history"].setEnabled(item is not None)
        self._actions["paraphrase"].setEnabled(item is not None and not self._is_packet)
        self._actions["cancel"].setEnabled(bool(item or draft.original))
        self._actions["save-and-go"].setEnabled(item is None)
        self._show_image(draft.content.views[0].image)
        self.balance.count(draft.split)
        self._keep_and_advise()
        self.form.setFocus()

    def _show_image(self, image_id: str) -> None:
        image, is_unread = self.workflows.library.image(image_id), self.workflows.blinding.hidden([image_id]).references
        self._place.setText(_about_editing(self._item) if self._item else image.label if is_unread else image.title)
        if not self._is_packet:
            self._siblings.show_for(image_id)

    def _follow_pictures(self) -> None:
        self._show_image(self.pictures.views[0].image)
        self._pause.start()

    def _keep_and_advise(self) -> None:
        self._pause.stop()
        if self._start:
            self.advice.say("\n".join(self.workflows.authoring.advice(self._draft)))
            if self._draft.split != self.balance.split:
                self.balance.count(self._draft.split)
            if self._has_typing:
                self.workflows.authoring.keep_draft(self._draft)
            elif self.workflows.authoring.kept_draft():
                self.workflows.authoring.discard_draft()

    def _confirm_unblinding(self, item: Item) -> None:
        if self.workflows.blinding.hidden(images_of([item])).covers(item):
            text = "The study is blind, and you have yet to read this in Verify. Once you edit it, you no longer can."
            if not confirm(self, "See the picture and the reference?", text, "Edit it"):
                raise Cancelled

    def _confirm_discard(self) -> None:
        if self._has_typing:
            question = shortened(self._draft.content.question, 200)
            text = f"{f'“{question}”' if question else 'The question or its picture'} has changes that are not saved."
            if not confirm(self, "Discard what you typed?" if question else "Discard your work?", text, "Discard it"):
                raise Cancelled

    def _save(self, then_step: int = 0) -> None:
        draft = self._draft
        if then_step and not self._has_typing:
            self._step(then_step)
            return
        if not draft.content.answer and draft.content.question and not draft.item:
            raise StudioError("Tick the right option first." if draft.content.options else "The answer is empty.")
        self.form.details.check()
        self.pictures.check(is_new=not draft.item)
        is_zoomed = self.viewer.zoomed_in
        item = self.workflows.authoring.save(draft)
        self.session.said.emit(f"Saved item {item.number}{', with the whole picture' if is_zoomed else ''}.")
        self._finish(draft.content.views)
        if then_step:
            self._step(then_step)

    def _cancel(self) -> None:
        self._confirm_discard()
        self._finish(self._draft.content.views)

    def _finish(self, views: tuple[View, ...]) -> None:
        # A mark or caption that was left on the picture could give the next question's answer away.
        back_to, view = self._back_to, views[0]
        self._load(self._blank((View(view.image, view.slice, view.volume, view.plane, view.window, masks=view.masks),)))
        if back_to:
            self.session.go(back_to)

    def _step(self, count: int) -> None:
        if self._is_packet:
            return
        draft, images = self._draft, self._images()
        place = images.index(draft.content.views[0].image) + count
        if not 0 <= place < len(images):
            self.session.said.emit(f"That is the {'last' if count > 0 else 'first'} image.")
            return
        self._take_along((View.default(self.workflows.library.image(images[place])),))
        self.session.said.emit(f"Image {place + 1:,} of {len(images):,}.")

    def _take_along(self, views: tuple[View, ...]) -> None:
        # What was typed for a new question goes along to the other image.
        draft = self._draft
        if draft.item or draft.original:
            self._confirm_discard()
            draft = self._blank(views)
        else:
            self.pictures.confirm_replacing(draft.content.views)
        self._load(replace(draft, content=replace(draft.content, views=views)))

    def _paraphrase(self) -> None:
        if item := self._item:
            self._confirm_discard()
            self._load(replace(Draft.of(item), item="", revision="", before=None, original=item.original or item.id))
            self.form.question.selectAll()

    def _history(self) -> None:
        if self._item and HistoryDialog(self, self.session, self._item).ask():
            self.session.said.emit(f"Restored an earlier revision of item {self._item.number}.")
            self._load(Draft.of(self.workflows.library.item(self._item.id)), back_to=self._back_to)


def _about_editing(item: Item) -> str:
    return "Its reference was ruled wrong." if item.reference_in_doubt else "A changed item must be verified again."
