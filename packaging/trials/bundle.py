"""The bundle's smoke test: `bundle.py FOLDER`, run with the Python that built it.

The bundle is copied elsewhere and run with nothing on the path. Screenshots go beside FOLDER.
"""

import json
import shutil
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import openpyxl
import pydicom
from desktops import desktop
from main_job import DEMO, STUDY, WORKSPACES, count_reviews, run_commands
from PIL import Image, ImageDraw
from program import Program, expect, passed
from pydicom import uid
from pydicom.encaps import encapsulate
from screen import Screen

from medqa_studio.demo import shipped_file

CT = shipped_file("pydicom/data/test_files/CT_small.dcm")
ENCODERS = {
    uid.JPEG2000Lossless: lambda pixels: imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", reversible=True),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEGLosslessSV1: lambda pixels: imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=16),
}


def rendered(studio, source, *options):
    studio("render", source, "-o", "rendered.png", *options)
    with Image.open(studio.folder / "rendered.png") as picture:
        return np.asarray(picture, dtype=float)


def try_dicom(studio):
    plain = rendered(studio, CT)
    for syntax in (*ENCODERS, uid.RLELossless):
        dataset = pydicom.dcmread(CT)
        if syntax in ENCODERS:
            dataset.PixelData = encapsulate([ENCODERS[syntax](dataset.pixel_array.astype(np.uint16))])
            dataset.file_meta.TransferSyntaxUID, dataset.PixelRepresentation = syntax, 0
            dataset["PixelData"].VR = "OB"
            dataset.pop("PixelPaddingValue", None)
        else:
            dataset.compress(syntax)
        dataset.save_as(studio.folder / "compressed.dcm")
        expect(np.array_equal(rendered(studio, "compressed.dcm"), plain), f"{syntax.name} to match the plain file")
    passed("DICOM in JPEG 2000, JPEG-LS, lossless JPEG and RLE, pixel for pixel")
    degraded = rendered(studio, CT, "--degrade", "sparse_view", "--level", 2)
    expect(0.5 < np.corrcoef(plain.ravel(), degraded.ravel())[0, 1] < 0.9999, "the same slice, degraded")
    passed("a sparse-view CT")


def try_other_pictures(studio):
    ramp = np.arange(32 * 32 * 3, dtype=np.uint16).reshape(32, 32, 3) * 20
    nibabel.save(nibabel.Nifti1Image(ramp, np.eye(4)), studio.folder / "ramp.nii.gz")
    (studio.folder / "ramp.png").write_bytes(imagecodecs.png_encode(ramp))
    (studio.folder / "ramp.tif").write_bytes(imagecodecs.tiff_encode(ramp))
    for suffix in ("jpg", "bmp", "webp"):
        Image.fromarray((ramp >> 8).astype(np.uint8)).save(studio.folder / f"ramp.{suffix}")
    for path in studio.folder.glob("ramp.*"):
        expect(rendered(studio, path).std() > 30, f"a ramp from {path.name}")
    passed("NIfTI, 16-bit colour PNG and TIFF, JPEG, BMP and WebP")


def try_tables(studio):
    book = openpyxl.Workbook()
    for row in (("image", "question", "answer"), ("0.png", "Quelle côte est fracturée ?", "La sixième")):
        book.active.append(row)
    book.save(studio.folder / "items.xlsx")
    text = "image,question,answer\n1.png,左侧胸腔是否有积液，还是肺部有结节？,没有发现明显的异常\n"
    (studio.folder / "legacy.csv").write_bytes(text.encode("gb18030"))
    studio("import", "tables.medqa", "items.xlsx", "legacy.csv")
    answers = {item["answer"] for item in studio.json("items", "tables.medqa")}
    expect(answers == {"La sixième", "没有发现明显的异常"}, f"both tables' answers, not {answers}")
    passed("XLSX, and CSV in GB 18030")


def try_exports(studio):
    for form in ("hf", "parquet", "inspect", "vlmevalkit", "csv"):
        studio("export", STUDY, form, "--format", form)
        expect((studio.folder / form / "manifest.json").exists(), f"a manifest in the {form} export")
    studio("import", "again.medqa", *(studio.folder / "parquet").rglob("*.parquet"))
    expect(len(studio.json("items", "again.medqa")) == 3, "the Parquet export to be read back")
    passed("all five exports, and Parquet read back")


def try_figures(studio):
    studio("report", DEMO, "--latex", "paper", "--figures", "paper")
    kinds = {path.suffix for path in (studio.folder / "paper").iterdir()}
    expect(kinds == {".tex", ".svg", ".pdf"}, f"tables and figures, not {kinds}")
    passed("the report's LaTeX tables and figures")


def try_packet(studio):
    studio("packet", DEMO, "packet.medqa", "--for", "reader-d", "--only", "items")
    before, first = count_reviews(studio), studio.json("items", "packet.medqa")[0]
    verdict = studio.table("verdict.csv", ("item", "reader", "verdict"), [(first["id"], "reader-d", "accept")])
    studio("import-reviews", "packet.medqa", verdict, "--as", "reader-d")
    studio("send-back", "packet.medqa", "back.medqa", "--as", "reader-d")
    studio("merge", DEMO, "back.medqa")
    expect(count_reviews(studio) == before + 1, "the packet's verdict to be merged")
    passed("a packet, sent back and merged")


def try_scan(studio):
    picture = Image.new("L", (320, 320))
    ImageDraw.Draw(picture).text((10, 10), "TESTPATIENT 00012345", 255, font_size=18)
    picture.save(studio.folder / "named.png")
    studio("import", "scan.medqa", "named.png", "0.png")
    flags = {image["label"]: image["flagged"] for image in studio.json("scan-text", "scan.medqa")}
    expect(flags == {"named.png": True, "0.png": False}, f"only the picture with a name to be flagged, not {flags}")
    passed("the scan for burned-in text")


class ScriptedJudge(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        call = {"name": "record_verdict", "arguments": json.dumps({"reason": "As scripted.", "verdict": "partial"})}
        message = {"role": "assistant", "tool_calls": [{"id": "0", "type": "function", "function": call}]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"finish_reason": "tool_calls", "message": message}]}).encode())

    def log_message(self, *_):
        """Keeps the output clean."""


def try_judge(studio):
    with HTTPServer(("127.0.0.1", 0), ScriptedJudge) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/v1"
        # With a key at hand, the user's keyring is not asked.
        said = studio("grade", STUDY, "--judge", "scripted", "--base-url", address, MEDQA_JUDGE_KEY="scripted")
        server.shutdown()
    expect("2 partial" in said, f"the scripted verdicts, not: {said}")
    passed("the judge, on loopback")


def try_window(studio, screenshots):
    screenshots.mkdir(exist_ok=True)
    reviews, disputes = count_reviews(studio), len(studio.json("disputes", DEMO))
    keys = {"verify": "Return", "adjudicate": "c"}
    with desktop() as shown_on:
        screen = Screen(shown_on)
        with screen.window(studio, Path(DEMO).stem, DEMO, "--as", "reader-c", "--workspace", WORKSPACES[-1]):
            for number, name in enumerate(WORKSPACES, 1):
                screen.press(f"ctrl+{number}").save(screenshots / f"{name}.png")
                if name in keys:
                    screen.press(keys[name])
        starts = []
        for _ in range(3):
            with screen.window(studio, "Example study", "demo") as seconds:
                starts.append(seconds)
    expect(count_reviews(studio) == reviews + 1, "Return to record a verdict")
    expect(len(studio.json("disputes", DEMO)) == disputes - 1, "C to record a ruling")
    passed(f"every workspace, and a verdict and a ruling by key; the demo opens in {min(starts):.2f} s, at best")


TRIALS = try_dicom, try_other_pictures, try_tables, try_exports, try_figures, try_packet, try_scan, try_judge


def main(bundle):
    with tempfile.TemporaryDirectory(suffix=" é") as folder:
        copy = shutil.copytree(bundle, Path(folder, bundle.name), symlinks=True)
        programs = copy / "Contents" / "MacOS" if sys.platform == "darwin" else copy
        commands, window = (shutil.which(name, path=programs) for name in ("medqa-studio", "MedQA Studio"))
        studio = Program(commands, Path(folder), window)
        size = sum(path.lstat().st_size for path in copy.rglob("*"))
        expect(version("medqa-studio") in studio("--version"), "this checkout's version")
        passed(f"the version; the bundle is {size / 1e6:.0f} MB")
        run_commands(studio)
        for trial in TRIALS:
            trial(studio)
        try_window(studio, bundle.with_name("screenshots"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
