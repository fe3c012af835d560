from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medqa_studio.domain.advice import advise, turns_on_side
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.items import Content, Kind, split_name
from medqa_studio.domain.reviews import Review, Verdict, status_of
from medqa_studio.domain.tags import Facet, find_modality, find_tag, taxonomy
from medqa_studio.domain.text import answer_key
from medqa_studio.domain.views import View

CONTENT = Content("What is shown?", "a cyst", Kind.OPEN, (View("image"),))


@pytest.mark.parametrize(
    ("given_verdicts", "readers", "status"),
    [
        ("", 1, "unverified"),
        ("a", 1, "verified"),
        ("r", 1, "rejected"),
        ("aa", 3, "unverified"),
        ("aar", 3, "conflict"),
    ],
)
def test_status(given_verdicts, readers, status):
    assert status_of([Verdict.ACCEPT if v == "a" else Verdict.REJECT for v in given_verdicts], readers) == status


@given(st.lists(st.sampled_from([Verdict.ACCEPT, Verdict.REJECT])), st.integers(1, 4))
def test_one_rejection_keeps_an_item_from_being_verified(verdicts, readers):
    assert status_of([*verdicts, Verdict.REJECT], readers) != "verified"


def test_answers_share_a_ruling_only_if_they_say_the_same():
    assert len({answer_key(text) for text in ("ANSWER: Left  lung.", "left lung", " LEFT\nLUNG ")}) == 1
    assert len({answer_key(text) for text in ("<5 mm", "5 mm", ">5 mm", ".5 mm", "-5 mm")}) == 5


def test_the_taxonomy_is_the_publishers():
    facets = [tag.facet for tag in taxonomy()]
    assert (facets.count(Facet.CATEGORY), facets.count(Facet.CAPABILITY)) == (11, 30)
    assert len({term.group for term in taxonomy().values() if term.group}) == 6
    assert [find_tag(Facet.CATEGORY, name).name for name in ("PRSE", "Organ System", "Mine")] == [
        "presence",
        "organ",
        "Mine",
    ]


def test_names_of_modalities_and_splits():
    typed = ["X-Ray", "MR (Magnetic Resonance Imaging)", "", "OCT"]
    assert [find_modality(name) for name in typed] == ["xray", "mri", "unknown", "other"]
    assert [split_name(name) for name in (" Test ", "val", "hold out")] == ["test", "validation", "hold_out"]
    with pytest.raises(StudioError):
        split_name("../test")


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({}, None),
        ({"question": "Is it solid or a cyst?"}, None),
        ({"question": "Is it large?"}, "yes/no question"),
        ({"answer": "Yes"}, "asks for something else"),
        ({"question": "What kind of lesion is a cyst?"}, "gives the answer away"),
        ({"kind": Kind.CHOICE, "options": ("a cyst", "Mass", "mass.")}, "the same"),
        (
            {
                "kind": Kind.CHOICE,
                "answer": "a thin-walled simple cyst",
                "options": ("a thin-walled simple cyst", "mass"),
            },
            "longest",
        ),
    ],
)
def test_advice(changes, advice):
    said = advise(replace(CONTENT, **changes), [])
    assert [advice in line for line in said] == [True] if advice else said == []


def test_a_side_counts_in_the_question_or_the_answer():
    assert turns_on_side(replace(CONTENT, answer="Left kidney"))
    assert not turns_on_side(replace(CONTENT, question="Is it bright?"))


@pytest.mark.parametrize(
    ("reason", "is_reported"),
    [
        ("identifying-content", True),
        ("Patient identifiable", True),
        ("not de-identified", True),
        ("no, not de identified", True),
        ("not anonymised so identifiable", True),
        ("lesion not identified, and an identifier in the corner", True),
        ("structure not identified", False),
        ("Can’t be clearly identified", False),
        ("no rib fracture identified", False),
        ("unable to identify the organ", False),
        ("organ misidentified", False),
    ],
)
def test_a_rejection_reports_an_identifier_only_if_it_may_mean_one(reason, is_reported):
    assert Review("reader", Verdict.REJECT, reason).reports_identifier is is_reported
