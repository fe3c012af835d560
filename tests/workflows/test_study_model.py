"""Every kind of decision at random, in copies and packets, with the manual's promises as invariants."""

from contextlib import suppress
from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule, run_state_machine_as_test

from medqa_studio import Project, StudioError
from medqa_studio.domain.errors import DecidedElsewhere
from medqa_studio.domain.images import Region
from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.reviews import Verdict
from medqa_studio.domain.runs import RulingVerdict
from medqa_studio.project import workflows_of
from medqa_studio.workflows.backups.recovery import recover

from support.copies import edit, judge_variants, picture_of, query
from support.machines import TwoCopies
from support.projects import ROWS, add_run, items_of, make_project, write_table

PICK, READER = st.integers(0, 11), st.sampled_from(["ann", "bea"])
VERDICT = st.sampled_from([Verdict.ACCEPT, Verdict.REJECT])
REFERENCE = -1  # in place of a level
IMPORTED_OVER_WINDOW = """
    SELECT 1 FROM standing s JOIN decisions d USING (subject, topic, scope)
    WHERE topic = 'review' AND json_extract(s.value, '$.imported')
        AND d.value IS NOT NULL AND json_extract(d.value, '$.imported') IS NULL AND d.action NOT IN undone
"""


@dataclass
class File:
    project: Project
    addressee: str = ""
    seen: set = field(default_factory=set)  # reader, image or item, and level
    masked: set = field(default_factory=set)
    backup: tuple = ()  # with what had been seen by then


class Study(TwoCopies):
    def __init__(self):
        super().__init__()
        rows = [{"id": str(number), **row} for number, row in enumerate([ROWS[0], ROWS[1], ROWS[1], ROWS[2]])]
        first = make_project(self.folder, rows)
        workflows_of(first).study.configure({"readers": 2, "self-verify": True, "blind": True})
        workflows_of(first).degrading.plan(ItemFilter(), ["gaussian_blur"])
        add_run(first, "m", ["no", "right", "right", "an angiogram"], ["correct"] * 4)
        self.start(first, File)

    def at(self, place, reader, which=0):
        file = self.files[place % len(self.files)]
        workflows = workflows_of(file.project, file.addressee or reader)
        items = items_of(workflows)
        return file, workflows, items[which % len(items)]

    def show(self, file, workflows, item, level=0, reference=True):
        image = item.content.views[0].image
        workflows.blinding.note_shown([image], level, item if reference else None)
        file.seen |= {(workflows.reader, image, level), *[(workflows.reader, item.id, REFERENCE)] * reference}

    @rule(place=PICK, reader=READER, which=PICK, times=st.integers(1, 4))
    def read_blind(self, place, reader, which, times):
        file, workflows, wanted = self.at(place, reader, which)
        for _ in range(times):
            if read := workflows.blinding.next_read(workflows.library.item(wanted.id)):
                item, level = read
                spoilers = {(item.id, REFERENCE), *((item.content.views[0].image, each) for each in range(level))}
                assert not {(workflows.reader, *spoiler) for spoiler in spoilers} & file.seen
                self.show(file, workflows, item, level, reference=False)
                answered = workflows.reviewing.answer_blind(item, "yes", level)
                blind = workflows.blinding.truly_blind_answers([answered])[item.id]
                assert (workflows.reader, level) in {(answer.reader, answer.level) for answer in blind}

    @rule(place=PICK, reader=READER, which=PICK, verdict=VERDICT)
    def review(self, place, reader, which, verdict):
        file, workflows, item = self.at(place, reader, which)
        self.show(file, workflows, item)
        workflows.reviewing.review(item, verdict)

    @rule(place=st.integers(0, 1), reader=READER, verdict=VERDICT)
    def import_reviews(self, place, reader, verdict):
        _, workflows, _ = self.at(place, "lead")
        rows = [{"item": item.id, "reader": reader, "verdict": verdict} for item in items_of(workflows)[::2]]
        workflows.verdict_tables.import_reviews(write_table(self.folder / "reviews.csv", rows))

    @rule(place=st.integers(0, 1), verdict=VERDICT)
    def break_ties(self, place, verdict):
        _, workflows, _ = self.at(place, "lead")
        for item in items_of(workflows):
            if item.status == "conflict" and not item.edits_conflict:
                workflows.reviewing.break_tie(item, verdict)
                assert workflows.library.item(item.id).status == {"accept": "verified", "reject": "rejected"}[verdict]

    @rule(place=PICK, reader=READER, which=PICK, verdict=st.sampled_from(RulingVerdict), accepts=st.booleans())
    def give_a_ruling(self, place, reader, which, verdict, accepts):
        file, workflows, _ = self.at(place, reader)
        cases, stale = (list(workflows.adjudicating.graded_answers().cases.values()) for _ in range(2))
        if not cases:
            return
        case = cases[which % len(cases)]
        self.show(file, workflows, case.item)
        ruling = workflows.adjudicating.rule(case, verdict, accepts and not case.item.content.has_one_right_answer)
        if verdict is RulingVerdict.REFERENCE_WRONG:
            assert all(item.reference_in_doubt for item in items_of(workflows) if item.content == case.item.content)
        elif ruling != case.ruling:
            with pytest.raises(DecidedElsewhere):
                workflows_of(file.project, "carl").adjudicating.rule(stale[which % len(cases)], RulingVerdict.PARTIAL)

    @rule(place=PICK, reader=READER, which=PICK)
    def judge_variants(self, place, reader, which):
        file, workflows, item = self.at(place, reader, which)
        self.show(file, workflows, item)
        judge_variants(workflows, item)

    @rule(place=st.integers(0, 1), sigma=st.sampled_from([0.5, 0.7]))
    def change_levels(self, place, sigma):
        degrading = self.at(place, "lead")[1].degrading
        usual = degrading.recipe("gaussian_blur", 2, 0, "ct").parameters
        degrading.set_levels("gaussian_blur", {1: {name: value * sigma for name, value in usual.items()}})

    @rule(place=PICK, reader=READER, which=PICK)
    def edit(self, place, reader, which):
        file, workflows, item = self.at(place, reader, which)
        self.show(file, workflows, item)
        edit(workflows, item, question=f"Question {next(self.numbers)}?")

    @rule(place=PICK, reader=READER)
    def undo(self, place, reader):
        with suppress(StudioError):
            self.at(place, reader)[1].history.undo()

    @rule(place=st.integers(0, 1), which=PICK)
    def mask(self, place, which):
        file, workflows, item = self.at(place, "lead", which)
        workflows.privacy.mask(image := item.content.views[0].image, [Region(0, 0, 30, 30)], clears=True)
        file.masked.add(image)

    @rule(place=st.integers(0, 1))
    def back_up_or_lose_and_restore(self, place):
        file = self.copies[place]
        if not file.backup:
            file.backup = workflows_of(file.project).backups.keep(), set(file.seen)
        elif file.backup[0]:
            file.project.close()
            file.project.path.unlink()
            recover(file.project.path, file.backup[0], [self.folder / "input"])
            file.project, file.seen, file.backup = Project(file.project.path), file.backup[1], ()

    @rule(place=st.integers(0, 1), reader=READER)
    def cut(self, place, reader):
        source = self.copies[place]
        if len(self.files) < 5 and not workflows_of(source.project).packets.estimate(reader).is_empty:
            workflows_of(source.project).packets.cut(path := self.new_path(), reader)
            self.files.append(File(Project(path), reader, set(source.seen), set(source.masked)))

    @rule(target_place=st.integers(0, 1), place=PICK, sent_back=st.booleans())
    def merge(self, target_place, place, sent_back):
        target, (source, workflows, _) = self.copies[target_place], self.at(place, "ann")
        if source.addressee and sent_back:
            workflows.packets.send_back(path := self.new_path())
        summary = workflows_of(target.project).merging.merge(
            [path if source.addressee and sent_back else workflows.path]
        )
        assert not any(note.startswith("Left out") for note in summary.notes)
        if not source.addressee:
            target.seen |= source.seen
            target.masked |= source.masked

    @invariant()
    def the_right_decision_stands(self):
        for file in self.files:
            assert not query(file.project.path, IMPORTED_OVER_WINDOW)
            for case in workflows_of(file.project).adjudicating.graded_answers().cases.values():
                if case.ruling and case.ruled_outcome != "correct" and not file.masked:
                    assert case.text not in case.item.accepted or case.item.revision.parent

    @invariant()
    def nothing_is_stranded(self):
        for file in self.copies:
            workflows = workflows_of(file.project, "a new reader")
            items, to_judge = items_of(workflows), workflows.reviewing.items_with_unjudged_variants()
            unsettled = [item for item in items if item.status in ("unverified", "conflict")]
            assert len(unsettled) == workflows.reviewing.counts().waiting + len(workflows.reviewing.conflicts())
            for item in items:
                assert item.status == "rejected" or item.id in to_judge or workflows.degrading.plans(item)[0].is_kept

    @invariant()
    def what_was_masked_stays_masked(self):
        for file in self.files:
            for item in items_of(workflows := workflows_of(file.project)):
                if item.content.views[0].image in file.masked:
                    assert len(set(picture_of(workflows, item)[:30, :30].flat)) == 1


@pytest.mark.parametrize("studies", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_the_promises_hold(studies):
    run_state_machine_as_test(Study, settings=settings(max_examples=studies, stateful_step_count=40))
