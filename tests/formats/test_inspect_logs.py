import contextlib
import hashlib
import json
import math
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medqa_studio.domain.errors import Cancelled, InputError
from medqa_studio.formats.runs import archive, read_runs
from medqa_studio.formats.tables.prompts import bare_question, options_in

from support.runs import header, sample, write_eval_log, write_json_log, zip_of

THREE = [sample(number, f"Question {number}, 左?", "yes", "ANSWER: yes") for number in range(3)]


@pytest.fixture(params=[write_eval_log, write_json_log])
def run_of(request, tmp_path):
    return lambda samples, **about: read_runs(request.param(tmp_path / "log", samples, **about))[0]


def verdicts(answer):
    return [(grade.grader.removeprefix("imported:"), grade.verdict) for grade in answer.grades]


def test_an_answer_carries_every_clue_to_its_item(run_of):
    ours = "0123456789abcdef" * 2
    one = sample(ours, "Which side?", "B", "ANSWER: B", images=[b"x", b"y"], choices=["left", "right"])
    one["metadata"] = {"revision": "r1", "image_name": "a.png"}
    run = run_of([one, sample(7, "Why?", ["a", "b"], "")], model="lab/model", reducer="max")
    first, second = run.answers
    assert (run.model, run.harness, run.reducer, run.notes) == ("lab/model", "inspect", "max", ())
    assert (first.item, first.revision, first.image_name, first.references) == (ours, "r1", "a.png", ("right",))
    assert first.image_md5s == (hashlib.md5(b"x").hexdigest(), hashlib.md5(b"y").hexdigest())
    assert (second.item, second.sample_id, second.text, second.references) == ("", "7", "", ("a", "b"))


def test_older_and_plainer_samples(run_of):
    one = sample(1, "", "yes", "")
    one |= {"input": "attachment://q", "attachments": {"q": "Is it?"}}
    parts = [{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "Yes"}]
    one["output"] = {"choices": [{"message": {"content": parts}}]}
    (answer,) = run_of([one]).answers
    assert (answer.question, answer.text) == ("Is it?", "Yes")


@pytest.mark.parametrize(
    ("value", "verdict", "score"),
    [
        ("C", "correct", 1),
        ("P", "partial", 0.5),
        ("I", "incorrect", 0),
        ("N", "incorrect", 0),
        (True, "correct", 1),
        ("no", "incorrect", 0),
        (0.25, "partial", 0.25),
        ("1.0", "correct", 1),
        (math.nan, "failed", None),
        (None, "failed", None),
        ("garbled", "failed", None),
    ],
)
def test_score_values(run_of, value, verdict, score):
    answer = run_of([sample(9, "Why?", "a", "b", scores={"grader": value}), *THREE]).answers[0]
    assert (verdicts(answer), answer.score) == ([("grader", verdict)], score)


def test_several_scorers_and_several_values(run_of):
    whole = sample(1, "Why?", "a", "b", scores={"judge": {"right": 1, "safe": 0}, "votes": ["C", "I"]})
    failed = sample(2, "Why?", "a", "b", scores={"votes": ["C", "C"], "judge": math.nan})
    first, second = run_of([whole, failed]).answers
    assert [name for name, _ in verdicts(first)] == ["judge/right", "judge/safe", "votes/1", "votes/2"]
    assert [verdict for _, verdict in verdicts(second)] == ["failed", "failed", "correct", "correct"]
    assert (first.score, second.score) == (1, None)


def test_a_scale_that_is_not_from_0_to_1_gives_no_verdicts(run_of):
    run = run_of([sample(1, "Why?", "a", "b", 1), sample(2, "Why?", "a", "b", 5)])
    assert [(answer.grades, answer.score) for answer in run.answers] == [((), None)] * 2
    assert "from 1 to 5" in run.notes[0]


def test_a_failed_call_is_no_answer_but_a_failed_scorer_leaves_one(run_of):
    run = run_of([sample("a", "Why?", "x", None), sample("b", "Why?", "x", "y", None, error="Scorer broke"), *THREE])
    assert [str(one) for one in run.unanswered] == ["sample a, epoch 1: The server closed the connection"]
    assert verdicts(run.answers[0]) == [("grader", "failed")]
    with pytest.raises(InputError, match="every call failed"):
        run_of([sample("a", "Why?", "x", None)])


def test_a_cancelled_log_says_so(run_of):
    assert '"cancelled"' in run_of(THREE, status="cancelled").notes[0]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, 93])
def test_a_killed_log_is_read_as_far_as_it_goes(tmp_path, method):
    path = write_eval_log(tmp_path / "log", THREE, method=method, killed=True)
    assert len(read_runs(path)[0].answers) == 3
    path.write_bytes(path.read_bytes()[:-5])
    (run,) = read_runs(path)
    assert (len(run.answers), run.notes) == (2, ("The log was cut short; samples read: 2 of 3.",))


def test_a_json_log_cut_inside_a_letter_is_read_as_far_as_it_goes(tmp_path):
    path = write_json_log(tmp_path / "log", THREE)
    data = path.read_bytes()
    path.write_bytes(data[: data.rindex("左".encode()) + 1])
    (run,) = read_runs(path)
    assert (len(run.answers), run.notes) == (2, ("The log was cut short; samples read: 2 of 3.",))


def test_a_sample_that_was_written_again_counts_once(saved):
    members = [("header.json", header(THREE))]
    members += [("samples/1_epoch_1.json", sample(1, "Why?", "a", reply)) for reply in (None, "again")]
    (run,) = read_runs(saved(zip_of([(name, json.dumps(value).encode()) for name, value in members])))
    assert ([answer.text for answer in run.answers], run.unanswered) == (["again"], ())


@pytest.mark.parametrize(("size", "message"), [(100, "is damaged"), (archive.MAX_MEMBER + 1, "the limit for its size")])
@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, 93])
def test_unpacking_is_bounded(saved, method, size, message):
    with pytest.raises(InputError, match=message):
        read_runs(saved(zip_of([("header.json", b" " * 1_000_000)], method, declared_size=size)))


def test_what_is_no_sample_is_refused_by_place(tmp_path):
    with pytest.raises(InputError, match=r"samples/0_epoch_1\.json: is not as Inspect writes it"):
        read_runs(write_eval_log(tmp_path / "log", [{**THREE[0], "input": 5}]))


@given(st.sampled_from([write_eval_log, write_json_log]), st.integers(0, 10**6), st.binary(max_size=3), st.booleans())
def test_damage_anywhere_gives_answers_or_a_message(tmp_path_factory, write, where, junk, cut):
    path = write(tmp_path_factory.mktemp("damaged") / "log", THREE)
    data = path.read_bytes()
    where %= len(data)
    path.write_bytes(data[:where] + (b"" if cut else junk + data[where + len(junk) :]))
    with contextlib.suppress(InputError):
        assert 1 <= len(read_runs(path)[0].answers) <= 3


@pytest.mark.parametrize("write", [write_eval_log, write_json_log])
def test_progress_can_cancel(tmp_path, write):
    def cancel(step, done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_runs(write(tmp_path / "log", THREE), progress=cancel)


@pytest.mark.parametrize(
    "prompt",
    [
        "Which side?",
        "<image>\nWhich side?\nAnswer the question using a single word or phrase.",
        "You are a radiologist.\n\nQuestion: Which side?\nOptions:\nA. left\nB. right",
        "Which side?\n\nA) left\nB) right",
        "Question: Which side?\nAnswer:",
    ],
)
def test_a_template_is_taken_off_the_question(prompt):
    assert bare_question(prompt) == "Which side?"


@pytest.mark.parametrize("prompt", ["A man of 60.\nWhat is in <image 1>?", "Question: a?\nAnswer: b\nQuestion: c?"])
def test_other_text_is_kept_whole(prompt):
    assert bare_question(prompt) == prompt


@pytest.mark.parametrize("space", [" ", "\t", "\xa0"])
def test_any_space_may_follow_an_options_letter(space):
    prompt = f"Which side?\nA.{space}Left\nB.{space}Right"
    assert (bare_question(prompt), options_in(prompt)) == ("Which side?", ("Left", "Right"))
