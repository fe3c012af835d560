"""Items: their origins and revisions, put together with what stands about them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from medqa_studio.domain.annotations import Generated
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.identity import to_json
from medqa_studio.domain.images import Image
from medqa_studio.domain.items import Cause, Content, Item, Revision
from medqa_studio.domain.reviews import BlindAnswer, Review, Verdict, reader_key
from medqa_studio.domain.settings import Settings
from medqa_studio.domain.tags import Tag
from medqa_studio.domain.text import fold
from medqa_studio.store.file.connection import EACH, ProjectFile, listed
from medqa_studio.store.history.decisions import CurrentDecision, Decisions
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.tables.images import Images

_BATCH = 2000
_IMAGES_KEPT = 20_000  # from batch to batch, as the items of one image may lie far apart
# The scope of the label that holds a table's id for an item, where that id repeats a file name.
ID_LABEL = "id"
_LAPSED = f"""
    SELECT a.subject, a.scope FROM standing a CROSS JOIN actions ON number = a.action AND kind = 'ruling'
        CROSS JOIN decisions d ON d.action = number AND d.topic = '{Topic.RULING}'
        CROSS JOIN standing r ON r.subject = d.subject AND r.topic = d.topic
    WHERE a.subject IN {EACH} AND +a.topic = '{Topic.ACCEPTED}'
        AND (r.contested OR json_extract(r.value, '$.verdict') != 'correct')
"""


@dataclass(frozen=True)
class Origin:
    id: str
    source: str
    source_id: str | None = None
    patient_key: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict)


def review_scope(revision: str, reader: str) -> str:
    return f"{revision}/{reader_key(reader)}"


class Items:
    def __init__(self, file: ProjectFile, decisions: Decisions, images: Images) -> None:
        self._file = file
        self._decisions = decisions
        self._images = images

    def settings(self) -> Settings:
        return Settings.from_keys({standing.scope: standing.value for standing in self._decisions.on(Topic.SETTING)})

    def add_origin(self, origin: Origin) -> int:
        """Returns the item's number."""
        find = "SELECT number FROM origins WHERE id = ?"
        if not self._file.value(find, origin.id):
            row = origin.id, origin.source, origin.source_id, origin.patient_key, to_json(dict(origin.extra))
            self._file.write("INSERT INTO origins VALUES (NULL, ?, ?, ?, ?, ?)", *row)
        return int(self._file.value(find, origin.id))

    def add_revision(self, revision: Revision) -> None:
        row = revision.id, revision.item, to_json(revision.content), revision.cause, revision.parent, revision.author
        self._file.write("INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING", *row)

    def revisions(self, ids: Iterable[str]) -> dict[str, Revision]:
        rows = self._file.rows(f"SELECT * FROM revisions WHERE id IN {EACH}", listed(ids))
        return {
            id_: Revision(item, Content.from_json(json.loads(content)), Cause(cause), parent, author)
            for id_, item, content, cause, parent, author in rows
        }

    def history(self, item_id: str) -> list[tuple[Revision, str, str]]:
        """Returns the item's revisions, oldest first, each with who made it the current one, and when."""
        rows = self._file.rows(
            "SELECT json_extract(value, '$'), d.reader, time FROM decisions d JOIN actions ON number = action"
            f" WHERE subject = ? AND topic = '{Topic.REVISION}' AND value IS NOT NULL"
            " AND action NOT IN undone ORDER BY depth",
            item_id,
        )
        revisions = self.revisions(row[0] for row in rows)
        return [(revisions[revision], reader, time) for revision, reader, time in rows]

    def reviews(self, item_id: str, revision: str) -> tuple[Review, ...]:
        return _reviews(self._decisions.about([item_id]).get(item_id, []), revision)

    def every_revision(self) -> list[Revision]:
        """Returns the past and present revisions of the items in the project."""
        made = (
            f"SELECT json_extract(value, '$') FROM decisions WHERE topic = '{Topic.REVISION}' AND action NOT IN undone"
        )
        return list(self.revisions(self._file.column(f"{made} AND subject IN (SELECT id FROM item_index)")).values())

    def ever_said(self, item_id: str, content: Content, with_views: bool = False) -> bool:
        """Whether some revision has this text, and if asked these views, whatever was masked since."""
        past = self.revisions(self._file.column("SELECT id FROM revisions WHERE item = ?", item_id)).values()
        views = [replace(view, masks="") for view in content.views]
        return any(
            replace(old, views=content.views) == content
            and (not with_views or [replace(view, masks="") for view in old.views] == views)
            for old in (revision.content for revision in past)
        )

    def ids_by_name(self) -> dict[str, list[str]]:
        """Returns the items by our id and by the publisher's, which several sources may share."""
        found = defaultdict(list)
        for item_id, source_id in self._file.rows(
            "SELECT i.id, source_id FROM item_index i JOIN origins USING (number)"
        ):
            for name in {item_id, source_id or item_id}:
                found[name].append(item_id)
        for label in self._decisions.on(Topic.LABEL):
            if label.scope == ID_LABEL and label.subject in found:
                found[label.value].append(label.subject)
        return dict(found)

    def answers_starting(self, prefix: str, limit: int) -> list[str]:
        pattern = re.sub(r"[\\%_]", r"\\\g<0>", prefix[:200]) + "%"
        sql = (
            "SELECT answer FROM item_index WHERE answer LIKE ? ESCAPE '\\' GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
        )
        return self._file.column(sql, pattern, limit)

    def was_removed(self, item_id: str) -> bool:
        sql = f"SELECT 1 FROM standing WHERE subject = ? AND topic = '{Topic.REVISION}' AND value IS NULL"
        return bool(self._file.value(sql, item_id))

    def get(self, item_id: str) -> Item:
        for item in self.load([item_id]):
            return item
        raise StudioError("This item is no longer in the project.")

    def load(self, ids: Sequence[str]) -> Iterator[Item]:
        """Yields the items in the order asked for, without those that are not in the project."""
        settings, images = self.settings(), dict[str, Image]()
        for start in range(0, len(ids), _BATCH):
            if len(images) > _IMAGES_KEPT:
                images.clear()
            yield from self._load_batch(ids[start : start + _BATCH], settings, images)

    def _load_batch(self, ids: Sequence[str], settings: Settings, images: dict[str, Image]) -> Iterator[Item]:
        decided = self._decisions.about(ids)
        current = {
            standing.subject: standing.value
            for standings in decided.values()
            for standing in standings
            if standing.topic == Topic.REVISION
        }
        revisions = self.revisions(current.values())
        used = {view.image for revision in revisions.values() for view in revision.content.views}
        images.update(self._images.load(used.difference(images)))
        rows = self._file.rows(f"SELECT id, number, source, source_id FROM origins WHERE id IN {EACH}", listed(current))
        origins = {row[0]: row for row in rows}
        self._drop_lapsed_answers(decided)
        for item_id in ids:
            if item_id in current:
                revision = revisions[current[item_id]]
                yield _item(origins[item_id], current[item_id], revision, images, settings, decided[item_id])

    def _drop_lapsed_answers(self, decided: dict[str, list[CurrentDecision]]) -> None:
        # An answer that a ruling accepted lapses while that dispute is contested, or is ruled otherwise.
        items = [item for item, standings in decided.items() if any(s.topic == Topic.ACCEPTED for s in standings)]
        for item, scope in self._file.rows(_LAPSED, listed(items)) if items else ():
            decided[item] = [s for s in decided[item] if (s.topic, s.scope) != (Topic.ACCEPTED, scope)]


def _of_revision(decided: list[CurrentDecision], topic: Topic, revision: str) -> list[CurrentDecision]:
    return [standing for standing in decided if standing.topic == topic and standing.scope.startswith(revision)]


def _review(standing: CurrentDecision) -> Review:
    return Review(**{**standing.value, "verdict": Verdict(standing.value["verdict"])})


def _reviews(decided: list[CurrentDecision], revision: str) -> tuple[Review, ...]:
    return tuple(map(_review, _of_revision(decided, Topic.REVIEW, revision)))


def _item(
    origin: Any,
    revision_id: str,
    revision: Revision,
    images: dict[str, Image],
    settings: Settings,
    decided: list[CurrentDecision],
) -> Item:
    item_id, number, source, source_id = origin
    values = {standing.topic: standing.value for standing in decided}
    reference = fold(revision.content.answer)
    # The same pixels may have been imported under several names.
    labels = {s.scope: s.value for s in decided if s.topic == Topic.LABEL}
    first, *others = (view.image for view in revision.content.views)
    return Item(
        item_id,
        number,
        source,
        source_id or labels.get(ID_LABEL),
        revision,
        image=labels.get(first, images[first].label),
        other_images=tuple(labels.get(id_, images[id_].label if id_ in images else "") for id_ in others),
        modality=images[first].modality,
        settings=settings,
        split=values.get(Topic.SPLIT, ""),
        tags=tuple(Tag.parse(standing.scope) for standing in decided if standing.topic == Topic.TAG),
        reviews=_reviews(decided, revision_id),
        blind_answers=tuple(BlindAnswer(**s.value) for s in _of_revision(decided, Topic.BLIND_ANSWER, revision_id)),
        tie_break=next(
            (_review(s) for s in _of_revision(decided, Topic.TIE_BREAK, revision_id) if not s.contested), None
        ),
        original=values.get(Topic.PARAPHRASE, ""),
        generated=Generated(**values[Topic.GENERATED]) if Topic.GENERATED in values else None,
        # An answer was accepted as meaning the reference of that time, and lapses with it.
        accepted=tuple(
            standing.value["answer"]
            for standing in decided
            if standing.topic == Topic.ACCEPTED and fold(standing.value["reference"]) == reference
        ),
        edits_conflict=any(standing.contested for standing in decided if standing.topic == Topic.REVISION),
    )
