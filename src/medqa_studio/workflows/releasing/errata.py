"""What a release corrects or withdraws, against the last release and against the publishers' files.

Earlier text is quoted only if it is known to have been published, and a reason is a code, never a reader's own words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from medqa_studio.domain.identifier_patterns import suspects_in
from medqa_studio.domain.items import Cause, Content, Item, Revision
from medqa_studio.domain.releases import Release, ReleaseRow
from medqa_studio.domain.reviews import RejectReason, Review, Status, Verdict
from medqa_studio.domain.text import fold
from medqa_studio.formats.exports.errata import WITHDRAWN, Errata, Erratum
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.releasing.selection import Selection
from medqa_studio.workflows.sources import Sources

_NO_REASON, _PICTURE = "not-given", "picture"


def find_errata(store: Store, sources: Sources, selection: Selection, last: Release | None) -> list[Errata]:
    """Returns one list for the last release and one for each publisher, leaving out those that are empty."""
    finder = _Finder(store, sources, selection)
    found = [Errata(f"release {last.name}", list(finder.since(last)))] if last else []
    found += [Errata(f"{label}, as published", lines) for label, lines in finder.against_publishers().items()]
    return [errata for errata in found if errata.lines]


class _Finder:
    def __init__(self, store: Store, sources: Sources, selection: Selection) -> None:
        self._store, self._selection = store, selection
        self._sources = {source.id: source for source in sources.in_use()}
        self._leaving = {item.id: item for item in selection.leaving}

    def since(self, last: Release) -> Iterator[Erratum]:
        was = last.contents.items
        for item in self._selection.leaving:
            if item.id in was and item.revision.parent and not self._has_checksum(item, item.revision, was[item.id]):
                lineage = self._lineage(item)
                released = (n for n, each in enumerate(lineage) if self._has_checksum(item, each, was[item.id]))
                if (place := next(released, None)) is not None:
                    yield from self._corrections(item, lineage[place:])
                elif len({each.content for each in lineage}) > 1:
                    # Its tags have changed too, so nothing proves which of its wordings went out.
                    yield Erratum(item.id, self._public_id(item), "text or tags", None, None, self._why(item, lineage))
        gone = sorted(was.keys() - self._leaving.keys())
        present = {item.id: item for item in self._store.items.load(gone)}
        for item_id in gone:
            if item_id in present:
                item = present[item_id]
                lineage = self._lineage(item)
                released_as = next((each for each in lineage if self._has_checksum(item, each, was[item_id])), None)
                yield self._withdrawal(item, released_as, lineage)
            else:
                yield Erratum(item_id, None, WITHDRAWN, None, None, ["removed"])

    def against_publishers(self) -> dict[str, list[Erratum]]:
        found: dict[str, list[Erratum]] = {}
        rejected = self._selection.held_back.get(Status.REJECTED, [])
        for item in sorted([*self._selection.leaving, *rejected], key=lambda item: item.number):
            source, is_leaving = self._sources[item.source], item.id in self._leaving
            if source.citation and (item.revision.parent or not is_leaving):
                lineage = self._lineage(item)
                if lineage[0].cause is Cause.IMPORTED:
                    lines = (
                        self._corrections(item, lineage)
                        if is_leaving
                        else [self._withdrawal(item, lineage[0], lineage)]
                    )
                    found.setdefault(source.label, []).extend(lines)
        return found

    def _corrections(self, item: Item, lineage: Sequence[Revision]) -> Iterator[Erratum]:
        before, after, why = _texts(lineage[0].content), _texts(item.content), self._why(item, lineage)
        for part, text in after.items():
            if before[part] != text:
                yield Erratum(item.id, self._public_id(item), part, self._quotable(item, before[part]), text, why)
        if lineage[0].content.stills != item.content.stills:
            yield Erratum(item.id, self._public_id(item), _PICTURE, "", "", why)

    def _withdrawal(self, item: Item, published: Revision | None, lineage: Sequence[Revision]) -> Erratum:
        if item.split != self._selection.split:
            why = ["moved-out-of-split"]
        elif item.status is Status.REJECTED:
            why = self._why(item, lineage[-1:])
        else:
            why = [item.status.value, *([RejectReason.REFERENCE_WRONG.value] if item.reference_in_doubt else [])]
        said = self._quotable(item, f"{published.content.question} → {published.content.answer}") if published else None
        return Erratum(item.id, self._public_id(item), WITHDRAWN, said, None, why)

    def _why(self, item: Item, lineage: Sequence[Revision]) -> list[str]:
        causes = {Cause.DOUBTED: RejectReason.REFERENCE_WRONG.value, Cause.MASKED: "masked"}
        codes = {causes[each.cause] for each in lineage[1:] or lineage if each.cause in causes}
        reasons = {review.reason for review in self._rejections(item, lineage)}
        return sorted(codes | {code.value for code in RejectReason if code in reasons}) or [_NO_REASON]

    def _quotable(self, item: Item, text: str) -> str | None:
        # Having been published is no reason to publish an identifier again.
        is_reported = any(review.reports_identifier for review in self._rejections(item, ()))
        return None if is_reported or any(suspects_in(text)) else text

    def _rejections(self, item: Item, lineage: Sequence[Revision]) -> Iterator[Review]:
        """Yields the rejections of these revisions; of every revision if none is given."""
        revisions = tuple(each.id for each in lineage) or ""
        for decided in self._store.decisions.about([item.id]).get(item.id, []):
            is_verdict = decided.topic in (Topic.REVIEW, Topic.TIE_BREAK) and decided.scope.startswith(revisions)
            if is_verdict and decided.value["verdict"] == Verdict.REJECT:
                yield Review("", Verdict.REJECT, decided.value.get("reason", ""))

    def _lineage(self, item: Item) -> list[Revision]:
        """Returns the revisions that led to the present one, the first one first."""
        lineage = [item.revision]
        while parent := self._store.items.revisions([lineage[0].parent]).get(lineage[0].parent):
            lineage.insert(0, parent)
        return lineage

    def _has_checksum(self, item: Item, revision: Revision, checksum: str) -> bool:
        """Whether the revision is the one in a release, which keeps only a checksum of each row."""
        then = tuple(
            decided.value["answer"]
            for decided in self._store.decisions.about([item.id]).get(item.id, [])
            if decided.topic == Topic.ACCEPTED and fold(decided.value["reference"]) == fold(revision.content.answer)
        )
        split = self._selection.split
        versions = (replace(item, revision=revision, accepted=each, split=split) for each in {(), then, item.accepted})
        return any(ReleaseRow.of(each, self._public_id(item)).checksum == checksum for each in versions)

    def _public_id(self, item: Item) -> str | None:
        return self._sources[item.source].public_id(item)


def _texts(content: Content) -> dict[str, str]:
    return {
        "question": content.question,
        "answer": content.answer,
        "options": "; ".join(content.options),
        "history": content.history,
        "captions": "; ".join(filter(None, (view.caption for view in content.views))),
        "tolerance": "" if content.tolerance is None else f"{content.tolerance:g}",
    }
