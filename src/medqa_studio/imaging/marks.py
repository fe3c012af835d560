"""Drawing marks into a picture. The screen and exports both use this, so they cannot differ."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from medqa_studio.domain.views import Mark, Point, Shape
from medqa_studio.imaging.codec import Picture

if TYPE_CHECKING:
    from PIL import Image, ImageDraw

MARK_COLOUR = (255, 48, 48)


def draw_marks(picture: Picture, marks: Sequence[Mark]) -> Picture:
    if not marks:
        return picture
    from PIL import Image, ImageDraw

    canvas = Image.fromarray(picture).convert("RGB")
    pen = ImageDraw.Draw(canvas)
    thickness = max(1, round(max(canvas.size) / 256))
    for mark in marks:
        points = [(x * canvas.width, y * canvas.height) for x, y in mark.points]
        if mark.shape is Shape.ARROW:
            _draw_arrow(pen, points[0], points[-1], thickness)
        else:
            pen.line([*points, *points[:2]], MARK_COLOUR, thickness, joint="curve")
    return np.asarray(canvas)


def scale_bar_mm(width_mm: float) -> float:
    """Returns the longest round length that takes no more than a third of the width."""
    power = 10.0 ** math.floor(math.log10(width_mm / 3))
    return max((step * power for step in (2, 5) if step * power <= width_mm / 3), default=power)


def draw_scale_bar(picture: Picture, pixel_mm: float) -> Picture:
    """Draws a white bar with its length at the bottom right, edged in black so that it shows on anything."""
    from PIL import Image, ImageDraw, ImageFilter

    canvas = Image.fromarray(picture).copy()
    pen = ImageDraw.Draw(canvas)
    millimetres = scale_bar_mm(canvas.width * pixel_mm)
    thickness = max(2, round(max(canvas.size) / 200))
    right, bottom = canvas.width - 3 * thickness, canvas.height - 3 * thickness
    left, top = right - max(round(millimetres / pixel_mm), 1), bottom - thickness
    pen.rectangle((left - 1, top - 1, right, bottom), "white", "black")
    label = _lettering(f"{millimetres:g} mm", max(1, round(max(canvas.size) / 320)))
    corner = right - label.width, top - 1 - label.height
    canvas.paste("black", corner, label.filter(ImageFilter.MaxFilter(3)))
    canvas.paste("white", corner, label)
    return np.asarray(canvas)


def _lettering(text: str, scale: int) -> "Image.Image":
    from PIL import Image, ImageDraw, ImageFont

    # The bitmap font gives the same pixels on every system, which FreeType does not.
    font = ImageFont.load_default_imagefont()
    mask = Image.new("L", (font.getlength(text) + 2, 12))
    ImageDraw.Draw(mask).text((1, 0), text, 255, font)
    return mask.resize((mask.width * scale, mask.height * scale), Image.Resampling.NEAREST)


def _draw_arrow(pen: "ImageDraw.ImageDraw", tail: Point, head: Point, thickness: int) -> None:
    backwards = math.atan2(tail[1] - head[1], tail[0] - head[0])
    length = 7 * thickness

    def behind_head(turn: float, distance: float) -> Point:
        return head[0] + distance * math.cos(backwards + turn), head[1] + distance * math.sin(backwards + turn)

    pen.line([tail, behind_head(0, length / 2)], MARK_COLOUR, thickness)
    pen.polygon([head, behind_head(0.4, length), behind_head(-0.4, length)], MARK_COLOUR)
