"""Air trapped under the cover slip, where mounting medium of refractive index 1.5 should be.

The bubble is a weak diverging lens: the tissue under it is shrunk, most near the edge, out of focus and paler. At the
meniscus light is totally reflected, which draws a dark rim with a bright fringe inside it.
"""

import math

import numpy as np
from PIL import Image, ImageFilter

from medqa_studio.degradations.pixels import Floats, Picture, fitted, quantise
from medqa_studio.degradations.settings import Inputs
from medqa_studio.degradations.slide import lay_over, ramp

_LARGEST_LAYER = 640
_MARGIN = 1.2  # radii from the centre within which the lens gathers light
_RIM = (38, 30, 44)
_GLARE = (250, 246, 250)


def apply(picture: Picture, settings: Inputs) -> Picture:
    height, width = picture.shape[:2]
    x, y = (settings.random.uniform(0.3, 0.7, 2) * (width, height)).tolist()
    radius = settings.length("diameter", picture.shape) / 2
    reach = _MARGIN * radius
    left, top = max(0, int(x - reach)), max(0, int(y - reach))
    right, bottom = min(width, math.ceil(x + reach)), min(height, math.ceil(y + reach))
    rows, columns = fitted((bottom - top, right - left), _LARGEST_LAYER)
    scale = max(rows, columns) / max(bottom - top, right - left)

    under = Image.fromarray(picture[top:bottom, left:right]).resize((columns, rows), Image.Resampling.BILINEAR)
    under = under.filter(ImageFilter.GaussianBlur(scale * settings.length("blur", picture.shape)))
    across = np.arange(columns, dtype=np.float32) + 0.5 - scale * (x - left)
    down = np.arange(rows, dtype=np.float32)[:, None] + 0.5 - scale * (y - top)
    distance = np.sqrt(across**2 + down**2) / (scale * radius)
    layer = _refract(under, across, down, np.minimum(distance, 1))

    # Each ring depends on distance alone, so it is worked out for 256 distances and looked up.
    steps = Image.fromarray(quantise(distance * (255 / _MARGIN)))
    glare, rim, cover = _rings(np.linspace(0, _MARGIN, 256), softness=max(0.015, 0.8 / (scale * radius)))
    layer.paste(_GLARE, mask=steps.point(quantise(255 * glare).tolist()))
    layer.paste(_RIM, mask=steps.point(quantise(255 * rim).tolist()))
    layer.putalpha(steps.point(quantise(255 * cover).tolist()))
    return lay_over(picture, layer, (left, top, right, bottom))


def _refract(under: Image.Image, across: Floats, down: Floats, distance: Floats) -> Image.Image:
    spread = 0.03 + 0.14 * np.square(distance * distance)
    columns = (np.arange(under.width, dtype=np.float32) + 0.5 + across * spread).clip(0, under.width - 1)
    rows = (np.arange(under.height, dtype=np.float32)[:, None] + 0.5 + down * spread).clip(0, under.height - 1)
    colours = np.asarray(under.convert("RGB")).reshape(-1, 3)
    return Image.fromarray(colours.take(rows.astype(np.int32) * under.width + columns.astype(np.int32), axis=0))


def _rings(distance: Floats, softness: float) -> tuple[Floats, Floats, Floats]:
    """Returns, by distance in radii, the glare, the rim's darkness and how much tissue the bubble replaces."""
    glare = 0.1 + 0.22 * np.exp(-(((distance - 0.88) / 0.06) ** 2))
    rim = 0.8 * ramp(distance, 0.93 - softness, 0.97 + softness)
    return glare, rim, ramp(distance, min(1 + softness, 1.15), 1 - softness)
