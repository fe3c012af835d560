"""A label map as a picture file, which has no position: it belongs to the picture that it is named after."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image as Pillow

from medqa_studio.domain.images import Image
from medqa_studio.imaging.readers.file_progress import Advance
from medqa_studio.imaging.readers.refusals import Unreadable, check_size
from medqa_studio.imaging.segmentations.fitting import Check, Misfit, Segmentation
from medqa_studio.imaging.voxels import Numbers, runs_by_label

_WORDS = r"(?:masks?|seg|segs|segmentations?|labels?|labelmap|gt|annotations?)"
_AFFIX = re.compile(rf"[ _.-]{_WORDS}(?:[ _.-]\d{{1,2}})?$|^{_WORDS}[ _.-]", re.I)
_FOLDER = re.compile(rf"{_WORDS}(?:tr|ts)?", re.I)
_ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".dcm", ".PNG", ".JPG")
_MOST_VALUES = 64


def picture_stem(path: Path) -> str:
    """Returns `case1` for `case1_mask.png`."""
    return _AFFIX.sub("", path.stem)


def picture_beside(path: Path) -> Path | None:
    """Returns the picture of `case1_mask.png` or `masks/case1.png`; None if the file is not named like that."""
    stem = picture_stem(path)
    folders = [path.parent] if stem != path.stem else []
    if _FOLDER.fullmatch(path.parent.name):
        folders += [path.parent.parent / name for name in ("images", "image", "imgs", "img", "imagesTr", "")]
    return next((file for folder in folders for end in _ENDINGS if (file := folder / (stem + end)).is_file()), None)


class RasterSegmentation(Segmentation):
    def __init__(self, path: Path) -> None:
        self.names = {}
        with Pillow.open(path, formats=("PNG", "TIFF", "BMP", "WEBP", "JPEG")) as picture:
            check_size(picture.height, picture.width, 1, 4)
            labels = np.asarray(picture.convert("RGB") if len(picture.getbands()) > 1 else picture).astype(np.int32)
            if "A" in picture.getbands():  # a layer that was drawn over the picture keeps any colour where it is clear
                labels[np.asarray(picture.getchannel("A")) == 0] = 0
        if labels.ndim == 3:  # a colour is numbered as it is written in hexadecimal
            is_grey = (labels == labels[..., :1]).all()
            labels = labels[..., 0] if is_grey else labels @ np.array([65536, 256, 1], np.int32)
        if len(np.unique(labels)) > _MOST_VALUES:
            raise Unreadable(f"it has more than {_MOST_VALUES} different values, so it is a picture and no label map")
        self._labels = labels

    def covers(self, scan: Image) -> range:
        header, (rows, columns) = scan.header, self._labels.shape
        if (header.slices, header.rows, header.columns) != (1, rows, columns):
            raise Misfit(f"it has {columns}×{rows} pixels, and the image is {scan.summary}", Check.AXES)
        return range(1)

    def runs_on(self, scan: Image, advance: Advance) -> Iterator[tuple[int, Numbers]]:
        return runs_by_label(self._labels, 0)
