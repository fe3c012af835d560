import json

import pytest

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.runs import read_runs
from medqa_studio.formats.tables import ColumnsNeeded


@pytest.mark.parametrize(
    "header",
    [
        "question,answer,prediction",
        "Question,Ground Truth,Model Answer",
        "question,answer_gt,answer_pred",
        "prompt,target,response",
        "prompt,gt,text",
        "question,gt_answer,answer",
    ],
)
def test_the_usual_column_names(saved, header):
    (run,) = read_runs(saved(f"{header}\nWhich?,T2,None\nWhy?,no,\n", "my-model.csv"))
    assert (run.model, run.harness) == ("my-model", "table")
    assert [(one.question, one.references, one.text, one.grades) for one in run.answers] == [
        ("Which?", ("T2",), "None", ()),
        ("Why?", ("no",), "", ()),
    ]


@pytest.mark.parametrize(
    ("column", "value", "item"),
    [
        ("item", "12", "12"),
        ("id", "ab12", "ab12"),
        *((name, "12", "") for name in ("id", "qid", "index", "question_id")),
    ],
)
def test_a_number_is_an_item_only_when_the_column_says_so(saved, column, value, item):
    (run,) = read_runs(saved(f"{column},question,pred\n{value},Why?,no\n"))
    assert (run.answers[0].item, run.answers[0].sample_id) == (item, value)


@pytest.mark.parametrize(
    ("header", "message", "chosen"),
    [
        ("question,gpt,llava", "no column for the model's answers", {"prediction": "llava"}),
        ("question,response,output", "could each be the prediction", {"prediction": "output"}),
        ("question_id,note,prediction", "may be mere row numbers", {"item": "question_id"}),
    ],
)
def test_unclear_columns_are_asked_for(saved, header, message, chosen):
    path = saved(f"{header}\n1,yes,no\n")
    with pytest.raises(ColumnsNeeded, match=message) as needed:
        read_runs(path)
    assert (needed.value.columns, needed.value.preview) == (tuple(header.split(",")), (("1", "yes", "no"),))
    assert read_runs(path, needed.value.guess | chosen)[0].answers[0].text == "no"


def test_a_mapping_can_turn_a_column_off_and_is_checked(saved):
    path = saved("question,prediction,score\nWhy?,no,0.9\n")
    assert read_runs(path, {"verdict": ""})[0].answers[0].grades == ()
    with pytest.raises(InputError, match='no column "absent"'):
        read_runs(path, {"verdict": "absent"})
    with pytest.raises(InputError, match="the roles are"):
        read_runs(path, {"colour": "score"})


def test_verdicts_as_people_write_them(saved):
    values = {"TRUE": 1, "Correct": 1, "wrong": 0, "0,5": 0.5, "100%": 1, "error": None, "#N/A": None, "": None}
    (run,) = read_runs(saved("question;prediction;Is Correct\n" + "".join(f"Why?;no;{value}\n" for value in values)))
    assert [answer.score for answer in run.answers] == list(values.values())
    assert [[grade.verdict for grade in answer.grades] for answer in run.answers[-3:]] == [["failed"], ["failed"], []]
    assert run.answers[0].grades[0].grader == "imported:Is Correct"


def test_a_bare_nan_is_a_failed_grade(saved):
    (run,) = read_runs(
        saved('{"item": "a", "prediction": "x", "score": NaN}\n{"item": "b", "prediction": 2, "score": 1}')
    )
    assert [answer.grades[0].verdict for answer in run.answers] == ["failed", "correct"]


def test_each_model_is_a_run_and_a_total_is_no_answer(saved):
    runs = read_runs(saved("item,model,prediction,hit\na,one,x,1\na,two,y,0\nb,one,z,1\nTotal,,,2\n"))
    assert [(run.model, [answer.score for answer in run.answers]) for run in runs] == [("one", [1, 1]), ("two", [0])]
    assert "row 5" in runs[0].notes[0]
    with pytest.raises(InputError, match="row 3: the model is empty"):
        read_runs(saved("item,model,prediction\na,one,x\nb,,y\n"))


@pytest.mark.parametrize(
    ("text", "epochs"),
    [
        ("item,epoch,prediction\na,0,x\na,1,y\n", [1, 2]),
        ("item,prediction\na,x\nb,x\na,y\n", [1, 1, 2]),
        ("question,prediction\nWhy?,x\nWhy?,y\n", [1, 1]),
    ],
)
def test_epochs(saved, text, epochs):
    assert [answer.epoch for answer in read_runs(saved(text))[0].answers] == epochs


@pytest.mark.parametrize(
    "text",
    [
        "$ERROR$",
        "ERROR",
        "[ERROR] timed out",
        "Error code: 429 - {'error': 'slow down'}",
        "Error: CUDA out of memory",
        "openai.RateLimitError: quota",
        "APIConnectionError('refused')",
        "Connection error.",
        "503 Service Unavailable",
        '{"error": {"message": "no"}}',
    ],
)
def test_a_clients_error_text_is_a_failed_call(saved, text):
    answers = ["Error of refraction", "Failed back surgery syndrome", "Refractive error", "450 ml", "I cannot help."]
    (run,) = read_runs(saved(json.dumps([{"question": "Why?", "prediction": said} for said in (text, *answers)])))
    assert ([one.text for one in run.answers], len(run.unanswered)) == (answers, 1)


def test_lmms_evals_samples(saved):
    row = {"doc_id": 0, "doc": {"question": "Why?"}, "target": "no", "resps": [["No."]], "filtered_resps": ["No"]}
    (run,) = read_runs(saved(json.dumps(row | {"exact_match": 1.0}), "ours__seer/1_samples_task.jsonl"))
    assert (run.model, run.harness) == ("ours/seer", "lmms-eval")
    assert [(one.question, one.text, one.references, one.score) for one in run.answers] == [("Why?", "No", ("no",), 1)]


@pytest.mark.parametrize("ids", [True, False])
def test_a_column_of_conditions_is_asked_about(saved, ids):
    rows = [
        {
            "id": n if ids else "",
            "question": f"Why {n}?",
            "organ": "lung" if n % 2 else "liver",
            "input mode": mode,
            "pred": "x",
        }
        for mode in ("original", "blank_image", "flipped")
        for n in range(6)
    ]
    path = saved(json.dumps(rows))
    with pytest.raises(ColumnsNeeded, match='once for each "input mode"') as needed:
        read_runs(path)
    assert [run.condition for run in read_runs(path, needed.value.guess)] == ["real", "no-image", "flipped"]
    assert [one.epoch for one in read_runs(path, {"epoch": "input mode"})[0].answers] == [1] * 6 + [2] * 6 + [3] * 6


def test_a_flag_on_some_repeats_is_no_condition(saved):
    rows = [{"item": f"q{n}", "pred": "x", "refused": n == repeat} for n in range(10) for repeat in range(3)]
    assert max(answer.epoch for answer in read_runs(saved(json.dumps(rows)))[0].answers) == 3


def test_a_diagnosis_is_no_condition(saved):
    rows = "".join(f"{n}.png,What is it?,{'melanoma' if n % 2 else 'naevus'},x\n" for n in range(8))
    assert [run.condition for run in read_runs(saved("image,question,condition,pred\n" + rows))] == ["real"]


def test_vlmevalkits_choice_sheet(workbook):
    rows = [
        ["index", "question", "A", "B", "answer", "prediction", "hit", "log"],
        [0, "Which?", "None", "Left", "A", "A", 1, "Match Log: A."],
        [1, "Which?", "None", "Left", "B", "Failed to obtain answer via API.", 0, ""],
        [2, "Which?", "None", "Left", "B", "Hm", 1, "Match Log: Failed to predict, thus randomly generate one."],
    ]
    (run,) = read_runs(workbook("llava_v1.5_7b_PMC-VQA_gpt-4o_result.xlsx", Sheet=rows))
    assert (run.model, run.harness, [one.name for one in run.unanswered]) == ("llava_v1.5_7b", "vlmevalkit", ["row 3"])
    assert [(one.item, one.references, one.score) for one in run.answers] == [("", ("None",), 1), ("", ("Left",), None)]
    assert run.notes[0].endswith("left out: 2.")


def test_vlmevalkits_failed_judge_is_not_incorrect(saved):
    (run,) = read_runs(saved("index\tquestion\tprediction\thit\tlog\n0\tWhy?\tno\t0\tFail to Judge\n"))
    assert (run.answers[0].grades[0].verdict, run.answers[0].score) == ("failed", None)


def test_vlmevalkits_sheet_scored_by_rule(saved):
    row = {"index": 0, "question": "What?", "answer": "['cyst', 'a cyst']", "prediction": "Cyst", "eval_gt": ["cyst"]}
    (run,) = read_runs(saved(json.dumps([row | {"eval_pred": "cyst", "eval_match": [1, 0], "eval_score": 0.5}])))
    assert (run.answers[0].references, run.answers[0].score) == (("cyst", "a cyst"), 0.5)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("GPT4o_MINI_GMAI-MMBench_VAL.tsv", "GPT4o_MINI"),
        ("qwen_vl/T2026/qwen_vl_our_set.tsv", "qwen_vl"),
        ("Gemma3-4B_ours_exact_matching_result.tsv", "Gemma3-4B"),
        ("qwen_vl_our_set_judge.tsv", "qwen_vl_our_set"),
    ],
)
def test_the_model_comes_from_the_files_name(saved, name, model):
    assert read_runs(saved("index\tquestion\tprediction\n0\tWhy?\tno\n", name))[0].model == model


def test_an_items_degraded_variants_are_no_repeats_of_it(saved):
    rows = ["a,yes,,", "a,no,gaussian_noise,1", "a,no,gaussian_noise,2", "a,yes,gaussian_noise,2"]
    (run,) = read_runs(saved("\n".join(["item,prediction,degradation_type,degradation_level", *rows])))
    assert [answer.epoch for answer in run.answers] == [1, 1, 1, 2]
