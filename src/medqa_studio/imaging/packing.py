"""What every reader produces: an image with its frames compressed, and nothing else of the file."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from medqa_studio.domain.exams import Location
from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.identity import content_id
from medqa_studio.domain.images import Header, Tone
from medqa_studio.imaging import codec
from medqa_studio.imaging.codec import Pixels
from medqa_studio.imaging.display import is_value, to_values


@frozen
class PackedFrame:
    encoding: str
    data: bytes
    tone: Tone
    digest: str  # of the pixels, whatever their encoding
    value_range: tuple[float, float] | None  # None if no value is finite


@frozen
class Source:
    """What the files say of an image's exam and place. The UIDs and the day must never be stored."""

    exam_uid: str = ""
    frame_uid: str = ""
    day: float = 0  # a date's ordinal, with a fraction that only orders the exams of one day; 0 if unknown
    series_number: int = 0
    description: str = ""  # in our own words
    origins: tuple[Location, ...] = ()  # as `Position` has them
    is_segmentation: bool = False
    siblings: frozenset[str] = frozenset()  # the ids of all images that its series gave


@frozen
class PackedImage:
    id: str
    name: str  # a file's name, without its folder
    header: Header
    frames: Sequence[PackedFrame]
    source_md5s: tuple[str, ...] = ()
    patient: str = ""  # as the file has it: only its salted hash may be stored
    source: Source = Source()
    former: tuple["PackedImage", ...] = ()  # if asked for: what format 1 made of its files, where that was otherwise


def pack_frame(pixels: Pixels, tone: Tone, jpeg: bytes | None = None) -> PackedFrame:
    """Compresses a frame. `jpeg` is a stream without metadata that decodes to `pixels`, and is kept instead."""
    pixels = np.ascontiguousarray(pixels, dtype=pixels.dtype.newbyteorder("="))
    encoding, data = (codec.JPEG, jpeg) if jpeg else codec.encode(pixels)
    return PackedFrame(encoding, data, tone, hashlib.sha256(pixels.data).hexdigest(), _value_range(pixels, tone))


def pack_image(
    name: str, header: Header, frames: Sequence[PackedFrame], source_md5s: Sequence[str] = (), patient: str = ""
) -> PackedImage:
    """Packs an image under an id of all that decides its picture, so a renamed or re-saved file is the same."""
    ranges = [frame.value_range for frame in frames if frame.value_range] or [(0.0, 0.0)]
    header = replace(header, value_range=(min(low for low, _ in ranges), max(high for _, high in ranges)))
    look = (header.rows, header.columns, header.slices, header.inverted, float(header.aspect))
    image_id = content_id("image", look, [(frame.digest, frame.tone) for frame in frames])
    return PackedImage(image_id, name, header, frames, tuple(source_md5s), patient)


def _value_range(pixels: Pixels, tone: Tone) -> tuple[float, float] | None:
    numbers = pixels[np.isfinite(pixels)] if pixels.dtype.kind == "f" else pixels
    if tone.padding or tone.white is not None:
        numbers = numbers[is_value(numbers, tone)]
    if not numbers.size:
        return None
    values = to_values(numbers if tone.modality_lut else np.array([numbers.min(), numbers.max()]), tone)
    return float(values.min()), float(values.max())
