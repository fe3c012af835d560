"""The steps that are open in a study, in the order that wastes the least work."""

from collections.abc import Iterator
from functools import cached_property

from medqa_studio.domain.abandoning import stop_if_abandoned
from medqa_studio.domain.stages import Stage, Step
from medqa_studio.domain.text import counted, shortened
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries import overview
from medqa_studio.store.queries.annotations import has_annotations
from medqa_studio.workflows.blinding import Blinding
from medqa_studio.workflows.overview.local_notes import packets_out, verdicts_due
from medqa_studio.workflows.reviewing import Reviewing

_MOST_ANSWERS_TO_GRADE = 20_000  # more would keep the processor busy for seconds, only for a hint
_IMAGES_AT_ONCE = 200


class OpenSteps:
    """A step is worked out only when it is asked for, so the dear ones cost nothing while an earlier one is open."""

    def __init__(self, store: Store, reader: str) -> None:
        self._store, self._file, self._reader = store, store.file, reader
        self._reviewing, self._settings = Reviewing(store, reader), store.items.settings()
        self.images, self.counts = overview.count_images(store.file), overview.count_items(store.file)

    @cached_property
    def release(self) -> str:
        return overview.current_release(self._file)

    @cached_property
    def _own_queue(self) -> int:
        return self._reviewing.counts().waiting if self.counts.waiting else 0

    def __iter__(self) -> Iterator[Step]:
        """At least one is neither optional nor aside."""
        if not self.images:
            yield Step(Stage.IMPORT, "There are no images yet", "Import a folder…")
            return
        yield from self._text()
        yield from self._questions()
        if self.counts.items > self.counts.rejected:
            yield from self._verdicts()
            # Variants and disputes may be about what a blind reader has yet to read.
            if not (self._settings.blind and self._own_queue):
                yield from self._variants()
                yield from self._answers()
            yield self._release()

    def _text(self) -> Iterator[Step]:
        # First, because a mask voids the verdicts on its image.
        if unscanned := overview.count_never_scanned(self._file):
            says = f"Scan {counted(unscanned, 'image')} for burned-in names and dates"
            yield Step(Stage.SCAN, says, "Scan now", is_optional=True)
        ids, flagged = self._store.images.ids(), set[str]()
        for start in range(0, len(ids), _IMAGES_AT_ONCE):
            stop_if_abandoned()
            images = self._store.images.load(ids[start : start + _IMAGES_AT_ONCE])
            flagged.update(image.id for image in images.values() if image.may_carry_text)
        if flagged and (flagged := flagged - Blinding(self._store, self._reader).hidden(flagged).images):
            says = f"{counted(len(flagged), 'image')} may carry burned-in text"
            yield Step(Stage.CLEAR, says, "Mask or clear…", is_optional=True)

    def _questions(self) -> Iterator[Step]:
        has_some, has_labels = self.counts.items > self.counts.rejected, has_annotations(self._file)
        generates = has_labels and not overview.has_any(self._file, Topic.GENERATED)
        if generates:
            yield Step(Stage.GENERATE, "The labels can be turned into questions", "Generate…", is_aside=has_some)
        if not has_some:
            says = "Every question was rejected" if self.counts.items else "The images need questions"
            yield Step(Stage.WRITE, says, "Write questions", is_aside=generates)
            if not has_labels:
                yield Step(Stage.LABEL, "A label sheet gives questions too", "Import one…", is_aside=True)
        if drafts := self.counts.drafts:
            says = f"No answer yet to {counted(drafts, 'question')}"
            yield Step(Stage.ANSWER, says, "Write the first", is_optional=True, item=overview.first_draft(self._file))

    def _verdicts(self) -> Iterator[Step]:
        away = self._waiting_for_packets() if self.counts.waiting else []
        # Where one verdict settles an item, the lead would only repeat the work of whoever has it in a packet.
        is_shared = self._settings.readers > 1
        yield from [] if is_shared else away
        if self._own_queue:
            yield Step(Stage.VERIFY, f"{counted(self._own_queue, 'item')} to verify", "Verify")
        yield from away if is_shared else []
        if self.counts.waiting:
            others = self.counts.waiting - self._own_queue
            says = f"{counted(others, 'item')} for another reader" if others else "Another reader can verify them"
            yield Step(Stage.SEND, says, "Make a packet…", is_optional=True, is_aside=bool(away) or not others)
        if conflicts := self._reviewing.conflicts():
            yield Step(Stage.SETTLE, f"{counted(len(conflicts), 'item')} in conflict", "Settle", is_optional=True)

    def _variants(self) -> Iterator[Step]:
        if not overview.has_any(self._file, Topic.PLAN):
            return
        if own := self._reviewing.items_with_unjudged_variants():
            says = f"Variants to review for {counted(len(own), 'item')}"
            yield Step(Stage.JUDGE, says, "Review", is_optional=True)
        elif others := self._store.variants.items_awaiting("", self._settings.readers):
            says = f"Variants of {counted(len(others), 'item')} for another reader"
            yield from self._waiting_for_packets() or [Step(Stage.SEND, says, "Make a packet…", is_optional=True)]

    def _answers(self) -> Iterator[Step]:
        answers = overview.count_answers(self._file, _MOST_ANSWERS_TO_GRADE)
        if not answers:
            # A test set needs no model, so what is ready is released first.
            is_ready = bool(self.counts.verified_for_test and not self.release)
            yield Step(Stage.ASK, "No model has answered yet", "Ask a model…", is_optional=True, is_aside=is_ready)
            yield Step(Stage.IMPORT_RUN, "A harness’s answers serve too", "Import them…", is_aside=True)
        elif answers == _MOST_ANSWERS_TO_GRADE:
            yield Step(Stage.RULE, "Models have answered; there may be disputes", "Adjudicate", is_optional=True)
        elif disputes := self._count_disputes():
            yield from self._waiting_for_packets()
            yield Step(Stage.RULE, f"{counted(disputes, 'dispute')} to rule on", "Adjudicate", is_optional=True)

    def _release(self) -> Step:
        if self.release:
            return Step(Stage.REPORT, f"Released as {self.release}", "See the report")
        if ready := self.counts.verified_for_test:
            return Step(Stage.EXPORT, f"{counted(ready, 'verified item')} ready for the release check", "Export")
        return Step(Stage.SPLIT, "The test split has no verified item", "Go to Release")

    def _waiting_for_packets(self) -> list[Step]:
        silent, due = packets_out(self._file), verdicts_due(self._file) if self.counts.waiting else {}
        readers = [*silent, *(f"{reader} ({count:,} to go)" for reader, count in due.items() if reader not in silent)]
        says = f"{counted(len(readers), 'packet')} out, with {shortened(', '.join(readers), 60)}"
        return [Step(Stage.MERGE, says, "Merge returned work…", is_optional=True)] if readers else []

    def _count_disputes(self) -> int:
        from medqa_studio.workflows.runs.graded_answers import load_graded_answers

        graded = load_graded_answers(self._store, lambda *_: stop_if_abandoned())
        return sum(case.needs_person for case in graded.cases.values())
