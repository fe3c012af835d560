"""Everything that a person can decide, each topic declared once with all of its rules."""

import json
from collections.abc import Callable, Iterable
from enum import Enum, StrEnum, auto
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Self

from medqa_studio.domain.annotations import Generated, ImageFindings, StoredStructure, Template
from medqa_studio.domain.exams import Position, Series
from medqa_studio.domain.found_text import TextSeen, region_of
from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.images import Modality, Region
from medqa_studio.domain.items import AcceptedAnswer
from medqa_studio.domain.prompts import check_prompt
from medqa_studio.domain.releases import Release
from medqa_studio.domain.reviews import BlindAnswer, Review, reader_key
from medqa_studio.domain.runs import Ruling, RunLabel
from medqa_studio.domain.samples import Draw
from medqa_studio.domain.settings import parse_setting
from medqa_studio.domain.tags import Tag
from medqa_studio.domain.variants import Plan, VariantReview

STUDY = "study"  # the subject of settings
_YES = Literal[True]


class InPacket(Enum):
    """What a packet gets of a topic's decisions on the study and on its own items, images and disputes."""

    NOTHING = auto()
    ALL = auto()  # without their readers' names
    CHOSEN = auto()  # those that are among the reader's tasks
    OWN = auto()  # those that the packet's reader made on the current revision
    OWN_EMPTIED = auto()  # the same without their values, only so that new ones replace them
    EVERY_RIVAL = auto()  # each of those that compete, without names


class Stale(Enum):
    """Which rows of the index of items a decision puts out of date."""

    NOTHING = auto()
    ITEM = auto()
    ITEM_OR_ITS_IMAGE = auto()  # the subject if it is an item, and else the items that show it
    ALL_ITEMS = auto()


class TopicRules(NamedTuple):
    value: Any  # its type; what comes from another file must parse as that
    packet: InPacket = InPacket.NOTHING
    stale: Stale = Stale.NOTHING
    noun: str = "other change"  # in a merge's summary; empty if it is not worth a word
    # Given the scope and the value, raises an error if the two do not fit.
    fits: Callable[[str, Any], object] | None = None
    # Among rival values the lowest rank stands. Those of that rank conflict if their gists differ.
    rank: Callable[[Any], int] | None = None
    gist: Callable[[Any], object] | None = None
    creates: bool = False  # its subject is in the project only while it stands
    item_at: str = ""  # the JSON path of an item that the value names, and whose purge takes the decision along
    # Given the subject and the value, names the table and the ids of the facts that must travel with it.
    facts: Callable[[str, Any], tuple[str, Iterable[str]]] | None = None
    shows_item: bool = False  # whoever decides it has seen the item's pictures and its reference
    bulky: bool = False  # it is read only when asked for, and not with all else about its subject


@frozen
class JudgeChoice:
    model: str
    base_url: str


def _names_its_reader(scope: str, value: Any) -> None:
    if not reader_key(scope).endswith(f"/{reader_key(value['reader'])}"):
        raise ValueError("the scope names another reader")


def _imported_last(value: Any) -> int:
    return int(value.get("imported", False))


def _its_variants(_: str, value: Any) -> tuple[str, Iterable[str]]:
    return "variants", value.get("variants", ())


class Topic(StrEnum):
    rules: TopicRules

    def __new__(cls, name: str, rules: TopicRules | None = None) -> Self:
        topic = str.__new__(cls, name)
        topic._value_, topic.rules = name, rules or TopicRules(None)
        return topic

    # About an image
    IMAGE = (
        "image",
        TopicRules(_YES, InPacket.ALL, noun="image", creates=True, facts=lambda image, _: ("images", [image])),
    )
    LABEL = "label", TopicRules(str, stale=Stale.ITEM_OR_ITS_IMAGE)
    MODALITY = "modality", TopicRules(Modality, InPacket.ALL, Stale.ITEM_OR_ITS_IMAGE)
    MASK = "mask", TopicRules(_YES, InPacket.ALL, noun="mask", fits=lambda scope, _: Region(**json.loads(scope)))
    TEXT_CLEARED = "text-cleared", TopicRules(_YES, InPacket.ALL)
    TEXT_REPORTED = "text-reported", TopicRules(_YES)
    TEXT_SCANNED = "text-scanned", TopicRules(bool, noun="")  # whether that look at a frame found any
    TEXT_FOUND = "text-found", TopicRules(TextSeen, noun="", fits=lambda scope, _: region_of(scope))
    # Read from its files. Nobody chose them, so rivals are no conflict.
    SERIES = "series", TopicRules(Series, noun="", gist=bool)
    POSITION = "position", TopicRules(Position, InPacket.ALL, noun="", gist=bool)
    DAYS_AFTER = "days-after", TopicRules(int, noun="", gist=lambda _: True)  # the scope is an earlier exam's key
    SEEN_PICTURE = "seen-picture", TopicRules(_YES, noun="", fits=lambda scope, _: int(scope.partition("/")[0]))

    # From label sheets and segmentations. The scope of a structure, and of its confirmed name, is the structure's id.
    PATIENT = "patient", TopicRules(str, noun="")  # a salted key
    FINDINGS = "findings", TopicRules(ImageFindings, noun="labelled image", bulky=True)
    STRUCTURE = "structure", TopicRules(StoredStructure, noun="structure", gist=bool, bulky=True)
    STRUCTURE_NAME = "structure-name", TopicRules(str, noun="", bulky=True)

    # About an item
    GENERATED = "generated", TopicRules(Generated, noun="", gist=bool)
    REVISION = (
        "revision",
        TopicRules(
            str,
            InPacket.ALL,
            Stale.ITEM,
            "revision",
            creates=True,
            facts=lambda _, revision: ("revisions", [revision]),
            shows_item=True,
        ),
    )
    SPLIT = "split", TopicRules(str, InPacket.ALL, Stale.ITEM)
    TAG = "tag", TopicRules(_YES, InPacket.ALL, Stale.ITEM, fits=lambda scope, _: Tag.parse(scope))
    PARAPHRASE = "paraphrase", TopicRules(str, InPacket.ALL, item_at="$")
    ACCEPTED = "accepted", TopicRules(AcceptedAnswer, InPacket.CHOSEN)
    PLAN = "plan", TopicRules(Plan, InPacket.CHOSEN, facts=_its_variants)
    SEEN_REFERENCE = "seen-reference", TopicRules(_YES, noun="")
    FALSE_ALARM = "false-alarm", TopicRules(_YES)

    # About one revision of an item
    REVIEW = (
        "review",
        TopicRules(
            Review,
            InPacket.OWN_EMPTIED,
            Stale.ITEM,
            "review",
            _names_its_reader,
            _imported_last,
            itemgetter("verdict"),
            shows_item=True,
        ),
    )
    BLIND_ANSWER = "blind-answer", TopicRules(BlindAnswer, InPacket.OWN, noun="blind answer", fits=_names_its_reader)
    TIE_BREAK = (
        "tie-break",
        TopicRules(Review, stale=Stale.ITEM, noun="tie-break", gist=itemgetter("verdict"), shows_item=True),
    )
    VARIANT_REVIEW = (
        "variant-review",
        TopicRules(
            VariantReview,
            InPacket.OWN,
            noun="variant review",
            fits=_names_its_reader,
            facts=_its_variants,
            shows_item=True,
        ),
    )

    # About a run, or a dispute
    RUN = "run", TopicRules(_YES, noun="run", creates=True, facts=lambda run, _: ("runs", [run]))
    RUN_LABEL = "run-label", TopicRules(RunLabel)
    FLAG = "flag", TopicRules(_YES)
    SAMPLE = "sample", TopicRules(Draw, noun="sample")
    RULING = (
        "ruling",
        TopicRules(
            Ruling,
            InPacket.EVERY_RIVAL,
            noun="ruling",
            rank=_imported_last,
            gist=itemgetter("verdict"),
            item_at="$.item",
        ),
    )

    # About the study
    SETTING = "setting", TopicRules(bool | int | str, InPacket.ALL, Stale.ALL_ITEMS, "setting", parse_setting)
    SYNONYMS = "synonyms", TopicRules(list[list[str]], InPacket.ALL)
    JUDGE = "judge", TopicRules(JudgeChoice)
    PROMPT = "prompt", TopicRules(str, fits=check_prompt)
    LEVEL = "level", TopicRules(dict[str, float], InPacket.ALL)
    GUIDELINES = "guidelines", TopicRules(str, InPacket.ALL)
    LICENCE = "licence", TopicRules(str)
    TEMPLATE = "template", TopicRules(Template, noun="template")
    WORDS = "words", TopicRules(str)  # for the finding or structure that the scope names
    RELEASE = "release", TopicRules(Release)


RULES: dict[str, TopicRules] = {topic: topic.rules for topic in Topic}


def topics_where(holds: Callable[[TopicRules], object]) -> str:
    """Returns an SQL list of the topics whose rules pass the test."""
    return "({})".format(", ".join(f"'{topic}'" for topic in Topic if holds(topic.rules)))
