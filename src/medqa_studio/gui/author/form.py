"""The fields of an item. Return leads from the question to the answer, and then saves."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QCompleter, QMenu, QWidget

from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.items import SPLITS, Content, Kind
from medqa_studio.domain.tags import Facet, Tag, TaxonomyEntry, taxonomy
from medqa_studio.domain.views import View
from medqa_studio.gui.actions import bind
from medqa_studio.gui.author.details import Details
from medqa_studio.gui.author.options import Options
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em
from medqa_studio.gui.viewer.typing_keeper import is_text_field
from medqa_studio.gui.widgets.buttons import Segments, action_button
from medqa_studio.gui.widgets.inputs import Choice, Field, Paragraphs
from medqa_studio.gui.widgets.layout import STRETCH, column, row
from medqa_studio.gui.widgets.tag_picker import ask_tags
from medqa_studio.gui.widgets.text import Line, caption, set_look

_KINDS = list(Kind)
_BLANK = "…"


class ItemForm(QWidget):
    edited = Signal()
    submitted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._workflows = session, session.workflows
        self._splits, self._completions = session.background(), session.background()
        self._loaded = Draft(Content("", "", Kind.OPEN, ()))
        self._tags: list[Tag] = []
        self._kind_was_chosen = self._was_choice = False
        self.kind = Segments([kind.capitalize() for kind in _KINDS])
        self.question = Paragraphs("Question", "Ask about this picture", return_submits=True)
        self.question.setFixedHeight(em(5.2))
        self.answer, self.options = Field("Answer", "The reference answer; Return saves"), Options()
        self.details = Details()
        self._suggestions = QStringListModel(self)
        completer = QCompleter(self._suggestions, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.answer.setCompleter(completer)
        self._pickers = {facet: Choice(facet.capitalize(), letters=7) for facet in (Facet.CATEGORY, Facet.CAPABILITY)}
        self.split = Choice("Split", letters=5)
        self._other_tags = Line(role="small")
        self._starters = action_button(bind(self, "author.starters", self._offer_starters))
        more_tags = action_button(bind(self, "author.tags", self._pick_tags))
        self._more_fields = action_button(self.details.more)
        self.addAction(self.details.more)
        for quiet in (self._starters, more_tags, self._more_fields):
            set_look(quiet, "segment")
        self._lay_out(more_tags)
        self._connect()

    def _lay_out(self, more_tags: QWidget) -> None:
        category, capability = self._pickers.values()
        self.setLayout(
            column(
                row(caption("Question"), STRETCH, self._starters),
                self.question,
                row(caption("Answer"), STRETCH, self.kind),
                self.answer,
                self.options,
                self.details,
                4,
                row((category, 4), (capability, 4), (self.split, 3), gap=5),
                row((self._other_tags, 1), self._more_fields, more_tags, gap=2),
                gap=4,
            )
        )
        order = [
            self.question,
            *self.kind.buttons,
            self.answer,
            *self.options.fields,
            *self.details.fields,
            category,
            capability,
            self.split,
            self._more_fields,
            more_tags,
        ]
        for before, after in pairwise(order):
            QWidget.setTabOrder(before, after)
        self.setFocusProxy(self.question)

    def _connect(self) -> None:
        self.question.textChanged.connect(self.edited)
        self.question.submitted.connect(lambda: (self.options if self._kind is Kind.CHOICE else self.answer).setFocus())
        self.answer.textEdited.connect(self._suggest)
        self.answer.textChanged.connect(self._answer_changed)
        self.answer.returnPressed.connect(self._submit_answer)
        for part in (self.options, self.details):
            part.edited.connect(self.edited)
            part.submitted.connect(self.submitted)
        self.kind.chosen.connect(self._kind_chosen)
        self.split.activated.connect(self.edited)
        for facet, picker in self._pickers.items():
            picker.activated.connect(partial(self._tag_chosen, facet))

    def load(self, draft: Draft) -> None:
        content = draft.content
        self.blockSignals(True)
        self._stop_suggesting()
        self._loaded, self._tags = draft, list(draft.tags)
        self._kind_was_chosen = content.kind is not Kind.of(content.answer, content.options)
        self.question.setPlainText(content.question)
        self.question.moveCursor(QTextCursor.MoveOperation.End)
        self.answer.setText("" if content.options else content.answer)
        self.options.load(content.options, content.answer)
        self.kind.choose(_KINDS.index(content.kind))
        self._was_choice = content.kind is Kind.CHOICE
        self.details.load(draft)
        self._offer_splits(SPLITS)
        self.split.choose(draft.split)
        self._splits.drop()
        self._splits.ask(self._workflows.library.splits, self._offer_splits)
        self._show_kind()
        self._show_tags()
        self.blockSignals(False)

    def draft(self, views: tuple[View, ...]) -> Draft:
        # Text that was not touched stays exactly as it was loaded, stray spaces and all.
        before = self._loaded.content
        texts = before.question, before.answer, *before.options, before.history, before.source_of_truth
        untouched = {_as_a_field_holds(text): text for text in texts}

        def tidy(typed: str) -> str:
            return untouched.get(_as_a_field_holds(typed), typed.strip())

        is_choice = self._kind is Kind.CHOICE
        answer = self.options.answer if is_choice else self.answer.text()
        options = tuple(map(tidy, self.options.options)) if is_choice else ()
        details = tidy(self.details.history.text()), self.details.tolerance_value, tidy(self.details.truth.text())
        content = Content(tidy(self.question.text()), tidy(answer), self._kind, views, options, *details)
        tags, split = tuple(sorted(self._tags)), self.split.value or ""
        return replace(self._loaded, content=content, tags=tags, split=split, accepted=self.details.accepted_answers)

    def typing_field(self) -> QWidget:
        """Returns the field that was last typed in."""
        last = self.focusWidget()
        return last if last and is_text_field(last) else self.question

    @property
    def _kind(self) -> Kind:
        return _KINDS[self.kind.current]

    def _offer_splits(self, splits: Sequence[str]) -> None:
        self.split.offer((name or "No split", name) for name in dict.fromkeys([*splits, self._loaded.split, ""]))

    def _kind_chosen(self) -> None:
        # Whoever leaves Choice has not chosen between the other two: the answer does that.
        self._kind_was_chosen, self._was_choice = not self._was_choice, self._kind is Kind.CHOICE
        self._show_kind()
        if self.answer.text():
            self._answer_changed()
        self.edited.emit()

    def _show_kind(self) -> None:
        self.answer.setVisible(self._kind is not Kind.CHOICE)
        self.options.setVisible(self._kind is Kind.CHOICE)
        self.details.follow(self._loaded.content.answer if self._was_choice else self.answer.text(), self._kind)

    def _answer_changed(self) -> None:
        if not self._kind_was_chosen and self._kind is not Kind.CHOICE:
            self.kind.choose(_KINDS.index(Kind.of(self.answer.text(), ())))
        self.details.follow(self.answer.text(), self._kind)
        self.edited.emit()

    def _suggest(self, typed: str) -> None:
        def offer(answers: list[str]) -> None:
            self._suggestions.setStringList([answer for answer in answers if answer != typed])
            if self._suggestions.rowCount() and self.answer.hasFocus():
                self.answer.completer().complete()

        self._completions.drop()
        self._completions.ask(partial(self._workflows.authoring.earlier_answers, typed), offer)

    def _stop_suggesting(self) -> None:
        # A list that stayed open would hand the next question's first letter to the answer.
        self._completions.drop()
        self._suggestions.setStringList([])
        if popup := self.answer.completer().popup():
            popup.hide()

    def _submit_answer(self) -> None:
        self._stop_suggesting()
        self.submitted.emit()

    def _tag_chosen(self, facet: Facet, *_: object) -> None:
        # A picker stands for the first tag of its kind.
        shown = next((tag for tag in self._tags if tag.facet is facet), None)
        chosen = self._pickers[facet].value
        self._set_tags([*([chosen] if chosen else []), *(tag for tag in self._tags if tag not in (shown, chosen))])

    def _pick_tags(self) -> None:
        add, remove = ask_tags(self, "Tags", self._session.read(self._workflows.library.tags_in_use), self._tags)
        self._set_tags([tag for tag in (*self._tags, *add) if tag not in remove])

    def _set_tags(self, tags: list[Tag]) -> None:
        self._tags = list(dict.fromkeys(tags))
        self._show_tags()
        self.edited.emit()

    def _show_tags(self) -> None:
        for facet, picker in self._pickers.items():
            offered = [tag for tag in dict.fromkeys([*taxonomy(), *self._tags]) if tag.facet is facet]
            picker.offer([(f"No {facet}", None), *((tag.label, tag) for tag in offered)])
            picker.choose(next((tag for tag in self._tags if tag.facet is facet), None))
        picked = [picker.value for picker in self._pickers.values()]
        self._other_tags.setText(", ".join(tag.label for tag in self._tags if tag not in picked))

    def _offer_starters(self) -> None:
        menu = QMenu(self)
        for term in (term for term in taxonomy().values() if term.starters):
            group = menu.addMenu(term.label)
            for starter in term.starters:
                group.addAction(starter).triggered.connect(partial(self._start_with, term, starter))
        menu.setActiveAction(menu.actions()[0])
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self._starters.mapToGlobal(self._starters.rect().bottomLeft()))

    def _start_with(self, term: TaxonomyEntry, starter: str, *_: object) -> None:
        self._pickers[Facet.CATEGORY].choose(term.tag)
        self._tag_chosen(Facet.CATEGORY)
        self.question.selectAll()
        self.question.insertPlainText(starter)
        self.question.setFocus()
        # The blank is left selected, to be typed over.
        if not (blank := self.question.document().find(_BLANK)).isNull():
            self.question.setTextCursor(blank)


def _as_a_field_holds(text: str) -> str:
    # Fields change the way that lines end.
    return "\n".join(text.splitlines())
