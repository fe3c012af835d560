"""Which frames a scan must look at, and which of them it has."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from medqa_studio.domain.found_text import Look, ScanCounts
from medqa_studio.domain.images import Header
from medqa_studio.domain.items import Item
from medqa_studio.domain.views import View
from medqa_studio.imaging.excerpts import Excerpt
from medqa_studio.imaging.geometry import grid_of
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.blinding import images_of

# Of the frames that no item shows, one in so many is scanned, within these bounds.
_ONE_IN, _FEWEST, _MOST = 16, 8, 32


def looks_needed(header: Header, views: Sequence[View]) -> list[Look]:
    """Returns every frame that these views show or bring into a packet, and a spread of the others."""
    total = header.frame_count
    spread = min(max(total // _ONE_IN, _FEWEST), _MOST, total)
    frames = {header.slices // 2, *(step * (total - 1) // max(spread - 1, 1) for step in range(spread))}
    if len(frames) < total and views:
        excerpt = Excerpt(header)
        excerpt.add(views)
        frames.update(number for number in range(total) if excerpt.part(number) is None)
    looks = [Look(number) for number in sorted(frames)]
    # An item's own window may bring out text that the file's hides.
    for view in views:
        if view.window and (grid := grid_of(header, view.plane)).axes[0] == 0:
            stored = range(view.volume * header.slices, (view.volume + 1) * header.slices)[:: grid.signs[0]]
            looks += [Look(stored[index], view.window) for index in view.slices]
    return list(dict.fromkeys(looks))


def looks_left(store: Store, items: Iterable[Item], images: Collection[str] = ()) -> dict[str, list[Look]]:
    """Returns what is still to scan for these items, and of these further images. An image with none is left out."""
    views: dict[str, list[View]] = defaultdict(list, {image: [] for image in images})
    for item in items:
        for view in item.content.views:
            views[view.image].append(view)
    done = {(standing.subject, standing.scope) for standing in store.decisions.on(Topic.TEXT_SCANNED)}
    loaded = store.images.load(views)
    needed = ((image, looks_needed(loaded[image].header, shown)) for image, shown in views.items() if image in loaded)
    left = {image: [look for look in looks if (image, look.scope) not in done] for image, looks in needed}
    return {image: looks for image, looks in left.items() if looks}


def unscanned_images(store: Store, items: Iterable[Item]) -> set[str]:
    """Returns the images of these items that were not scanned, or not in every frame that the items need."""
    return set(looks_left(store, items))


def scan_counts(store: Store, items: Sequence[Item]) -> ScanCounts:
    images = store.images.load(images_of(items)).values()
    had_text = {standing.subject for standing in store.decisions.on(Topic.TEXT_SCANNED) if standing.value}
    suspected = [image for image in images if image.id in had_text or image.header.text_risk or image.text_reported]
    return ScanCounts(
        len(images),
        len(images) - len(unscanned_images(store, items)),
        len(suspected),
        sum(not image.may_carry_text for image in suspected),
        sum(bool(image.masks) for image in images),
    )
