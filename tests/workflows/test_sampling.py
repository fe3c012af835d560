import json
import shutil

import pytest

from medqa_studio import Project
from medqa_studio.cli import main
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.runs import RulingVerdict
from medqa_studio.project import workflows_of
from medqa_studio.workflows.packets.selection import PacketOptions

from support.projects import add_run, make_project, write_table

ROWS = [
    {"image": f"{n // 2}.png", "question": f"What is the diagnosis in {n}?", "answer": "melanoma"} for n in range(60)
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A person passes every hedge of `shy` and none of `bold`, so they truly score 5/6 and 1/2."""
    with make_project(tmp_path_factory.mktemp("sampling"), ROWS) as made:
        add_run(made, "bold", ["melanoma"] * 30 + ["Possibly melanoma"] * 30)
        add_run(made, "shy", ["melanoma"] * 10 + ["Perhaps melanoma"] * 40 + [""] * 10)
    return made.path


@pytest.fixture
def study(built, tmp_path):
    with Project(shutil.copy(built, tmp_path), "lead") as copy:
        yield copy


def rule(project, cases):
    verdicts = {case.id: "correct" if case.text.startswith(("mel", "Perhaps")) else "incorrect" for case in cases}
    rows = [{"dispute": case, "reader": "ann", "verdict": verdict} for case, verdict in verdicts.items()]
    workflows_of(project).verdict_tables.import_rulings(write_table(project.path.with_name("rulings.csv"), rows))


def draw(project, size, seed=0):
    return workflows_of(project).sampling.draw(size, seed)


def ids(cases):
    return [case.id for case in cases]


def estimated(project):
    return {run["model"]: run.get("estimated") for run in project.report()["runs"]}


def queue(project):
    return workflows_of(project).adjudicating.graded_answers().queue()


def test_a_draw_is_seeded_leads_the_queue_favours_doubt_and_can_be_undone(study):
    before, drawn = ids(queue(study)), draw(study, 30)
    unsure = sum("grader-unsure" in case.reasons for case in drawn)
    assert (len(set(drawn)), 22 < unsure < 30) == (30, True)
    assert set(ids(queue(study)[:30])) == set(ids(drawn))
    assert estimated(study) == {"bold": None, "shy": None}
    study.undo()
    assert ids(queue(study)) == before
    assert ids(draw(study, 30)) == ids(drawn)
    study.undo()
    assert ids(draw(study, 30, seed=1)) != ids(drawn)


def test_half_a_sample_gives_an_estimate_and_more_narrows_it(study):
    drawn = draw(study, 30)
    rule(study, drawn[:15])
    half = estimated(study)["shy"]
    cautions = " ".join(study.report()["cautions"])
    assert ("Only 15 of the sample's 30" in cautions, "another order" in cautions) == (True, True)
    more = draw(study, 30)
    assert not set(ids(more)) & set(ids(drawn))
    rule(study, drawn[15:] + more)
    report, whole = study.report(), estimated(study)
    assert (whole["shy"]["overall"], whole["bold"]["overall"]) == pytest.approx((5 / 6, 0.5))
    assert half["overall_low"] < whole["shy"]["overall_low"] < 5 / 6 < whole["shy"]["overall_high"]
    (pair,) = report["tables"]["estimated_pairs"]
    assert (pair["model"], pair["lead"], pair["finding"]) == ("shy", pytest.approx(1 / 3), "Ahead")
    assert report["sample"] == {"drawn": 60, "ruled": 60, "rulings_to_settle": 0}


def test_with_everything_ruled_the_estimate_is_the_adjudicated_score(study):
    rule(study, draw(study, 1000))
    assert all(run["estimated"] == pytest.approx(run["clean"]) for run in study.report()["runs"])
    with pytest.raises(StudioError, match="nothing to draw"):
        draw(study, 1)


def test_estimates_on_common_questions_explain_the_ranks_of_uneven_runs(study):
    rule(study, draw(study, 1000))
    assert "common" not in study.report()["tables"]["estimated"][0]
    add_run(study, "short", ["melanoma"] * 18 + ["Possibly melanoma"] * 2 + [None] * 40)
    rule(study, draw(study, 1000))
    rows = {row["model"]: row for row in study.report()["tables"]["estimated"]}
    assert [rows["bold"][key] for key in ("rank", "common", "estimated")] == pytest.approx([2, 1, 0.5])
    assert [rows["short"][key] for key in ("rank", "common", "estimated")] == pytest.approx([3, 0.9, 0.9])


def test_a_run_without_an_estimate_does_not_narrow_the_others_common_questions(study):
    rule(study, draw(study, 1000))
    add_run(study, "late", [None] * 40 + ["nevus"] * 20)
    assert [(row["model"], "common" in row) for row in study.report()["tables"]["estimated"]] == [
        ("shy", False),
        ("bold", False),
    ]


def test_first_place_is_not_called_settled_while_a_model_has_no_estimate(study):
    def table():
        return next(table for table in workflows_of(study).reporting.report().tables if table.id == "estimated")

    rule(study, draw(study, 1000))
    assert "is settled" in table().finding
    add_run(study, "late", ["It is melanoma"] * 60)
    assert "First place is open until the sample takes in late." in table().finding
    assert "1 model" in table().about


def test_rulings_outside_the_sample_do_not_stand_for_others(study):
    rule(study, draw(study, 30))
    case = next(case for case in queue(study) if case.text.startswith("Possibly"))
    workflows_of(study).adjudicating.rule(case, RulingVerdict.CORRECT)
    assert estimated(study)["bold"]["overall"] == pytest.approx(0.5 + 1 / 60)


def test_a_later_run_has_no_estimate_until_the_sample_is_extended(study):
    rule(study, draw(study, 30))
    add_run(study, "late", ["Perhaps a melanoma"] * 60)
    assert estimated(study)["late"]["overall"] is None
    assert any("no estimate for late" in caution for caution in study.report()["cautions"])
    rule(study, draw(study, 20))
    assert estimated(study)["late"]["overall"] == 1


def test_the_audit_setting_is_a_sample_too(study):
    workflows_of(study).study.configure({"audit-size": 10})
    rule(study, queue(study))
    assert estimated(study)["shy"]["overall"] == pytest.approx(5 / 6)


def test_a_sample_is_ruled_in_a_packet(study, tmp_path, capsys):
    assert main(["disputes", str(study.path), "--sample", "20", "--seed", "3", "--json"]) == 0
    drawn = {case["id"] for case in json.loads(capsys.readouterr().out)}
    packets = workflows_of(study).packets
    packets.cut(tmp_path / "p.medqa", "ann", PacketOptions(count=20, items=False))
    with Project(tmp_path / "p.medqa", "ann") as packet:
        assert set(ids(queue(packet))) == drawn
        for case in queue(packet):
            workflows_of(packet).adjudicating.rule(case, RulingVerdict.CORRECT)
        with pytest.raises(StudioError, match="not in a packet"):
            draw(packet, 5)
    workflows_of(study).merging.merge([packet.path])
    assert study.report()["sample"]["ruled"] == 20


def test_draws_made_in_two_copies_merge(study, tmp_path):
    with Project(shutil.copy(study.path, tmp_path / "other.medqa"), "bob") as other:
        rule(other, theirs := draw(other, 20, seed=1))
    rule(study, ours := draw(study, 20, seed=2))
    workflows_of(study).merging.merge([other.path])
    assert study.report()["sample"]["ruled"] == len({*ids(ours), *ids(theirs)})
    assert estimated(study)["shy"]["overall"] == pytest.approx(5 / 6)
