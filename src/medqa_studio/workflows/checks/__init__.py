"""The release check. A new check is a file in this folder and a line in `CHECKS`."""

from collections.abc import Sequence
from pathlib import Path

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.findings import Finding, LeakPair, Outside, Placed, Side, Why
from medqa_studio.domain.items import TEST, Item, ItemFilter, split_name
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.text import counted
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.fingerprints.files import frame_picture
from medqa_studio.imaging.stack import Stack
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.base import Workflow
from medqa_studio.workflows.checks import (
    answer_balance,
    answer_form,
    answerable_without_image,
    blind_guess,
    burned_in_text,
    contradictions,
    duplicates,
    identifiers,
    image_leaks,
    no_scale,
    question_leaks,
    thin_categories,
    training_leaks,
    unreviewed_variants,
    verification,
)
from medqa_studio.workflows.checks.leaks.false_alarms import pair_key, text_key
from medqa_studio.workflows.checks.leaks.training_sets import source_of
from medqa_studio.workflows.checks.scope import Scope
from medqa_studio.workflows.importing.images import Unusable, read_picture

CHECKS = (
    training_leaks.check,  # first, so that a wrong path is refused at once
    image_leaks.check,
    question_leaks.check,
    contradictions.check,
    identifiers.check,
    burned_in_text.check,
    verification.check,
    unreviewed_variants.check,
    duplicates.check,
    blind_guess.check,
    answerable_without_image.check,
    answer_form.check,
    no_scale.check,
    answer_balance.check,
    thin_categories.check,
)


class Checking(Workflow):
    def check(
        self, split: str = TEST, against: Sequence[Path] = (), progress: Progress = silent, encoding: str = ""
    ) -> list[Finding]:
        """Returns the findings, blocking ones first. One kind may come several times."""
        name = split_name(split)
        progress("Reading the items", 0, 0)
        everything = self._store.items.load(self._store.index.find(ItemFilter()))
        kept = [item for item in everything if item.status is not Status.REJECTED]
        items = [item for item in kept if item.split == name]
        others = [item for item in kept if item.split not in (name, "")]
        scope = Scope(self._store, name, items, others, against, progress, encoding)
        return sorted((finding for check in CHECKS for finding in check(scope)), key=lambda found: not found.blocking)

    def pair_pictures(self, pair: LeakPair) -> tuple[Picture, Picture | None]:
        """Returns the checked picture, then the other: None if a manifest gave only its MD5."""
        other = self._picture(pair.other) if isinstance(pair.other, Placed) else _outside_picture(pair.other)
        return self._picture(pair.test), other

    def rule_false_alarm(self, pair: LeakPair) -> None:
        if pair.why is Why.SAME_IMAGE:
            raise StudioError("These are the very same image, so the leak is no false alarm.")
        subject, scope = pair_key(pair)
        with self._act(ActionKind.ORGANISE, "rule a leak a false alarm") as action:
            action.decide(Topic.FALSE_ALARM, subject, True, scope)

    def rule_no_identifier(self, shown: Item) -> None:
        """Holds until the item is edited."""
        with self._act(ActionKind.ORGANISE, f"rule item {shown.number} free of identifiers", shown.id) as action:
            subject, scope = text_key(self._still_as_shown(shown), identifiers.suspects_of(shown))
            action.decide(Topic.FALSE_ALARM, subject, True, scope)

    def take_out(self, pairs: Sequence[LeakPair], side: Side) -> list[str]:
        """Leaves that side's items on these images in no split, and returns them."""
        with self._act(ActionKind.ORGANISE) as action:
            items: list[str] = []
            for placed in {pair.test if Side(side) is Side.TEST else pair.other for pair in pairs}:
                if not isinstance(placed, Placed):
                    raise StudioError("This image is outside the project. Remove it from the training data.")
                items += self._store.index.find(ItemFilter(split=placed.split, image=placed.image))
            items = list(dict.fromkeys(items))
            for item_id in items:
                action.decide(Topic.SPLIT, item_id, None)
            action.summary = f"take {counted(len(items), 'leaked item')} out of their split"
        return items

    def _picture(self, placed: Placed) -> Picture:
        return self._store.images.stack(placed.image).picture(placed.view)


def _outside_picture(outside: Outside) -> Picture | None:
    source = source_of(outside)
    try:
        return None if source is None else frame_picture(Stack.of(read_picture(source)), outside.frame)
    except Unusable as error:
        raise InputError(outside.path, str(error), outside.place) from error
