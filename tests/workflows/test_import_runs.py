import shutil
from collections import Counter
from dataclasses import replace

import pytest

from medqa_studio import Project
from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.errors import InputError
from medqa_studio.project import workflows_of

from support.benchmarks import encoded, write_tsv
from support.projects import items_of, make_project, write_table
from support.runs import sample, write_json_log


@pytest.fixture(scope="module")
def whole_folder(shared_data, tmp_path_factory):
    with make_project(tmp_path_factory.mktemp("rad"), rows=()) as project:
        return project.path, workflows_of(project).importing.import_paths([shared_data / "vqa-rad"])


@pytest.fixture
def rad(whole_folder, tmp_path):
    with Project(shutil.copy(whole_folder[0], tmp_path / "rad.medqa"), "lead") as project:
        yield workflows_of(project)


def answers(workflows):
    return [answer for held in workflows.grading.grade().answers.values() for answer in held]


def test_vqa_rads_whole_folder_gives_each_item_once(whole_folder, rad):
    summary = whole_folder[1]
    assert (summary.added, summary.present.total(), summary.skipped) == ({"item": 2248, "image": 314}, 0, [])
    assert Counter(item.split for item in items_of(rad)) == {"train": 1797, "test": 451}


@pytest.mark.parametrize(
    ("name", "ways"),
    [
        ("llavamed_test_vqa_rad_answer_pred.jsonl", {"text", "order"}),
        ("published/medevalkit-vqa-rad.json", {"text", "order"}),
        ("published/llava-med.jsonl", {"id"}),
    ],
)
def test_published_answers_come_in_whole_and_right(rad, shared_data, name, ways):
    summary = rad.runs.import_run(shared_data / "runs" / name)
    published = sorted((item.source_id for item in items_of(rad, split="test")), key=int)
    expected = published if ways == {"id"} else [published[place] for place in sorted(range(451), key=str)]
    rows = rad.runs.answers()
    assert (summary.skipped, {row["tied_by"] for row in rows}) == ([], ways)
    assert [row["source_id"] for row in rows] == expected


def test_a_log_ties_after_relabelling(rad, shared_data):
    rad.privacy.relabel()
    summary = rad.runs.import_run(shared_data / "runs" / "vqa-rad-test.eval")
    assert (summary.added["answer"], summary.skipped) == (451, [])


def test_publishers_numbers_tie_however_they_were_saved(rad, tmp_path):
    rows = [{"item": number, "prediction": "yes"} for number in ("0", "12.0", "0013", "99999")]
    assert len(rad.runs.import_run(write_table(tmp_path / "run.csv", rows)).skipped) == 1
    rad.runs.import_run(write_json_log(tmp_path / "log.json", [sample("s", "", "", "no", metadata={"item": 0})]))
    assert [answer.item.source_id for answer in answers(rad)] == ["0", "12", "13", "0"]


def test_old_file_names_do_not_hinder_after_relabelling(workflows, tmp_path):
    workflows.privacy.relabel()
    rows = [{"question": "Is there a fracture?", "image": "a.png", "prediction": "yes"}]
    assert workflows.runs.import_run(write_table(tmp_path / "run.csv", rows)).added["answer"] == 1


def test_an_answer_to_an_older_revision_is_tied_to_that(workflows, tmp_path):
    old = items_of(workflows)[0]
    workflows.authoring.save(replace(Draft.of(old), content=replace(old.content, question="Is a bone broken?")))
    workflows.runs.import_run(
        write_table(tmp_path / "run.csv", [{"question": old.content.question, "prediction": "yes"}])
    )
    (prediction,) = workflows.runs.predictions(workflows.runs.all()[0])
    assert (prediction.item, prediction.revision) == (old.id, old.revision.id)
    assert [(row["question"], row["verdict"]) for row in workflows.runs.answers()] == [(old.content.question, None)]


@pytest.mark.parametrize("shape", ["choices", "prompt", "columns"])
@pytest.mark.parametrize(
    ("shown", "kept"), [(("spleen", "kidney", "liver"), "kidney"), (("liver", "spleen", "kidney"), "B")]
)
def test_a_letter_among_shuffled_options_becomes_the_options_text(workflows, tmp_path, shape, shown, kept):
    question, lettered = "Which organ is marked?", dict(zip("ABC", shown, strict=True))
    target = "ABC"[shown.index("spleen")]
    if shape == "columns":
        path = write_table(tmp_path / "run.csv", [{"question": question, **lettered, "answer": target, "pred": "B"}])
    elif shape == "choices":
        path = write_json_log(tmp_path / "log.json", [sample(1, question, target, "B", choices=shown)])
    else:
        prompt = "\n".join([question, *(f"{letter}. {text}" for letter, text in lettered.items())])
        path = write_json_log(tmp_path / "log.json", [sample(1, prompt, target, "B")])
    workflows.runs.import_run(path)
    assert [answer.prediction.text for answer in answers(workflows)] == [kept]


def test_slakes_case_folders_tell_twins_apart(workflows, shared_data, tmp_path):
    workflows.importing.import_paths([shared_data / "benchmarks/slake"])
    question = "What modality is used to take this image?"
    assert len(items_of(workflows, text=question)) > 1
    rows = [{"question": question, "img_name": "xmlab102/source.jpg", "prediction": "CT"}]
    workflows.runs.import_run(write_table(tmp_path / "run.csv", rows))
    assert [answer.item.source_id for answer in answers(workflows)] == ["11934"]


@pytest.mark.parametrize(("shift", "twins_by"), [(0, "id"), (1, "order")])
def test_a_sheets_index_counts_only_if_it_agrees_throughout(workflows, tmp_path, shift, twins_by):
    rows = [{"question": question, "answer": "no"} for question in ("One?", "Two?", "Three?", "Twin?", "Twin?")]
    kit = write_tsv(tmp_path / "kit.tsv", [{**row, "image": encoded(n)} for n, row in enumerate(rows)])
    workflows.importing.import_paths([kit])
    sheet = [{**row, "index": n + shift, "prediction": "no"} for n, row in enumerate(rows)]
    workflows.runs.import_run(write_tsv(tmp_path / "sheet.tsv", sheet))
    assert [(row["source_id"], row["tied_by"]) for row in workflows.runs.answers()[3:]] == [
        ("3", twins_by),
        ("4", twins_by),
    ]


def test_a_run_that_fits_nothing_is_refused(workflows, tmp_path):
    with pytest.raises(InputError, match="none of its answers"):
        workflows.runs.import_run(write_table(tmp_path / "run.csv", [{"question": "Unheard of?", "prediction": "yes"}]))
    assert workflows.runs.all() == []


def test_an_answer_keeps_its_listed_verdict_when_the_options_are_reordered(workflows, tmp_path):
    item = next(item for item in items_of(workflows) if item.content.options)
    letter = "ABC"[item.content.options.index(item.content.answer)]
    workflows.runs.import_run(write_table(tmp_path / "run.csv", [{"item": item.id, "prediction": letter}]))
    first, *others = item.content.options
    workflows.authoring.save(replace(Draft.of(item), content=replace(item.content, options=(*others, first))))
    assert [(row["verdict"], row["score"]) for row in workflows.runs.answers()] == [("correct", 1.0)]
