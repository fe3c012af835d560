"""Makes the manual's screenshots and its gallery of degradations, from the demo. It needs no display."""

import json
import os
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from medqa_studio import degrade
from medqa_studio.degradations import DegradationType, catalogue
from medqa_studio.demo import DEMO_READER, ensure_demo, shipped_file
from medqa_studio.domain.images import Modality, Window
from medqa_studio.gui import theme
from medqa_studio.gui.project_view import WORKSPACES
from medqa_studio.gui.window import MainWindow
from medqa_studio.workflows.rendering import render

PICTURES = Path(__file__).parent / "pictures"
TILE, CAPTION, TYPES_ACROSS = 200, 26, 2
STEPS_TO_A_TELLING_CASE = {"adjudicate": 1}


def screenshots(home: Path) -> None:
    screen = {"name": "laptop", "x": 0, "y": 0, "width": 1366, "height": 768, "logicalDpi": 96, "logicalBaseDpi": 96}
    (home / "screens.json").write_text(json.dumps({"screens": [screen]}))
    os.environ["MEDQA_STUDIO_HOME"] = str(home)
    with chdir(home):  # Qt would split a path at its drive's colon
        app = QApplication(["", "-platform", "offscreen:configfile=screens.json"])
    theme.apply_theme(app)
    ensure_demo(home / "Example study.medqa")
    window = MainWindow(DEMO_READER)
    window.resize(screen["width"], screen["height"])
    window.open_project(home / "Example study.medqa")
    window.show()
    library = window.session.workflows.library
    measured = next(item for item in library.items(library.item_ids()) if item.content.tolerance)
    for name in WORKSPACES:
        window.go(name)
        if name == "author":
            window.view.workspace.edit(measured.id)
        wait_until_idle()
        for _ in range(STEPS_TO_A_TELLING_CASE.get(name, 0)):
            QTest.keyClick(window.focusWidget(), Qt.Key.Key_Right)
            wait_until_idle()
        window.grab().save(str(home / "shot.png"))
        Image.open(home / "shot.png").convert("RGB").save(PICTURES / f"{name}.png", optimize=True)
    window.close()


def wait_until_idle() -> None:
    busy = 1.0
    while busy > 0.02:
        before, loop = time.process_time(), QEventLoop()
        QTimer.singleShot(1000, loop.quit)
        loop.exec()
        busy = time.process_time() - before


def drawn_slide() -> np.ndarray:
    """No dependency ships a slide, so this stands in for one: dark nuclei on pink."""
    draw, side = np.random.default_rng(0), 512
    stroma = Image.fromarray(draw.integers(0, 255, (64, 24), np.uint8)).resize((side, side), Image.Resampling.BICUBIC)
    slide = Image.composite(Image.new("RGB", stroma.size, "#f3d5e6"), Image.new("RGB", stroma.size, "#dc8fbb"), stroma)
    pen = ImageDraw.Draw(slide)
    for x, y, width, height in draw.uniform((0, 0, 6, 6), (side, side, 13, 13), (500, 4)):
        pen.ellipse((x, y, x + width, y + height), "#66388c")
    return np.asarray(slide.filter(ImageFilter.GaussianBlur(0.8)))


def example_for(kind: DegradationType) -> tuple[np.ndarray, Modality]:
    if kind.modalities == {Modality.HISTOPATHOLOGY}:
        return drawn_slide(), Modality.HISTOPATHOLOGY
    if kind.modalities == {Modality.ULTRASOUND}:
        return render(shipped_file("pydicom/data/test_files/examples_ybr_color.dcm")), Modality.ULTRASOUND
    if kind.modalities == {Modality.MRI} or kind.id == "object_movement":
        return render(shipped_file("pydicom/data/test_files/examples_overlay.dcm")), Modality.MRI
    head = shipped_file("pydicom/data/test_files/J2K_pixelrep_mismatch.dcm")
    return render(head, window=Window(40, 400)), Modality.CT


def gallery() -> None:
    kinds, width, height = catalogue(), 3 * TILE + 16, TILE + CAPTION
    sheet = Image.new("RGB", (TYPES_ACROSS * width, -(-len(kinds) // TYPES_ACROSS) * height))
    for place, kind in enumerate(kinds):
        left, top = place % TYPES_ACROSS * width, place // TYPES_ACROSS * height
        ImageDraw.Draw(sheet).text((left + 4, top + 6), f"{kind.id}: L0, L1, L2", "white", ImageFont.load_default(15))
        original, modality = example_for(kind)
        for level in range(3):
            tile = Image.fromarray(degrade(original, kind.id, level, 0, modality))
            tile.thumbnail((TILE - 2, TILE - 2))
            sheet.paste(tile, (left + level * TILE, top + CAPTION + (TILE - tile.height) // 2))
    sheet.save(PICTURES / "degradations.jpg", quality=85)


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    gallery()
    with tempfile.TemporaryDirectory() as folder:
        screenshots(Path(folder))
