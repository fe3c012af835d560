"""PNG, JPEG, TIFF, BMP and WebP. Their resolution fields describe paper or a screen, so no spacing is taken."""

import ctypes
import io
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from medqa_studio.domain.images import Header, Layout, Tone
from medqa_studio.domain.text import encodable
from medqa_studio.imaging.codec import Pixels
from medqa_studio.imaging.packing import PackedImage, pack_image
from medqa_studio.imaging.readers import colour, jpeg
from medqa_studio.imaging.readers.corrections import Corrections
from medqa_studio.imaging.readers.file_progress import Advance
from medqa_studio.imaging.readers.kinds import FileKind, file_md5
from medqa_studio.imaging.readers.refusals import MAX_FRAME_PIXELS, Unreadable, check_size

# By EXIF orientation: whether rows and columns swap, then the step through rows and through columns.
_TURNS = {2: (0, 1, -1), 3: (0, -1, -1), 4: (0, -1, 1), 5: (1, 1, 1), 6: (1, 1, -1), 7: (1, -1, -1), 8: (1, -1, 1)}
_WHITE_IS_ZERO = 0
_PLANAR = 2
_SIGNED = 2
_PNG_BIT_DEPTH = 24  # its place in the file


def read_raster(path: Path, kind: FileKind, advance: Advance, corrections: Corrections) -> PackedImage:
    if kind is FileKind.TIFF:
        _silence_libtiff()
    try:
        with Image.open(path, formats=[kind]) as picture:
            if kind is not FileKind.JPEG:
                return _read_frames(picture, path, None, advance, corrections)
            check_size(picture.height, picture.width, 1, _pixel_bytes(picture))
        stream = path.read_bytes()
        with suppress(Unreadable):  # Pillow will say what is wrong
            stream = jpeg.completed(stream)
        with Image.open(io.BytesIO(stream), formats=[kind]) as picture:
            return _read_frames(picture, path, stream, advance, corrections)
    except Image.DecompressionBombError as error:
        raise Unreadable(f"the header claims more than the limit of {MAX_FRAME_PIXELS:,} pixels a frame") from error
    except UnidentifiedImageError as error:
        raise Unreadable(f"the {kind} header is damaged or cut short, or names a rare pixel type") from error


@cache
def _silence_libtiff() -> None:
    # It prints each error that Pillow then raises. Where it is linked statically, it cannot be reached.
    with suppress(OSError, AttributeError):
        ctypes.CDLL(Image.core.__file__).TIFFSetErrorHandler(None)  # type: ignore[attr-defined]


def _read_frames(
    picture: Image.Image, path: Path, stream: bytes | None, advance: Advance, corrections: Corrections
) -> PackedImage:
    # A JPEG's further pictures are previews or depth maps.
    count = 1 if stream else getattr(picture, "n_frames", 1)
    check_size(picture.height, picture.width, count, _pixel_bytes(picture))
    is_tiff = picture.format == FileKind.TIFF
    first = picture.size, _is_deep(picture)
    inverted = is_tiff and _is_deep(picture) and _tiff_tag(picture, "PhotometricInterpretation") == _WHITE_IS_ZERO
    frames = []
    for number, page in zip(range(count), ImageSequence.Iterator(picture), strict=False):
        advance(number, count)
        if (page.size, _is_deep(page)) != first:  # a thumbnail, or a level of a pyramid
            continue
        is_deep = count == 1 and _has_deep_channels(page, path)
        pixels = _deep_channels(page, path, corrections) if is_deep else _pixels(page)
        pixels = _upright(pixels, page)
        frames.append(colour.pack(pixels, colour.AS_STORED if pixels.dtype == np.uint8 else Tone(), stream))
    rows, columns = pixels.shape[:2]
    packed, in_colour = colour.unify(frames, rows, columns)
    layout = Layout.PICTURE if len(packed) == 1 else Layout.STACK if is_tiff else Layout.CINE
    frame_ms = float(picture.info.get("duration", 0)) if layout is Layout.CINE else 0
    header = Header(rows, columns, layout, len(packed), colour=in_colour, inverted=inverted, frame_ms=frame_ms or None)
    return pack_image(encodable(path.name), header, packed, [file_md5(path)])


def _is_deep(picture: Image.Image) -> bool:
    return picture.mode.startswith(("I", "F"))


def _pixel_bytes(picture: Image.Image) -> int:
    return 2 if picture.mode.startswith("I;16") else 4 if _is_deep(picture) else len(picture.getbands())


def _tiff_tag(picture: Image.Image, name: str) -> Any:
    return picture.getexif().get(ExifTags.Base[name])


def _pixels(picture: Image.Image) -> Pixels:
    picture.load()
    if picture.format == FileKind.TIFF and picture.mode in ("L", "I"):
        # Pillow takes signed bytes for unsigned, and unsigned 32-bit numbers for signed.
        numbers, signed = np.asarray(picture), _tiff_tag(picture, "SampleFormat") == _SIGNED
        if signed or picture.mode == "I":
            return numbers.view(f"{'i' if signed else 'u'}{numbers.itemsize}")
    if _is_deep(picture):
        return np.asarray(picture)
    if picture.has_transparency_data:
        return colour.over_black(np.asarray(picture.convert("RGBA")))
    return np.asarray(picture if picture.mode in ("L", "RGB") else picture.convert("RGB"))


def _has_deep_channels(picture: Image.Image, path: Path) -> bool:
    # Pillow would cut these to their high bytes, which leaves a 12-bit radiograph almost black.
    if picture.mode not in ("RGB", "RGBA"):
        return False
    if picture.format == FileKind.PNG:
        with path.open("rb") as stream:
            return stream.read(_PNG_BIT_DEPTH + 1)[_PNG_BIT_DEPTH] == 16
    return picture.format == FileKind.TIFF and _tiff_tag(picture, "BitsPerSample") == (16, 16, 16)


def _deep_channels(picture: Image.Image, path: Path, corrections: Corrections) -> Pixels:
    import imagecodecs

    pixels: Pixels = (imagecodecs.png_decode if picture.format == FileKind.PNG else imagecodecs.tiff_decode)(
        path.read_bytes()
    )
    if picture.format == FileKind.TIFF and _tiff_tag(picture, "PlanarConfiguration") == _PLANAR:
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.shape[-1] in (2, 4):
        pixels = colour.over_black(pixels)
    if pixels.shape[-1] == 1 or colour.is_grey(pixels):
        return pixels[..., 0]
    held = colour.bits_in_use(int(pixels.max()), 16)
    return colour.to_8_bits(pixels, held if corrections.apply(held < 16) else 16)


def _upright(pixels: Pixels, picture: Image.Image) -> Pixels:
    # Pillow has already turned a TIFF, and removed its tag.
    try:
        swap, down, right = _TURNS[picture.getexif()[ExifTags.Base.Orientation]]
    except Exception:  # no orientation, or an EXIF block too damaged to give one
        return pixels
    return (pixels.swapaxes(0, 1) if swap else pixels)[::down, ::right]
