"""NIfTI-1 and NIfTI-2, turned to radiological slices with no resampling."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from medqa_studio.domain.exams import Location
from medqa_studio.domain.images import Header, Layout, Modality, Window
from medqa_studio.domain.text import encodable
from medqa_studio.imaging.codec import Pixels
from medqa_studio.imaging.packing import PackedImage, Source, pack_image
from medqa_studio.imaging.readers import colour, nifti_header
from medqa_studio.imaging.readers.corrections import Corrections
from medqa_studio.imaging.readers.file_progress import Advance
from medqa_studio.imaging.readers.kinds import file_md5, open_content
from medqa_studio.imaging.readers.nifti_header import Placement
from medqa_studio.imaging.readers.refusals import TRUNCATED, Unreadable, check_size

_CHUNK = 2**22
_SAMPLED_VALUES = 200_000
_SOFT_TISSUE = Window(40, 400)


def read_nifti(path: Path, advance: Advance, corrections: Corrections) -> PackedImage:
    fields = nifti_header.read_fields(path)
    shape, volumes = nifti_header.shape_of(fields)
    dtype = nifti_header.voxel_type(fields)
    placement = nifti_header.placement_of(fields, shape)
    slices, rows, columns = (shape[axis] for axis in placement.axes)
    check_size(rows, columns, slices * volumes, dtype.itemsize)
    tone = colour.AS_STORED if dtype.names else nifti_header.scaling(fields)
    voxel_file, offset = nifti_header.locate_voxels(path, fields)
    frames: list[colour.Frame] = []
    samples = []
    stride = (slices * volumes * rows * columns // _SAMPLED_VALUES) | 1
    with open_content(voxel_file) as stream:
        stream.seek(offset)
        for _ in range(volumes):
            volume: list[colour.Frame] = []
            for pixels in _slices(stream, shape, dtype, placement, lambda: advance(len(frames), slices * volumes)):
                advance(len(frames) + len(volume), slices * volumes)
                volume.append(colour.pack(pixels, tone))
                samples.append(pixels.flat[::stride])
            frames.extend(volume[:: placement.signs[0]])
        stream.read(1)  # reaching its end makes gzip verify its checksum
    packed, in_colour = colour.unify(frames, rows, columns)
    ranges = [bound for frame in packed for bound in frame.value_range or ()]
    values = np.zeros(0) if dtype.names else np.concatenate(samples).astype(np.float64) * tone.slope + tone.intercept
    values = values[np.isfinite(values)]
    is_ct = _is_ct(values)
    if window := _SOFT_TISSUE if corrections.apply(is_ct) else _window_without_outliers(values, ranges):
        tone = replace(tone, window=window)
        packed = [replace(frame, tone=tone) for frame in packed]
    header = _locate(Header(rows, columns, slices=slices, volumes=volumes, colour=in_colour), fields, placement)
    md5s = [file_md5(file) for file in dict.fromkeys([path, voxel_file])]
    header = replace(header, modality=Modality.CT, unit="HU") if is_ct else header
    source = Source(origins=_origins(header, fields, placement))
    return replace(pack_image(encodable(path.name), header, packed, md5s), source=source)


def _is_ct(values: NDArray[np.float64]) -> bool:
    """Whether the values crowd where Hounsfield units do: at air and at soft tissue, and not as far below air."""
    air, tissue, below, deep = (
        np.count_nonzero((values >= low) & (values <= high)) / max(values.size, 1)
        for low, high in ((-1030, -900), (-130, 130), (-1500, -1100), (-800, -300))
    )
    return bool(air >= 0.02 and tissue >= 0.02 and below < air / 4 and deep < air + tissue)


def _origins(header: Header, fields: Any, placement: Placement) -> tuple[Location, ...]:
    turned = np.array(placement.signs) < 0
    corner = (
        nifti_header.affine_of(fields)[3]
        - (turned * (header.slices - 1, header.rows - 1, header.columns - 1)) @ placement.steps
    )
    if header.orientation is None or not np.isfinite(corner).all():
        return ()
    slices = np.arange(1 if header.layout is Layout.VOLUME else header.slices)
    return tuple((x, y, z) for x, y, z in (np.round(corner + slices[:, None] * placement.steps[0], 4) + 0.0).tolist())


def _slices(
    stream: BinaryIO, shape: tuple[int, ...], dtype: np.dtype[Any], placement: Placement, waiting: Callable[[], None]
) -> Iterator[Pixels]:
    """Yields one volume's slices in stored order. Where they are stored whole, only one is held at a time."""
    blocks = shape[0] if placement.axes[0] == 0 else 1
    for _ in range(blocks):
        # Memory is taken as the data arrives, not as the header claims.
        data = bytearray()
        while missing := math.prod(shape) // blocks * dtype.itemsize - len(data):
            waiting()
            if not (chunk := stream.read(min(missing, _CHUNK))):
                raise Unreadable(TRUNCATED)
            data += chunk
        block = np.frombuffer(data, dtype).reshape(-1, *shape[1:]).transpose(placement.axes)
        for voxels in block[:, :: placement.signs[1], :: placement.signs[2]]:
            yield _as_pixels(voxels)


def _as_pixels(voxels: Pixels) -> Pixels:
    if voxels.dtype.names:
        channels = np.stack([voxels[name] for name in voxels.dtype.names], axis=-1)
        return colour.over_black(channels) if channels.shape[-1] == 4 else channels
    return np.abs(voxels) if voxels.dtype.kind == "c" else voxels


def _window_without_outliers(values: NDArray[np.float64], ranges: list[float]) -> Window | None:
    """Returns None unless a few extreme voxels would leave the rest nearly one grey."""
    if not values.size:
        return None
    low, high = np.percentile(values, (0.2, 99.8)).tolist()
    return Window.spanning(low, high) if 0 < high - low < (max(ranges) - min(ranges)) / 4 else None


def _locate(header: Header, fields: Any, placement: Placement) -> Header:
    """Adds what the file says of sizes and sides."""
    lengths = np.linalg.norm(placement.steps, axis=1)
    directions = placement.steps / lengths[:, None]
    slice_mm, row_mm, column_mm = lengths.tolist()
    _, down, right = (tuple(direction) for direction in (directions + 0.0).tolist())
    skew = np.abs(directions @ directions.T - np.eye(3)) > 0.005
    placed = fields["sform_code"] > 0 or fields["qform_code"] > 0
    sized = fields["sform_code"] > 0 or all(abs(fields["pixdim"][3 - axis]) > 0 for axis in placement.axes[1:])
    if sized and not skew[1, 2] and 0.01 <= row_mm / column_mm <= 100:
        header = replace(header, spacing=(row_mm, column_mm), aspect=round(row_mm / column_mm, 5))
    header = replace(header, orientation=(right, down) if placed else None)
    if header.slices == 1:
        return header
    if skew.any() or header.spacing is None:
        return replace(header, layout=Layout.STACK)
    return replace(header, layout=Layout.VOLUME, slice_spacing=slice_mm)
