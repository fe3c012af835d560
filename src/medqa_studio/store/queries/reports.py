"""What the report asks about readers' work, without loading any item."""

from collections import Counter
from typing import NamedTuple

from medqa_studio.domain.reviews import Verdict
from medqa_studio.domain.tags import Tag
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries.tag_column import parse_tags


class GivenReview(NamedTuple):
    item: str
    revision: str
    reader: str
    verdict: Verdict
    seconds: float
    author: str  # of the revision
    is_current: bool  # the revision is


def given_reviews(file: ProjectFile) -> list[GivenReview]:
    """Returns every review that was not undone, replaced ones too, each reader's oldest first."""
    rows = file.rows(
        f"""
        SELECT subject, r.id, reader, json_extract(value, '$.verdict'), ifnull(json_extract(value, '$.seconds'), 0),
            author, r.id = i.revision
        FROM decisions d CROSS JOIN item_index i ON i.id = subject
            CROSS JOIN revisions r ON r.id = substr(scope, 1, instr(scope, '/') - 1)
        WHERE topic = '{Topic.REVIEW}' AND value IS NOT NULL AND action NOT IN undone
        ORDER BY subject, scope, depth, d.id
        """
    )
    return [
        GivenReview(item, revision, reader, Verdict(verdict), seconds, author, bool(is_current))
        for item, revision, reader, verdict, seconds, author, is_current in rows
    ]


def tags_by_item(file: ProjectFile) -> dict[str, list[Tag]]:
    rows = file.rows("SELECT id, tags FROM item_index")
    parsed = {text: parse_tags(text) for text in {text for _, text in rows}}
    return {item: parsed[text] for item, text in rows}


def decisions_by_reader(file: ProjectFile, topic: Topic) -> Counter[str]:
    """Returns how many of the decisions that stand on a topic each reader made."""
    sql = "SELECT reader, count(*) FROM standing WHERE topic = ? AND value IS NOT NULL GROUP BY reader"
    return Counter(dict(file.rows(sql, topic)))


def items_with(file: ProjectFile, topic: Topic) -> list[str]:
    decided = "SELECT subject FROM standing WHERE topic = ? AND value IS NOT NULL"
    return file.column(f"SELECT id FROM item_index WHERE id IN ({decided}) ORDER BY id", topic)


def revisions_since_replaced(file: ProjectFile, release: str) -> dict[str, str]:
    """Returns the revision that each item had when a release was first recorded, where it has another now."""
    sql = f"""
        WITH released AS (
            SELECT number, time FROM decisions JOIN actions ON number = action
            WHERE subject = ? AND topic = '{Topic.RELEASE}' AND value IS NOT NULL ORDER BY number LIMIT 1
        )
        SELECT subject, was FROM (
            SELECT subject, json_extract(value, '$') AS was, max(depth) FROM decisions
                JOIN actions a ON a.number = action, released
            WHERE topic = '{Topic.REVISION}' AND a.number < released.number AND a.time <= released.time
                AND NOT EXISTS (
                    SELECT 1 FROM undone JOIN actions u ON undoes = undone.action
                    WHERE undone.action = a.number AND u.number < released.number
                )
            GROUP BY subject
        ) JOIN item_index ON id = subject WHERE revision != was
    """
    return dict(file.rows(sql, release))
