"""A set of voxels as runs along the rows, which takes room by its surface and not by its volume."""

import base64
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from medqa_studio.domain.groups import Groups
from medqa_studio.domain.images import Region
from medqa_studio.imaging.codec import Pixels, zstd

Numbers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Section:
    """A structure on one slice. It is not empty."""

    rows: Numbers
    starts: Numbers
    stops: Numbers  # exclusive

    @cached_property
    def area(self) -> int:
        return int((self.stops - self.starts).sum())

    @cached_property
    def bounds(self) -> Region:
        return Region(int(self.starts.min()), int(self.rows[0]), int(self.stops.max()), int(self.rows[-1]) + 1)

    def area_within(self, region: Region) -> int:
        lengths = np.minimum(self.stops, region.right) - np.maximum(self.starts, region.left)
        return int(lengths[(lengths > 0) & (self.rows >= region.top) & (self.rows < region.bottom)].sum())

    def flags(self, within: Region) -> Flags:
        """Returns it as pixels of a region that holds all of it."""
        steps = np.zeros((within.bottom - within.top, within.right - within.left + 1), np.int8)
        steps[self.rows - within.top, self.starts - within.left] = 1
        steps[self.rows - within.top, self.stops - within.left] -= 1
        return steps.cumsum(axis=1, dtype=np.int8)[:, :-1] > 0

    def is_one_piece(self) -> bool:
        """Whether all its pixels are joined by their sides."""
        width = self.bounds.right + 1
        starts, stops = self.rows * width + self.starts, self.rows * width + self.stops
        firsts = np.searchsorted(stops, starts - width, "right").tolist()
        ends = np.searchsorted(starts, stops - width, "left").tolist()
        pieces = Groups[int]()
        for run, (first, end) in enumerate(zip(firsts, ends, strict=True)):
            for above in range(first, end):
                pieces.join(run, above)
        return len(set(map(pieces.root, range(len(starts))))) == 1

    def longest_diameter(self, spacing: tuple[float, float]) -> float:
        """Returns the mm between the two pixels that are furthest apart, from outer edge to outer edge."""
        rows, firsts = np.unique(self.rows, return_index=True)
        ends = np.concatenate([self.starts[firsts], np.maximum.reduceat(self.stops, firsts) - 1])
        points = ends * spacing[1] + 1j * np.tile(rows, 2) * spacing[0]
        # The two are extreme in some direction, and a degree's error changes the length by less than 0.01%.
        along = (points[:, None] * np.exp(1j * np.linspace(0, math.pi, 180))).real
        line = max(points[along.argmax(0)] - points[along.argmin(0)], key=abs)
        turn = np.angle(line)
        return float(abs(line) + math.hypot(math.cos(turn) * spacing[1], math.sin(turn) * spacing[0]))


@dataclass(frozen=True, eq=False)
class Voxels:
    shape: tuple[int, int, int]  # slices, rows, columns
    runs: Numbers  # each run's start and stop, counted through the volume as if each row had one more column

    @classmethod
    def joined(cls, shape: tuple[int, int, int], parts: Iterable[Numbers]) -> Self:
        """Returns the union of runs that may be in any order, and may overlap."""
        runs = np.concatenate([np.empty((0, 2), np.int64), *parts])
        if len(runs) < 2 or (runs[1:, 0] > runs[:-1, 1]).all():
            return cls(shape, runs)
        runs = runs[runs[:, 0].argsort(kind="stable")]
        reach = np.maximum.accumulate(runs[:, 1])
        opens = np.flatnonzero(np.r_[True, runs[1:, 0] > reach[:-1]])
        return cls(shape, np.stack([runs[opens, 0], reach[np.r_[opens[1:] - 1, -1]]], axis=1))

    @classmethod
    def decoded(cls, shape: tuple[int, int, int], text: str) -> Self:
        planes = np.frombuffer(zstd.decompress(base64.b64decode(text)), np.uint8).reshape(8, -1)
        changes = np.ascontiguousarray(planes.T).view("<i8").reshape(-1, 2)
        return cls(shape, changes.cumsum(axis=0).cumsum().reshape(-1, 2))

    def encoded(self) -> str:
        # A run is much like the one before it.
        changes = np.diff(np.diff(self.runs.ravel(), prepend=0).reshape(-1, 2), axis=0, prepend=0)
        planes = changes.astype("<i8").view(np.uint8).reshape(-1, 8).T
        return base64.b64encode(zstd.compress(planes.tobytes(), level=6)).decode()

    @cached_property
    def areas(self) -> Numbers:
        """The number of pixels on each slice."""
        lengths = self.runs[:, 1] - self.runs[:, 0]
        return np.bincount(self.runs[:, 0] // self._slice_length, lengths, self.shape[0]).astype(np.int64)

    def areas_across(self, axis: int) -> Numbers:
        """Returns the number of voxels at each place along an axis."""
        lines, starts = np.divmod(self.runs[:, 0], self.shape[2] + 1)
        lengths, size = self.runs[:, 1] - self.runs[:, 0], self.shape[axis]
        if axis < 2:
            return np.bincount(np.divmod(lines, self.shape[1])[axis], lengths, size).astype(np.int64)
        steps = np.bincount(starts, minlength=size + 1) - np.bincount(starts + lengths, minlength=size + 1)
        return steps.cumsum()[:-1]

    def on(self, index: int) -> Section | None:
        if not (0 <= index < self.shape[0] and self.areas[index]):
            return None
        offset = index * self._slice_length
        first, end = np.searchsorted(self.runs.ravel(), (offset, offset + self._slice_length)) // 2
        runs = self.runs[first:end] - offset
        rows, starts = np.divmod(runs[:, 0], self.shape[2] + 1)
        return Section(rows, starts, starts + runs[:, 1] - runs[:, 0])

    def cut(self, axes: Sequence[int], signs: Sequence[int], index: int) -> Section | None:
        """Returns its section in any plane. `axes` and `signs` are those of that plane's grid."""
        if tuple(axes) == (0, 1, 2) and min(signs) > 0:
            return self.on(index)
        index = index if signs[0] > 0 else self.shape[axes[0]] - 1 - index
        lines, starts = np.divmod(self.runs[:, 0], self.shape[2] + 1)
        places, stops = np.divmod(lines, self.shape[1]), starts + self.runs[:, 1] - self.runs[:, 0]
        hit = (starts <= index) & (index < stops) if axes[0] == 2 else places[axes[0]] == index
        if not hit.any():
            return None
        kept = [axis for axis in range(3) if axis != axes[0]]
        flags = np.zeros([self.shape[axis] for axis in kept], bool)
        if axes[0] == 2:
            flags[places[0][hit], places[1][hit]] = True
        else:
            flags = Section(places[kept[0]][hit], starts[hit], stops[hit]).flags(Region(0, 0, *flags.shape[::-1]))
        flags = (flags if kept[0] == axes[1] else flags.T)[:: signs[1], :: signs[2]]
        return Voxels.joined((1, flags.shape[0], flags.shape[1]), (runs for _, runs in runs_by_label(flags, 0))).on(0)

    def without(self, regions: Sequence[Region]) -> "Voxels":
        """Returns it with these regions taken out of every slice."""
        runs, width = self.runs, self.shape[2] + 1
        for region in regions:
            lines = runs[:, 0] // width
            crossed = (lines % self.shape[1] >= region.top) & (lines % self.shape[1] < region.bottom)
            before, after, origins = runs[crossed], runs[crossed], lines[crossed] * width
            before[:, 1] = np.minimum(before[:, 1], origins + region.left)
            after[:, 0] = np.maximum(after[:, 0], origins + region.right)
            parts = (part[part[:, 0] < part[:, 1]] for part in (runs[~crossed], before, after))
            runs = Voxels.joined(self.shape, parts).runs
        return Voxels(self.shape, runs)

    @property
    def _slice_length(self) -> int:
        return self.shape[1] * (self.shape[2] + 1)


def runs_by_label(labels: Pixels, index: int) -> Iterator[tuple[int, Numbers]]:
    """Yields each number but 0 of a label map's slice, with its runs as they are counted in slice `index`."""
    padded = np.zeros((labels.shape[0], labels.shape[1] + 1), labels.dtype)
    padded[:, :-1] = labels
    flat = padded.ravel()
    edges = np.r_[0, np.flatnonzero(flat[1:] != flat[:-1]) + 1]
    numbers = flat[edges[:-1]]  # the last run is of zeros
    runs = np.stack([edges[:-1], edges[1:]], axis=1).astype(np.int64) + index * flat.size
    for number in np.unique(numbers[numbers != 0]):
        yield int(number), runs[numbers == number]
