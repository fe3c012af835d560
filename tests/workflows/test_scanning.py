import json
import os
import subprocess
import sys

import numpy as np
import pytest

from medqa_studio import Project
from medqa_studio.domain.errors import Cancelled, StudioError
from medqa_studio.domain.found_text import FoundBox, Look, TextSeen, stamps_among
from medqa_studio.domain.images import Header, Region, Window
from medqa_studio.domain.views import View
from medqa_studio.imaging.text import models
from medqa_studio.imaging.text.finding import find_text, read_box
from medqa_studio.imaging.text.wording import could_identify
from medqa_studio.project import workflows_of
from medqa_studio.workflows.scanning.coverage import looks_needed

from support.burned_text import NAME, captioned_project, with_text
from support.imaging import write_dicom
from support.projects import accept_all


def kinds(workflows):
    return {finding.kind: finding.blocking for finding in workflows.checking.check()}


@pytest.fixture
def captioned(tmp_path):
    with captioned_project(tmp_path, [NAME, "PNEUMOTHORAX", "LEFT"]) as project:
        yield workflows_of(project)


@pytest.mark.parametrize(
    "text", ["R", "LEFT", "AP SUPINE", "PORTABLE SEMI-ERECT", "RMLO", "10 cm", "100 µm", "0 5 10 15"]
)
def test_a_marker_or_a_scale_is_no_alarm(text):
    assert not could_identify(text)


@pytest.mark.parametrize(
    "text", ["WRIGHT", "L 00012345", "1/2/93", "01 02 03 2093", "张三", "LEFT PNEUMOTHORAX", "0001 cm"]
)
def test_anything_more_is_an_alarm(text):
    assert could_identify(text)


@pytest.mark.parametrize("degrees", [90, 180, 270, 25])
def test_turned_text_is_found_boxed_and_read_again(degrees):
    picture = np.asarray(with_text(NAME, (288, 288), (60, 135)).rotate(degrees, resample=3))
    (line,) = find_text(models.load_models(), picture)
    box = line.box
    assert "TESTPATIENT" in line.text
    assert "TESTPATIENT" in read_box(models.load_models(), picture, box)
    assert "TESTPATIENT" not in repr(line)
    assert (picture[box.top : box.bottom, box.left : box.right] > 128).sum() == (picture > 128).sum()


def test_mirrored_text_is_found():
    (line,) = find_text(models.load_models(), np.asarray(with_text(NAME))[:, ::-1])
    assert "TESTPATIENT" in line.text


def test_found_text_blocks_an_export_until_it_is_masked_or_cleared(captioned, tmp_path):
    assert kinds(captioned).get("unscanned-images") is False
    assert "burned-in-text" not in kinds(captioned)
    summary = captioned.scanning.scan()
    named, telling = captioned.privacy.flagged_images()
    assert (named.label, telling.label, summary.answered) == ("0.png", "1.png", {2})
    assert kinds(captioned)["burned-in-text"]
    assert "unscanned-images" not in kinds(captioned)
    assert b"TESTPATIENT" not in captioned.path.read_bytes()
    assert not captioned.scanning.scan().scanned

    captioned.privacy.mask(named.id, named.text_boxes, clears=False)
    assert captioned.library.stack(named.id).frame(0).max() < 128
    captioned.privacy.clear([telling.id])
    assert "burned-in-text" not in kinds(captioned)
    captioned.history.undo()
    assert captioned.privacy.flagged_images() == [telling]
    captioned.history.redo()
    accept_all(captioned)
    captioned.releasing.export(tmp_path / "out", "csv", allow=["all"])
    card = (tmp_path / "out" / "README.md").read_text("utf-8")
    assert "scanned for burned-in text: 3 of 3. Of 2 images flagged, readers cleared 2. Parts of 1 image" in card


def test_a_scan_flags_what_was_cleared_before_it_and_undo_passes_over_it(captioned):
    first = captioned.library.image_ids()[0]
    captioned.privacy.clear([first])
    before = captioned.history.undoable()
    captioned.scanning.scan([first])
    assert [image.id for image in captioned.privacy.flagged_images()] == [first]
    assert captioned.history.undoable() == before
    assert len(captioned.scanning.unscanned()) == 2


def test_a_stopped_scan_goes_on_where_it_was(tmp_path):
    def stop_after_one(step, done, total):
        if done:
            raise Cancelled

    count = (os.cpu_count() or 1) + 3
    with captioned_project(tmp_path, [f"{NAME}{n}" for n in range(count)]) as project:
        scanning = workflows_of(project).scanning
        with pytest.raises(Cancelled):
            scanning.scan(progress=stop_after_one)
        left = scanning.unscanned()
        assert 0 < len(left) < count
        assert scanning.scan().scanned == left


def test_the_frames_of_an_item_and_its_packet_are_scanned_with_a_spread_of_the_rest():
    header, window = Header(8, 8, slices=100), Window(40, 80)
    spread = {look.frame for look in looks_needed(header, [])}
    assert {0, 50, 99} < spread
    assert len(spread) < 12
    looks = looks_needed(header, [View("", 20, last_slice=22), View("", 80, window=window)])
    assert {look.frame for look in looks} == spread | {*range(18, 25), *range(78, 83)}
    assert Look(80, window) in looks


def test_a_line_on_several_frames_gets_one_box(tmp_path):
    frames = np.stack([np.asarray(with_text(text)) for text in ("", f"{NAME} 1", f"{NAME} 22")])
    with Project(tmp_path / "study.medqa", "lead", create=True) as project:
        project.import_paths(write_dicom(tmp_path / "loop.dcm", frames, Modality="US"))
        workflows = workflows_of(project)
        workflows.scanning.scan()
        ((box,),) = workflows.scanning.found(workflows.library.image_ids()).values()
        assert "TESTPATIENT" in workflows.scanning.read(box).text
        workflows.scanning.dismiss([box])
        assert workflows.privacy.flagged_images(), "the header's flag holds"


def test_a_merge_brings_the_scan(captioned, tmp_path):
    copy = tmp_path / "copy.medqa"
    copy.write_bytes(captioned.path.read_bytes())
    with Project(copy, "other") as other:
        workflows_of(other).scanning.scan()
    captioned.merging.merge([copy])
    assert (len(captioned.privacy.flagged_images()), captioned.scanning.unscanned()) == (2, set())


def test_a_blind_reader_is_not_told_whose_answer_the_text_holds(captioned):
    captioned.study.configure({"blind": True})
    assert captioned.scanning.scan().answered == set()


def test_a_stamp_is_measured_from_its_corner():
    headers = {str(n): Header(400 + 90 * n, 500 + 70 * n) for n in range(6)}
    corner = [FoundBox(id_, Region(h.columns - 90, 3, h.columns - 2, 22), TextSeen()) for id_, h in headers.items()]
    telling = corner.pop()._replace(seen=TextSeen(gives_answer=True))
    scattered = [FoundBox(id_, Region(5, 40 * n, 90, 40 * n + 19), TextSeen()) for n, id_ in enumerate(headers)]
    assert stamps_among([*scattered, telling, *corner], headers) == [corner]


def test_without_the_extra_it_says_what_to_install(captioned, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    models.load_models.cache_clear()
    with pytest.raises(StudioError, match=r"medqa-studio\[scan\]"):
        captioned.scanning.scan()


WATCHED_SCAN = """
import os, platform, sys
platform.uname()  # on Windows this asks for the computer's name and version, once
def watch(event, arguments):
    assert not event.startswith(("socket.", "urllib.", "subprocess.")), event
    if event == "import" and arguments[0].startswith("onnxruntime"):
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.addaudithook(watch)
from medqa_studio.cli import main
assert main(["check", sys.argv[1]]) == 0 and "onnxruntime" not in sys.modules
assert main(["scan-text", sys.argv[1], "--json"]) == 0 and "onnxruntime" in sys.modules
assert not {"rapidocr", "cv2", "PySide6"} & sys.modules.keys()
if sys.platform == "linux":  # where /proc also shows what native code has opened
    paths = [os.path.realpath(f"/proc/self/fd/{number}") for number in os.listdir("/proc/self/fd")]
    assert not any("socket:" in path for path in paths), paths
"""


@pytest.mark.slow
def test_the_command_downloads_nothing_sends_nothing_and_prints_no_text(captioned, tmp_path):
    # With its telemetry on, onnxruntime writes a device id and a queue of events into the user's folders.
    (home := tmp_path / "user").mkdir()
    folders = dict.fromkeys(("HOME", "USERPROFILE", "XDG_CACHE_HOME", "LOCALAPPDATA", "TMPDIR"), str(home))
    done = subprocess.run(
        [sys.executable, "-c", WATCHED_SCAN, captioned.path],
        env={**os.environ, **folders, "ORT_DISABLE_TELEMETRY": "0"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert list(home.rglob("*")) == []
    assert "TESTPATIENT" not in done.stdout + done.stderr
    images = json.loads(done.stdout[done.stdout.index("[\n") :])
    assert [(image["flagged"], len(image["boxes"])) for image in images] == [(True, 1), (True, 1), (False, 0)]
