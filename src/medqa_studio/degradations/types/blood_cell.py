"""Red cells that have spilled over a section, singly and in clumps.

Each is a biconcave disc with Evans and Fung's thickness profile, tilted and a little misshapen. By Beer and Lambert's
law it takes eosin's colour where it is thick and stays pale in the middle; its steep edge bends light away and shows as
a thin dark line.
"""

import math

import numpy as np
from PIL import Image

from medqa_studio.degradations.pixels import Floats, Picture, fitted, quantise
from medqa_studio.degradations.settings import Inputs
from medqa_studio.degradations.slide import lamp_level, lay_over, ramp

_MOST_CELLS = 200
_CELLS_A_CLUMP = 7
_LARGEST_LAYER = 1536
_EOSIN = np.array([0.1, 1.45, 1.0], np.float32)  # absorbance of red, green and blue at the thickest


def apply(picture: Picture, settings: Inputs) -> Picture:
    height, width = fitted(picture.shape, _LARGEST_LAYER)
    radius = settings.length("diameter", (height, width)) / 2
    places = _places(settings.random, height, width, radius)[: round(settings["cells"])]
    lamp = lamp_level(picture)
    layer = Image.new("RGBA", (width, height))
    # Later cells go underneath, so that more cells never change the first ones.
    for (x, y), traits in zip(places[::-1], settings.random.random((len(places), 6))[::-1].tolist(), strict=True):
        cell = _cell(radius, lamp, traits)
        layer.alpha_composite(cell, (x - cell.width // 2, y - cell.height // 2))
    return lay_over(picture, layer)


def _places(random: np.random.Generator, height: int, width: int, radius: float) -> list[tuple[int, int]]:
    # Each clump is a sunflower spiral, in which cells touch and seldom hide each other; its last cells stray.
    clump, member = np.divmod(np.arange(_MOST_CELLS), _CELLS_A_CLUMP)
    x, y, turn = random.uniform(0.08, 0.92, (3, _MOST_CELLS))[:, clump]
    distance = 1.3 * radius * np.sqrt(member) * (1 + 0.6 * member * random.random(_MOST_CELLS) ** 3)
    angle = 2.4 * member + 8 * turn + random.normal(0, 0.25, _MOST_CELLS)
    places = x * width + 1j * y * height + distance * np.exp(1j * angle)
    return [(int(place.real) % width, int(place.imag) % height) for place in places]


def _cell(radius: float, lamp: float, traits: list[float]) -> Image.Image:
    size, tilt, turn, dent, pallor, stain = traits
    radius *= 0.88 + 0.2 * size
    reach = math.ceil(1.2 * radius) + 1
    axis = np.arange(-reach, reach + 1, dtype=np.float32) / radius
    place = (axis + 1j * axis[:, None]) * complex(math.cos(7 * turn), math.sin(7 * turn))
    across, along = place.real, place.imag / (1 - 0.45 * tilt**2)
    distance = np.hypot(across, along + 0.3 * (dent - 0.5) * across * across)
    softness = max(0.07, 0.7 / radius)
    absorbance = (0.8 + 0.35 * stain) * _thickness(np.minimum(distance, 0.9), filled=0.45 * pallor**3)
    edge = 1 - 0.42 * ramp(distance, 0.75, 1)
    colour = lamp * np.exp(-absorbance[..., None] * _EOSIN) * edge[..., None]
    opacity = 255 * (0.55 + 0.3 * np.minimum(absorbance, 1)) * ramp(distance, 1 + softness, 1 - softness)
    return Image.fromarray(quantise(np.dstack([colour, opacity])))


def _thickness(distance: Floats, filled: float) -> Floats:
    """Returns a share of the greatest thickness; fixation swells a cell and partly fills its dimple."""
    square = distance * distance
    biconcave = np.sqrt(1 - square) * (0.81 + 7.83 * square - 4.39 * square * square) / 2.57
    return np.asarray(biconcave + filled * (1 - biconcave))
