"""What all segmentations share: the scan's grid in the patient, and whether another grid's voxels coincide with it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from medqa_studio.domain.images import Image
from medqa_studio.imaging.codec import Pixels
from medqa_studio.imaging.readers.file_progress import Advance
from medqa_studio.imaging.voxels import Numbers

Floats: TypeAlias = NDArray[np.float64]

MOST_STRUCTURES = 2000
SLACK = 0.25  # of a voxel: files round their positions
_SAME_PLANE_MM = 0.15
TILTED = "it is tilted against the scan's slices"
UNPLACED = "the scan's position in the patient is not known; if an earlier version imported it, import its files again"


class Check(IntEnum):
    """What must agree with a scan. The later the one that fails, the likelier it is that this scan was meant."""

    POSITION_KNOWN = auto()
    AXES = auto()
    PIXEL_SIZE = auto()
    PLACE = auto()
    VOXELS = auto()
    EXTENT = auto()
    FRAME = auto()


class Misfit(Exception):
    """Why a segmentation does not lie on a scan."""

    def __init__(self, cause: str, failed: Check) -> None:
        super().__init__(cause)
        self.failed = failed


class Segmentation(ABC):
    names: dict[int, str]  # by number, as the file has them: they may be free text
    frame = ""  # the UID of its frame of reference, which must never be stored

    @abstractmethod
    def covers(self, scan: Image) -> range:
        """Returns the scan's slices that it says something about, or raises Misfit."""

    @abstractmethod
    def runs_on(self, scan: Image, advance: Advance) -> Iterator[tuple[int, Numbers]]:
        """Yields structures' numbers with some of their runs on a scan that it covers."""


@dataclass(frozen=True)
class ScanGrid:
    origins: Floats  # of each slice's top left pixel
    down: Floats  # mm from one row to the next
    right: Floats
    rows: int
    columns: int

    @classmethod
    @lru_cache(maxsize=4096)  # each file of a folder is tried on each scan
    def of(cls, scan: Image) -> "ScanGrid":
        header = scan.header
        if scan.origin() is None or header.orientation is None or header.spacing is None:
            raise Misfit(UNPLACED, Check.POSITION_KNOWN)
        right, down = np.array(header.orientation) * np.array(header.spacing[::-1])[:, None]
        return cls(np.array([scan.origin(n) for n in range(header.slices)]), down, right, header.rows, header.columns)

    @property
    def normal(self) -> Floats:
        across = np.cross(self.right, self.down)
        return across / float(np.linalg.norm(across))

    def slice_at(self, point: Floats) -> int | None:
        """Returns the slice in whose plane the point lies."""
        heights = self.origins @ self.normal
        gaps = np.abs(np.diff(heights))
        step = float(gaps[gaps > 0].min()) if gaps.any() else 1.0
        distances = np.abs(heights - point @ self.normal)
        return int(distances.argmin()) if distances.min() <= min(SLACK * step, _SAME_PLANE_MM) else None


class Overlay(NamedTuple):
    """How a block of voxels lies on a scan's slices."""

    axes: tuple[int, int, int]  # the block's axis across the slices, down the rows and along the columns
    signs: tuple[int, int]
    corners: Numbers  # for each slice, the block's indices at its top left pixel, in the order of `axes`
    size: tuple[int, int]  # the scan's rows and columns

    def labels_on(self, block: Pixels, index: int) -> Pixels:
        plane = block.transpose(self.axes)[self.corners[index, 0]]
        labels, own, theirs = np.zeros(self.size, block.dtype), [], []
        for corner, sign, length, size in zip(self.corners[index, 1:], self.signs, plane.shape, self.size, strict=True):
            start = corner if sign > 0 else length - 1 - corner
            first, end = max(0, -start), max(0, min(size, length - start))
            theirs.append(slice(first, max(first, end)))
            own.append(slice(first + start, max(first, end) + start))
        labels[tuple(theirs)] = plane[:: self.signs[0], :: self.signs[1]][tuple(own)]
        return labels


def overlay(
    grid: ScanGrid, origin: Floats, steps: Floats, shape: tuple[int, ...], slices: slice = slice(None)
) -> tuple[Overlay, range]:
    """Lays a block on some of a scan's slices, and returns those that it reaches. `steps` has a row for each axis.

    Their voxels must coincide, and one must lie within the other: either may have been cropped.
    """
    to_index = np.linalg.inv(steps)
    moves = np.array([grid.down, grid.right]) @ to_index
    down, right = (int(axis) for axis in np.abs(moves).argmax(axis=1))
    reach = np.array([[grid.rows], [grid.columns]])
    if down == right or (np.abs(moves / np.abs(moves).max(axis=1, keepdims=True)).sum(axis=1) > 1.01).any():
        raise Misfit(TILTED, Check.AXES)
    signs = int(np.sign(moves[0, down])), int(np.sign(moves[1, right]))
    if (np.abs(moves - np.eye(3)[[down, right]] * np.array(signs)[:, None]) * reach > 2 * SLACK).any():
        ours, theirs = np.linalg.norm(steps[[down, right]], axis=1), np.linalg.norm([grid.down, grid.right], axis=1)
        if np.allclose(ours, theirs, rtol=1e-4):
            raise Misfit(TILTED, Check.AXES)
        raise Misfit(
            "its pixels are {:.3g}×{:.3g} mm, and the scan's {:.3g}×{:.3g} mm".format(*ours, *theirs), Check.PIXEL_SIZE
        )
    axes = 3 - down - right, down, right
    exact = ((grid.origins[slices] - origin) @ to_index)[:, axes]
    corners, lengths = np.rint(exact).astype(np.int64), np.array(shape)[list(axes)]
    reached = np.flatnonzero((corners[:, 0] >= 0) & (corners[:, 0] < lengths[0]))
    if not reached.size:
        raise Misfit("it lies elsewhere in the patient", Check.PLACE)
    if np.abs(exact - corners)[reached].max() > SLACK:
        raise Misfit("its voxels lie between the scan's", Check.VOXELS)
    ends = corners[:, 1:] + np.array(signs) * (reach.T - 1)
    low, high = (np.r_[pick(corners[:, 0]), pick([corners[:, 1:], ends], axis=(0, 1))] for pick in (np.min, np.max))
    if not (((low >= 0) & (high < lengths)).all() or ((low <= 0) & (high >= lengths - 1)).all()):
        raise Misfit("it is shifted against the scan", Check.EXTENT)
    return Overlay(axes, signs, corners, (grid.rows, grid.columns)), range(reached[0], reached[-1] + 1)
