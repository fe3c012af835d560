"""Near copies among the project's own pictures. Their fingerprints are quick to make, and are kept nowhere."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from PIL import Image

from medqa_studio.domain.items import Item
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.views import View
from medqa_studio.imaging.fingerprints import Fingerprint, fingerprint, framings
from medqa_studio.imaging.fingerprints.search import Gallery
from medqa_studio.imaging.stack import Stack
from medqa_studio.store import Store
from medqa_studio.workflows.checks.leaks.batches import in_batches


class NearCopy(NamedTuple):
    known: View
    sought: View
    score: float


def bare(view: View) -> View:
    """Returns the frame in the file's own window, with no marks."""
    return View(view.image, view.slice, view.volume, view.plane)


def views_to_compare(items: Iterable[Item]) -> list[View]:
    """Returns each frame as shown, without its marks, and in the file's own window: a copy may be any of these."""
    shown = dict.fromkeys(replace(view, masks="") for item in items for view in item.content.stills)
    views = dict.fromkeys(one for view in shown for one in (bare(view), replace(view, marks=()), view))
    return sorted(views, key=lambda view: view.image)


class KnownPictures:
    """The pictures of some items, ready to be searched."""

    def __init__(self, store: Store, items: Sequence[Item], progress: Progress) -> None:
        self._store = store
        self._progress = progress
        self.views = views_to_compare(items)
        batches = in_batches(self._framings, self.views, self._step("Fingerprinting pictures", len(self.views)))
        self._framed = [framed for batch in batches for framed in batch]
        self.gallery = Gallery(self._framed)

    def copies_of(self, views: Sequence[View]) -> Iterator[NearCopy]:
        def search(batch: list[View]) -> list[NearCopy]:
            prints = zip(batch, map(fingerprint, self._pictures(batch)), strict=True)
            return self._search([(view, one) for view, one in prints if one is not None])

        for copies in in_batches(search, views, self._step("Looking for near copies", len(views))):
            yield from copies

    def copies_within(self) -> Iterator[NearCopy]:
        def search(places: list[int]) -> list[NearCopy]:
            return self._search([(self.views[place], self._framed[place][0]) for place in places], places)

        places = [place for place, framed in enumerate(self._framed) if framed]
        for copies in in_batches(search, places, self._step("Looking for near copies", len(places))):
            yield from copies

    def _search(self, sought: list[tuple[View, Fingerprint]], selves: Sequence[int] = ()) -> list[NearCopy]:
        matches = self.gallery.search([one for _, one in sought], selves)
        return [NearCopy(self.views[match.known], sought[match.sought][0], match.score) for match in matches]

    def _framings(self, views: list[View]) -> list[list[Fingerprint]]:
        return [framings(picture) for picture in self._pictures(views)]

    def _pictures(self, views: list[View]) -> Iterator[Image.Image]:
        images = self._store.images.load({view.image for view in views})
        stack: Callable[[str], Stack] = lru_cache(1)(self._store.images.stack)
        for view in views:
            is_default = view == bare(View.default(images[view.image]))
            # The stored thumbnail shows just this, and is many times quicker to decode.
            if is_default and (jpeg := self._store.images.thumbnail(view.image)):
                yield Image.open(io.BytesIO(jpeg), formats=["JPEG"])
            else:
                yield Image.fromarray(stack(view.image).picture(view))

    def _step(self, name: str, total: int) -> Callable[[int], None]:
        return lambda done: self._progress(name, done, total)
