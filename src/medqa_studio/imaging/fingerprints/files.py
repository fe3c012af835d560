"""Fingerprints of image files. A plain picture is decoded no larger than a fingerprint needs."""

import io
from collections.abc import Callable

from PIL import Image, ImageOps

from medqa_studio.domain.views import View
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.fingerprints import WORKING_SIDE, Fingerprint, fingerprint
from medqa_studio.imaging.packing import PackedImage
from medqa_studio.imaging.readers.refusals import MAX_FRAME_PIXELS
from medqa_studio.imaging.stack import Stack

_PLAIN_MODES = ("L", "RGB", "RGBA", "LA", "P", "1")
_PNG_BIT_DEPTH = slice(24, 25)  # its place in the file


def fingerprints_of_file(data: bytes, read_in_full: Callable[[], PackedImage]) -> dict[int, Fingerprint]:
    """Returns the fingerprints of the frames that are not blank. `data` is empty if the file is too large to hold."""
    if picture := _plain_picture(data):
        found = {0: fingerprint(picture)}
    else:
        stack = Stack.of(read_in_full())
        found = {n: fingerprint(Image.fromarray(frame_picture(stack, n))) for n in range(stack.header.frame_count)}
    return {frame: one for frame, one in found.items() if one is not None}


def frame_picture(stack: Stack, number: int) -> Picture:
    volume, slice_ = divmod(min(number, stack.header.frame_count - 1), stack.header.slices)
    return stack.unmarked(View("", slice_, volume))


def _plain_picture(data: bytes) -> Image.Image | None:
    """Returns None for whatever needs the full readers, which also know how to say what is wrong with a file."""
    if data[128:132] == b"DICM" or (data.startswith(b"\x89PNG") and data[_PNG_BIT_DEPTH] == b"\x10"):
        return None
    try:
        picture = Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "BMP", "WEBP"])
        is_single = picture.format == "MPO" or not getattr(picture, "is_animated", False)
        if picture.mode not in _PLAIN_MODES or not is_single or picture.width * picture.height > MAX_FRAME_PIXELS:
            return None
        picture.draft("L", (WORKING_SIDE, WORKING_SIDE))
        picture.load()
        if "exif" in picture.info:
            ImageOps.exif_transpose(picture, in_place=True)
        if not picture.has_transparency_data:
            return picture
        grey, alpha = picture.convert("RGBA").convert("LA").split()
        return Image.composite(grey, Image.new("L", grey.size), alpha)
    except Exception:  # a parser fed a damaged file can raise anything
        return None
