"""Finding near copies among many fingerprints.

Known and sought pictures are both sketched under every slight crop. The index offers a fixed number of like sketches,
and only the pictures of the likeliest are aligned and compared in detail.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from medqa_studio.imaging.fingerprints import SIDE, Fingerprint
from medqa_studio.imaging.fingerprints.alignment import Floats, align, details, outlines
from medqa_studio.imaging.fingerprints.index import Lookup, SketchIndex
from medqa_studio.imaging.fingerprints.sketches import MIRRORS, PART, PARTS, POSES, SIGNS, sketches

NEAR_COPY = 0.8  # the least correlation of detail
_SHORTLISTED = 0.7  # the least correlation of sketches, for any but the likeliest
_WORTH_DETAIL = 0.72
_MISSES = 2  # a shortlist is given up after so many
_REACH = 2  # neighbours in the index, on each side of a key
_WEIGHED = 1024  # pairs of sketches, of those that the index offers

_BYTE = 127
_BLOCK = 16  # fingerprints at a time, so that the products stay in the processor's cache


class Match(NamedTuple):
    sought: int  # places in the lists that were given
    known: int
    score: float


class _Lead(NamedTuple):
    """A framing that may be a copy, and how to lay the sought picture over it."""

    framing: int
    transposed: bool  # with a mirroring, this makes a quarter turn
    mirror: int
    sign: float  # below zero for a negative
    pose: Floats

    def turned(self, picture: Floats) -> Floats:
        down, across = MIRRORS[self.mirror]
        return self.sign * (picture.T if self.transposed else picture)[::down, ::across]


class Gallery:
    """Known pictures, each with its framings. It may be searched from several threads."""

    def __init__(self, pictures: Sequence[Sequence[Fingerprint]]) -> None:
        self._owners = np.array([place for place, framings in enumerate(pictures) for _ in framings], np.intp)
        self._prints = np.array([one for framings in pictures for one in framings], np.uint8).reshape(-1, SIDE, SIDE)
        self._sketches = np.empty((len(self._prints), len(POSES), PARTS, PART), np.int8)
        for block in _blocks(len(self._prints)):
            self._sketches[block] = np.rint(_BYTE * sketches(outlines(self._prints[block])))
        self._index = SketchIndex(self._sketches[block].astype(np.float32) for block in _blocks(len(self._prints)))

    def search(self, sought: Sequence[Fingerprint], selves: Sequence[int] = ()) -> list[Match]:
        """Finds the near copies of each. Where the sought are in the gallery, `selves` gives their places."""
        if not len(self._prints):
            return []
        return sorted(
            match._replace(sought=block.start + match.sought)
            for block in _blocks(len(sought))
            for match in self._search(np.array(sought[block]), selves[block])
        )

    def _search(self, prints: NDArray[np.uint8], selves: Sequence[int]) -> Iterator[Match]:
        shapes = outlines(prints)
        sketched = np.concatenate([sketches(shapes), sketches(shapes.transpose(0, 2, 1))], axis=1)
        lookups = self._index.look_up(sketched)
        found = [set(selves[row : row + 1]) for row in range(len(prints))]
        leads = {row: self._leads(sketched[row], lookups[row], found[row]) for row in range(len(prints))}
        # The pictures advance together, a lead each, since aligning is quicker in batches.
        while turn := {row: lead for row in leads if (lead := next(leads[row], None))}:
            rows = list(turn)
            for row, score in zip(rows, self._compare(prints[rows], shapes[rows], list(turn.values())), strict=True):
                if score >= NEAR_COPY:
                    found[row].add(owner := int(self._owners[turn[row].framing]))
                    yield Match(row, owner, min(1.0, float(score)))

    def _leads(self, sketched: Floats, lookup: Lookup, found: set[int]) -> Iterator[_Lead]:
        """Yields what to compare next. The caller adds each picture that proves a copy to `found`."""
        # Copies crowd each other out of a shortlist, so it is made again without them until it has no new one.
        before, tried = -1, set[int]()
        while before < len(found):
            before, misses = len(found), 0
            for lead in self._shortlist(sketched, lookup, found):
                if (owner := self._owners[lead.framing]) not in found:
                    if lead.framing not in tried:
                        tried.add(lead.framing)
                        yield lead
                    misses += owner not in found
                    if misses == _MISSES:
                        break

    def _shortlist(self, sketched: Floats, lookup: Lookup, without: set[int]) -> Iterator[_Lead]:
        """Yields each framing once, likeliest first."""
        ours, theirs = self._index.neighbours(lookup, reach=max(_REACH, 2 * len(without)))
        wanted = np.flatnonzero(~np.isin(self._owners.take(theirs // len(POSES)), list(without)))[:_WEIGHED]
        ours, theirs = ours[wanted], theirs[wanted]
        framings, crops = np.divmod(theirs, len(POSES))
        known = self._sketches.reshape(-1, PARTS, PART).take(theirs, axis=0).astype(np.float32)
        parts = np.einsum("npf,npf->np", sketched.take(ours, axis=0), known)
        fits = SIGNS @ parts.T / _BYTE
        likeness = np.abs(fits).max(axis=0)
        order = np.argsort(-likeness, kind="stable")[: max(1, np.count_nonzero(likeness >= _SHORTLISTED))]
        for pair in order[np.sort(np.unique(framings[order], return_index=True)[1])]:
            transposed, crop = divmod(ours[pair], len(POSES))
            mirror = int(np.abs(fits[:, pair]).argmax())
            pose = _pose_between(POSES[crop], POSES[crops[pair]], mirror)
            yield _Lead(framings[pair], bool(transposed), mirror, np.sign(fits[mirror, pair]), pose)

    def _compare(self, prints: NDArray[np.uint8], shapes: Floats, leads: Sequence[_Lead]) -> Floats:
        others = self._prints[[lead.framing for lead in leads]]
        fixed = np.array([lead.turned(shape) for lead, shape in zip(leads, shapes, strict=True)])
        poses, rough = align(fixed, outlines(others), np.array([lead.pose for lead in leads]), steps=3)
        scores = np.zeros(len(leads), np.float32)
        if close := np.flatnonzero(rough >= _WORTH_DETAIL).tolist():
            fixed = np.array([leads[n].turned(one) for n, one in zip(close, details(prints[close]), strict=True)])
            _, scores[close] = align(fixed, details(others[close]), poses[close], steps=2)
        return scores


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, count, _BLOCK)]


def _pose_between(sought: Floats, known: Floats, mirror: int) -> Floats:
    """Returns the pose that lays a crop of the sought picture, once mirrored, over a crop of the known one."""
    pose = known.copy()
    pose[1::2] /= sought[1::2]
    pose[::2] -= pose[1::2] * sought[::2] * MIRRORS[mirror]
    return pose
