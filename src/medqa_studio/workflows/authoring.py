"""Writing and editing items."""

from collections import Counter
from dataclasses import dataclass, replace

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.advice import advise
from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.identity import new_id
from medqa_studio.domain.items import AcceptedAnswer, Cause, Content, Item, ItemFilter, Revision, split_name
from medqa_studio.domain.reviews import Review
from medqa_studio.domain.tags import Tag
from medqa_studio.domain.text import answer_key, fold
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries.balance import balance_of
from medqa_studio.store.tables.items import Origin
from medqa_studio.workflows.base import Workflow

AUTHORED = "authored"
_NEIGHBOURS_COMPARED = 200


@dataclass(frozen=True)
class HistoryEntry:
    revision: Revision
    reader: str
    time: str
    reviews: tuple[Review, ...]


class Authoring(Workflow):
    def save(self, draft: Draft) -> Item:
        """Writes the form's draft, which is then no longer kept."""
        with self._store.file.transaction():
            item = self.write(draft)
            self.discard_draft()
        return item

    def write(self, draft: Draft) -> Item:
        """Writes only what was changed. Changed content is a new revision, to be verified again."""
        draft.content.check()
        with self._act(ActionKind.EDIT) as action:
            if draft.item:
                item = self._store.items.get(draft.item)
                item_id, before = item.id, draft.before or Draft.of(item)
                if self._unmasked(draft.content) not in map(self._unmasked, (item.content, before.content)):
                    self._refuse_if_edited_since(item, draft.revision)
                    self._revise(action, item_id, draft.content, Cause.EDITED, item.revision.id)
                action.summary = f"edit item {item.number}"
            else:
                item_id, before = new_id(), Draft(draft.content)
                action.summary = f"write item {self._store.items.add_origin(Origin(item_id, AUTHORED))}"
                self._revise(action, item_id, draft.content, Cause.WRITTEN, "")
            for tag in set(before.tags).symmetric_difference(draft.tags):
                action.decide(Topic.TAG, item_id, tag in draft.tags or None, str(tag))
            if draft.split != before.split:
                action.decide(Topic.SPLIT, item_id, split_name(draft.split) or None)
            if draft.original != before.original:
                action.decide(Topic.PARAPHRASE, item_id, draft.original or None)
            self._decide_accepted(action, item_id, before, draft)
            action.focus = item_id
        return self._store.items.get(item_id)

    def restore(self, shown: Item, revision: Revision) -> Item:
        """Makes an earlier revision current. Its words stay their author's, who still may not verify them."""
        with self._act(ActionKind.EDIT, f"restore item {shown.number}", shown.id) as action:
            item = self._still_as_shown(shown)
            self._revise(action, item.id, revision.content, Cause.RESTORED, item.revision.id, revision.author)
        return self._store.items.get(shown.id)

    def history(self, item_id: str) -> list[HistoryEntry]:
        items = self._store.items
        return [
            HistoryEntry(revision, reader, time, items.reviews(item_id, revision.id))
            for revision, reader, time in items.history(item_id)
        ]

    def advice(self, draft: Draft) -> list[str]:
        if not draft.content.views:
            return []
        ids = self._store.index.find(ItemFilter(image=draft.content.views[0].image), _NEIGHBOURS_COMPARED)
        group = {draft.item, draft.original} - {""}
        others = [item for item in self._store.items.load(ids) if not group & {item.id, item.original}]
        images = self._store.images.load({view.image for view in draft.content.views}).values()
        risks = sorted({image.text_risk for image in images if image.may_carry_text})
        flags = [f"May carry burned-in text: {risk}. Mask or clear it before its items are verified." for risk in risks]
        return [*flags, *advise(draft.content, others)]

    def balance(self, split: str) -> tuple[int, int, Counter[Tag]]:
        """Returns how many of a split's answers are yes and no, and its items by category."""
        answers, categories = balance_of(self._store.file, split)
        return answers["yes"], answers["no"], categories

    def earlier_answers(self, typed: str) -> list[str]:
        return self._store.items.answers_starting(typed, limit=8) if typed.strip() else []

    def kept_draft(self) -> Draft | None:
        data = self._store.drafts.get(self._reader)
        return Draft.from_json(data) if data else None

    def keep_draft(self, draft: Draft) -> None:
        self._store.drafts.keep(self._reader, draft)

    def discard_draft(self) -> None:
        self._store.drafts.discard(self._reader)

    def _revise(
        self, action: PendingAction, item_id: str, content: Content, cause: Cause, parent: str, author: str = ""
    ) -> None:
        views = []
        for view in content.views:
            if not self._store.decisions.value(Topic.IMAGE, view.image):
                raise StudioError("One of this item's images is no longer in the project.")
            views.append(replace(view, masks=self._store.images.get(view.image).masks))
        masked = replace(content, views=tuple(views))
        self._make_current(action, Revision(item_id, masked, cause, parent, author or self._reader))

    @staticmethod
    def _decide_accepted(action: PendingAction, item_id: str, before: Draft, draft: Draft) -> None:
        reference = draft.content.answer
        # Those of another reference have lapsed by themselves.
        had = before.accepted if fold(before.content.answer) == fold(reference) else ()
        changes: dict[str, AcceptedAnswer | None] = {answer_key(old): None for old in had if old not in draft.accepted}
        changes |= {answer_key(new): AcceptedAnswer(new, reference) for new in draft.accepted if new not in had}
        for key, value in changes.items():
            action.decide(Topic.ACCEPTED, item_id, value, key)

    def _refuse_if_edited_since(self, item: Item, began_from: str) -> None:
        start = self._store.items.revisions([began_from]).get(began_from)
        if start is None or self._unmasked(start.content) != self._unmasked(item.content):
            raise StudioError(f"Item {item.number} was edited elsewhere since you opened it. Open it again to see how.")

    @staticmethod
    def _unmasked(content: Content) -> Content:
        return replace(content, views=tuple(replace(view, masks="") for view in content.views))
