"""Where lines of text may be. Much anatomy is outlined too, so each outline must then be read."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from medqa_studio.domain.groups import Groups
from medqa_studio.domain.images import Region
from medqa_studio.domain.regions import joined
from medqa_studio.imaging.text.models import Models

_STRIDE = 32  # of the detector
_TILE, _OVERLAP = 640, 48  # small text is lost if a large picture is shrunk, or seen whole
_FLAT = 12  # grey levels; a tile with a smaller range shows nothing
_IN_CORE, _MEAN_OF_A_CORE = 0.2, 0.4
_GROWTH = 1.6  # the detector was trained on lines that were shrunk by about this times area over perimeter
_SLIGHT_TILT = math.radians(2)


class Outline(NamedTuple):
    centre: tuple[float, float]
    length: float
    thickness: float
    angle: float  # of its length, in radians, clockwise from rightward

    def corners(self) -> list[tuple[float, float]]:
        """Returns the top left of the line as it is read, then the others anticlockwise."""
        (x, y), cos, sin = self.centre, math.cos(self.angle), math.sin(self.angle)
        steps = [(a * self.length / 2, b * self.thickness / 2) for a, b in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
        return [(x + u * cos - v * sin, y + u * sin + v * cos) for u, v in steps]

    def box(self) -> Region:
        xs, ys = zip(*self.corners(), strict=True)
        return Region(round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys)))


def text_map(models: Models, rgb: NDArray[np.uint8], tick: Callable[[], object]) -> NDArray[np.float32]:
    """Returns for each pixel the chance that it is in the core of a line. Calls `tick` before each tile."""
    chances = np.zeros(rgb.shape[:2], np.float32)
    for rows in _spans(rgb.shape[0]):
        for columns in _spans(rgb.shape[1]):
            tick()
            tile, known = rgb[rows, columns], chances[rows, columns]
            if max(np.ptp(tile[..., channel]) for channel in range(3)) >= _FLAT:
                height, width = tile.shape[:2]
                padded = np.pad(tile, ((0, -height % _STRIDE), (0, -width % _STRIDE), (0, 0)), "edge")
                np.maximum(known, models.text_map(padded)[:height, :width], out=known)
    return chances


def outlines(chances: NDArray[np.float32]) -> Iterator[Outline]:
    for core in _patches(chances > _IN_CORE):
        inside = chances[core.top : core.bottom, core.left : core.right]
        if min(inside.shape) < 2 or inside[inside > _IN_CORE].mean() < _MEAN_OF_A_CORE:
            continue
        ys, xs = np.nonzero(inside > _IN_CORE)
        spread = np.cov(xs, ys)
        angle = math.atan2(2 * spread[0, 1], spread[0, 0] - spread[1, 1]) / 2
        if abs(angle - (square := round(angle / (math.pi / 2)) * math.pi / 2)) < _SLIGHT_TILT:
            angle = square
        cos, sin = math.cos(angle), math.sin(angle)
        along, across = xs * cos + ys * sin, ys * cos - xs * sin
        length, thickness = float(np.ptp(along)) + 1, float(np.ptp(across)) + 1
        margin = _GROWTH * length * thickness / (2 * (length + thickness))
        u, v = (along.max() + along.min()) / 2, (across.max() + across.min()) / 2
        centre = core.left + 0.5 + u * cos - v * sin, core.top + 0.5 + u * sin + v * cos
        yield Outline(centre, length + 2 * margin, thickness + 2 * margin, angle)


def _spans(length: int) -> list[slice]:
    count = max(math.ceil((length - _OVERLAP) / (_TILE - _OVERLAP)), 1)
    size = min(math.ceil((length + (count - 1) * _OVERLAP) / count / _STRIDE) * _STRIDE, length)
    return [slice(start, start + size) for start in np.linspace(0, length - size, count).round().astype(int)]


def _patches(chosen: NDArray[np.bool_]) -> list[Region]:
    """Returns the box around each connected patch, by joining each row's runs to those that touch them above."""
    rows, columns = np.nonzero(np.diff(chosen, axis=1, prepend=False, append=False))
    runs = list(zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True))
    patches, by_row = Groups[int](), dict[int, list[int]]()
    for run, (row, left, right) in enumerate(runs):
        by_row.setdefault(row, []).append(run)
        for above in by_row.get(row - 1, ()):
            if runs[above][1] <= right and left <= runs[above][2]:
                patches.join(run, above)
    boxes: dict[int, Region] = {}
    for run, (row, left, right) in enumerate(runs):
        patch, box = patches.root(run), Region(left, row, right, row + 1)
        boxes[patch] = joined([boxes.get(patch, box), box])
    return list(boxes.values())
