"""Blur and loss of resolution."""

import numpy as np
from PIL import Image, ImageFilter

from medqa_studio.degradations.pixels import GREY_LEVELS, Floats, Picture, Plane, each_channel, quantise, smoothed
from medqa_studio.degradations.settings import Inputs
from medqa_studio.degradations.smear import MOMENTS, Smear


def gaussian_blur(picture: Picture, settings: Inputs) -> Picture:
    """Defocus: each point spreads into a Gaussian, the usual stand-in for a lens's or a focal spot's blur.

    Pillow computes it with extended box filters, whose cost does not grow with the width.
    """
    sigma = settings.length("sigma", picture.shape)
    return np.asarray(Image.fromarray(picture).filter(ImageFilter.GaussianBlur(sigma)))


def gaussian_blur_of_values(values: Floats, settings: Inputs) -> Floats:
    sigma = settings.length("sigma", values.shape)
    return smoothed(values, sigma, sigma)


def motion_blur(picture: Picture, settings: Inputs) -> Picture:
    """The camera or the subject moves at a steady speed during the exposure, which spreads each point into a line.

    The seed chooses the direction. Source: Gonzalez and Woods, Digital Image Processing, chapter 5.
    """
    smear = _line(picture.shape, settings)
    return each_channel(picture, lambda plane: quantise(smear(plane, GREY_LEVELS.take)))


def motion_blur_of_values(values: Floats, settings: Inputs) -> Floats:
    return _line(values.shape, settings)(values, np.asarray)


def _line(shape: tuple[int, ...], settings: Inputs) -> Smear:
    return Smear(MOMENTS * settings.length("length", shape) * settings.direction())


_ATTENUATION = 2 / 255  # of one grey level
_MOST_ATTENUATION = 6


def xray_motion_blur(picture: Picture, settings: Inputs) -> Picture:
    """A patient breathes or flinches during a radiograph: at rest, a slightly curved move, at rest again.

    The two rests double the contours of ribs and diaphragm, and the move smears fine markings. The detector sums
    photons while the picture shows their logarithm, so transmission is averaged, and lucent parts eat into dense ones.
    The move is mostly head to foot.
    """
    smear, transmission = _flinch(picture.shape, settings), np.exp(-_ATTENUATION * GREY_LEVELS)
    return each_channel(picture, lambda plane: quantise(np.log(smear(plane, transmission.take)) / -_ATTENUATION))


def xray_motion_blur_of_values(values: Floats, settings: Inputs) -> Floats:
    # Single precision could not hold the transmission of a much wider range.
    attenuation = min(_ATTENUATION * 255 / settings.scale.span, _MOST_ATTENUATION / max(float(values.max()), 1e-9))
    gathered = _flinch(values.shape, settings)(values, lambda part: np.exp(-attenuation * part))
    return np.asarray(np.log(gathered) / -attenuation)


def _flinch(shape: tuple[int, ...], settings: Inputs) -> Smear:
    heading = settings.sign() * 1j * np.exp(1j * settings.random.uniform(-0.6, 0.6))
    progress = (2 * MOMENTS - settings.random.uniform(0.4, 0.6)).clip(0, 1)
    path = progress + 1j * settings.random.uniform(-0.15, 0.15) * np.sin(np.pi * progress)
    return Smear(path * heading * settings.length("length", shape))


def low_resolution(picture: Plane, settings: Inputs) -> Plane:
    """A coarser detector: each element averages the light over its area, and shows as a block at full size.

    An element grows from one pixel by a share of the picture, so a small picture loses detail too.
    Source: MedQ-Deg (arXiv 2603.07769).
    """
    image = Image.fromarray(picture)
    element = 1 + settings.length("element", picture.shape)
    matrix = max(1, round(image.width / element)), max(1, round(image.height / element))
    # Pillow's box filter takes whole pixels only; Hamming's is as narrow and weighs the parts of pixels too.
    return np.asarray(image.resize(matrix, Image.Resampling.HAMMING).resize(image.size, Image.Resampling.NEAREST))
