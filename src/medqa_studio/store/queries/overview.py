"""The counts that say where a study stands."""

from typing import NamedTuple

from medqa_studio.domain.items import TEST
from medqa_studio.domain.reviews import reader_key
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.store.history.topics import Stale, Topic, topics_where

_IN_A_RELEASE = (Topic.MASK, Topic.ACCEPTED, Topic.PLAN, Topic.VARIANT_REVIEW)  # besides what the index follows


class ItemCounts(NamedTuple):
    items: int
    verified: int
    rejected: int
    waiting: int  # for anyone's verdict
    drafts: int
    verified_for_test: int


def count_items(file: ProjectFile) -> ItemCounts:
    sql = f"""
        SELECT count(*), total(status = 'verified'), total(status = 'rejected'), total(waiting), total(answer = ''),
            total(status = 'verified' AND split = '{TEST}')
        FROM item_index WHERE number BETWEEN ? AND ?
    """
    return ItemCounts(*(int(sum(pieces)) for pieces in zip(*file.scan_items(sql), strict=True)))


def count_images(file: ProjectFile) -> int:
    return int(file.value("SELECT count(*) FROM image_index"))


def count_never_scanned(file: ProjectFile) -> int:
    scanned = f"SELECT 1 FROM standing WHERE subject = id AND topic = '{Topic.TEXT_SCANNED}' AND value NOTNULL"
    return int(file.value(f"SELECT count(*) FROM image_index WHERE NOT EXISTS ({scanned})"))


def first_draft(file: ProjectFile) -> str:
    return str(file.value("SELECT id FROM item_index WHERE answer = '' ORDER BY number LIMIT 1") or "")


def has_any(file: ProjectFile, topic: Topic) -> bool:
    return bool(file.value("SELECT 1 FROM standing WHERE topic = ? AND value NOTNULL LIMIT 1", topic))


def count_answers(file: ProjectFile, limit: int) -> int:
    """Counts the models' answers, up to `limit`."""
    runs = f"SELECT subject FROM standing WHERE topic = '{Topic.RUN}' AND value NOTNULL"
    return int(file.value(f"SELECT count(*) FROM (SELECT 1 FROM predictions WHERE run IN ({runs}) LIMIT ?)", limit))


def count_merged_actions(file: ProjectFile, reader: str) -> int:
    return int(file.value("SELECT count(*) FROM actions WHERE reader_key = ? AND merged", reader_key(reader)))


def count_merged_verdicts(file: ProjectFile, reader: str) -> int:
    """Counts the revisions that the reader judged or wrote in merged work."""
    sql = """
        SELECT count(*) FROM (
            SELECT DISTINCT subject, scope FROM actions CROSS JOIN decisions ON action = number
            WHERE reader_key = ? AND merged AND topic IN (?, ?)
        )
    """
    return int(file.value(sql, reader_key(reader), Topic.REVIEW, Topic.REVISION))


def current_release(file: ProjectFile) -> str:
    """Returns the name of the test split's last release, unless what releases are made of has changed since."""
    releases = file.rows(
        "SELECT json_extract(value, '$.name'), action FROM standing"
        " WHERE topic = ? AND json_extract(value, '$.contents.split') = ? ORDER BY action DESC LIMIT 1",
        *(Topic.RELEASE, TEST),
    )
    if not releases:
        return ""
    name, action = releases[0]
    changed = f"""
        SELECT 1 FROM decisions WHERE action IN (
            SELECT number FROM actions WHERE number > ?1 AND number NOT IN undone
            UNION SELECT undoes FROM actions WHERE number > ?1 AND undoes < ?1 AND undoes IN undone
        ) AND (
            topic IN {topics_where(lambda rules: rules.stale is not Stale.NOTHING)}
            OR topic IN ({", ".join(f"'{topic}'" for topic in _IN_A_RELEASE)})
        ) LIMIT 1
    """
    return "" if file.value(changed, action) else str(name)
