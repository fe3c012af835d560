"""A picture's fingerprint: a small grey square of what is left once its plain borders are cut away."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Fingerprint: TypeAlias = NDArray[np.uint8]  # SIDE × SIDE
Box: TypeAlias = tuple[int, int, int, int]  # left, top, right, bottom

SIDE = 64
VERSION = 1  # raise it when fingerprints change, so that cached ones lapse
WORKING_SIDE = 128  # a picture's shorter side is reduced to no less than this

_PLAIN = 0.2  # a line is plain if it varies by less than this share of what the livelier lines do
_OTHER_PLAINS = (0.0, 0.4)
_AMPLE = 0.4  # beyond this share, a line counts for no more
_TAIL = 0.065  # enough to drop a line of text in a corner, which one copy shows and another does not
_LEAST_SIDE = 8
_SAME_BOX = 0.08


def fingerprint(picture: Image.Image) -> Fingerprint | None:
    """Returns a picture's fingerprint; None for a blank one, which is like nothing else."""
    grey = _reduced(picture)
    box = _content(np.asarray(grey, np.float32), (0, 0, *grey.size), _PLAIN)
    return _square(grey, box) if box else None


def framings(picture: Image.Image) -> list[Fingerprint]:
    """Returns the fingerprint, then those of a copy, if a crop or another contrast moved its borders far."""
    grey = _reduced(picture)
    pixels, (width, height) = np.asarray(grey, np.float32), grey.size
    whole, side = (0, 0, width, height), min(width, height)
    trials = [(pixels, whole, plain) for plain in (_PLAIN, *_OTHER_PLAINS)]
    trials.append((np.asarray(ImageOps.equalize(grey), np.float32), whole, _PLAIN))
    for x, y in ((width // 12, height // 12), ((width - side) // 2, (height - side) // 2)):
        trials.append((pixels, (x, y, width - x, height - y), _PLAIN))
    boxes: list[Box] = []
    for trial in trials:
        box = _content(*trial)
        if box and not any(_is_close(box, other) for other in boxes):
            boxes.append(box)
    return [_square(grey, box) for box in boxes]


def _reduced(picture: Image.Image) -> Image.Image:
    grey = picture if picture.mode == "L" else picture.convert("L")
    return grey.reduce(max(1, min(grey.size) // WORKING_SIDE))


def _content(pixels: NDArray[np.float32], start: Box, plain: float) -> Box | None:
    # Twice round, as padding of one colour may surround a background of another.
    left, top, right, bottom = start
    for tail in (0, _TAIL):
        if not (rows := _lively(pixels[top:bottom, left:right], plain, tail)):
            return None
        top, bottom = top + rows[0], top + rows[1]
        if not (columns := _lively(pixels[top:bottom, left:right].T, plain, tail)):
            return None
        left, right = left + columns[0], left + columns[1]
    return left, top, right, bottom


def _lively(lines: NDArray[np.float32], plain: float, tail: float) -> tuple[int, int] | None:
    """Returns the span of the lines that are not plain, less a `tail` of their variation at each end."""
    if min(lines.shape) < _LEAST_SIDE:
        return None
    inner = lines[:, 2:-2]  # the ends may hold a sliver of padding
    share = np.full(inner.shape[1], 1 / inner.shape[1], np.float32)
    spread = np.abs(inner - (inner @ share)[:, None]) @ share
    typical = float(spread @ spread) / max(float(spread.sum()), 1e-6)  # however many plain lines there are
    if typical < 0.5:
        return None
    running = (spread - plain * typical).clip(0, _AMPLE * typical).cumsum()
    first = running.searchsorted(tail * running[-1], "right")
    return int(first), int(running.searchsorted((1 - tail) * running[-1])) + 1


def _is_close(box: Box, other: Box) -> bool:
    sizes = (other[2] - other[0], other[3] - other[1]) * 2
    return all(abs(one - two) <= _SAME_BOX * size for one, two, size in zip(box, other, sizes, strict=True))


def _square(grey: Image.Image, box: Box) -> Fingerprint:
    return np.asarray(grey.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))
