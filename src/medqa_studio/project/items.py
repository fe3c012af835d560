"""Items: listing, writing, generating and reviewing them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.items import TEST, Content, ItemFilter, Kind, split_name
from medqa_studio.domain.tags import Facet, Tag, find_tag
from medqa_studio.domain.text import counted
from medqa_studio.project.arguments import AnyPath, Listed, Names, id_of, names_in, status_named
from medqa_studio.project.base import OpenProject, public, workflows_of
from medqa_studio.project.results import Data, import_result, with_message
from medqa_studio.project.watching import progress

if TYPE_CHECKING:
    from medqa_studio.workflows.naming import Naming

_SAME: Any = object()  # None would not do, as it takes a tolerance away


class ItemMethods(OpenProject):
    """Wherever an item is asked for, give its id, its publisher's id, or the dict that was listed.

    With the dict, the call is refused if the item has been edited since.
    """

    @public
    def items(self, split: str | None = None, status: str | None = None) -> list[Data]:
        """Lists the items."""
        wanted = ItemFilter(status=status_named(status), split=split and split_name(split))
        library = workflows_of(self).library
        return [item.as_json() for item in library.items(library.item_ids(wanted))]

    @public
    def add_item(
        self,
        image: Listed,
        question: str,
        answer: str,
        *,
        options: Sequence[str] = (),
        split: str = TEST,
        categories: Names = (),
        tags: Names = (),
        history: str = "",
        tolerance: float | None = None,
        slice: int | None = None,
        plane: str = "",
        window: str | Sequence[float] = "",
    ) -> Data:
        """Writes an item on one of the project's images, given by its id, label or dict. The reader is its author."""
        self._require_named_reader()
        if self._store.file.addressee:
            raise InputError(self.path, "a packet takes no new item; add it in the project")
        asked = window if isinstance(window, str) else ",".join(f"{number:f}" for number in window)
        view = self._naming().view(id_of(image), slice, plane, asked)
        content = _changed(Content("", "", Kind.OPEN, (view,)), question, answer, options, history, tolerance)
        draft = Draft(content, _retagged((), categories, tags), split)
        return workflows_of(self).authoring.write(draft).as_json()

    @public
    def edit_item(
        self,
        item: Listed,
        *,
        question: str = _SAME,
        answer: str = _SAME,
        options: Sequence[str] = _SAME,
        split: str = _SAME,
        categories: Names = _SAME,
        tags: Names = _SAME,
        history: str = _SAME,
        tolerance: float | None = _SAME,
    ) -> Data:
        """Changes what is given. Unless that is only the split, categories or tags, it must be verified again."""
        self._require_named_reader()
        found = self._naming().item(id_of(item))
        if _revision_of(item) not in ("", found.revision.id):
            raise StudioError(f"Item {found.number} was edited since it was listed. List it again.")
        draft = replace(
            Draft.of(found),
            content=_changed(found.content, question, answer, options, history, tolerance),
            tags=_retagged(found.tags, categories, tags),
            split=found.split if split is _SAME else split,
        )
        return workflows_of(self).authoring.write(draft).as_json()

    @public
    def review(self, item: Listed, verdict: str, *, reason: str = "", comment: str = "") -> Data:
        """Records the reader's `accept`, `reject` or `pass` as imported, since nothing shows what they saw."""
        self._require_named_reader()
        found, tables = self._naming().item(id_of(item)), workflows_of(self).verdict_tables
        return tables.review(found.id, _revision_of(item), verdict, reason, comment).as_json()

    @public
    def import_reviews(self, path: AnyPath, *, encoding: str = "") -> Data:
        """Records a table of item, reader and verdict."""
        return import_result(workflows_of(self).verdict_tables.import_reviews(Path(path), encoding))

    @public
    def generate(
        self, *, templates: Names = (), count: int = 500, seed: int = 0, split: str = "", withdraw: str | None = None
    ) -> Data:
        """Makes unverified items from findings and segmentations, or withdraws a template's unreviewed ones."""
        from medqa_studio.workflows.generating.planning import Wanted

        generating = workflows_of(self).generating
        if withdraw is not None:
            removed = generating.withdraw(withdraw)
            return with_message({"withdrawn": removed}, f"Withdrew {counted(removed, 'unreviewed item')}.")
        if count < 1:
            raise StudioError("count must be 1 or more.")
        return import_result(generating.generate(Wanted(names_in(templates), count, seed, split), progress()))

    @public
    def suspects(self) -> list[Data]:
        """Lists the items whose reference is in doubt, the most suspect first."""
        found = workflows_of(self).suspects.all(progress())
        return [{**suspect.as_json(), "number": suspect.item.number} for suspect in found]

    def _naming(self) -> "Naming":
        from medqa_studio.workflows.naming import Naming

        return Naming(self._store, self.reader)


def _revision_of(item: Listed) -> str:
    return "" if isinstance(item, str) else id_of(item, "revision")


def _changed(
    content: Content, question: str, answer: str, options: Sequence[str], history: str, tolerance: float | None
) -> Content:
    def text(given: str, old: str) -> str:
        # Giving back what was listed is no edit, even if a publisher left a space at its end.
        return old if given is _SAME or given == old else given.strip()

    is_same = options is _SAME or options == content.options
    new = replace(
        content,
        question=text(question, content.question),
        answer=text(answer, content.answer),
        options=content.options if is_same else tuple(option.strip() for option in options),
        history=text(history, content.history),
        tolerance=content.tolerance if tolerance is _SAME else tolerance,
    )
    if not is_same and ("" in new.options or len(set(new.options)) < len(new.options)):
        raise StudioError("Each option needs a text of its own.")
    # A publisher may call an item closed whose answer is not yes or no.
    return new if is_same and new.answer == content.answer else replace(new, kind=Kind.of(new.answer, new.options))


def _retagged(old: Sequence[Tag], categories: Names, tags: Names) -> tuple[Tag, ...]:
    given = {facet: names for facet, names in ((Facet.CATEGORY, categories), (Facet.OWN, tags)) if names is not _SAME}
    new = {find_tag(facet, name) for facet, names in given.items() for name in names_in(names) if name.strip()}
    return tuple(sorted(new.union(tag for tag in old if tag.facet not in given)))
