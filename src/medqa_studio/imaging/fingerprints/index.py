"""An index of sketches, in which a look-up takes much the same time however many there are.

A key is 32 bits, each telling on which side of a plane one part of a sketch lies, so like sketches have like keys. The
keys are sorted, and a look-up takes a fixed number of neighbours, whether look-alikes crowd that place or not. One
key easily misses, so a sketch has several. This is the LSH forest, with sorted arrays for trees.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from medqa_studio.imaging.fingerprints.alignment import Floats
from medqa_studio.imaging.fingerprints.sketches import PART, PARTS

Keys: TypeAlias = NDArray[np.uint32]
Places: TypeAlias = NDArray[np.intp]

_KEYS = 12  # for each sketch; 16 at most
_PLANES = 8  # for each part, in one key
# The parts take turns in a key, so each hexadecimal digit has one bit of each. This spreads a byte over the digits.
_SPREAD = np.array([int(f"{byte:b}", 16) for byte in range(256)], np.uint32)
_FIRST_DIGIT = 28


class Lookup(NamedTuple):
    """The keys of one picture's sketches, and where each would stand in the index."""

    keys: Keys
    places: Places


class SketchIndex:
    """Sketches are numbered in the order in which they are given."""

    def __init__(self, blocks: Iterable[Floats]) -> None:
        keys = np.concatenate([np.empty(0, np.uint32), *(_keys(block).ravel() for block in blocks)])
        entries = keys.astype(np.uint64) << 32
        entries |= np.arange(len(keys) // _KEYS, dtype=np.uint32).repeat(_KEYS)
        entries.sort()  # many times quicker than argsort
        self._numbers = entries.astype(np.uint32)
        entries >>= 32
        self._keys = entries.astype(np.uint32)

    def look_up(self, sketches: Floats) -> list[Lookup]:
        """Takes any number of sketches for each picture."""
        keys = _keys(sketches).reshape(len(sketches), -1)
        # All keys are bisected in step. `searchsorted` takes one at a time, and in a large index waits on memory.
        places = np.zeros(keys.shape, np.intp)
        for bit in reversed(range(len(self._keys).bit_length())):
            places += (self._keys[2**bit - 1 :].take(places, mode="clip") < keys) << bit
        return list(map(Lookup, keys, places.clip(max=len(self._keys))))

    def neighbours(self, lookup: Lookup, reach: int) -> tuple[Places, NDArray[np.uint32]]:
        """Returns pairs, likeliest first: which of the picture's sketches, and the number of a known one."""
        around = lookup.places + np.arange(-reach, reach)[:, None]
        differences = np.bitwise_count(self._keys.take(around, mode="clip") ^ lookup.keys)
        order = differences.argsort(axis=None, kind="stable")
        ours = np.tile(np.arange(len(lookup.keys)) // _KEYS, 2 * reach)
        return ours.take(order), self._numbers.take(around, mode="clip").take(order)


def _keys(sketches: Floats) -> Keys:
    """Returns the keys of each sketch. A mirror image and a negative have the same."""
    parts = sketches.reshape(-1, PARTS, PART).transpose(1, 0, 2)
    bits = _SPREAD.take(np.packbits(parts @ _planes() > 0)).reshape(PARTS, -1, _KEYS)
    keys: Keys = bits[0] << 3 | bits[1] << 2 | bits[2] << 1 | bits[3]
    # Each part is negated if need be, so that its first bit is zero. That frees the first digit to say which key it is.
    keys ^= (keys >> _FIRST_DIGIT) * 0x11111111
    keys |= np.arange(_KEYS, dtype=np.uint32) << _FIRST_DIGIT
    return keys


@cache
def _planes() -> Floats:
    # RandomState draws the same numbers in every version of NumPy, so a seed keeps giving the same split.
    planes = np.linalg.qr(np.random.RandomState(0).normal(size=(_KEYS, PARTS, PART, _PLANES))).Q
    return np.concatenate(planes, axis=2).astype(np.float32)
