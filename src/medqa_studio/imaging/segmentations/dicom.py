"""DICOM SEG and RTSTRUCT."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydicom.dataset import Dataset

from medqa_studio.domain.images import Image
from medqa_studio.imaging.readers.dicom.attributes import Attributes
from medqa_studio.imaging.readers.dicom.parsing import parse_header
from medqa_studio.imaging.readers.dicom.pixel_data import PixelData
from medqa_studio.imaging.readers.file_progress import Advance
from medqa_studio.imaging.readers.kinds import open_content
from medqa_studio.imaging.readers.refusals import Unreadable
from medqa_studio.imaging.segmentations.fitting import (
    TILTED,
    Check,
    Floats,
    Misfit,
    Overlay,
    ScanGrid,
    Segmentation,
    overlay,
)
from medqa_studio.imaging.voxels import Flags, Numbers, runs_by_label


def read_dicom_segmentation(path: Path) -> Segmentation:
    with open_content(path) as stream:
        dataset, attributes, *_ = parse_header(stream)
    if attributes.values("SegmentSequence"):
        return _Seg(path, attributes)
    if attributes.values("StructureSetROISequence"):
        return _StructureSet(dataset, attributes)
    raise Unreadable("a DICOM file that is neither a SEG nor an RTSTRUCT")


def _slices_at(grid: ScanGrid, points: list[Floats]) -> list[int | None]:
    """Returns the slice of each plane. Planes may lie beyond the scan, of which only a part may have been imported."""
    slices, heights = [grid.slice_at(point) for point in points], grid.origins @ grid.normal
    if all(index is None for index in slices):
        raise Misfit("none of its planes is one of the scan's slices", Check.PLACE)
    for point, index in zip(points, slices, strict=True):
        if index is None and heights.min() < point @ grid.normal < heights.max():
            raise Misfit("some of its planes lie between the scan's slices", Check.VOXELS)
    return slices


class _Seg(Segmentation):
    def __init__(self, path: Path, attributes: Attributes) -> None:
        self._path = path
        self.frame = attributes.text("FrameOfReferenceUID")
        self.names = {each.integer("SegmentNumber"): _name_of(each) for each in attributes.items("SegmentSequence")}
        self._is_label_map = attributes.code("SegmentationType") == "LABELMAP"
        is_fractional = attributes.code("SegmentationType") == "FRACTIONAL"
        self._threshold = attributes.integer("MaximumFractionalValue", 255) / 2 if is_fractional else 0
        self._shape = 1, attributes.integer("Rows"), attributes.integer("Columns")
        self._frames: list[tuple[int, Floats, Floats]] = []  # segment, origin and steps
        shared = attributes.items("SharedFunctionalGroupsSequence")[:1]
        for groups in attributes.items("PerFrameFunctionalGroupsSequence"):
            own = attributes
            for each in (*shared, groups):
                own = own.refined_by(each)
            origin, spacing = own.numbers("ImagePositionPatient", 3), own.numbers("PixelSpacing", 2)
            if not (origin and spacing and (directions := own.numbers("ImageOrientationPatient", 6))):
                raise Unreadable("its frames do not say where they lie in the patient")
            right, down = np.reshape(directions, (2, 3))
            steps = np.array([np.cross(right, down), down * spacing[0], right * spacing[1]])
            named = [item for each in (groups, *shared) for item in each.items("SegmentIdentificationSequence")]
            self._frames.append((named[0].integer("ReferencedSegmentNumber") if named else 1, np.array(origin), steps))
        if not self._frames:
            raise Unreadable("it holds no frames")

    def covers(self, scan: Image) -> range:
        # Empty frames are often left out, so it speaks for the whole scan.
        self._overlays(scan)
        return range(scan.header.slices)

    def runs_on(self, scan: Image, advance: Advance) -> Iterator[tuple[int, Numbers]]:
        with open_content(self._path) as stream:
            frames = PixelData(parse_header(stream)).frames()
            for count, (laid, (pixels, _)) in enumerate(zip(self._overlays(scan), frames, strict=True)):
                advance(count, len(self._frames))
                if laid:
                    labels = laid[1].labels_on((pixels if self._is_label_map else pixels > self._threshold)[None], 0)
                    for number, runs in runs_by_label(labels, laid[0]):
                        yield number if self._is_label_map else self._frames[count][0], runs

    def _overlays(self, scan: Image) -> list[tuple[int, Overlay] | None]:
        grid = ScanGrid.of(scan)
        if abs(self._frames[0][2][0] @ grid.normal) < 0.999:
            raise Misfit(TILTED, Check.AXES)
        found: list[tuple[int, Overlay] | None] = []
        slices = _slices_at(grid, [origin for _, origin, _ in self._frames])
        for (_, origin, steps), index in zip(self._frames, slices, strict=True):
            if index is None:
                found.append(None)
            else:
                in_plane = origin + grid.normal * ((grid.origins[index] - origin) @ grid.normal)
                found.append((index, overlay(grid, in_plane, steps, self._shape, slice(index, index + 1))[0]))
        return found


def _name_of(segment: Attributes) -> str:
    coded = [code.text("CodeMeaning") for code in segment.items("SegmentedPropertyTypeCodeSequence")]
    return segment.text("SegmentLabel") or next(iter(coded), "")


class _StructureSet(Segmentation):
    def __init__(self, dataset: Dataset, attributes: Attributes) -> None:
        regions = attributes.items("StructureSetROISequence")
        self.names = {region.integer("ROINumber"): region.text("ROIName") for region in regions}
        self.frame = regions[0].text("ReferencedFrameOfReferenceUID")
        self._contours = [
            (int(region.ReferencedROINumber), points)
            for region in dataset.get("ROIContourSequence", ())
            for contour in region.get("ContourSequence", ())
            if str(contour.get("ContourGeometricType")).startswith("CLOSED") and len(points := _points(contour)) > 2
        ]
        if not self._contours:
            raise Unreadable("it holds no closed contours")

    def covers(self, scan: Image) -> range:
        self._polygons(scan)
        return range(scan.header.slices)

    def runs_on(self, scan: Image, advance: Advance) -> Iterator[tuple[int, Numbers]]:
        polygons = self._polygons(scan)
        for count, ((number, index), outlines) in enumerate(polygons.items()):
            advance(count, len(polygons))
            for _, runs in runs_by_label(_filled(outlines, scan.header.rows, scan.header.columns), index):
                yield number, runs

    def _polygons(self, scan: Image) -> dict[tuple[int, int], list[Floats]]:
        """Returns the contours as rows and columns, by structure and slice."""
        grid, found = ScanGrid.of(scan), defaultdict(list)
        if any(np.ptp(points @ grid.normal) > 0.5 for _, points in self._contours):
            raise Misfit(TILTED, Check.AXES)
        to_pixels = np.linalg.pinv(np.array([grid.down, grid.right]))
        slices = _slices_at(grid, [points[0] for _, points in self._contours])
        for (number, points), index in zip(self._contours, slices, strict=True):
            if index is not None:
                found[number, index].append((points - grid.origins[index]) @ to_pixels)
        places = np.concatenate([outline for outlines in found.values() for outline in outlines])
        if ((places > -1) & (places < (grid.rows, grid.columns))).all(axis=1).mean() < 0.5:
            raise Misfit("most of its contours lie outside the scan", Check.EXTENT)
        return found


def _points(contour: Dataset) -> Floats:
    # From the bytes, as pydicom would make an object of each of a million numbers.
    data = contour.get_item("ContourData").value if "ContourData" in contour else None
    numbers = data.strip(b" \0").split(b"\\") if isinstance(data, bytes) and data else data or ()
    return np.array(list(map(float, numbers))).reshape(-1, 3)


def _filled(outlines: list[Floats], rows: int, columns: int) -> Flags:
    """Returns the pixels whose centres lie within an odd number of outlines, so an inner one is a hole."""
    crossings = np.zeros((rows, columns + 1), np.uint8)
    starts, ends = np.concatenate(outlines), np.concatenate([np.roll(each, 1, axis=0) for each in outlines])
    firsts, stops = np.sort(np.ceil([starts[:, 0], ends[:, 0]]).clip(0, rows).astype(int), axis=0)
    edges = np.repeat(np.arange(len(starts)), stops - firsts)
    lines = firsts[edges] + np.arange(len(edges)) - np.searchsorted(edges, edges)
    (y0, x0), (y1, x1) = starts[edges].T, ends[edges].T
    np.add.at(crossings, (lines, np.ceil(x0 + (lines - y0) * (x1 - x0) / (y1 - y0)).clip(0, columns).astype(int)), 1)
    return np.asarray(crossings.cumsum(axis=1, dtype=np.uint8)[:, :-1] % 2, np.bool_)
