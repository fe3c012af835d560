"""Items that a split must keep together, or the release check would find a leak."""

from collections import defaultdict
from collections.abc import Sequence

from medqa_studio.domain.groups import Groups
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.items import Item
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.records import DEGRADED_TAG
from medqa_studio.domain.text import answer_key
from medqa_studio.store import Store
from medqa_studio.store.queries.origins import patients_of_images
from medqa_studio.workflows.checks.leaks.false_alarms import FalseAlarms
from medqa_studio.workflows.checks.leaks.groups import paraphrase_groups, question_key
from medqa_studio.workflows.checks.leaks.likeness import KnownPictures


def inseparable_groups(store: Store, items: Sequence[Item], progress: Progress) -> list[list[Item]]:
    """Groups the items that an image, a near copy, a patient or a paraphrase joins."""
    groups, false_alarms, paraphrase_group = Groups[str](), FalseAlarms(store), paraphrase_groups(store)
    # A degraded row whose clean item could not be told at import is an item, and may be any that reads the same.
    degraded = {_wording(item) for item in items if any(tag.name.startswith(DEGRADED_TAG) for tag in item.tags)}
    for item in items:
        groups.join(item.id, paraphrase_group(item.id))
        for view in item.content.views:
            groups.join(item.id, view.image)
        if degraded and (wording := _wording(item)) in degraded:
            groups.join(item.id, wording)
    for image, patients in patients_of_images(store.file).items():
        for patient in patients:
            groups.join(image, patient)
    for known, sought, _ in KnownPictures(store, items, progress).copies_within():
        if not false_alarms.cover_images(known.image, sought.image):
            groups.join(known.image, sought.image)
    members = defaultdict(list)
    for item in items:
        members[groups.root(item.id)].append(item)
    return list(members.values())


def _wording(item: Item) -> str:
    return content_id(question_key(item), answer_key(item.content.answer), sorted(item.content.options))
