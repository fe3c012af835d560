import pytest
from PIL import Image

from medqa_studio import StudioError
from medqa_studio.domain.runs import RulingVerdict
from medqa_studio.grading.judge import Judge
from medqa_studio.project import workflows_of

from support.copies import edit
from support.judge_server import JudgeServer, verdict
from support.projects import add_run, items_of, make_project, picture, write_table

RIGHT = ["yes", "left", "chest x-ray", "B"]


def reasons(project):
    return {dispute["prediction"]: dispute["reasons"] for dispute in project.disputes()}


def test_graders_that_agree_make_no_dispute(project):
    add_run(project, "m", ["No.", "Left", "MRI", "ANSWER: B"], [0, 1, 0, 1])
    assert reasons(project) == {}


def test_disagreement_doubt_and_both_ways(project):
    add_run(project, "m", ["no", "right", "a roentgen plate", "B"], [1, 0, 0, 1])
    add_run(project, "n", ["yes", "Right.", None, "B"], [1, 1, 0, 1])
    assert reasons(project) == {
        "no": ["graders-disagree"],
        "right": ["graders-disagree", "graded-both-ways"],
        "a roentgen plate": ["grader-unsure"],
    }


def test_three_models_that_all_contradict_the_reference_dispute_each_wording(project):
    for model, answer in (("a", "no"), ("b", "No, there is none.")):
        add_run(project, model, [answer, *RIGHT[1:]])
    assert reasons(project) == {}
    add_run(project, "c", ["no", *RIGHT[1:]])
    assert reasons(project) == {text: ["models-agree-against-reference"] for text in ("no", "No, there is none.")}
    add_run(project, "d", RIGHT)
    assert reasons(project) == {}


def test_the_audit_sample_grows_by_seed_and_is_not_refilled(project, workflows):
    add_run(project, "m", RIGHT)
    workflows.study.configure({"audit-size": 2})
    two = set(reasons(project))
    workflows.study.configure({"audit-size": 3})
    assert two < set(reasons(project))
    workflows.adjudicating.rule(workflows.adjudicating.graded_answers().open_disputes()[0], RulingVerdict.CORRECT)
    assert list(reasons(project).values()) == [["audit-sample"]] * 2


def test_a_flag_makes_a_dispute(project, workflows):
    add_run(project, "m", RIGHT)
    workflows.adjudicating.flag(next(iter(workflows.adjudicating.graded_answers().cases.values())))
    assert reasons(project) == {"yes": ["flagged"]}


def test_a_dispute_that_could_reorder_models_comes_first(project):
    add_run(project, "a", ["yes", "sinistral", "chest x-ray", "B"])
    add_run(project, "b", ["yes", "sinistral", "a roentgen plate", "B"])
    found = [(dispute["prediction"], dispute["could_change_ranking"]) for dispute in project.disputes()]
    assert found == [("a roentgen plate", True), ("sinistral", False)]


def test_a_projects_synonyms_reach_the_rules(project, workflows):
    add_run(project, "m", [None, None, "a roentgen plate", None])
    workflows.study.set_synonyms([["chest x-ray", "roentgen plate"]])
    assert {grade["grader"]: grade["verdict"] for grade in project.disputes()[0]["grades"]} == {
        "exact": "incorrect",
        "rules": "correct",
    }


def test_the_judge_gets_each_open_answer_once(project, workflows):
    for model in "ab":
        add_run(project, model, ["no", "sinistral", "a roentgen plate", "C"])
    with JudgeServer(verdict("correct"), verdict("correct")) as server:
        for _ in range(2):
            workflows.grading.ask_judge(Judge("referee", server.url))
    assert len(server.requests) == 2


def test_rulings_come_in_from_a_table_whole_or_not_at_all(project, workflows, tmp_path):
    add_run(project, "m", ["yes", "sinistral", "a roentgen plate", "B"])
    rows = [{"dispute": dispute["id"], "reader": "ann", "verdict": "partial"} for dispute in project.disputes()]
    with pytest.raises(StudioError, match="row 4: the project has no dispute"):
        workflows.verdict_tables.import_rulings(write_table(tmp_path / "r.csv", [*rows, {**rows[0], "dispute": "7"}]))
    assert len(project.disputes()) == 2
    workflows.verdict_tables.import_rulings(write_table(tmp_path / "r.csv", rows))
    assert (project.disputes(), project.report()["runs"][0]["adjudicated"]["overall"]) == ([], 0.75)


def routine(project):
    return {dispute["prediction"]: dispute["routine"] for dispute in project.disputes()}


def test_only_string_equality_dissenting_is_routine_and_out_of_the_queue(project, workflows):
    add_run(project, "m", ["There is a fracture.", "sinistral", "CXR", "B"])
    assert routine(project) == {"sinistral": False, "There is a fracture.": True, "CXR": True}
    assert [case.text for case in workflows.adjudicating.graded_answers().queue()] == ["sinistral"]
    workflows.study.configure({"audit-size": 4})
    assert not any(routine(project).values())


def test_half_marks_are_routine_only_for_an_answer_with_no_claim_of_its_own(tmp_path):
    with make_project(tmp_path, [{"image": "a.png", "question": "Where?", "answer": "liver and spleen"}]) as project:
        for answer in ("liver", "liver and kidney"):
            add_run(project, answer, [answer])
        assert routine(project) == {"liver": True, "liver and kidney": False}


@pytest.mark.parametrize(("last_verdict", "is_routine"), [(0, True), (1, False)])
def test_a_harness_dissents_like_exact_match_only_if_it_never_passes_other_words(tmp_path, last_verdict, is_routine):
    rows = [{"image": "a.png", "question": f"How many, {n}?", "answer": str(n)} for n in range(2, 8)]
    with make_project(tmp_path, rows) as project:
        add_run(project, "m", ["two", "three", "four", "five", "six", "seven"], [0] * 5 + [last_verdict])
        assert routine(project)["two"] is is_routine


def test_answers_without_the_real_picture_are_never_disputed(project, workflows):
    add_run(project, "m", ["yes", "sinistral", "CXR", "B"])
    workflows.runs.relabel(workflows.runs.all(), "m", "no-image")
    assert project.disputes() == []


def test_a_dispute_that_cannot_close_a_gap_is_not_said_to_change_the_ranking(project):
    add_run(project, "good", RIGHT)
    add_run(project, "poor", ["no", "sinistral", "MRI", "A"])
    assert [dispute["could_change_ranking"] for dispute in project.disputes()] == [False]


def test_an_answer_to_another_question_or_picture_leaves_the_score_until_it_is_restored(project, workflows):
    add_run(project, "m", ["no", *RIGHT[1:]])
    first, second, third, choice = items_of(workflows)

    def scored():
        graded = workflows.adjudicating.graded_answers()
        ((answers, outdated),) = zip(graded.answers.values(), graded.outdated.values(), strict=True)
        return [answer.case.score for answer in answers], len(outdated)

    edit(workflows, third, question=third.content.question.upper())
    edit(workflows, choice, options=("spleen", "kidney", "liver"))
    assert scored() == ([0, 1, 1, 1], 0)
    edit(workflows, first, question="Is the bone whole?", answer="no")
    edit(workflows, second, views=third.content.views)
    assert scored() == ([1, 1], 2)
    workflows.history.undo()
    assert scored() == ([1, 1, 1], 1)


def test_the_studys_settings_and_an_items_tolerance_reach_the_rules(tmp_path):
    rows = [{"image": "a.png", "question": q, "answer": a} for q, a in (("What?", "sarcoma"), ("Size?", "40 mm"))]
    with make_project(tmp_path, rows) as project:
        workflows = workflows_of(project)
        add_run(project, "m", ["cancer", "45 mm"])
        assert [case.score for case in workflows.grading.grade().cases.values()] == [0.5, 0]
        workflows.study.configure({"broader": "correct"})
        edit(workflows, items_of(workflows)[1], tolerance=5)
        assert [case.score for case in workflows.grading.grade().cases.values()] == [1, 1]


def test_the_judge_grades_every_item_that_differs_only_in_its_history(workflows, tmp_path):
    asked = {"image": "a.png", "question": "What is the lesion?", "answer": "abscess"}
    Image.fromarray(picture(7)).save(tmp_path / "a.png")
    table = write_table(tmp_path / "histories.csv", [{**asked, "history": text} for text in ("Fever", "Trauma")])
    workflows.importing.import_paths([table])
    rows = [{"item": item.id, "prediction": "pus"} for item in items_of(workflows) if item.content.history]
    workflows.runs.import_run(write_table(tmp_path / "run.csv", rows))
    with JudgeServer(verdict("correct")) as server:
        workflows.grading.ask_judge(Judge("referee", server.url))
    assert [case.verdict_of("judge:referee") for case in workflows.grading.grade().cases.values()] == ["correct"] * 2
    assert len(server.requests) == 1
