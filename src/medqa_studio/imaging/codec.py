"""A frame's pixels as bytes for the project file, and back, without loss."""

import io
import sys
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

Pixels: TypeAlias = NDArray[Any]  # H×W of any number type, or H×W×3 of uint8
Picture: TypeAlias = NDArray[np.uint8]  # H×W or H×W×3, ready to show

JPEG = "jpeg"
_PIECE = 1 << 22


def encode(pixels: Pixels) -> tuple[str, bytes]:
    """Returns the encoding's name, such as `zstd:int16`, and the data."""
    size = pixels.dtype.itemsize
    numbers = np.ascontiguousarray(pixels, dtype=pixels.dtype.newbyteorder("<")).view(f"<u{size}")
    # Differences from the row above, with high and low bytes kept apart, compress about as well as PNG, far faster.
    differences = numbers.copy()
    differences[1:] -= numbers[:-1]
    planes = differences.view(np.uint8).reshape(-1, size).T
    return f"zstd:{pixels.dtype.name}", zstd.compress(np.ascontiguousarray(planes).ravel().data, level=1)


def decode(encoding: str, data: bytes, shape: tuple[int, ...]) -> Pixels:
    if encoding == JPEG:
        from PIL.JpegImagePlugin import JpegImageFile

        with JpegImageFile(io.BytesIO(data)) as picture:
            pixels = np.asarray(picture)
        # A grey picture that was saved with three equal channels.
        return np.ascontiguousarray(pixels[..., 0]) if pixels.ndim > len(shape) else pixels
    dtype = np.dtype(encoding.removeprefix("zstd:")).newbyteorder("<")
    unsigned = np.dtype(f"<u{dtype.itemsize}")
    planes = _decompressed(data).reshape(dtype.itemsize, -1)
    numbers = np.stack(list(planes), axis=-1).view(unsigned).reshape(shape)
    # Twice as fast as cumsum, which walks down each column.
    for above, row in pairwise(numbers):
        row += above
    return numbers.view(dtype)


def _decompressed(data: bytes) -> NDArray[np.uint8]:
    # In pieces, because no other thread runs while Python joins a large result.
    source = zstd.ZstdDecompressor()
    pieces = [np.frombuffer(source.decompress(data, _PIECE), np.uint8)]
    while not source.eof:
        if source.needs_input:
            raise zstd.ZstdError("the data is cut short")
        pieces.append(np.frombuffer(source.decompress(b"", _PIECE), np.uint8))
    return np.concatenate(pieces) if pieces[1:] else pieces[0]
