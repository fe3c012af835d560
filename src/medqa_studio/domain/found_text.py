"""Where a scan found text. What the text says is in none of these values."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.images import Header, Region, Window
from medqa_studio.domain.regions import area_of, common, size_of
from medqa_studio.domain.text import counted
from medqa_studio.domain.views import View

_FEWEST_FOR_A_STAMP = 5  # images
_MOST_ON_A_SHEET = 1000
_SAME_PLACE = 0.4  # overlap over union
_BAND = 16  # pixels


@frozen
class Look:
    """A stored frame under one window: what is scanned at a time."""

    frame: int = 0
    window: Window | None = None

    @property
    def scope(self) -> str:
        return f"{self.frame}/{content_id(self.window)}" if self.window else str(self.frame)

    def view(self, image_id: str, header: Header) -> View:
        volume, index = divmod(self.frame, header.slices)
        return View(image_id, index, volume, window=self.window)


@frozen
class TextSeen(Look):
    """The look in which a box was found."""

    gives_answer: bool = False  # of an item that was on the image at the time

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        window = Window.from_json(data["window"]) if "window" in data else None
        return cls(data.get("frame", 0), window, data.get("gives_answer", False))


class FoundBox(NamedTuple):
    image: str
    region: Region
    seen: TextSeen


def region_of(scope: str) -> Region:
    return Region(**json.loads(scope))


@frozen
class ScanCounts:
    """How far some images are on the way from unscanned to cleared."""

    images: int
    scanned: int
    suspected: int  # ever, by a scan, a header or a reader
    cleared: int  # of the suspected, by a reader
    masked: int

    def __str__(self) -> str:
        said = f"Images scanned for burned-in text: {self.scanned:,} of {self.images:,}."
        if self.suspected:
            said += f" Of {counted(self.suspected, 'image')} flagged, readers cleared {self.cleared:,}."
        return said + (f" Parts of {counted(self.masked, 'image')} were masked." if self.masked else "")


def stamps_among(boxes: Iterable[FoundBox], headers: Mapping[str, Header]) -> list[list[FoundBox]]:
    """Groups the boxes that lie in one place on many images, the largest group first.

    Pictures differ in size, so a place is measured from the nearer of the top and the bottom, and from the nearest of
    the left, the middle and the right. A box that gives an answer away needs a look of its own, and is in no group.
    """
    groups: dict[tuple[object, int], list[tuple[Region, list[FoundBox]]]] = defaultdict(list)
    for box in boxes:
        if box.seen.gives_answer:
            continue
        anchor, place = _anchored(box.region, headers[box.image])
        band = (place.top + place.bottom) // 2 // _BAND
        near = (group for step in (0, -1, 1) for group in groups.get((anchor, band + step), ()))
        members = next((members for first, members in near if _overlap(first, place) >= _SAME_PLACE), None)
        if members is None:
            groups[anchor, band].append((place, [box]))
        else:
            members.append(box)
    everything = (members for band_groups in groups.values() for _, members in band_groups)
    stamps = [members for members in everything if len({box.image for box in members}) >= _FEWEST_FOR_A_STAMP]
    stamps.sort(key=len, reverse=True)
    return [stamp[n : n + _MOST_ON_A_SHEET] for stamp in stamps for n in range(0, len(stamp), _MOST_ON_A_SHEET)]


def _anchored(region: Region, header: Header) -> tuple[object, Region]:
    x, y = (region.left + region.right) / 2 / header.columns, (region.top + region.bottom) / 2 / header.rows
    across, down = 1 if 0.4 < x < 0.6 else 2 * (x > 0.5), int(y > 0.5)
    left, top = region.left - across * header.columns // 2, region.top - down * header.rows
    width, height = size_of(region)
    return (across, down), Region(left, top, left + width, top + height)


def _overlap(a: Region, b: Region) -> float:
    shared = area_of(common(a, b))
    return shared / max(area_of(a) + area_of(b) - shared, 1)
