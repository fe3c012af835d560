"""Dirt on the cover slip: ragged clumps with crumbs around them, and fibres, at three heights above the section.

The higher a layer lies, the further it is out of focus. Dirt only absorbs, so by Beer and Lambert's law the layers'
optical densities add and the tissue shows dimly through.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from medqa_studio.degradations.pixels import Complexes, Picture, fitted
from medqa_studio.degradations.settings import Inputs, size_of
from medqa_studio.degradations.slide import lay_over, translucent

_LARGEST_LAYER = 384
_SOOT = (20, 16, 12)
_DEFOCUS = (0.04, 0.012, 0.003)  # of each height, as a share of the picture's size
_SIZES = (1, 0.42, 0.14)
_FIBRE_EVERY = 6
_CRUMBS = 5
_GRAINS = 20  # across the picture
_ORDERS = np.arange(2, 14)
_ROUND = np.linspace(0, 2 * np.pi, 48, endpoint=False)


def apply(picture: Picture, settings: Inputs) -> Picture:
    height, width = shape = fitted(picture.shape, _LARGEST_LAYER)
    random, radius = settings.random, settings.length("diameter", shape) / 2
    layers = [Image.new("L", (width, height)) for _ in _DEFOCUS]
    pens = [ImageDraw.Draw(layer) for layer in layers]
    for spot in range(round(settings["spots"])):
        depth = spot % len(layers)
        centre = complex(width * random.uniform(0.1, 0.9), height * random.uniform(0.1, 0.9))
        reach = radius * _SIZES[depth] * random.uniform(0.75, 1.15)
        pens[depth].polygon(_points(centre + reach * _ragged_outline(random)), fill=255)
        for _ in range(_CRUMBS):
            crumb = centre + 0.07 * size_of(shape) * complex(*random.normal(size=2))
            pens[-1].polygon(
                _points(crumb + radius * random.uniform(0.08, 0.26) ** 2 * _ragged_outline(random)), fill=255
            )
        if spot % _FIBRE_EVERY == _FIBRE_EVERY - 1:
            fibre = centre + 0.35 * size_of(shape) * _curl(random)
            pens[-1].line(_points(fibre), fill=150, width=max(1, round(radius / 16)))
    dirt = np.zeros(shape, np.float32)
    for layer, defocus in zip(layers, _DEFOCUS, strict=True):
        dirt += np.asarray(layer.filter(ImageFilter.GaussianBlur(defocus * size_of(shape))))
    # A clump is a heap of grains, and so of uneven thickness.
    grains = Image.fromarray(random.uniform(0.6, 1.4, (_GRAINS, _GRAINS)).astype(np.float32))
    dirt *= np.asarray(grains.resize((width, height), Image.Resampling.BICUBIC))
    return lay_over(picture, translucent(_SOOT, 1 - np.exp(dirt * float(-np.log(10) * settings["density"] / 255))))


def _ragged_outline(random: np.random.Generator) -> Complexes:
    """Returns an outline of radius about 1, with bumps that shrink as they get finer."""
    waves = np.cos(np.outer(_ROUND, _ORDERS) + random.uniform(0, 2 * np.pi, len(_ORDERS)))
    bumps = (waves * random.uniform(0.15, 0.55, len(_ORDERS)) / _ORDERS).sum(axis=1)
    return np.asarray(np.exp(bumps + 1j * _ROUND))


def _curl(random: np.random.Generator) -> Complexes:
    """Returns a wandering line of length 1."""
    headings = random.uniform(0, 2 * np.pi) + np.cumsum(random.normal(0, 0.22, 40))
    return np.asarray(np.cumsum(np.exp(1j * headings)) / len(headings))


def _points(path: Complexes) -> list[tuple[float, float]]:
    return list(zip(path.real.tolist(), path.imag.tolist(), strict=True))
