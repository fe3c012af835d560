"""The demo's items, with the example readers' verdicts on them and on their variants."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.images import Image, Window
from medqa_studio.domain.items import TEST, Content, Item, Kind
from medqa_studio.domain.reviews import Verdict
from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.domain.variants import DropReason, Variant
from medqa_studio.domain.views import View
from medqa_studio.workflows.all_workflows import Workflows
from medqa_studio.workflows.degrading import Judgement
from medqa_studio.workflows.pictures import draw_variant

_Entry = Mapping[str, Any]


class Example(NamedTuple):
    entry: _Entry  # in `resources/demo.json`
    item: Item
    variants: list[Variant]  # that a reader kept


def add_example(author: Workflows, readers: Sequence[Workflows], entry: _Entry, images: Mapping[str, str]) -> Example:
    item = author.authoring.save(_draft(entry, author.library.image(images[entry["image"]])))
    for number, type_id in enumerate([*entry.get("types", ()), *entry.get("judged", ())]):
        author.degrading.add_type(item, type_id, seed=item.number + number)
    for reader, said in zip(readers, entry.get("verdicts", ()), strict=False):
        _review(reader, item, said)
    return Example(entry, item, _judge_variants(readers[0], item, entry.get("judged", {})))


def _draft(entry: _Entry, image: Image) -> Draft:
    views, options = tuple(_view(each, image) for each in entry.get("views", [{}])), tuple(entry.get("options", ()))
    details = {name: entry[name] for name in ("history", "tolerance", "source_of_truth") if name in entry}
    content = Content(entry["question"], entry["answer"], Kind.of(entry["answer"], options), views, options, **details)
    tags = Tag(Facet.CATEGORY, entry["category"]), Tag(Facet.CAPABILITY, entry["capability"])
    tags_and_own = (*tags, Tag(Facet.OWN, "model-written"))
    return Draft(content, tags_and_own, entry.get("split", TEST), accepted=tuple(entry.get("accepted", ())))


def _view(entry: _Entry, image: Image) -> View:
    given = {key: value for key, value in entry.items() if key != "window"}
    view = View.from_json({"image": image.id, "slice": View.default(image).slice, **given})
    return replace(view, window=Window(*entry["window"])) if "window" in entry else view


def _review(reader: Workflows, item: Item, said: str) -> None:
    accepts = said == Verdict.ACCEPT
    reader.reviewing.answer_blind(item, item.content.answer if accepts else "")
    reader.reviewing.review(
        item, Verdict.ACCEPT if accepts else Verdict.REJECT, "" if accepts else said, seconds=6 + item.number % 5
    )


def _judge_variants(reader: Workflows, item: Item, judged: Mapping[str, _Entry]) -> list[Variant]:
    """Returns those that were kept."""
    kept = list[Variant]()
    for plan in reader.degrading.plans(item):
        if word := judged.get(plan.type):
            variants = reader.degrading.variants(item, plan)
            pictures = [draw_variant(reader.library.stack, each.views, each.recipe) for each in variants]
            dropped = DropReason(word["dropped"]) if "dropped" in word else None
            reader.degrading.judge(item, [Judgement(variants, pictures, tuple(word["answerable"]), dropped)])
            kept += [] if dropped else variants
    return kept
