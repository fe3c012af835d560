"""Planned degradations, and the pixels of those that someone judged."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, Self

from medqa_studio.domain.identity import to_json
from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import Item
from medqa_studio.domain.reviews import reader_key
from medqa_studio.domain.variants import DropReason, PlannedType, Recipe, Variant, VariantReview
from medqa_studio.domain.views import View
from medqa_studio.imaging import codec
from medqa_studio.imaging.codec import Picture
from medqa_studio.store.file.connection import EACH, ProjectFile, listed
from medqa_studio.store.history.decisions import CurrentDecision, Decisions
from medqa_studio.store.history.topics import Topic


def variant_review_scope(revision: str, type_id: str, reader: str = "") -> str:
    return f"{revision}/{type_id}/{reader_key(reader)}"


class Encoded(NamedTuple):
    """A picture as it is stored. Making it ahead keeps a judgement quick."""

    shape: str
    encoding: str
    data: bytes

    @classmethod
    def of(cls, picture: Picture) -> Self:
        return cls(to_json(picture.shape), *codec.encode(picture))


class Variants:
    def __init__(self, file: ProjectFile, decisions: Decisions) -> None:
        self._file = file
        self._decisions = decisions

    def planned_items(self) -> list[str]:
        planned = f"SELECT subject FROM standing WHERE topic = '{Topic.PLAN}' AND value IS NOT NULL"
        return self._file.column(f"SELECT id FROM item_index WHERE id IN ({planned}) ORDER BY place")

    def plans(self, items: Sequence[Item]) -> dict[str, list[PlannedType]]:
        decided = self._decisions.about(item.id for item in items)
        return {item.id: _plans(item, decided.get(item.id, [])) for item in items}

    def add(self, variant: Variant, pictures: Sequence[Picture | Encoded]) -> None:
        # The first pixels stored are kept: they are what a reader saw.
        if self._file.value("SELECT 1 FROM variant_pictures WHERE variant = ?", variant.id):
            return
        row = variant.id, variant.item, to_json(variant.views), to_json(variant.recipe)
        self._file.write("INSERT INTO variants VALUES (?, ?, ?, ?) ON CONFLICT (id) DO NOTHING", *row)
        rows = [
            (variant.id, position, *(picture if isinstance(picture, Encoded) else Encoded.of(picture)))
            for position, picture in enumerate(pictures)
        ]
        self._file.write_many("INSERT INTO variant_pictures VALUES (?, ?, ?, ?, ?)", rows)

    def load(self, ids: Iterable[str]) -> dict[str, Variant]:
        rows = self._file.rows(f"SELECT * FROM variants WHERE id IN {EACH}", listed(ids))
        return {variant_id: parse_variant(*columns) for variant_id, *columns in rows}

    def items_awaiting(self, reader: str, readers: int) -> list[str]:
        """Returns the items with a planned type that waits for this reader's judgement."""
        sql = f"""
            SELECT id, plan.scope, review.value FROM item_index
                CROSS JOIN standing plan ON plan.subject = id AND plan.topic = '{Topic.PLAN}' AND plan.value IS NOT NULL
                LEFT JOIN standing review ON review.subject = id AND review.topic = '{Topic.VARIANT_REVIEW}'
                    AND instr(review.scope, revision || '/' || plan.scope || '/') = 1
            WHERE status != 'rejected' AND answer != '' AND number BETWEEN ? AND ?
            ORDER BY number, plan.scope, review.scope
        """
        plans = (
            PlannedType(item, type_id, 0, tuple(_review(json.loads(row[2])) for row in rows if row[2]), (), readers)
            for (item, type_id), rows in groupby(self._file.scan_items(sql), itemgetter(0, 1))
        )
        return list(dict.fromkeys(plan.item for plan in plans if plan.awaits(reader)))

    def items_judged_by(self, reader: str) -> list[str]:
        """Returns the items of whose current revision this reader has judged a planned type."""
        sql = f"""
            SELECT DISTINCT id FROM item_index
                CROSS JOIN standing plan ON plan.subject = id AND plan.topic = '{Topic.PLAN}' AND plan.value IS NOT NULL
                CROSS JOIN standing review ON review.subject = id AND review.topic = '{Topic.VARIANT_REVIEW}'
                    AND review.scope = revision || '/' || plan.scope || '/' || ? AND review.value IS NOT NULL
            WHERE number BETWEEN ? AND ?
        """
        return [item for (item,) in self._file.scan_items(sql, reader_key(reader))]

    def pictures(self, variant_id: str) -> list[Picture]:
        sql = "SELECT encoding, data, shape FROM variant_pictures WHERE variant = ? ORDER BY position"
        rows = self._file.rows(sql, variant_id)
        return [codec.decode(encoding, data, tuple(json.loads(shape))) for encoding, data, shape in rows]


def _plans(item: Item, decided: list[CurrentDecision]) -> list[PlannedType]:
    def reviews(type_id: str) -> tuple[VariantReview, ...]:
        prefix = variant_review_scope(item.revision.id, type_id)
        return tuple(
            _review(s.value) for s in decided if s.topic == Topic.VARIANT_REVIEW and s.scope.startswith(prefix)
        )

    return [
        PlannedType(
            item.id,
            s.scope,
            s.value["seed"],
            reviews(s.scope),
            tuple(s.value.get("variants", ())),
            item.settings.readers,
        )
        for s in decided
        if s.topic == Topic.PLAN
    ]


def _review(value: dict[str, Any]) -> VariantReview:
    dropped = DropReason(value["dropped"]) if "dropped" in value else None
    return VariantReview(value["reader"], tuple(value["variants"]), tuple(value["answerable"]), dropped)


def parse_variant(item: str, views: str, recipe: str) -> Variant:
    """Takes the columns of a row of `variants` after its id."""
    fields = json.loads(recipe)
    fields["modality"] = Modality(fields["modality"])
    return Variant(item, tuple(map(View.from_json, json.loads(views))), Recipe(**fields))
