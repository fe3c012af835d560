"""What a script writes and decides is its reader's own, and is never taken for work done in the window."""

import math
from dataclasses import replace

import nibabel
import numpy as np
import pytest

from medqa_studio import Project, StudioError
from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.reviews import Verdict
from medqa_studio.domain.runs import RulingVerdict
from medqa_studio.project import workflows_of

from support.projects import add_run, items_of


@pytest.fixture
def ann(project):
    with Project(project.path, "ann") as opened:
        yield opened


@pytest.fixture
def dispute(project):
    add_run(project, "m", ["yes", "left", "radiograph of some kind", "B"], ["incorrect", *["correct"] * 3])
    return project.disputes()[0]


def test_an_added_item_is_its_readers_and_another_must_verify_it(project, ann):
    item = project.add_item("b", " Which view? ", "PA", options=["PA", "AP"], categories="plane", tags=["mine"])
    assert item == project.items()[-1]
    assert (item["question"], item["kind"], item["image"], item["split"]) == ("Which view?", "choice", "b.png", "test")
    assert (item["categories"], item["tags"]) == (["plane"], ["mine"])
    with pytest.raises(StudioError, match="lead wrote this revision"):
        project.review(item, "accept")
    assert ann.review(item, "accept")["status"] == "verified"


def test_an_item_can_show_any_slice_plane_and_window(project, tmp_path):
    volume = np.random.default_rng(0).integers(-1000, 1000, (24, 20, 16), np.int16)
    nibabel.save(nibabel.Nifti1Image(volume, np.eye(4)), tmp_path / "ct.nii")
    project.import_paths(tmp_path / "ct.nii")
    image = next(image for image in project.images() if image["label"] == "ct.nii")
    item = project.add_item(image, "Is it noise?", "yes", slice=np.int64(0), plane="coronal", window=(-600, 1500))
    view = workflows_of(project).library.item(item["id"]).content.views[0]
    assert (view.slice, view.plane, view.window.centre, view.window.width) == (0, "coronal", -600, 1500)
    with pytest.raises(StudioError, match="slices 0 to 15"):
        project.add_item(image, "Is it noise?", "yes", slice=16)


def test_an_edit_changes_only_what_is_given_and_new_words_need_new_verdicts(project, ann):
    verified = ann.review(project.items()[0], "accept")
    moved = project.edit_item(verified, split="train", tags="hard", question=verified["question"])
    assert moved == {**verified, "split": "train", "tags": ["hard"]}
    edited = project.edit_item(moved["id"], answer="12 mm", tolerance=2)
    assert (edited["status"], edited["kind"], edited["categories"]) == ("unverified", "open", ["presence"])
    assert project.edit_item(edited, tolerance=None)["tolerance"] is None
    assert project.undo()
    assert project.undo()
    assert project.items()[0] == moved


def test_an_item_that_was_edited_since_is_neither_verified_nor_overwritten(project, ann):
    listed = ann.review(ann.items()[0]["id"], "accept")
    project.edit_item(listed, answer="no")
    for stale in (
        lambda: ann.review(listed, "accept"),
        lambda: ann.review(listed["id"], "accept"),  # the same script, run again
        lambda: ann.edit_item(listed, question="Is there a break?"),
    ):
        with pytest.raises(StudioError, match=r"older revision|edited"):
            stale()
    assert ann.review(ann.items()[0], "accept")["status"] == "verified"


def test_a_script_leaves_the_readers_unsaved_draft_alone(project, workflows):
    item = items_of(workflows)[0]
    workflows.authoring.keep_draft(draft := Draft(replace(item.content, question="Half a quest")))
    project.edit_item(item.id, answer="no")
    project.add_item("a.png", "Is it sharp?", "no")
    assert workflows.authoring.kept_draft() == draft


def test_a_scripts_review_is_no_blind_reading_and_ends_the_chance_of_one(project, ann, tmp_path):
    project.config(blind=True)
    window = workflows_of(ann)
    answered, unanswered = items_of(window)[2:]
    window.reviewing.answer_blind(answered, "x-ray")
    for item in (answered, unanswered):
        ann.review(item.id, "accept")
    assert [(review.reader, review.imported) for review in window.library.item(answered.id).reviews] == [("ann", True)]
    project.export(tmp_path / "out", "csv", allow="all")
    card = (tmp_path / "out/README.md").read_text("utf-8")
    assert "Every verdict was imported" in card
    assert "before seeing the reference" not in card
    assert ann.undo()
    assert window.blinding.next_read(window.library.item(unanswered.id)) is None


def test_a_verdict_from_the_window_stands(project, workflows, dispute):
    item, case = items_of(workflows)[0], workflows.adjudicating.graded_answers().cases[dispute["id"]]
    project.rule(dispute, "partial")
    workflows.reviewing.review(item, Verdict.ACCEPT)
    workflows.adjudicating.rule(case, RulingVerdict.CORRECT)
    for change in (lambda: project.review(item.id, "reject"), lambda: project.rule(dispute, "incorrect")):
        with pytest.raises(StudioError, match="given in the window stands"):
            change()


def test_rulings_are_imported_and_two_that_disagree_open_the_dispute_again(project, workflows, ann, dispute):
    assert project.rule(dispute, "correct") == {"dispute": dispute["id"], "verdict": "correct"}
    ruling = workflows.adjudicating.graded_answers().cases[dispute["id"]].ruling
    assert (ruling.reader, ruling.imported) == ("lead", True)
    assert dispute["id"] not in [each["id"] for each in project.disputes()]
    assert ann.rule(dispute["id"], "incorrect")["verdict"] is None
    reopened = next(each for each in project.disputes() if each["id"] == dispute["id"])
    assert {each["reader"]: each["verdict"] for each in reopened["rulings"]} == {"lead": "correct", "ann": "incorrect"}


def test_a_listed_answer_can_be_ruled_if_it_is_disputed(project, dispute):
    answers = {answer["dispute"]: answer for answer in project.answers()}
    assert project.rule(answers[dispute["id"]], "partial") == {"dispute": dispute["id"], "verdict": "partial"}
    with pytest.raises(StudioError, match="in no dispute"):
        project.rule(answers[None], "partial")


def test_a_packets_count_may_be_any_number_above_what_there_is(project, tmp_path):
    assert project.packet(tmp_path / "p.medqa", "ann", count=10**30)["items"] == 4


def test_a_ruling_on_a_reference_that_has_changed_is_refused(project, ann, dispute):
    project.rule(dispute, "correct")
    ann.edit_item(dispute["item"], answer="something else")
    with pytest.raises(StudioError, match="no dispute"):
        project.rule(dispute, "incorrect")


def test_no_decision_is_put_down_to_a_login_name(project, dispute):
    with Project(project.path) as unnamed:
        for decide in (
            lambda: unnamed.review(dispute["item"], "accept"),
            lambda: unnamed.rule(dispute, "correct"),
            lambda: unnamed.edit_item(dispute["item"], answer="no"),
            lambda: unnamed.add_item("a.png", "Is it sharp?", "no"),
        ):
            with pytest.raises(StudioError, match="reader="):
                decide()


def test_a_packet_takes_no_item_that_a_merge_would_leave_out(project, tmp_path):
    project.packet(tmp_path / "p.medqa", "ann")
    with Project(tmp_path / "p.medqa", "ann") as packet, pytest.raises(StudioError, match="packet"):
        packet.add_item(packet.images()[0], "Is it sharp?", "no")


BAD_CALLS = {
    "question must be text; it is nan": lambda p: p.add_item("a.png", math.nan, "yes"),
    "comment must be text": lambda p: p.review("#1", "accept", comment="caf\udce9"),
    "folder must be text, or a path": lambda p: p.export("a\0b", "csv"),
    "The question is empty": lambda p: p.add_item("a.png", " ", "yes"),
    "no images named 'z.png'": lambda p: p.add_item("z.png", "Q?", "yes"),
    "no slice can be chosen": lambda p: p.add_item("a.png", "Q?", "yes", slice=3),
    "options must be a list": lambda p: p.add_item("a.png", "Q?", "a", options="ab"),
    "it is {'a', 'b'}": lambda p: p.add_item("a.png", "Q?", "a", options={"a", "b"}),
    "a text of its own": lambda p: p.add_item("a.png", "Q?", "a", options=["a", "a "]),
    "A split's name": lambda p: p.add_item("a.png", "Q?", "yes", split="../x"),
    "not one of the options": lambda p: p.edit_item("#4", answer="B"),
    "A tolerance is": lambda p: p.edit_item("#1", tolerance=math.nan),
    "no items with the id 'nope'": lambda p: p.edit_item("nope", answer="no"),
    "item must be text, or a dict; it is 1": lambda p: p.review(1, "accept"),
    "has no 'revision'": lambda p: p.review(p.disputes()[0] | {"id": "#1"}, "accept"),
    "one of accept, reject, pass": lambda p: p.review("#1", "fine"),
    "one of correct, partial, incorrect": lambda p: p.rule(p.disputes()[0], "reference-wrong"),
    "no status 'done'": lambda p: p.report(status="done"),
    "no condition 'blind'": lambda p: p.rename_run("m", condition="blind"),
    "no setting 'raeders'": lambda p: p.config(blind=True, raeders=2),
    "sample must be a whole number": lambda p: p.disputes(sample=2.5),
    "preview must be True or False": lambda p: p.split(preview="no"),
    "shares must be a dict": lambda p: p.split(shares={"test": "20"}),
    "count must be 1 or more": lambda p: p.generate(count=0),
    "no part 'item'": lambda p: p.packet(p.path.with_name("p.medqa"), "ann", only="item"),
    "max_size must be a number": lambda p: p.packet(p.path.with_name("p.medqa"), "ann", max_size=10**400),
    "Give a file": lambda p: p.import_paths(),
    "paths must be text, or a path": lambda p: p.import_paths(["a.png"]),
    "go together": lambda p: p.grade(judge="j"),
    "has been closed": lambda p: p.close() or p.items(),
}


def test_bad_arguments_get_one_clear_error_and_write_nothing(project, dispute):
    before = project.path.read_bytes(), sorted(project.path.parent.iterdir())
    for words, call in BAD_CALLS.items():
        with pytest.raises(StudioError) as refusal:
            call(project)
        assert words in str(refusal.value)
        assert "\n" not in str(refusal.value)
        assert (project.path.read_bytes(), sorted(project.path.parent.iterdir())) == before, words
