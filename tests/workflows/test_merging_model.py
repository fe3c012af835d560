"""Edits, reviews, undo, redo, packets and merges at random, against a model in which a file is a set of events."""

from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule

from medqa_studio import Project, StudioError
from medqa_studio.domain.reviews import Verdict
from medqa_studio.project import workflows_of

from support.copies import edit
from support.machines import TwoCopies
from support.projects import ROWS, items_of, make_project

READERS = ("ann", "bea")
PICK = st.integers(0, 11)


@dataclass(frozen=True, eq=False)
class Event:
    reader: str
    register: tuple = ()  # an item, for an edit; for a review, also the answer that was judged and the reader
    value: str = ""
    after: frozenset = frozenset()  # all that stood, or had stood, in the register
    undoes: "Event | None" = None


@dataclass
class File:
    project: Project
    events: set = field(default_factory=set)
    addressee: str = ""
    made_here: set = field(default_factory=set)
    done: dict = field(default_factory=lambda: {reader: [] for reader in READERS})
    undone: dict = field(default_factory=lambda: {reader: [] for reader in READERS})

    def undos_of(self, event):
        return [other for other in self.events if other.undoes is event and self.holds(other)]

    def holds(self, event):
        return not self.undos_of(event)

    def heads(self, register):
        holding = {event for event in self.events if event.register == register and self.holds(event)}
        return holding - {earlier for event in holding for earlier in event.after}

    def values(self, register):
        return {event.value for event in self.heads(register)}

    def add(self, event):
        self.events.add(event)
        self.made_here.add(event)

    def decide(self, reader, register, value):
        heads = self.heads(register)
        self.add(event := Event(reader, register, value, frozenset(heads).union(*(head.after for head in heads))))
        self.done[reader].append(event)
        self.undone[reader].clear()


class Study(TwoCopies):
    def __init__(self):
        super().__init__()
        first = make_project(self.folder, ROWS[1:3])
        workflows_of(first).study.configure({"readers": 2, "self-verify": True})
        self.imported = {item.id: item.content.answer for item in items_of(workflows_of(first))}
        self.start(first, File)

    def at(self, place, reader):
        file = self.files[place % len(self.files)]
        reader = file.addressee or reader
        return file, reader, workflows_of(file.project, reader)

    @rule(place=PICK, reader=st.sampled_from(READERS), which=PICK)
    def edit(self, place, reader, which):
        file, reader, workflows = self.at(place, reader)
        items, answer = items_of(workflows), f"answer {next(self.numbers)}"
        item = edit(workflows, items[which % len(items)], answer=answer)
        file.decide(reader, (item.id,), answer)

    @rule(place=PICK, reader=st.sampled_from(READERS), which=PICK, verdict=st.sampled_from(["accept", "reject"]))
    def review(self, place, reader, which, verdict):
        file, reader, workflows = self.at(place, reader)
        items, comment = items_of(workflows), str(next(self.numbers))
        item = items[which % len(items)]
        workflows.reviewing.review(item, Verdict(verdict), comment=comment)
        file.decide(reader, (item.id, item.content.answer, reader), f"{verdict} {comment}")

    @rule(place=PICK, reader=st.sampled_from(READERS))
    def undo(self, place, reader):
        file, reader, workflows = self.at(place, reader)
        last = next((event for event in reversed(file.done[reader]) if file.holds(event)), None)
        try:
            assert (workflows.history.undo() is None) == (last is None)
        except StudioError:
            item, *_ = last.register
            built = [e for e in file.events if last in e.after or e.register[:2] == (item, last.value)]
            assert any(map(file.holds, built))
            return
        if last:
            file.add(Event(reader, undoes=last))
            file.undone[reader].append(last)

    @rule(place=PICK, reader=st.sampled_from(READERS))
    def redo(self, place, reader):
        file, reader, workflows = self.at(place, reader)
        last = file.undone[reader][-1] if file.undone[reader] else None
        redos = [Event(reader, undoes=undo) for undo in file.undos_of(last)] if last else []
        try:
            assert (workflows.history.redo() is None) == (last is None)
        except StudioError:
            assert len(File(file.project, {*file.events, *redos}).values(last.register)) > 1
            return
        for event in redos:
            file.add(event)
        del file.undone[reader][-1:]

    @rule(place=PICK, reader=st.sampled_from(READERS))
    def cut(self, place, reader):
        source = self.copies[place % 2]
        workflows = workflows_of(source.project)
        waiting = {item.id for item in items_of(workflows) if item.awaits(reader)}
        if waiting and len(self.files) < 5:
            workflows.packets.cut(path := self.new_path(), reader)
            edits = {event for item in waiting for event in source.heads((item,))}
            self.files.append(packet := File(Project(path), edits, reader))
            assert set(workflows_of(packet.project).library.item_ids()) == waiting

    @rule(target_place=PICK, place=PICK, sent_back=st.booleans())
    def merge(self, target_place, place, sent_back):
        target, (source, _, workflows) = self.copies[target_place % 2], self.at(place, "ann")
        path = workflows.path
        if source.addressee:
            # Until the edits that it was cut with arrive, a packet's own edit looks like their rival.
            for copy in self.copies if not source.events - source.made_here <= target.events else ():
                self.merge_file(target, copy, copy.project.path)
            if sent_back:
                workflows.packets.send_back(path := self.new_path())
        self.merge_file(target, source, path)

    @staticmethod
    def merge_file(target, source, path):
        workflows_of(target.project).merging.merge([path])
        target.events |= source.made_here if source.addressee else source.events

    @invariant()
    def every_file_shows_what_the_model_does(self):
        for file in self.files:
            for item in items_of(workflows_of(file.project)):
                answers = file.values((item.id,)) or {self.imported[item.id]}
                assert (item.content.answer in answers, item.edits_conflict) == (True, len(answers) > 1)
                for reader in READERS:
                    given, review = file.values((item.id, item.content.answer, reader)), item.review_by(reader)
                    assert f"{review.verdict} {review.comment}" in given if review else not given


TestStudy = Study.TestCase
TestStudy.settings = settings(max_examples=12, stateful_step_count=40)


TestStudy = pytest.mark.slow(TestStudy)
