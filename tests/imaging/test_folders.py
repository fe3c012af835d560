import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom import uid

from medqa_studio.domain.errors import Cancelled, InputError, Skipped
from medqa_studio.imaging.readers import looks_like_image, read_image, read_images

from support.imaging import item, noise, shown, write_dicom, write_nifti, write_series


def outcomes(*paths):
    return {one.name: one.cause if isinstance(one, Skipped) else one.header.slices for one in read_images(paths)}


def test_a_disc(tmp_path):
    write_series(tmp_path / "DICOM" / "S1", noise(3, 4, 4), prefix="A", SeriesInstanceUID="1.2")
    write_series(tmp_path / "DICOM" / "S2", noise(1, 4, 4), positions=[(0, 0, 6)], SeriesInstanceUID="1.2")
    write_series(tmp_path / "DICOM" / "S2", noise(2, 4, 4), prefix="B")
    write_dicom(tmp_path / "DICOM" / "SR1", None, SOPClassUID=uid.BasicTextSRStorage)
    write_dicom(tmp_path / "DICOMDIR", None, DirectoryRecordSequence=[item(DirectoryRecordType="PATIENT")])
    index = {
        "SOPClassUID": uid.MediaStorageDirectoryStorage,
        "DirectoryRecordSequence": [item(DirectoryRecordType="PATIENT")],
    }
    write_dicom(tmp_path / "DICOMDIR.bak", None, **index)
    (tmp_path / "VIEWER").mkdir()
    Image.new("RGB", (8, 8)).save(tmp_path / "VIEWER" / "logo.bmp")
    for name, data in {"VIEWER/run.exe": b"MZ" + bytes(999), "AUTORUN.INF": b"[autorun]", "._A.dcm": b"x"}.items():
        (tmp_path / name).write_bytes(data)
    found = outcomes(tmp_path)
    assert "viewer" in found.pop("VIEWER/logo.bmp")
    assert found == {"A0000.dcm": 4, "B0000.dcm": 2, "DICOM/SR1": "a DICOM object with no pixel data (Basic Text SR)"}
    assert "import the folder" in outcomes(tmp_path / "DICOMDIR")["DICOMDIR"]
    assert outcomes(tmp_path / "VIEWER" / "logo.bmp") == {"logo.bmp": 1}
    with pytest.raises(InputError, match="more than one series"):
        read_image(tmp_path)


def test_what_was_named_or_claims_to_be_an_image_is_always_accounted_for(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "notes.txt").write_text("BM is no bitmap")
    found = outcomes(tmp_path, tmp_path / "notes.txt", tmp_path / "gone.dcm")
    assert found["empty.png"] == "the file is empty"
    assert found["notes.txt"].startswith("not recognised")
    assert found["gone.dcm"] == "no such file or directory"
    assert not any(map(looks_like_image, [tmp_path, tmp_path / "gone.dcm", *tmp_path.iterdir()]))
    with pytest.raises(InputError, match=r"no image .*empty\.png"):
        read_image(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pipes among files, and links need a privilege")
def test_links_and_pipes_cannot_hold_up_a_folder(tmp_path):
    write_nifti(tmp_path / "a.nii", noise(2, 2, 2))
    (tmp_path / "circle").symlink_to(tmp_path)
    (tmp_path / "b.nii").symlink_to(tmp_path / "a.nii")
    os.mkfifo(tmp_path / "pipe")
    assert outcomes(tmp_path) == {"a.nii": 2}


def test_every_report_of_progress_can_cancel(tmp_path):
    write_series(tmp_path, noise(3, 4, 4))
    write_dicom(tmp_path / "loop", noise(4, 4, 4))
    write_nifti(tmp_path / "a.nii", noise(2, 2, 5))
    Image.new("L", (2, 2)).save(tmp_path / "a.png")
    reports = []
    list(read_images([tmp_path], lambda *report: reports.append(report)))
    assert len(reports) > 3 + 4 + 5 + 1
    assert all(done <= total for _, done, total in reports if total)
    for allowed in range(len(reports)):
        calls = iter(range(allowed))

        def progress(*report, calls=calls):
            if next(calls, None) is None:
                raise Cancelled

        with pytest.raises(Cancelled):
            list(read_images([tmp_path], progress))


@pytest.mark.parametrize("name", ["a.dcm", "a.nii", "a.nii.gz", "a.png", "a.jpg", "a.tif", "a.bmp", "a.webp"])
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), max_size=4), st.integers(0, 40))
def test_a_damaged_file_opens_or_is_refused(tmp_path_factory, name, changes, cut):
    path = tmp_path_factory.getbasetemp() / name
    pixels = noise(12, 12, dtype="u1", high=256)
    if ".dcm" in name:
        write_dicom(path, pixels, WindowCenter=9, WindowWidth=99, PixelSpacing=(1, 1))
    elif ".nii" in name:
        write_nifti(path, pixels.reshape(6, 6, 4))
    else:
        Image.fromarray(pixels).save(path, **{"compression": "tiff_lzw"} if ".tif" in name else {})
    data = bytearray(path.read_bytes())
    for place, value in changes:
        data[place % len(data)] = value
    path.write_bytes(data[: len(data) - cut // 30 * cut])
    (result,) = read_images([path])
    assert result.cause if isinstance(result, Skipped) else shown(result).size


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_no_utf_8_can_be_stored(tmp_path):
    Image.new("L", (2, 2)).save(tmp_path / os.fsdecode(b"r\xf6ntgen.png"))
    (tmp_path / os.fsdecode(b"\xf6.dcm")).touch()
    assert outcomes(tmp_path) == {"r?ntgen.png": 1, "?.dcm": "the file is empty"}
