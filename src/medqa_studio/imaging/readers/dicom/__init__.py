"""DICOM, in two passes: a glance at each header to find the series, then one series at a time in full."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from medqa_studio.domain.errors import InputError, Skipped
from medqa_studio.domain.images import Header, Layout
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.text import encodable
from medqa_studio.imaging.packing import PackedImage, Source, pack_image
from medqa_studio.imaging.readers import colour
from medqa_studio.imaging.readers.corrections import Corrections
from medqa_studio.imaging.readers.dicom.describing import describe
from medqa_studio.imaging.readers.dicom.naming import harmless_number, neutral_name
from medqa_studio.imaging.readers.dicom.parsing import series_key
from medqa_studio.imaging.readers.dicom.series import SeriesPart, arrange
from medqa_studio.imaging.readers.dicom.slices import Slice, read_slices
from medqa_studio.imaging.readers.file_progress import FileProgress
from medqa_studio.imaging.readers.finding import Found
from medqa_studio.imaging.readers.refusals import check_size, reading


def sort_into_series(files: Sequence[Found], progress: Progress) -> list[list[Found]]:
    series: dict[Hashable, list[Found]] = defaultdict(list)
    for done, file in enumerate(files):
        progress("Sorting DICOM files into series", done, len(files))
        try:
            with reading(file.path):
                series[series_key(file.path)].append(file)
        except InputError:  # reading it in full will give the cause
            series[file.path].append(file)
    return list(series.values())


def read_series(
    files: Sequence[Found], file_progress: FileProgress, corrections: Corrections
) -> list[PackedImage | Skipped]:
    results: list[PackedImage | Skipped] = []
    slices: list[Slice] = []
    for file in files:
        try:
            with file_progress.file() as advance, reading(file.path):
                slices += read_slices(file.path, advance, corrections)
        except InputError as error:
            results.append(Skipped(file.name, error.cause))
    for part in arrange(slices):
        path = part.slices[0].source.path
        try:
            with reading(path):
                results.append(assemble(part))
        except InputError as error:
            results.append(Skipped(encodable(path.name), error.cause))
    return results


def assemble(part: SeriesPart) -> PackedImage:
    first = part.slices[0]
    source, rows, columns = first.source, first.header.rows, first.header.columns
    check_size(rows, columns, len(part.slices), source.pixel_bytes)
    frames, in_colour = colour.unify([one.frame for one in part.slices], rows, columns)
    header = replace(
        _common(list(dict.fromkeys(one.header for one in part.slices))),
        layout=part.layout,
        slices=len(frames) // part.volumes,
        volumes=part.volumes,
        colour=in_colour,
        slice_spacing=part.slice_spacing,
        frame_ms=part.frame_ms,
    )
    name = encodable(source.path.name)
    if source.name_is_identifying:
        one_file = all(one.source is source for one in part.slices)
        name = neutral_name(header.modality, source.series_number, first.moment.instance if one_file else 0)
    md5s = dict.fromkeys(md5 for one in part.slices for md5 in one.copies)
    return replace(pack_image(name, header, frames, list(md5s), source.patient), source=_source(part, header))


def _source(part: SeriesPart, header: Header) -> Source:
    file = part.slices[0].source
    placed = bool(header.orientation) and all(one.position for one in part.slices)
    needed = part.slices[: 1 if part.layout in (Layout.VOLUME, Layout.CINE) else header.slices] if placed else ()
    return Source(
        file.exam_uid,
        file.frame_uid,
        file.day,
        harmless_number(file.series_number),
        describe(file.words, part.slices[0].plane if header.orientation else None),
        tuple((round(x, 4), round(y, 4), round(z, 4)) for x, y, z in (one.position for one in needed)),
        file.words.code("Modality") == "SEG",
    )


def _common(headers: list[Header]) -> Header:
    first = headers[0]
    return replace(
        first,
        unit=first.unit if all(header.unit == first.unit for header in headers) else "",
        spacing=first.spacing if _agree([header.spacing for header in headers], rtol=0.01, atol=0) else None,
        orientation=first.orientation if _agree([h.orientation for h in headers], rtol=0, atol=0.01) else None,
        text_risk=next((header.text_risk for header in headers if header.text_risk), ""),
    )


def _agree(values: list[Any], rtol: float, atol: float) -> bool:
    return None not in values and np.allclose(values, values[0], rtol, atol)
