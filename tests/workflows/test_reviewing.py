from dataclasses import replace

import pytest

from medqa_studio import StudioError
from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.reviews import Verdict
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.project import workflows_of

from support.copies import edit
from support.projects import accept_all, items_of, make_project, write_table


def walk(workflows):
    order, item = [], workflows.reviewing.resume()
    while item:
        order.append(item.number)
        workflows.reviewing.review(item, Verdict.ACCEPT)
        item = workflows.reviewing.next_waiting(item)
    return order


@pytest.fixture
def many(tmp_path):
    rows = [
        {"image": "a.png", "question": f"{n}?", "answer": "x", "split": "test" if n > 20 else "train"}
        for n in range(1, 61)
    ]
    with make_project(tmp_path, rows) as project:
        yield project


def test_an_edit_must_be_verified_again_by_someone_else(project, workflows):
    accept_all(workflows)
    edited = edit(workflows, items_of(workflows)[0], answer="no")
    assert (edited.status, edited.reviews) == ("unverified", ())
    with pytest.raises(StudioError, match="another reader"):
        workflows.reviewing.review(edited, Verdict.ACCEPT)
    assert walk(workflows_of(project, "second")) == [1]


def test_tags_and_splits_unverify_nothing(workflows):
    accept_all(workflows)
    item = workflows.authoring.save(
        replace(Draft.of(items_of(workflows)[0]), tags=(Tag(Facet.OWN, "hard"),), split="train")
    )
    assert (item.status, item.split, item.tag_names(Facet.CATEGORY)) == ("verified", "train", [])


def test_turning_self_verify_off_discounts_authors_own_verdicts(workflows):
    workflows.study.configure({"self-verify": True})
    workflows.reviewing.review(edit(workflows, items_of(workflows)[0], answer="no"), Verdict.ACCEPT)
    assert len(items_of(workflows, status="verified")) == 1
    workflows.study.configure({"self-verify": False})
    assert items_of(workflows, status="verified") == []


def test_an_edit_does_not_overwrite_one_made_meanwhile(project, workflows):
    item = items_of(workflows)[0]
    edit(workflows_of(project, "other"), item, answer="no")
    with pytest.raises(StudioError, match="edited elsewhere"):
        edit(workflows, item, question="Any fracture?")


def test_one_reader_under_two_spellings_is_one_verdict(project, workflows):
    workflows.study.configure({"readers": 2})
    for name in ("Zoë", "ZOË"):
        workflows_of(project, name).reviewing.review(items_of(workflows)[0], Verdict.ACCEPT)
    assert (len(items_of(workflows)[0].reviews), items_of(workflows)[0].status) == (1, "unverified")


def test_a_lone_reader_goes_in_order_with_the_test_split_first(many):
    assert walk(workflows_of(many)) == [*range(21, 61), *range(1, 21)]


def test_each_of_several_readers_has_a_repeatable_order_of_their_own(many):
    workflows_of(many).study.configure({"readers": 2})
    first, second = workflows_of(many, "one"), workflows_of(many, "two")
    order = walk(first)
    assert sorted(order[:40]) == list(range(21, 61)) != order[:40]
    backwards, item = [], None
    while item := first.reviewing.neighbour(item, -1):
        backwards.append(item.number)
    assert backwards[::-1] == order != walk(second)


def test_only_the_overlap_gets_every_reader(many):
    workflows_of(many).study.configure({"readers": 3, "overlap": 30})
    assert len(walk(workflows_of(many, "one"))) == 60
    overlap = set(walk(workflows_of(many, "two")))
    assert 8 < len(overlap) < 30
    assert set(walk(workflows_of(many, "three"))) == overlap
    assert {item["status"] for item in many.items()} == {"verified"}


class TestImportedReviews:
    @staticmethod
    def table(project, *verdicts, reader="ann"):
        rows = [
            {"Item": item["id"], "Reader": reader, "Verdict": v}
            for item, v in zip(project.items(), verdicts, strict=False)
        ]
        return write_table(project.path.with_name("reviews.csv"), rows)

    def test_they_are_the_named_readers_and_marked_imported(self, project, workflows):
        table = self.table(project, "Accepted", "reject")
        assert workflows.verdict_tables.import_reviews(table).additions == "2 reviews"
        assert [(r.reader, r.verdict, r.imported) for r in items_of(workflows)[1].reviews] == [("ann", "reject", True)]
        assert workflows.verdict_tables.import_reviews(table).additions == "nothing"

    def test_one_bad_row_records_none(self, project, workflows):
        with pytest.raises(StudioError, match=r"reviews\.csv, row 3: .*'maybe'"):
            workflows.verdict_tables.import_reviews(self.table(project, "accept", "maybe"))
        assert items_of(workflows, status="verified") == []

    def test_an_old_table_neither_verifies_an_edit_nor_overturns_the_window(self, project, workflows):
        table = self.table(project, "accept", "accept")
        workflows.verdict_tables.import_reviews(table)
        edit(workflows, items_of(workflows)[0], answer="no")
        workflows_of(project, "ann").reviewing.review(items_of(workflows)[1], Verdict.REJECT)
        assert len(workflows.verdict_tables.import_reviews(table).skipped) == 2
        assert [item.status for item in items_of(workflows)[:2]] == ["unverified", "rejected"]


def test_restoring_anothers_words_leaves_them_their_author(project, workflows):
    first = edit(workflows_of(project, "ann"), items_of(workflows)[0], answer="no")
    restored = workflows_of(project, "bo").authoring.restore(edit(workflows, first, answer="maybe"), first.revision)
    assert (restored.may_be_verified_by("ann"), restored.may_be_verified_by("bo")) == (False, True)


def test_counts_and_lists_are_whole_however_many_pieces_they_are_read_in(workflows, monkeypatch):
    monkeypatch.setattr("medqa_studio.store.file.connection.ITEMS_IN_A_PIECE", 2)
    workflows.reviewing.review(items_of(workflows)[1], Verdict.ACCEPT)
    assert [item.number for item in items_of(workflows)] == [1, 2, 3, 4]
    assert workflows.library.counts().status == {"unverified": 3, "verified": 1}
    assert (workflows.reviewing.counts().done, workflows.reviewing.counts().waiting) == (1, 3)
