import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageEnhance, ImageOps

from medqa_studio.imaging.fingerprints import SIDE, fingerprint, framings
from medqa_studio.imaging.fingerprints.alignment import outlines
from medqa_studio.imaging.fingerprints.files import fingerprints_of_file
from medqa_studio.imaging.fingerprints.index import SketchIndex
from medqa_studio.imaging.fingerprints.search import Gallery
from medqa_studio.imaging.fingerprints.sketches import POSES, sketches
from medqa_studio.imaging.readers import read_image


def cropped(picture, left, top, right, bottom):
    width, height = picture.size
    return picture.crop((width * left, height * top, width * (1 - right), height * (1 - bottom)))


CHANGES = {
    "recompressed": lambda picture: picture,
    "resized": lambda picture: picture.resize((112, 112)),
    "gamma": lambda picture: picture.point(lambda value: round(255 * (value / 255) ** 0.6)),
    "contrast": lambda picture: ImageEnhance.Contrast(picture).enhance(1.4),
    "inverted": ImageOps.invert,
    "mirrored": ImageOps.mirror,
    "upside down": ImageOps.flip,
    "turned left": lambda picture: picture.rotate(90, expand=True),
    "turned right, cropped": lambda picture: cropped(picture, 0.05, 0.01, 0, 0.04).rotate(270, expand=True),
    "turned, mirrored": lambda picture: picture.transpose(Image.Transpose.TRANSPOSE),
    "padded black": lambda picture: ImageOps.pad(picture, (400, 300)),
    "padded white": lambda picture: ImageOps.expand(picture, (60, 5, 20, 40), "white"),
    "cropped": lambda picture: cropped(picture, 0.06, 0.01, 0.02, 0.05),
    "centre square": lambda picture: ImageOps.fit(picture, (224, 224)),
    "all at once": lambda picture: ImageOps.pad(ImageOps.mirror(cropped(picture, *[0.04] * 4)), (256, 256), color=120),
}


def as_jpeg(picture):
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=50)
    return Image.open(file)


def tissue(seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (20, 24, 3), np.uint8)
    return Image.fromarray(coarse).resize((300, 250), Image.Resampling.BICUBIC)


def head(seed):
    """One skull, round tissue of its own."""
    coarse = np.random.default_rng(seed).integers(60, 160, (24, 24), np.uint8)
    inside = Image.fromarray(coarse).resize((160, 160), Image.Resampling.BICUBIC)
    radius = np.hypot(*np.mgrid[-1.1:1.1:160j, -1.2:1.2:160j])
    return Image.fromarray(np.where(radius < 0.9, inside, np.uint8(230) * (radius < 1)))


@pytest.fixture(scope="module")
def radiology(shared_data):
    pictures = []
    for path in sorted((shared_data / "vqa-rad" / "VQA_RAD Image Folder").iterdir())[::4]:
        with Image.open(path) as picture:
            picture.thumbnail((320, 320))
            pictures.append(picture.convert("L"))
    return pictures, Gallery([framings(picture) for picture in pictures[:50]])


@pytest.mark.parametrize("change", CHANGES)
def test_real_copies_are_found_and_other_patients_are_not(radiology, change):
    pictures, gallery = radiology
    matches = gallery.search([fingerprint(as_jpeg(CHANGES[change](picture))) for picture in pictures])
    assert all(match.sought == match.known for match in matches)
    assert len(matches) >= 49


@pytest.mark.parametrize("change", CHANGES)
def test_colour_copies_are_found(change):
    gallery = Gallery([framings(tissue(seed)) for seed in range(5)])
    matches = gallery.search([fingerprint(as_jpeg(CHANGES[change](tissue(seed)))) for seed in (3, 9)])
    assert [match[:2] for match in matches] == [(0, 3)]


def test_the_known_picture_may_be_the_cropped_one():
    assert Gallery([framings(cropped(tissue(0), *[0.05] * 4))]).search([fingerprint(tissue(0))])


@pytest.mark.parametrize("copies", [8, 60])
def test_every_copy_in_the_gallery_is_found_but_not_the_picture_itself(copies):
    pictures = [tissue(1), *(tissue(0).resize((200 + n, 200)) for n in range(copies))]
    matches = Gallery([framings(picture) for picture in pictures]).search([fingerprint(pictures[1])], selves=[1])
    assert [match.known for match in matches] == list(range(2, copies + 1))


def test_exact_copies_do_not_hide_each_other_or_a_cropped_one():
    gallery = Gallery([framings(tissue(0))] * 100 + [framings(as_jpeg(CHANGES["all at once"](tissue(0))))])
    assert [match.known for match in gallery.search([fingerprint(tissue(0))])] == list(range(101))


@pytest.fixture(scope="module")
def heads():
    return [framings(head(seed)) for seed in range(500)]


def test_copies_are_found_among_look_alikes(heads):
    copies = [fingerprint(as_jpeg(change(head(seed)))) for seed, change in enumerate([*CHANGES.values()] * 2)]
    strangers = [fingerprint(head(seed)) for seed in range(500, 520)]
    matches = Gallery(heads).search(copies + strangers)
    assert [match[:2] for match in matches] == [(seed, seed) for seed in range(len(copies))]


def test_a_larger_index_of_look_alikes_offers_no_more_to_compare_and_the_same_sketch_first(heads):
    sketched = sketches(outlines(np.array([framed[0] for framed in heads])))
    offered = []
    for index in SketchIndex([sketched[:50]]), SketchIndex([sketched]):
        (lookup,) = index.look_up(-sketched[7:8])
        ours, theirs = index.neighbours(lookup, reach=2)
        assert theirs[0] == 7 * len(POSES) + ours[0]
        offered.append(len(theirs))
    assert offered[0] == offered[1] < 50 * len(POSES) ** 2


@pytest.mark.parametrize("grey", [0, 128, 255])
def test_a_blank_picture_is_like_nothing(grey):
    blank = as_jpeg(Image.new("L", (200, 100), grey))
    assert fingerprint(blank) is None
    assert Gallery([framings(blank)]).search([fingerprint(tissue(0))]) == []


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40), elements=st.sampled_from([0, 1, 200, 255])))
def test_any_pixels_give_a_fingerprint_or_none(pixels):
    prints = framings(Image.fromarray(pixels))
    assert all(one.shape == (SIDE, SIDE) for one in prints)
    assert all(0 < match.score <= 1 for match in Gallery([prints]).search(prints))


@pytest.mark.parametrize("kind", ["16-bit", "alpha", "palette", "turned", "tiff", "webp"])
def test_a_file_gives_the_fingerprint_of_what_it_shows(tmp_path, kind):
    picture, path = tissue(0), tmp_path / "file"
    exif = Image.Exif()
    exif[0x0112] = 6
    {
        "16-bit": lambda: Image.fromarray(np.asarray(picture.convert("L"), np.uint16) * 16).save(path, "PNG"),
        "alpha": lambda: picture.convert("RGBA").rotate(0, translate=(8, 0)).save(path, "PNG"),
        "palette": lambda: picture.quantize().save(path, "PNG"),
        "turned": lambda: picture.rotate(90, expand=True).save(path, "JPEG", exif=exif),
        "tiff": lambda: picture.save(path, "TIFF"),
        "webp": lambda: picture.save(path, "WEBP"),
    }[kind]()
    prints = fingerprints_of_file(path.read_bytes(), lambda: read_image(path))
    assert Gallery([framings(picture)]).search([prints[0]])
