"""NIfTI label maps."""

import html
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from medqa_studio.domain.images import Image
from medqa_studio.imaging.codec import Pixels
from medqa_studio.imaging.readers import nifti_header
from medqa_studio.imaging.readers.file_progress import Advance
from medqa_studio.imaging.readers.kinds import open_content
from medqa_studio.imaging.readers.refusals import TRUNCATED, Unreadable, check_size
from medqa_studio.imaging.segmentations.fitting import Check, Misfit, Overlay, ScanGrid, Segmentation, overlay
from medqa_studio.imaging.voxels import Numbers, runs_by_label

_LABEL = re.compile(r'<Label\b[^<>]*?\bKey="(\d+)"[^<>]*>\s*(?:<!\[CDATA\[([^\]]*)\]\]>|([^<]*))')
_LABEL_INTENTS = (1002, 1003)
_LONGEST_EXTENSION = 2**22
_NO_LABELS = "its voxels are not a label map's whole numbers from 0 to 65,535"


class NiftiSegmentation(Segmentation):
    def __init__(self, path: Path) -> None:
        self._fields = fields = nifti_header.read_fields(path)
        self._shape, volumes = nifti_header.shape_of(fields)
        self._dtype = nifti_header.voxel_type(fields)
        self._file, self._offset = nifti_header.locate_voxels(path, fields)
        check_size(self._shape[1], self._shape[2], self._shape[0], self._dtype.itemsize)
        self._is_one_map = volumes == 1 and self._dtype.kind in "iuf"
        self.names = {}
        with open_content(path) as stream:
            stream.seek(fields.sizeof_hdr)
            extensions = stream.read(min(max(self._offset - fields.sizeof_hdr, 0), _LONGEST_EXTENSION))
        for number, quoted, plain in _LABEL.findall(extensions.decode(errors="replace")):
            self.names[int(number)] = (quoted or html.unescape(plain)).strip()
        self.is_declared = bool(self.names) or int(fields["intent_code"]) in _LABEL_INTENTS

    def looks_like_labels(self) -> bool:
        """Whether it holds patches of whole numbers on a ground of zeros. A scan gives itself away in a few slices."""
        seen = filled = edges = 0
        try:
            for plane in self._planes():
                seen, filled = seen + plane.size, filled + int(np.count_nonzero(plane))
                edges += int(np.count_nonzero((plane[:, 1:] != plane[:, :-1]) & (plane[:, 1:] != 0)))
                if filled > 200_000:
                    break
        except Unreadable:
            return False
        return edges <= filled / 2 and filled <= seen * 0.8

    def covers(self, scan: Image) -> range:
        return self._overlay(scan)[1]

    def runs_on(self, scan: Image, advance: Advance) -> Iterator[tuple[int, Numbers]]:
        block: Pixels = np.zeros(self._shape, np.uint8)
        for number, plane in enumerate(self._planes()):
            advance(number, 2 * len(block))
            if plane.max() > np.iinfo(block.dtype).max:
                block = block.astype(np.uint16)
            block[number] = plane
        laid, slices = self._overlay(scan)
        for count, index in enumerate(slices):
            advance(len(slices) + count, 2 * len(slices))
            yield from runs_by_label(laid.labels_on(block, index), index)

    def _overlay(self, scan: Image) -> tuple[Overlay, range]:
        fields, header = self._fields, scan.header
        if fields["sform_code"] > 0 or fields["qform_code"] > 0:
            return overlay(
                ScanGrid.of(scan), nifti_header.affine_of(fields)[3], nifti_header.stored_steps(fields), self._shape
            )
        # With no position, it can only share the grid of a file that has none either.
        placement = nifti_header.placement_of(fields, self._shape)
        lengths = np.array([self._shape[axis] for axis in placement.axes])
        if header.orientation or tuple(lengths) != (header.slices, header.rows, header.columns):
            raise Misfit("its header does not say where it lies in the patient", Check.AXES)
        corners = np.tile(np.where(np.array(placement.signs) > 0, 0, lengths - 1), (header.slices, 1))
        corners[:, 0] += placement.signs[0] * np.arange(header.slices)
        across, down, right = placement.axes
        signs = placement.signs[1], placement.signs[2]
        return Overlay((across, down, right), signs, corners, (header.rows, header.columns)), range(header.slices)

    def _planes(self) -> Iterator[Pixels]:
        if not self._is_one_map:
            raise Unreadable("it holds colours or several volumes, and a label map is one volume of numbers")
        tone, size = nifti_header.scaling(self._fields), math.prod(self._shape[1:]) * self._dtype.itemsize
        with open_content(self._file) as stream:
            stream.seek(self._offset)
            for _ in range(self._shape[0]):
                if len(data := stream.read(size)) < size:
                    raise Unreadable(TRUNCATED)
                plane = np.frombuffer(data, self._dtype).reshape(self._shape[1:])
                if (tone.slope, tone.intercept) != (1, 0) or plane.dtype.kind == "f":
                    values = np.nan_to_num(plane * tone.slope + tone.intercept)
                    plane = np.rint(values)
                    if np.abs(values - plane).max() > 0.05:
                        raise Unreadable(_NO_LABELS)
                if plane.min() < 0 or plane.max() > 65_535:
                    raise Unreadable(_NO_LABELS)
                yield plane
            stream.read(1)  # reaching its end makes gzip verify its checksum
