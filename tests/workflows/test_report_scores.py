import json
from dataclasses import replace

import pytest

from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.runs import RulingVerdict
from medqa_studio.domain.variants import DropReason
from medqa_studio.project import workflows_of
from medqa_studio.workflows.degrading import Judgement

from support.projects import add_run, items_of, make_project, picture, write_table

RIGHT = ["yes", "left", "chest x-ray", "B"]
YES_ROWS = [{"image": f"{n}.png", "question": f"Is finding {n} present?", "answer": "yes"} for n in range(8)]


def table(project, name):
    return project.report()["tables"][name]


def case_for(workflows, text):
    return next(case for case in workflows.adjudicating.graded_answers().cases.values() if case.text == text)


def import_rows(project, model, rows):
    project.import_run(write_table(project.path.with_name("run.csv"), rows), model)


@pytest.fixture
def eight(tmp_path):
    with make_project(tmp_path, YES_ROWS) as made:
        yield made


def test_a_project_without_runs_or_reviews_has_no_sections(project):
    undefined = dict.fromkeys(["cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1"])
    report = project.report()
    assert report.pop("message").startswith("No model has answered yet.")
    assert report == {"runs": [], "agreement": undefined, "cautions": [], "tables": {}}


def test_a_run_is_scored_three_ways_and_by_form(project, workflows):
    add_run(project, "m", ["no", "left", "CXR", "B"], ["incorrect", "correct", "incorrect", "incorrect"])
    (run,) = project.report()["runs"]
    assert (run["model"], run["n"]) == ("m", 4)
    assert run["imported"] == {"overall": 0.25, "closed": 0, "open": 0.5, "choice": 0}
    assert run["exact"] == {"overall": 0.5, "closed": 0, "open": 0.5, "choice": 1}
    assert run["adjudicated"] == {"overall": 0.75, "closed": 0, "open": 1, "choice": 1}
    assert [section.id for section in workflows.reporting.report().sections] == ["leaderboard", "breakdowns"]


def test_a_ruling_closes_the_bounds_and_partial_is_a_half_beside_strict(project, workflows):
    add_run(project, "m", ["yes", "left", "CXR", "B"])
    (run,) = project.report()["runs"]
    assert (run["routine_disputes"], table(project, "leaderboard")[0]["bounds_low"]) == (1, None)
    assert "1 routine dispute" in project.report()["cautions"][0]
    workflows.adjudicating.flag(case_for(workflows, "CXR"))
    (before,) = table(project, "leaderboard")
    assert (before["bounds_low"], before["bounds_high"], before["imported"]) == (0.75, 1, None)
    assert "imported" not in project.report()["runs"][0]
    workflows.adjudicating.rule(case_for(workflows, "CXR"), RulingVerdict.PARTIAL)
    (after,) = table(project, "leaderboard")
    assert (after["adjudicated"], after["strict"], after["bounds_low"]) == (0.875, 0.75, None)


def test_ranks_that_adjudication_changed_are_given_and_ties_share_one(project):
    add_run(project, "wordy", ["yes", "on the left side", "CXR", "B"])
    add_run(project, "terse", ["no", *RIGHT[1:]])
    add_run(project, "twin", ["no", *RIGHT[1:]])
    assert [(row["model"], row["rank"], row["rank_before"]) for row in table(project, "leaderboard")] == [
        ("wordy", 1, "3 by exact match"),
        ("terse", 2, "1 by exact match"),
        ("twin", 2, "1 by exact match"),
    ]


def test_neighbours_are_compared_on_what_both_answered(eight):
    add_run(eight, "a", ["yes"] * 8)
    add_run(eight, "b", ["no"] * 7 + [None])
    add_run(eight, "c", [None] * 7 + ["no"])
    first, second = table(eight, "neighbours")
    assert (first["common"], first["lead"], first["finding"]) == (7, 1, "Ahead")
    assert (second["common"], second["lead"], second["finding"]) == (0, None, "Nothing in common")
    assert "answered different questions" in eight.report()["cautions"][0]


def test_intervals_are_clustered_by_image(tmp_path):
    widths = []
    for images in (16, 4):
        rows = [{"image": f"{n * images // 16}.png", "question": f"Is it {n}?", "answer": "yes"} for n in range(16)]
        with make_project(tmp_path / str(images), rows) as project:
            add_run(project, "m", ["yes"] * 8 + ["no"] * 8)
            (row,) = table(project, "leaderboard")
        widths.append(row["adjudicated_high"] - row["adjudicated_low"])
    assert widths[1] > 1.5 * widths[0]


def test_what_is_left_out_is_counted(project, workflows):
    first, second, third, _ = items_of(workflows)
    said = [(first.id, "no"), (second.id, "left"), (third.id, "CXR"), ("nowhere", "x")]
    import_rows(project, "m", [{"item": item, "prediction": text} for item, text in said])
    workflows.adjudicating.rule(case_for(workflows, "no"), RulingVerdict.REFERENCE_WRONG)
    workflows.authoring.save(replace(Draft.of(second), content=replace(second.content, question="Which side is it?")))
    (run,) = project.report()["runs"]
    assert (run["n"], run["unmatched"], run["reference_in_doubt"], run["older_revision"]) == (2, 1, 1, 1)
    unmatched, reworded, doubted, *_ = project.report()["cautions"]
    assert unmatched == "Left out: 1 answer that fit no single item (m)."
    assert "asked again: 1 answer" in reworded
    assert "leave out 1 item" in doubted
    assert (run["adjudicated"]["overall"], run["adjudicated"]["closed"], run["exact"]["closed"]) == (1, None, 0)


def test_a_run_of_only_doubted_items_has_no_rank(project, workflows):
    add_run(project, "m", ["no", None, None, None])
    add_run(project, "other", RIGHT)
    workflows.adjudicating.rule(case_for(workflows, "no"), RulingVerdict.REFERENCE_WRONG)
    assert [(row["model"], row["rank"]) for row in table(project, "leaderboard")] == [("other", 1), ("m", None)]


def test_runs_of_one_model_are_told_apart(project):
    add_run(project, "m", RIGHT)
    add_run(project, "m", ["no", *RIGHT[1:]])
    add_run(project, "m (run 1)", RIGHT)
    runs = project.report()["runs"]
    assert [run["model"] for run in runs] == ["m", "m", "m (run 1)"]
    assert len({run["name"] for run in runs}) == 3


@pytest.mark.parametrize(("reducer", "imported"), [("mean", 1 / 3), ("max", 1), ("at_least_2", 0), ("own", 1 / 3)])
def test_a_logs_reducer_is_honoured_or_named(project, tmp_path, reducer, imported):
    item = project.items()[0]
    samples = [
        {
            "id": item["id"],
            "epoch": epoch,
            "input": item["question"],
            "target": "yes",
            "output": {"completion": text, "choices": [{"message": {"role": "assistant", "content": text}}]},
            "scores": {"match": {"value": "C" if text == "yes" else "I"}},
        }
        for epoch, text in enumerate(["no", "yes", "no"], 1)
    ]
    task = {"model": "m", "task": "t", "config": {"epochs": 3, "epochs_reducer": [reducer]}}
    (tmp_path / "log.json").write_text(
        json.dumps({"version": 2, "status": "success", "eval": task, "samples": samples})
    )
    project.import_run(tmp_path / "log.json")
    report = project.report()
    assert report["runs"][0]["imported"]["overall"] == pytest.approx(imported)
    assert report["runs"][0]["exact"]["overall"] == pytest.approx(1 / 3)
    assert any(f"“{reducer}”" in caution for caution in report["cautions"]) == (reducer != "mean")


def test_a_breakdown_row_knows_its_items(project, workflows):
    add_run(project, "m", ["no", *RIGHT[1:]])
    rows = next(table for table in workflows.reporting.report().tables if table.id == "by_category").rows
    presence = next(row for row in rows if row.cells["category"] == "Presence")
    assert (len(rows), presence.cells["adjudicated"].value, presence.items) == (3, 0, [items_of(workflows)[0].id])


def degrade_half(project):
    """Noise on items 0 to 3. L2 of item 0 is unanswerable, and so dropped. Returns each item's ids by level."""
    workflows, ids = workflows_of(project), []
    workflows.degrading.plan(ItemFilter(ids=tuple(item.id for item in items_of(workflows)[:4])), ["gaussian_noise"])
    for n, item in enumerate(items_of(workflows)[:4]):
        variants = workflows.degrading.variants(item, workflows.degrading.plans(item)[0])
        dropped = None if n else DropReason.TOO_DEGRADED
        workflows.degrading.judge(item, [Judgement(variants, [[picture(n)]] * 2, (True, n > 0), dropped)])
        ids.append([item.id, *(variant.id for variant in variants)])
    return ids


def test_the_drop_is_from_l0_of_the_same_items(eight):
    said = {name: "yes" for names in degrade_half(eight) for name in names}
    said |= dict.fromkeys([*list(said)[2:6:3], *(item["id"] for item in eight.items()[4:])], "no")
    import_rows(eight, "m", [{"item": name, "prediction": text} for name, text in said.items()])
    levels = [(row["level"], row["adjudicated"], row["drop"]) for row in table(eight, "by_degradation_level")]
    assert levels == [("L0", 1, None), ("L1", 1, 0), ("L2", 0.5, 0.5)]
    assert [row["category"] for row in table(eight, "by_degradation_category")] == ["Noise"] * 2
    severe = table(eight, "by_degradation_type_answerable")[-1]
    assert (severe["type"], severe["questions"], severe["drop"]) == ("Gaussian noise", 3, pytest.approx(1 / 3))


def test_the_share_dropped_is_of_all_that_were_judged_though_more_readers_are_due(eight):
    workflows_of(eight).study.configure({"readers": 3})
    degrade_half(eight)
    row = table(eight, "dropped_variants")[-1]
    assert (row["judged"], row["dropped"], row["too_degraded"], row["poor_original"]) == (4, 0.25, 0.25, 0)


def test_repeats_give_confidence_and_both_kinds_of_overconfidence(eight):
    ids = degrade_half(eight)
    for model, at_l2 in (("stubborn", ["no", "No."]), ("doubtful", ["yes", "no"])):
        said = [(name, text) for l0, _, l2 in ids for name, texts in ((l0, ["yes"] * 2), (l2, at_l2)) for text in texts]
        import_rows(eight, model, [{"item": name, "prediction": text} for name, text in said])
    severe = {row["model"]: row for row in table(eight, "calibration") if row["level"] == "L2"}
    assert [severe["stubborn"][key] for key in ("confidence", "accuracy", "shift")] == [1, 0, 1]
    assert [severe["doubtful"][key] for key in ("confidence", "accuracy", "shift")] == [0, 0.5, -0.5]
    for kind in ("within", "between"):
        found = {row["model"]: row["overconfident"] for row in table(eight, f"overconfidence_{kind}")}
        assert found == {"stubborn": True, "doubtful": False}


def test_a_graders_error_rate_waits_for_the_audit_and_weighs_it(eight):
    workflows = workflows_of(eight)
    add_run(eight, "m", ["yes"] * 8, ["incorrect"] * 2 + ["correct"] * 6)

    def rule_all_correct():
        for case in workflows.adjudicating.graded_answers().open_disputes():
            workflows.adjudicating.rule(case, RulingVerdict.CORRECT)
        return next(row for row in table(eight, "graders") if row["grader"].startswith("The run"))

    assert (rule_all_correct()["error_rate"], len(eight.report()["cautions"])) == (None, 1)
    workflows.study.configure({"audit-size": 2})
    imported = rule_all_correct()
    assert (imported["ruled"], imported["audited"], imported["agreement"], imported["error_rate"]) == (4, 2, 0.5, 0.25)
    counts = [(row["said"], row["ruled_correct"]) for row in table(eight, "confusion") if "The run" in row["grader"]]
    assert counts == [("correct", 2), ("incorrect", 2)]
    assert all("rests on only 2 audited answers" in caution for caution in eight.report()["cautions"])
    assert eight.report()["cautions"]


def test_the_rules_get_no_credit_for_an_answer_that_a_ruling_taught_them(project, workflows):
    add_run(project, "m", [None, "right", None, None])
    workflows.adjudicating.rule(case_for(workflows, "right"), RulingVerdict.CORRECT, accept_answer=True)
    assert [row["said"] for row in table(project, "confusion") if row["grader"] == "Built-in rules"] == ["incorrect"]


def test_reporting_changes_nothing_and_repeats_itself(project, workflows):
    add_run(project, "m", RIGHT)
    before, state = project.path.read_bytes(), workflows.reporting.state()
    assert json.dumps(project.report(), allow_nan=False) == json.dumps(project.report())
    assert (project.path.read_bytes(), workflows.reporting.state()) == (before, state)
    project.undo()
    assert workflows.reporting.state() != state


def test_answering_variants_too_costs_no_rank(eight):
    variants = [name for _, *names in degrade_half(eight) for name in names]
    said = dict.fromkeys(variants, "no") | {item["id"]: "yes" for item in eight.items()}
    import_rows(eight, "thorough", [{"item": name, "prediction": text} for name, text in said.items()])
    add_run(eight, "plain", ["yes"] * 5 + ["no"] * 3)
    runs = [(run["rank"], run["clean"]["overall"], run["adjudicated"]["overall"]) for run in eight.report()["runs"]]
    assert runs == [(1, 1, 0.5), (2, 0.625, 0.625)]
    (row,) = table(eight, "robustness")
    assert [row[key] for key in ("model", "l0", "l1", "l2", "l1_l2")] == ["thorough", 1, 0, 0, 0]
    assert table(eight, "robustness_by_category") == [{"model": "thorough", "l0": 1, "noise_l1": 0, "noise_l2": 0}]


def test_models_are_ranked_on_the_questions_that_they_share(eight):
    add_run(eight, "full", ["yes"] * 4 + ["no"] * 4)
    add_run(eight, "easy half", ["yes"] * 3 + ["no"] + [None] * 4)
    rows = [(row["model"], row["rank"], row["common"], row["adjudicated"]) for row in table(eight, "leaderboard")]
    assert rows == [("full", 1, 1, 0.5), ("easy half", 2, 0.75, 0.75)]


def test_every_pair_is_tested_with_holms_correction(eight):
    for model, right in (("a", 8), ("b", 2), ("c", 0)):
        add_run(eight, model, ["yes"] * right + ["no"] * (8 - right))
    pairs = [(row["model"], row["next"], row["p_holm"], row["finding"]) for row in table(eight, "pairs")]
    assert pairs == [
        ("a", "b", 2 / 32, "Ahead, but not by Holm"),
        ("a", "c", 3 / 128, "Ahead"),
        ("b", "c", 0.5, "Too close to call"),
    ]


def test_open_answers_get_token_recall_and_f1(project):
    add_run(project, "m", ["no", "The left side.", "right", "A"])
    (run,) = project.report()["runs"]
    assert (run["token_recall"], run["token_f1"]) == (0.5, pytest.approx(1 / 3))


def test_a_run_without_the_picture_gives_a_gain_and_no_rank(project, workflows):
    add_run(project, "m", RIGHT)
    add_run(project, "blank", ["no", *RIGHT[1:]])
    workflows.runs.relabel(workflows.adjudicating.graded_answers().runs[1:], "m", "no-image")
    assert [(run["condition"], run["rank"]) for run in project.report()["runs"]] == [("real", 1), ("no-image", None)]
    gains = {row["category"]: row["gain"] for row in table(project, "picture_gain")}
    assert gains == {"All questions": 0.25, "Presence": 1, "Position": 0, "Modality": 0}
    assert len(table(project, "leaderboard")) == 1
