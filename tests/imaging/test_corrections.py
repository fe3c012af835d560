"""Files that the plain rules show wrongly: shutters, overlays, padding, mosaics, diffusion, cut JPEGs and zips."""

import io
import os
import tempfile
import zipfile

import imagecodecs
import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import uid

from medqa_studio.domain.errors import InputError
from medqa_studio.domain.images import Layout, Modality, Window
from medqa_studio.imaging.readers import read_image, read_images, zips

from support.imaging import AXIAL, frames_of, item, noise, shown, write_dicom, write_nifti, write_series
from support.projects import picture

ROWS, COLUMNS = np.mgrid[1:13, 1:17]
RECTANGLE = {
    "ShutterShape": "RECTANGULAR",
    "ShutterLeftVerticalEdge": 3,
    "ShutterRightVerticalEdge": 10,
    "ShutterUpperHorizontalEdge": 2,
    "ShutterLowerHorizontalEdge": 8,
}
IN_RECTANGLE = (COLUMNS >= 3) & (COLUMNS <= 10) & (ROWS >= 2) & (ROWS <= 8)
CIRCLE = {"ShutterShape": "CIRCULAR", "CenterOfCircularShutter": (5, 9), "RadiusOfCircularShutter": 4}
IN_CIRCLE = (ROWS - 5) ** 2 + (COLUMNS - 9) ** 2 <= 16


def edited(path, change):
    dataset = pydicom.dcmread(path)
    change(dataset)
    dataset.save_as(path)
    return path


def add_overlay(dataset, bits, origin=(1, 1)):
    for element, vr, value in ((0x10, "US", bits.shape[-2]), (0x11, "US", bits.shape[-1]), (0x50, "SS", list(origin))):
        dataset.add_new((0x6002, element), vr, value)
    if bits.ndim == 3:
        dataset.add_new((0x6002, 0x15), "IS", len(bits))
    dataset.add_new((0x6002, 0x3000), "OB", np.packbits(bits, bitorder="little").tobytes() + b"\0\0")


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize(
    ("shutter", "inside"),
    [
        (RECTANGLE, IN_RECTANGLE),
        (CIRCLE, IN_CIRCLE),
        (RECTANGLE | CIRCLE | {"ShutterShape": ("RECTANGULAR", "CIRCULAR")}, IN_RECTANGLE & IN_CIRCLE),
        ({"ShutterShape": "POLYGONAL", "VerticesOfThePolygonalShutter": (2, 3, 2, 10, 8, 10, 8, 3)}, IN_RECTANGLE),
        ({"ShutterShape": "RECTANGULAR", "ShutterLeftVerticalEdge": 0, "ShutterRightVerticalEdge": 0}, ROWS > 0),
    ],
)
def test_what_a_shutter_hides_is_black_in_any_window_and_is_not_stored(tmp_path, shutter, inside, photometric):
    pixels = np.where(inside, 100, 255).astype(np.uint8)
    image = read_image(write_dicom(tmp_path / "a", pixels, PhotometricInterpretation=photometric, **shutter))
    assert np.array_equal(shown(image, window=Window(100, 4000)) > 0, inside)
    assert (image.header.value_range, 255 in frames_of(image)) == ((100, 100), False)


def test_an_overlay_is_white_on_its_own_frame_and_flags_the_image(tmp_path):
    bits = np.zeros((2, 3, 5), bool)
    bits[1, 1, 2:] = True
    path = write_dicom(tmp_path / "a", noise(2, 6, 6), PhotometricInterpretation="MONOCHROME1")
    image = read_image(edited(path, lambda dataset: add_overlay(dataset, bits, origin=(0, 3))))
    dark = Window(-5000, 10)
    assert [np.argwhere(shown(image, slice=n, window=dark)).tolist() for n in (0, 1)] == [[], [[0, 4], [0, 5]]]
    assert "overlay" in image.header.text_risk


def test_a_range_of_padding_with_a_misstated_sign(tmp_path):
    def pad(dataset):
        dataset.add_new("PixelPaddingValue", "US", 2**16 - 2000)
        dataset.add_new("PixelPaddingRangeLimit", "SS", -1500)

    image = read_image(edited(write_dicom(tmp_path / "a", np.array([[-2000, -1600, 10, 20]], np.int16)), pad))
    assert shown(image).tolist() == [[0, 0, 0, 255]]
    assert shown(image, window=Window(-3000, 10)).tolist() == [[0, 0, 255, 255]]


def test_mosaics_become_the_volumes_of_one_image(tmp_path):
    volumes = noise(2, 3, 4, 6)
    tiled = [np.block([[a, b], [c, 0 * c]]) for a, b, c in volumes]
    write_series(tmp_path, tiled, step=0, Modality="MR", ImageType=("ORIGINAL", "MOSAIC"), SpacingBetweenSlices=5)
    for path in tmp_path.iterdir():
        edited(path, lambda d: d.private_block(0x19, "SIEMENS MR HEADER", create=True).add_new(0x0A, "US", 3))
    image = read_image(tmp_path)
    assert (image.header.layout, image.header.volumes, image.header.slice_spacing) == (Layout.VOLUME, 2, 5)
    assert np.array_equal(frames_of(image), volumes.reshape(6, 4, 6))
    assert image.source.origins == ((3, 2, 0),)


def test_enhanced_diffusion_has_a_volume_for_each_direction(tmp_path):
    order = [(1000, (0, 1, 0), 0), (0, (0, 0, 0), 1), (1000, (1, 0, 0), 1), (1000, (1, 0, 0), 0)]
    order += [(1000, (0, 1, 0), 1), (0, (0, 0, 0), 0)]
    groups = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=(0, 0, z))],
            MRDiffusionSequence=[
                item(DiffusionBValue=b, DiffusionGradientDirectionSequence=[item(DiffusionGradientOrientation=way)])
            ],
        )
        for b, way, z in order
    ]
    pixels = np.arange(6, dtype=np.int16)[:, None, None] + np.zeros((2, 2), np.int16)
    named = {"Modality": "MR", "ImageOrientationPatient": AXIAL, "PerFrameFunctionalGroupsSequence": groups}
    assert frames_of(read_image(write_dicom(tmp_path / "a", pixels, **named)))[:, 0, 0].tolist() == [5, 1, 0, 4, 3, 2]


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}, {"progressive": True}])
def test_a_jpeg_without_its_end_opens_only_if_it_is_whole(tmp_path, options):
    Image.fromarray(pixels := picture(1)).save(jpeg := io.BytesIO(), "JPEG", **options)
    whole = jpeg.getvalue()

    def read(data):
        return read_image(write_dicom(tmp_path / "a", pixels, syntax=uid.JPEGBaseline8Bit, encode=lambda _: data))

    if "progressive" not in options:
        (tmp_path / "a.jpg").write_bytes(whole[:-2])
        assert np.array_equal(frames_of(read(whole[:-2])), frames_of(read(whole)))
        assert np.array_equal(frames_of(read_image(tmp_path / "a.jpg")), frames_of(read(whole)))
    at_markers = [place for place in (whole.rfind(b"\xff\xd6"), whole.rfind(b"\xff\xda")) if place > 0]
    for end in (-8, -100, len(whole) // 2, *at_markers):
        with pytest.raises(InputError, match=r"cut short|damaged"):
            read(whole[:end])


def test_a_signed_lossy_stream_is_clipped_at_both_ends(tmp_path):
    pixels = np.array([[-600, -5, 5, 600]] * 4, np.int16)
    path = write_dicom(tmp_path / "a", pixels, syntax=uid.JPEG2000, encode=imagecodecs.jpeg2k_encode, BitsStored=10)
    assert frames_of(read_image(path))[0, 0].tolist() == [-512, -5, 5, 511]


def test_a_nifti_in_hounsfield_units_is_a_ct(tmp_path):
    body = np.zeros((20, 20, 4), np.int16)
    body[5:15, 5:15] = 1
    ct = read_image(write_nifti(tmp_path / "a.nii", body * 1000 - 1000 + noise(20, 20, 4, high=60)))
    assert (ct.header.modality, ct.header.unit, ct.frames[0].tone.window) == (Modality.CT, "HU", Window(40, 400))
    others = {"b.nii": noise(20, 20, 4, high=4000) - 2000, "c.nii": noise(20, 20, 4) * body, "d.nii": body}
    read = [read_image(write_nifti(tmp_path / name, voxels)) for name, voxels in others.items()]
    assert {image.header.modality for image in read} == {Modality.UNKNOWN}


def test_a_nifti_knows_where_its_first_pixel_lies(tmp_path):
    affine = np.array([[2, 0, 0, 10], [0, 3, 0, 20], [0, 0, -4, 30], [0, 0, 0, 1]])
    image = read_image(write_nifti(tmp_path / "a.nii", noise(5, 6, 7), affine))
    assert image.source.origins == ((-18, -35, 6),)


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def left_in(folder):
    # On Windows, the files in which pytest captures output have names.
    return [path for path in folder.iterdir() if not (os.name == "nt" and path.is_file() and path.match("tmp*"))]


def test_a_zip_in_a_folder_is_read_and_leaves_nothing(tmp_path, temporary):
    series = write_series(tmp_path / "loose", noise(3, 4, 4))
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in" / "exam.zip", "w") as archive:
        for path, name in zip(sorted(series.iterdir()), ("a/IM", "a/im", "../IM"), strict=True):
            archive.writestr(name, path.read_bytes())
        archive.writestr("report.pdf", "%PDF")
        archive.writestr("cut.dcm", "")
    passed_over = {}
    skipped, image = read_images([tmp_path / "in"], passed_over=passed_over)
    assert (skipped.name, image.id, [*passed_over.values()]) == ("exam.zip/cut.dcm", read_image(series).id, ["PDF"])
    assert left_in(temporary) == []


def test_a_zip_that_is_cut_or_out_of_proportion_is_refused(tmp_path, temporary, monkeypatch):
    monkeypatch.setattr(zips, "_FREE_ALLOWANCE", 2**20)
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.dcm", bytes(2**22))
    with pytest.raises(InputError, match=r"a\.zip: the zip unpacks to 4 MiB"):
        read_image(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"a\.zip: the file is damaged or cut short"):
        read_image(path)
    assert left_in(temporary) == []


@pytest.mark.parametrize(
    ("header", "described"),
    [
        ({"Modality": "MR", "SeriesDescription": "t2_tirm_tra_dark-fluid"}, "MR, axial T2 FLAIR"),
        ({"Modality": "MR", "SeriesDescription": "T2* GRE", "StudyDescription": "MRI HEAD"}, "MR head, axial T2*"),
        (
            {"Modality": "MR", "SeriesDescription": "STIR T1-T12", "BodyPartExamined": "TSPINE"},
            "MR thoracic spine, axial STIR",
        ),
        ({"Modality": "MR", "ProtocolName": "sT1W_3D +C"}, "MR, axial T1 with contrast"),
        ({"SeriesDescription": "T1 fracture, for Dr Smith"}, "CT, axial"),
        ({"SeriesDescription": "Abd w/o contrast"}, "CT abdomen, axial without contrast"),
        ({"SeriesDescription": "Chest w/wo contrast"}, "CT chest, axial"),
        ({"Modality": "MR", "SeriesDescription": "T1 non fat sat"}, "MR, axial T1"),
        ({"Modality": "MR", "SeriesDescription": "T2 w/o FS"}, "MR, axial T2"),
        ({"Modality": "MR", "SeriesDescription": "T2 FS"}, "MR, axial T2 fat-suppressed"),
        ({"SeriesDescription": "Head + C-spine"}, "CT head/cervical spine, axial"),
        ({"SeriesDescription": "Liver ART 1.0"}, "CT liver, axial arterial"),
        ({"Modality": "MG", "ImageLaterality": "L", "ViewPosition": "CC"}, "Mammogram, left CC"),
        ({"Modality": "DX", "SeriesDescription": "Chest PA and LAT"}, "X-ray chest"),
    ],
)
def test_a_series_is_described_in_our_own_words(tmp_path, header, described):
    assert read_image(write_series(tmp_path, noise(1, 4, 4), **header)).source.description == described
