"""What readers have seen of images and of the items on them: as screens recorded it, and as their decisions imply."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.blindness import CLEAR, Moment, Sighting
from medqa_studio.domain.items import Item
from medqa_studio.domain.reviews import Verdict, reader_key
from medqa_studio.domain.text import fold
from medqa_studio.store.file.connection import EACH, ProjectFile, listed
from medqa_studio.store.history.topics import Topic, topics_where

# An undone decision counts too: its reader saw what they saw. Importing or masking an item shows nobody its text.
_DECIDED = f"""
    SELECT subject, topic, scope, d.reader, value, time, number FROM decisions d CROSS JOIN actions ON number = action
    WHERE subject IN {EACH} AND value IS NOT NULL AND (topic != '{Topic.REVISION}' OR kind = '{ActionKind.EDIT}') AND (
        topic IN {topics_where(lambda rules: rules.shows_item)}
        OR topic IN ('{Topic.SEEN_PICTURE}', '{Topic.SEEN_REFERENCE}', '{Topic.BLIND_ANSWER}')
    )
    UNION ALL
    SELECT json_extract(value, '$.item') AS item, topic, scope, s.reader, value, time, number
    FROM standing s CROSS JOIN actions ON number = action WHERE topic = '{Topic.RULING}' AND item IN {EACH}
"""


def picture_scope(level: int, reader: str) -> str:
    return f"{level}/{reader_key(reader)}"


def sightings_of(file: ProjectFile, images: Collection[str], items: Collection[str]) -> Iterator[Sighting]:
    images_of = defaultdict(list)
    uses = f"SELECT id, image FROM item_index JOIN item_images ON item = number WHERE id IN {EACH}"
    for item, image in file.rows(uses, listed(items)):
        images_of[item].append(image)
    for subject, topic, scope, reader, text, time, number in file.rows(
        _DECIDED, listed([*images, *items]), listed(items)
    ):
        level, seen = CLEAR, [subject, *images_of[subject]]
        if topic == Topic.SEEN_PICTURE:
            level = int(scope.partition("/")[0])
        elif topic == Topic.SEEN_REFERENCE:
            seen = [subject]
        elif topic == Topic.BLIND_ANSWER and (level := json.loads(text).get("level", CLEAR)):
            seen = images_of[subject]
        elif topic == Topic.REVIEW and json.loads(text)["verdict"] == Verdict.PASS:
            continue
        yield from (Sighting(reader, each, level, (time, number)) for each in seen)


def asking_alike(file: ProjectFile, items: Sequence[Item], among: Sequence[str]) -> list[str]:
    """Returns the other items that have the wording of one of these, or are of the same family of paraphrases."""
    sql = f"""
        SELECT i.id, json_extract(content, '$.question'), json_extract(value, '$')
        FROM item_index i CROSS JOIN revisions r ON r.id = revision
            LEFT JOIN standing ON subject = i.id AND topic = '{Topic.PARAPHRASE}'
        WHERE i.id IN {EACH}
    """
    questions, families = {fold(item.content.question) for item in items}, {item.original or item.id for item in items}
    others = file.rows(sql, listed(set(among).difference(item.id for item in items)))
    return [id_ for id_, question, original in others if (original or id_) in families or fold(question) in questions]


def with_plans(file: ProjectFile, items: Sequence[str], also: str) -> list[str]:
    """Returns those of the items for which a degradation is planned, and the item `also`, in the same order."""
    sql = f"SELECT subject FROM standing WHERE subject IN {EACH} AND +topic = '{Topic.PLAN}' AND value IS NOT NULL"
    wanted = {also, *file.column(sql, listed(items))}
    return [item for item in items if item in wanted]


def moments_of_blind_answers(file: ProjectFile, items: Collection[str]) -> dict[tuple[str, str], Moment]:
    """Returns when each was given, by item and scope."""
    sql = (
        "SELECT subject, scope, time, number FROM standing CROSS JOIN actions ON number = action"
        f" WHERE subject IN {EACH} AND +topic = '{Topic.BLIND_ANSWER}'"
    )
    return {(item, scope): (time, number) for item, scope, time, number in file.rows(sql, listed(items))}
