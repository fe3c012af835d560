import json
import shutil
from collections import Counter

import numpy as np
import pytest

from medqa_studio import Project
from medqa_studio.cli import main
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.reviews import Verdict
from medqa_studio.workflows.generating.facts import Rule
from medqa_studio.workflows.generating.planning import Wanted

from support.projects import items_of, write_table
from support.segmented import FINDINGS, NAMES, as_shown, label_map, labelled, pictured, save_nifti, scanned


@pytest.fixture
def sheet(tmp_path):
    project, workflows = labelled(tmp_path)
    with project:
        yield workflows


def test_items_from_a_sheet_are_true_and_their_words_tell_nothing(sheet):
    sheet.generating.generate(Wanted(count=80))
    items = items_of(sheet)
    assert len(items) == 80
    for item in items:
        shown = FINDINGS[int(item.image.removesuffix(".png")) % 5]
        assert (item.generated.subject == shown) == (item.content.answer != "No")
        assert (item.status, item.revision.author, item.split) == ("unverified", "", "test")
    given = Counter((item.content.question, item.content.options, item.content.answer) for item in items)
    for (question, options, _), count in given.items():
        assert {given[question, options, answer] for answer in options or ("Yes", "No")} == {count}
    by_patient = Counter(int(item.image.removesuffix(".png")) // 2 for item in items)
    assert all(3 <= by_patient[patient] <= 6 for patient in range(20))


def test_the_guesser_scores_chance_on_a_balanced_set_and_not_nothing(sheet, capsys):
    sheet.generating.generate(Wanted(("finding-present",), count=61))
    assert main(["check", str(sheet.path), "--json"]) == 0
    (guess,) = (f for f in json.loads(capsys.readouterr().out)["findings"] if f["kind"] == "blind-guess")
    assert "scores 50% (50% of 61 closed); chance gives 50%. There is nothing to mend" in guess["message"]


def test_a_lookalike_is_never_called_absent(tmp_path):
    project, workflows = pictured(tmp_path)
    rows = [{"image": f"{n}.png", "findings": name} for n, name in enumerate(["Mass", "Nodule", "Mass", "normal"])]
    with project:
        workflows.labels.import_sheet(write_table(tmp_path / "sheet.csv", rows))
        workflows.generating.generate(Wanted())
        assert {item.image for item in items_of(workflows) if item.content.answer != "Yes"} == {"3.png"}


def test_it_is_seeded_one_undo_step_and_adds_no_duplicates(sheet, tmp_path):
    generate, wanted = sheet.generating.generate, Wanted(("finding-present",), 21)
    first = sheet.generating.plan(wanted).items
    generate(wanted)
    assert not generate(wanted).added.total()
    sheet.history.undo()
    assert not items_of(sheet)
    assert sheet.generating.plan(wanted).items == first
    for seed in range(3):
        generate(Wanted(wanted.templates, 21, seed))
    items = items_of(sheet)
    assert len({(item.image, item.generated.subject) for item in items}) == len(items) == 63
    answers = Counter((item.generated.subject, item.content.answer) for item in items)
    assert all(abs(answers[name, "Yes"] - answers[name, "No"]) <= 1 for name in FINDINGS)


def test_a_patient_stays_in_one_split(sheet):
    ids = sheet.library.image_ids()
    sheet.generating.generate(Wanted(count=30, split="train", images=tuple(ids[:20:2])))
    assert "Left out" in sheet.generating.plan(Wanted(seed=1, split="test")).notes[0]
    sheet.generating.generate(Wanted(count=80, seed=1))
    assert {item.split for item in items_of(sheet)} == {"train", "test"}
    assert main(["check", str(sheet.path)]) == 0


def test_items_from_a_segmentation_are_true(tmp_path):
    project, workflows = scanned(tmp_path)
    with project:
        workflows.generating.generate(Wanted(count=60))
        items = items_of(workflows)
    labels, numbers = as_shown(label_map()), {name: number for number, name in NAMES.items()}
    assert len({item.generated.template for item in items}) == 4
    for item in items:
        content, view, made = item.content, item.content.views[0], item.generated
        near = labels[max(view.slice - 1, 0) : view.slice + 2] == numbers[made.subject]
        points = np.argwhere(labels[view.slice] == numbers[made.subject])
        assert (view.window.centre, view.window.width) == (40, 400)
        assert not near.any() if content.answer == "No" else len(points) >= 30
        if view.marks:
            corners = np.array(view.marks[0].points)[:, ::-1] * (48, 64)
            assert 0 < (points.min(0) - corners.min(0)).max() < 4
            assert 0 < (corners.max(0) - points.max(0)).max() < 4
        if made.template == "structure-side":
            assert content.answer == ("Left" if made.subject in ("spleen", "kidney_left") else "Right")
        if made.template == "structure-size":
            longest = 2 * np.linalg.norm(points[:, None] - points, axis=2).max() + 2
            assert abs(float(content.answer.removesuffix(" mm")) - longest) <= 0.51
            assert view.scale_bar
            assert content.tolerance >= 4


def test_what_lies_in_the_box_is_never_a_wrong_option(tmp_path):
    project, workflows = scanned(tmp_path, segmented=False)
    labels = label_map()
    labels[46:48, 31:33, 10:24] = 5  # a thread of gallbladder through the liver
    with project:
        workflows.segmentations.import_paths([save_nifti(tmp_path / "s.nii", labels)], names=tmp_path / "names.json")
        items = workflows.generating.plan(Wanted(("structure-name",))).items
    on_the_liver = [item.content.options for item in items if item.generated.subject == "liver"]
    assert on_the_liver
    assert not any("Gallbladder" in options for options in on_the_liver)


def test_own_templates_and_corrected_words_are_used(sheet):
    with pytest.raises(StudioError, match="would give the answer away"):
        sheet.generating.save_template("mine", Rule.FINDING_CHOICE, ["Is it {name}?"])
    sheet.generating.save_template("My Own", Rule.FINDING_PRESENT, ["Can you see {name}?"])
    sheet.annotations.set_words({name: "lung oedema" for name in sheet.annotations.names() if name.source == "Edema"})
    sheet.generating.generate(Wanted(("my-own",), 10))
    asked = {item.content.question for item in items_of(sheet)}
    assert {"Can you see lung oedema?", "Can you see a mass?", "Can you see pleural thickening?"} < asked


def test_rejections_are_reported_and_a_bad_template_is_withdrawn(sheet, tmp_path):
    sheet.generating.generate(Wanted(count=40))
    closed = [item for item in items_of(sheet) if not item.content.options]
    for count, item in enumerate(closed[:4]):
        sheet.reviewing.review(item, *((Verdict.ACCEPT,) if count else (Verdict.REJECT, "wrong-answer")))
    tables = {table.id: table.records() for part in sheet.reporting.report().sections for table in part.tables}
    assert [(r["decided"], r["rejected_share"]) for r in tables["generated"] if r["decided"]] == [(4, 0.25)]
    assert tables["generated-subjects"][0]["subject"] == closed[0].generated.subject
    assert sheet.generating.withdraw("finding-present") == len(closed) - 4
    assert not sheet.generating.generate(Wanted(count=40)).added.total()
    assert main(["export", str(sheet.path), str(tmp_path / "out"), "--format", "csv", "--allow", "all"]) == 0
    assert "Templates generated 3 items, 3 from label sheets" in (tmp_path / "out" / "README.md").read_text("utf-8")


def test_whoever_saw_the_findings_is_not_blind_to_what_is_generated_from_them(sheet):
    sheet.study.configure({"blind": True})
    seen = sheet.library.image_ids()[0]
    sheet.blinding.note_findings_shown(seen)
    sheet.generating.generate(Wanted(count=80))
    assert {item.generated.image for item in items_of(sheet) if not sheet.blinding.next_read(item)} == {seen}


def test_a_packet_has_no_findings_structures_or_origins_and_merges_back(tmp_path):
    project, workflows = scanned(tmp_path)
    with project:
        workflows.labels.import_sheet(write_table(tmp_path / "s.csv", [{"image": "ct.nii", "dx": "Planted_Finding"}]))
        workflows.study.configure({"blind": True})
        workflows.generating.generate(Wanted(count=12))
        workflows.packets.cut(packet := tmp_path / "packet.medqa", "bea")
        assert not any(word in packet.read_bytes() for word in (b"Planted", b"kidney_", b"structure-", b'"runs"'))
        with Project(packet, "bea") as opened:
            assert {item["generated"] for item in opened.items()} == {None}
        assert main(["merge", str(project.path), str(shutil.copy(packet, tmp_path / "back.medqa"))]) == 0
        assert all(item["generated"] for item in project.items())
