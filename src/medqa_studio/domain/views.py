"""A view: the exact picture, or range of slices, that a question is about."""

from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Self, TypeAlias

from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.images import Image, Region, Window

Point: TypeAlias = tuple[float, float]  # x and y as shares of the picture's width and height, after any crop

MOST_FRAMES = 32
LONGEST_CAPTION = 100


class Plane(StrEnum):
    AXIAL = "axial"
    CORONAL = "coronal"
    SAGITTAL = "sagittal"


class Shape(StrEnum):
    BOX = "box"  # given as four corners, so that it can be rotated
    OUTLINE = "outline"
    ARROW = "arrow"  # tail, then head


@frozen
class Mark:
    shape: Shape
    points: tuple[Point, ...]


@frozen
class Measurement:
    """A ruler's line. It is kept for the verifier, and never drawn into a picture."""

    start: Point
    end: Point
    slice: int = 0


@frozen
class View:
    image: str
    slice: int = 0
    volume: int = 0
    plane: Plane | None = None  # None is the plane in which the frames are stored
    window: Window | None = None  # None is the file's own
    marks: tuple[Mark, ...] = ()
    masks: str = ""  # Image.masks when the view was made: a masked picture is another picture
    # With this, the view is the range from `slice` to here, and its marks are on each frame.
    last_slice: int | None = None
    frames: int = 0  # how many evenly spaced slices of a range are given; 0 is all
    crop: Region | None = None  # in the pixels of the whole picture, once they are square
    caption: str = ""  # part of the prompt
    scale_bar: bool = False
    measurements: tuple[Measurement, ...] = ()

    @cached_property
    def id(self) -> str:
        return content_id("view", self)

    @property
    def slices(self) -> tuple[int, ...]:
        """The slices that a reader and a model get: one, or those of the range with its first and last."""
        span = (self.last_slice or 0) - self.slice
        if span <= 0:
            return (self.slice,)
        gaps = min(max(self.frames - 1, 1), span) if self.frames else span
        return tuple(self.slice + (2 * span * n + gaps) // (2 * gaps) for n in range(gaps + 1))

    @property
    def stills(self) -> tuple["View", ...]:
        """A view for each picture, with only what decides its pixels."""
        if self.last_slice is None and not (self.caption or self.measurements):
            return (self,)
        return tuple(map(self.still, self.slices))

    def still(self, number: int) -> "View":
        return replace(self, slice=number, last_slice=None, frames=0, caption="", measurements=())

    @property
    def captions(self) -> tuple[str, ...]:
        """What a model is told of each picture; empty where nothing."""
        count = len(self.slices)
        return (", ".join(filter(None, [self.caption, f"{count} frames in order" if count > 1 else ""])),) * count

    def as_json(self, label: str) -> dict[str, Any]:
        return {
            "image": label,
            "slice": self.slice,
            "last_slice": self.last_slice,
            "slices": list(self.slices),
            "plane": self.plane and self.plane.value,
            "caption": self.caption,
            "marks": [{"shape": mark.shape.value, "points": list(map(list, mark.points))} for mark in self.marks],
            "crop": self.crop and [self.crop.left, self.crop.top, self.crop.right, self.crop.bottom],
            "scale_bar": self.scale_bar,
        }

    @classmethod
    def default(cls, image: Image) -> Self:
        return cls(image.id, slice=image.header.slices // 2, masks=image.masks)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            image=data["image"],
            slice=data.get("slice", 0),
            volume=data.get("volume", 0),
            plane=Plane(data["plane"]) if "plane" in data else None,
            window=Window.from_json(data["window"]) if "window" in data else None,
            marks=tuple(
                Mark(Shape(mark["shape"]), tuple((x, y) for x, y in mark["points"])) for mark in data.get("marks", ())
            ),
            masks=data.get("masks", ""),
            last_slice=data.get("last_slice"),
            frames=data.get("frames", 0),
            crop=Region(**data["crop"]) if "crop" in data else None,
            caption=data.get("caption", ""),
            scale_bar=data.get("scale_bar", False),
            measurements=tuple(
                Measurement(tuple(line["start"]), tuple(line["end"]), line.get("slice", 0))
                for line in data.get("measurements", ())
            ),
        )
