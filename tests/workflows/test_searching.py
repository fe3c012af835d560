"""A search finds what reading every item would, whatever the concordance has seen of them."""

import shutil
from pathlib import Path

import pytest

from medqa_studio.domain.abandoning import abandoned_if
from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.reviews import Status, Verdict
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.domain.text import fold
from medqa_studio.store.file.connection import ITEMS_IN_A_PIECE

from support.copies import copy_of, edit, leaks, opened
from support.projects import items_of, make_project

ITEMS = ITEMS_IN_A_PIECE + 20
SPECIAL = {
    1: "Is the ŒDÈME near the Straße?",
    500: "Is Zebulon's ﬁssure 100% wide_open?",
    ITEMS_IN_A_PIECE - 1: "Где киста? 囊肿",
    ITEMS_IN_A_PIECE: "Is the œde\u0300me a cyst?",
    ITEMS: "The last cyst",
}
TEXTS = (
    *("", "cyst", "YST", "œdème", "œdeme", "STRASSE", "fissure", "0%", "e_o", "КИСТ", "肿", "zebulon"),
    *("7", "77 cyst", "1 2 3", "?", "cyst hernia", "#100", "#1000", "absent", "quokka", "c.png", "urgent"),
)
URGENT = Tag(Facet.OWN, "urgent")
FILTERS = (
    *map(ItemFilter, TEXTS),
    *(ItemFilter(status=status) for status in Status),
    *(ItemFilter("cyst", split=split) for split in ("test", "train", "")),
    ItemFilter(tag=URGENT),
    ItemFilter(modality=Modality.CT),
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    rows = [
        {
            "image": f"{'abc'[number % 3]}.png",
            "question": SPECIAL.get(number, f"Is region {number} a {'hernia' if number % 50 else 'cyst'}?"),
            "answer": "yes",
        }
        for number in range(1, ITEMS + 1)
    ]
    with make_project(tmp_path_factory.mktemp("large"), rows) as project:
        return project.path


@pytest.fixture
def large(original, tmp_path):
    with opened(shutil.copy(original, tmp_path)) as workflows:
        workflows.library.prepare_search()
        yield workflows


def numbered(workflows, number):
    return items_of(workflows, text=f"#{number}")[0]


def matches(item, words, wanted):
    return (
        all((f"{word}#" if word[0] == "#" else word) in words for word in fold(wanted.text).split())
        and wanted.status in (None, item.status)
        and wanted.split in (None, item.split)
        and wanted.modality in (None, item.modality)
        and wanted.tag in (None, *item.tags)
    )


def words_of(item):
    content, names = item.content, (*item.tag_names(Facet.OWN), item.image, item.source_id or "", f"#{item.number}#")
    return fold(" ".join([content.question, "" if item.settings.blind else content.answer, *content.options, *names]))


def check_searches(workflows):
    """With what the concordance holds now, and again once it has caught up."""
    library = workflows.library
    items = [(item, words_of(item)) for item in library.items(workflows._store.file.column("SELECT id FROM origins"))]
    items.sort(key=lambda pair: pair[0].number)
    for _ in range(2):
        for wanted in FILTERS:
            expected = [item.id for item, words in items if matches(item, words, wanted)]
            assert library.item_ids(wanted) == expected, wanted
            assert library.item_ids(wanted, limit=21) == expected[:21], wanted
            assert sum(workflows._store.index.count_by_status(wanted).values()) == len(expected), wanted
        library.prepare_search()


def test_parts_of_words_are_found_in_any_case_and_script(large):
    check_searches(large)
    found = {text: [item.number for item in items_of(large, text=text)] for text in ("œdème", "STRASSE", "КИСТ")}
    assert found == {"œdème": [1, ITEMS_IN_A_PIECE], "STRASSE": [1], "КИСТ": [ITEMS_IN_A_PIECE - 1]}


def test_a_search_reads_only_where_its_words_are(large):
    spans = large._store.index.concordance.spans
    assert list(spans(ItemFilter(), ["absent"])) == list(spans(ItemFilter(status=Status.REJECTED), [])) == []
    assert list(spans(ItemFilter(), ["dèm"])) == [(1, 1), (ITEMS_IN_A_PIECE, ITEMS_IN_A_PIECE)]


def test_a_verdict_leaves_the_concordance_of_use(large):
    large.reviewing.review(numbered(large, 500), Verdict.ACCEPT)
    spans = large._store.index.concordance.spans
    assert list(spans(ItemFilter(), ["absent"])) == []
    assert list(spans(ItemFilter(status=Status.VERIFIED), [])) == [(500, 500)]


def test_searches_follow_every_change_and_its_undo(large):
    item = numbered(large, 500)
    for change in (
        lambda: large.reviewing.review(item, Verdict.ACCEPT),
        lambda: large.library.tag([item.id], add=[URGENT]),
        lambda: large.library.move([item.id], "train"),
        lambda: large.library.set_modality([item.content.views[0].image], Modality.CT),
        lambda: edit(large, numbered(large, 500), question="Is this a quokka?"),
        lambda: large.library.remove([item.id]),
        large.history.undo,
        large.history.undo,
        large.history.redo,
    ):
        change()
        check_searches(large)


def test_searches_follow_a_merge_but_not_its_preview(large):
    with opened(copy := Path(copy_of(large)), "bea") as other:
        edit(other, numbered(other, 500), question="Is this a quokka?")
        other.reviewing.review(numbered(other, ITEMS), Verdict.ACCEPT)
    large.merging.preview([copy], lambda *_: large.library.prepare_search())
    check_searches(large)
    large.merging.merge([copy])
    check_searches(large)
    assert [item.number for item in items_of(large, text="quokka")] == [500]


def test_searches_follow_another_program(large):
    with opened(large.path, "bea") as other:
        edit(other, numbered(other, 500), question="Is this a quokka?")
    assert [item.number for item in items_of(large, text="quokka")] == [500]


def is_in_concordance(workflows, word):
    return any(word in piece._words for piece in workflows._store.index.concordance._pieces.values())


@pytest.mark.parametrize("elsewhere", [False, True])
def test_purged_words_are_in_neither_the_file_nor_the_concordance(large, elsewhere):
    assert is_in_concordance(large, b"zebulon")
    if elsewhere:
        with opened(copy_of(large), "bea") as other:
            other.privacy.purge(items=[numbered(other, 500).id])
        large.merging.merge([other.path])
    else:
        large.privacy.purge(items=[numbered(large, 500).id])
    assert not is_in_concordance(large, b"zebulon")
    assert leaks(large.path, "zebulon", "Zebulon") == []
    check_searches(large)


def test_a_blind_study_is_not_searched_by_its_answers(large):
    large.study.configure({"blind": True})
    assert large.library.item_ids(ItemFilter("yes")) == []
    large.library.prepare_search()
    large.study.configure({"blind": False})
    assert len(large.library.item_ids(ItemFilter("yes"))) == ITEMS


def test_a_scan_ends_when_nobody_waits_for_it(large):
    with abandoned_if(iter([False, True]).__next__), pytest.raises(Cancelled):
        large.library.counts()
    check_searches(large)


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_file_is_searched_rightly(tmp_path, version):
    with opened(shutil.copy(Path(__file__).parents[1] / "released" / f"format-{version}.medqa", tmp_path)) as old:
        old.library.prepare_search()
        items = items_of(old)
        assert items
        for text in {word[1:] for item in items for word in item.content.question.split() if word[1:].isalpha()}:
            assert items_of(old, text=text.upper()) == [item for item in items if fold(text) in words_of(item)]
