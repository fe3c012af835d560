"""The names of image files, as folders and tables have them."""

import re
from collections.abc import Iterable

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".dcm", ".dicom", ".ima", ".nii")
IMAGE_SUFFIX_PATTERN = rf"\.(?i:{'|'.join(suffix[1:] for suffix in IMAGE_SUFFIXES)})"
_IMAGE_FILE = re.compile(rf"\S{IMAGE_SUFFIX_PATTERN}\b")
_SHORTEST_TELLING_STEM = 5  # "12" in "12.png" is a counter, and in every other id too


def is_named_as_image(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(IMAGE_SUFFIXES)


def bare_name(written: str) -> str:
    """Returns the last part of a path that was written on any system."""
    return written.replace("\\", "/").rstrip("/").rpartition("/")[2]


def stem_of(name: str) -> str:
    """Returns `case1` for `case1.png`, and for `case1.nii.gz`."""
    return name.removesuffix(".gz").rsplit(".", 1)[0]


def repeats_file_name(text: str, labels: Iterable[str]) -> bool:
    stems = (stem_of(label.casefold()) for label in labels)
    telling = (stem for stem in stems if len(stem) >= _SHORTEST_TELLING_STEM or (len(stem) > 2 and stem.isalpha()))
    return bool(_IMAGE_FILE.search(text)) or any(stem in text.casefold() for stem in telling)
