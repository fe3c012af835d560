from dataclasses import replace

import numpy as np
import pytest

from medqa_studio import Project, StudioError
from medqa_studio.cli import main
from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.images import Modality, Region
from medqa_studio.domain.items import Content, ItemFilter, Kind
from medqa_studio.domain.reviews import Status, Verdict
from medqa_studio.domain.runs import RulingVerdict
from medqa_studio.domain.views import Plane, View
from medqa_studio.project import workflows_of
from medqa_studio.workflows.packets.cutting import PacketOptions

from support.copies import edit, judge_variants, leaks, opened, packet_for, picture_of, query, state_of
from support.imaging import AXIAL, SAGITTAL, noise, write_series
from support.projects import accept_all, add_run, items_of, make_project

ONLY_DISPUTES = PacketOptions(items=False, variants=False)
ANSWERS = ["no", "left", "chest x-ray", "A"]


def queue_of(workflows):
    found, item = [], workflows.reviewing.resume()
    while item and item.id not in found:
        found.append(item.id)
        item = workflows.reviewing.next_waiting(item)
    return found


def disputes_of(workflows):
    return {case.id: case for case in workflows.adjudicating.graded_answers().open_disputes()}


def test_a_packet_holds_the_readers_queue(project, workflows):
    workflows.study.configure({"readers": 2})
    first, second, *_ = items_of(workflows)
    bea = workflows_of(project, "Bea")
    bea.reviewing.review(first, Verdict.ACCEPT)
    edit(bea, second, answer="right")
    before = workflows.path.read_bytes()
    with opened(packet_for(workflows, "Bea"), "bea") as packet:
        assert set(queue_of(packet)) == set(queue_of(bea))
        assert len(queue_of(packet)) == 2
        assert (packet.addressee, workflows.addressee) == ("Bea", None)
        assert packet.history.undoable() is None
        for item in items_of(packet):
            assert (item.number, item.revision) == ((own := workflows.library.item(item.id)).number, own.revision)
            assert np.array_equal(picture_of(packet, item), picture_of(workflows, item))
    assert workflows.path.read_bytes() == before


def test_its_bytes_hold_nothing_of_others(tmp_path):
    rows = [
        {
            "id": f"record-77{n}",
            "image": f"smith-{n}.png",
            "question": f"Is {n} shown?",
            "answer": "yes",
            "patient": "P",
        }
        for n in range(2)
    ]
    with make_project(tmp_path, rows, reader="Leadname") as project:
        workflows, other = workflows_of(project), workflows_of(project, "Othername")
        workflows.study.configure({"readers": 3, "blind": True})
        workflows.degrading.plan(ItemFilter(), ["gaussian_blur"])
        add_run(project, "modelname", ["no", "no"], ["correct", "correct"])
        for item in items_of(workflows):
            other.reviewing.answer_blind(item, "blindword")
            other.reviewing.review(item, Verdict.REJECT, "ambiguous", "commentword")
            judge_variants(other, item)
        other.authoring.keep_draft(Draft(replace(item.content, question="draftword")))
        secrets = [
            *("Leadname", "leadname", "Othername", "othername", "modelname", "blindword", "commentword", "draftword"),
            *("smith", "record-77", "ambiguous", '"reject"', '"correct"', '"incorrect"'),
            *query(workflows.path, "SELECT value FROM meta WHERE key = 'salt'")[0],
            *query(workflows.path, "SELECT md5 FROM image_sources")[0],
            *filter(None, query(workflows.path, "SELECT patient FROM origins")[0]),
        ]
        assert leaks(packet_for(workflows, "bea"), *secrets) == []
        assert len(leaks(workflows.path, *secrets)) >= len(secrets) - 1


def test_disputes_keep_their_ids_and_bring_no_queue(project, workflows):
    add_run(project, "one", ANSWERS, ["correct", "incorrect", "correct", "correct"])
    doubted = next(iter(disputes_of(workflows).values()))
    workflows.adjudicating.rule(doubted, RulingVerdict.REFERENCE_WRONG)
    accept_all(workflows)
    wanted = disputes_of(workflows)
    assert doubted.id in wanted
    with opened(path := packet_for(workflows, "bea"), "bea") as packet:
        assert disputes_of(packet).keys() == wanted.keys()
        assert queue_of(packet) == []
        for case in disputes_of(packet).values():
            assert case.ruled_outcome is None
            packet.adjudicating.rule(case, RulingVerdict.PARTIAL)
        packet.runs.remove(packet.runs.all()[0])
    workflows.merging.merge([path])
    assert disputes_of(workflows) == {}
    assert [run.model for run in workflows.runs.all()] == ["one"]
    assert query(workflows.path, "SELECT DISTINCT reader, verdict FROM rulings") == [("bea", "partial")]
    assert query(workflows.path, "SELECT * FROM decisions WHERE topic = 'flag' OR 'cut' IN (id, subject)") == []
    assert [item.image for item in items_of(workflows)] == ["a.png", "a.png", "b.png", "c.png"]


def test_a_ruling_in_a_packet_settles_rulings_that_disagree(project, workflows):
    add_run(project, "one", ANSWERS, ["correct", "correct", "correct", "incorrect"])
    (dispute,) = disputes_of(workflows)
    for names in (("beth", "carl"), ("dora",)):
        paths = [packet_for(workflows, name, ONLY_DISPUTES) for name in names]
        for path, verdict in zip(paths, (RulingVerdict.CORRECT, RulingVerdict.INCORRECT), strict=False):
            assert leaks(path, *{"beth", "carl"} - set(names)) == []
            with opened(path, path.stem) as packet:
                earlier = disputes_of(packet)[dispute].as_json()["rulings"]
                assert sorted(each["verdict"] for each in earlier) == ["correct", "incorrect"] * (len(names) == 1)
                packet.adjudicating.rule(disputes_of(packet)[dispute], verdict)
        notes = workflows.merging.merge(paths).notes
        assert bool(notes) == bool(disputes_of(workflows)) == (len(names) == 2)


def test_grades_go_along_only_if_they_are_shown(project, workflows):
    add_run(project, "modelname", ANSWERS, ["correct", "correct", "correct", "incorrect"])
    workflows.study.configure({"show-grades": True})
    with opened(path := packet_for(workflows, "bea", ONLY_DISPUTES), "bea") as packet:
        (ours,), (theirs,) = disputes_of(workflows).values(), disputes_of(packet).values()
        assert [(g.family, g.verdict) for g in theirs.grades] == [(g.family, g.verdict) for g in ours.grades]
    assert leaks(path, "modelname") == []


def test_choosing_by_split_specialty_and_count(workflows):
    items = items_of(workflows)
    workflows.library.move([items[3].id], "train")
    workflows.library.set_modality([items[2].content.views[0].image], Modality.XRAY)
    choices = {
        PacketOptions(split="training"): [3],
        PacketOptions(tags=(*items[0].tags, *items[1].tags)): [0, 1],
        PacketOptions(modalities=(Modality.XRAY,)): [2],
        PacketOptions(count=3): [0, 1, 2],
    }
    for number, (options, wanted) in enumerate(choices.items()):
        assert workflows.packets.estimate("bea", options).items == len(wanted)
        with opened(packet_for(workflows, "bea", options, name=str(number)), "bea") as packet:
            assert queue_of(packet) == [items[place].id for place in wanted]
            assert len(packet.library.image_ids()) == len({items[place].image for place in wanted})


def test_cutting_to_a_size(tmp_path):
    rows = [{"image": f"{n}.png", "question": f"Is {n} shown?", "answer": "yes"} for n in range(40)]
    with make_project(tmp_path, rows) as project:
        workflows = workflows_of(project)
        whole = workflows.packets.cut(tmp_path / "whole.medqa", "bea")
        assert workflows.packets.estimate("bea").bytes == pytest.approx(whole.bytes, rel=0.25)
        part = workflows.packets.cut(tmp_path / "part.medqa", "bea", PacketOptions(max_bytes=whole.bytes * 2 // 3))
        assert whole.bytes / 2 < (tmp_path / "part.medqa").stat().st_size == part.bytes <= whole.bytes * 2 // 3
        assert part.items + part.left_out == 40
        with pytest.raises(StudioError, match="even a packet of one item"):
            workflows.packets.cut(tmp_path / "none.medqa", "bea", PacketOptions(max_bytes=1000))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["input", "part.medqa", "study.medqa", "whole.medqa"]


@pytest.mark.parametrize("orientation", [AXIAL, SAGITTAL])
@pytest.mark.parametrize("plane", [None, *Plane])
def test_a_volume_goes_as_a_few_exact_slices(tmp_path, orientation, plane):
    folder = write_series(
        tmp_path / "ct", noise(14, 48, 40), ImageOrientationPatient=orientation, RescaleSlope=lambda n: 1 + n % 2
    )
    with Project(tmp_path / "study.medqa", "lead", create=True) as project:
        project.import_paths(folder)
        workflows = workflows_of(project)
        (image,) = workflows.library.image_ids()
        view, whole = View(image, 3, plane=plane), workflows.library.stack(image)
        workflows.authoring.save(Draft(Content("Is it there?", "yes", Kind.CLOSED, (view,))))
        assert whole.available(plane, 0) == range(whole.grid(plane).slices)
        with opened(packet_for(workflows, "bea"), "bea") as packet:
            part = packet.library.stack(image)
            assert list(part.available(plane, 0)) == [1, 2, 3, 4, 5]
            for other in (None, *Plane):
                for index in part.available(other, 0):
                    shown = View(image, index, plane=other)
                    assert np.array_equal(part.picture(shown), whole.picture(shown))
            with pytest.raises(StudioError, match="only a few slices"):
                part.picture(replace(view, slice=6))
            size = "SELECT sum(length(data)) FROM frames"
            assert query(packet.path, size)[0][0] < 0.4 * query(workflows.path, size)[0][0]
            packet.privacy.mask(image, [Region(0, 0, 9, 9)], clears=True)
            assert list(packet.library.stack(image).available(plane, 0)) == [1, 2, 3, 4, 5]


def test_a_send_back_merges_like_its_packet_without_the_images(workflows, tmp_path):
    workflows.degrading.plan(ItemFilter(), ["gaussian_blur"])
    twin = tmp_path / "twin.medqa"
    workflows.backups.save_copy(twin)
    with opened(path := packet_for(workflows, "bea"), "bea") as packet:
        first, second, third, fourth = items_of(packet)
        packet.privacy.purge(images=[fourth.content.views[0].image])
        packet.privacy.mask(third.content.views[0].image, [Region(0, 0, 20, 20)], clears=True)
        packet.reviewing.review(packet.library.item(third.id), Verdict.ACCEPT, comment="fine", seconds=2)
        variants = judge_variants(packet, first)
        edit(packet, second, answer="right")
        packet.authoring.save(Draft(replace(first.content, question="Is it new?")))
        packet.reviewing.review(first, Verdict.REJECT)
        packet.history.undo()
        packet.packets.send_back(back := tmp_path / "back.medqa")
    assert query(back, "SELECT count(*) FROM frames UNION ALL SELECT count(*) FROM thumbnails") == [(0,), (0,)]
    workflows.merging.merge([back])
    with opened(twin) as other:
        other.merging.merge([path])
        assert state_of(other) == state_of(workflows)
    assert [item.status for item in items_of(workflows)] == [Status.UNVERIFIED] * 2 + [
        Status.VERIFIED,
        Status.UNVERIFIED,
    ]
    assert workflows.library.item(second.id).revision.author == "bea"
    assert all(workflows.degrading.judged_pictures(variant) for variant in variants)
    assert workflows.merging.preview([path, back]).is_empty
    with pytest.raises(StudioError, match="merge this file into it"):
        Project(back)


def test_a_second_reader_gets_the_variants_that_the_first_judged(project, workflows):
    workflows.study.configure({"readers": 2})
    workflows.degrading.plan(ItemFilter(), ["gaussian_blur"])
    first, only_variants = items_of(workflows)[0], PacketOptions(items=False)
    judged = judge_variants(workflows, first)
    with opened(packet_for(workflows, "bea", only_variants), "bea") as packet:
        assert (queue_of(packet), len(packet.degrading.planned_items())) == ([], 4)
        assert all(packet.degrading.judged_pictures(variant) for variant in judged)
        assert judge_variants(packet, packet.library.item(first.id)) == judged
    levels = {
        name: value * 1.5 for name, value in workflows.degrading.recipe("gaussian_blur", 1, 0, "ct").parameters.items()
    }
    workflows.degrading.set_levels("gaussian_blur", {1: levels})
    with opened(packet_for(workflows, "carl", only_variants), "carl") as packet:
        assert judge_variants(packet, packet.library.item(first.id)) == judged


def test_refusals(workflows, tmp_path):
    path = packet_for(workflows, "bea")
    before = path.read_bytes()
    for write in (lambda: workflows.packets.cut(path, "carl"), lambda: workflows.packets.send_back(path)):
        with pytest.raises(StudioError, match="exists already"):
            write()
    assert path.read_bytes() == before
    with opened(path, "bea") as packet:
        with pytest.raises(StudioError, match="a packet itself"):
            packet.packets.cut(tmp_path / "more.medqa", "carl")
        with pytest.raises(StudioError, match="bea's packet"):
            packet.merging.merge([workflows.path])
        with pytest.raises(StudioError, match="labels"):
            packet.privacy.relabel()
    accept_all(workflows)
    with pytest.raises(StudioError, match="nothing needs a verdict from carl"):
        packet_for(workflows, "carl")


def test_the_commands(workflows, tmp_path, capsys):
    project, packet, back = map(str, (workflows.path, tmp_path / "bea.medqa", tmp_path / "back.medqa"))
    assert main(["packet", project, packet, "--for", "bea", "--tags", "nothing"]) == 1
    assert main(["packet", project, packet, "--for", "bea", "--tags", "Presence,position", "--max-size", "5"]) == 0
    assert "For bea: 2 items to verify" in capsys.readouterr().out
    with opened(packet, "bea") as theirs:
        accept_all(theirs)
    assert main(["send-back", packet, back]) == main(["merge", project, back, "--dry-run"]) == 0
    assert "bea: 2 reviews" in capsys.readouterr().out
    assert items_of(workflows, status=Status.VERIFIED) == []
    assert main(["merge", project, back]) == 0
    assert len(items_of(workflows, status=Status.VERIFIED)) == 2
