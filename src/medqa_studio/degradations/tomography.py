"""Parallel-beam projection and filtered back-projection, by the Fourier-slice theorem.

A view's spectrum is a line through the picture's spectrum. As in a linogram, a view's rays are one pixel apart along
the picture axis that they cross most squarely. The line's samples then lie on the FFT's grid along that axis, and only
the other axis needs interpolating: four taps of a Kaiser-Bessel kernel, on a grid twice as fine. That is cheap enough
to need no stored plan. Back-projection is the same steps, transposed.

Every FFT here is "ortho": with its default norm NumPy works in double precision.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from medqa_studio.degradations.pixels import (
    Complexes,
    Floats,
    Picture,
    Plane,
    brightness,
    combine,
    fast_length,
    fitted,
    strips,
)

WATER = 1000.0  # in a CT's values, where air is 0
_PICTURE_WINDOW = 400  # HU: an 8-bit CT is taken to show soft tissue
_TAPS = 4
_KERNEL_SHAPE = 9.0
_KERNEL_STEPS = 2048


@dataclass(frozen=True)
class Scan:
    """The views of a picture of one shape. At angle 0 the rays run down the columns; angles are in radians."""

    shape: tuple[int, ...]
    angles: Floats

    @property
    def bins(self) -> int:
        return fast_length(sum(self.shape))

    @property
    def pitch(self) -> Floats:
        """The distance in pixels between each view's rays, as a column."""
        return np.asarray(np.maximum(abs(np.cos(self.angles)), abs(np.sin(self.angles)))[:, None], np.float32)

    def project(self, plane: Floats) -> Floats:
        """Returns the sinogram: a row of line integrals for each view, with the picture's centre in the middle bin."""
        sinogram = np.empty((len(self.angles), self.bins), np.float32)
        for views, slopes, turn in self._families():
            sinogram[views] = _sum_along(turn(plane), slopes, self.bins)
        return sinogram / self.pitch

    def reconstruct(self, sinogram: Floats) -> Floats:
        """Returns filtered back-projection, in which the views share the weight of half a turn."""
        filtered = self._ramp_filter(sinogram) * np.float32(np.pi / len(self.angles))
        plane = np.zeros(self.shape, np.float32)
        for views, slopes, turn in self._families():
            _smear_along(turn(plane), slopes, filtered[views])
        return plane

    def displace(self, sinogram: Floats, shifts: Complexes) -> Floats:
        """Returns the sinogram of a subject that lay shifted by x + iy pixels at each view."""
        offsets = np.empty(len(self.angles), np.float32)
        for views, slopes, turn in self._families():
            x, y = shifts[views].real, shifts[views].imag
            offsets[views] = y + slopes * x if turn is np.transpose else x + slopes * y
        phases = np.outer(offsets, -2 * np.pi * np.fft.rfftfreq(self.bins).astype(np.float32))
        spectra = np.fft.rfft(sinogram, norm="ortho") * (np.cos(phases) + 1j * np.sin(phases))
        return np.fft.irfft(spectra, self.bins, norm="ortho")

    def _families(self) -> Iterator[tuple[NDArray[np.bool_], Floats, Callable[[Floats], Floats]]]:
        """Yields the steep views and the flat ones, which are steep views of the transposed picture."""
        cos, sin = np.cos(self.angles), np.sin(self.angles)
        steep = abs(cos) >= abs(sin)
        if steep.any():
            yield steep, -sin[steep] / cos[steep], np.asarray
        if not steep.all():
            yield ~steep, -cos[~steep] / sin[~steep], np.transpose

    def _ramp_filter(self, sinogram: Floats) -> Floats:
        # The ramp is built in space and the views are padded; either short cut would shift the grey levels.
        padded = 2 * self.bins
        distance = np.minimum(np.arange(padded), padded - np.arange(padded))
        kernel = -(distance % 2) / (np.pi * np.maximum(distance, 1)) ** 2
        kernel[0] = 0.25
        ramp = np.fft.rfft(kernel).real.astype(np.float32)
        frequencies = np.fft.rfftfreq(padded).astype(np.float32)
        filtered, pitch = np.empty_like(sinogram), self.pitch
        for views in strips(len(sinogram), padded):
            # A cosine window, as of a scanner's standard kernel, makes every view equally sharp.
            window = np.cos(np.minimum(2.2 * frequencies / pitch[views], np.float32(np.pi / 2)))
            spectra = np.fft.rfft(sinogram[views], padded, norm="ortho") * (ramp * window / pitch[views])
            filtered[views] = np.fft.irfft(spectra, padded, norm="ortho")[:, : self.bins]
        return filtered


def rescan(picture: Plane, artifact: Callable[[Floats], Floats], matrix: int = 768) -> Plane:
    """Adds to a picture what `artifact` makes of its attenuation map, which is its brightness.

    Attenuation has no colour, so every channel changes alike. A picture larger than the scanner's `matrix` is scanned
    at that size and keeps its own fine detail."""
    height, width = fitted(picture.shape, matrix)
    grey = Image.fromarray(brightness(picture)).resize((width, height), Image.Resampling.BILINEAR)
    return combine(picture, np.add, artifact(np.asarray(grey, np.float32)))


def through_hounsfield(picture: Picture, change: Callable[[Floats], Floats]) -> Picture:
    """Applies a model of CT values to an 8-bit picture, whose black is taken for air and mid-grey for water."""
    grey, per_grey = brightness(picture).astype(np.float32), _PICTURE_WINDOW / 255
    shown = WATER + (grey - 128) * per_grey
    values = shown * (grey / 8).clip(0, 1)
    return combine(
        picture, np.add, (np.maximum(change(values), shown.min()) - np.maximum(values, shown.min())) / per_grey
    )


def _sum_along(plane: Floats, slopes: Floats, bins: int) -> Floats:
    height, width = plane.shape
    fine = fast_length(2 * height)
    rows = np.fft.rfft(plane * _taper(height, fine), bins, norm="ortho")
    spectra = np.empty((rows.shape[1], len(slopes)), np.complex64)
    for band, cells, weights in _slices(slopes, bins, fine):
        grid = np.zeros((band.stop - band.start, fine), np.complex64)
        grid[:, : height - height // 2] = rows[height // 2 :, band].T
        grid[:, fine - height // 2 :] = rows[: height // 2, band].T
        spectra[band] = (np.fft.fft(grid, norm="ortho", out=grid).take(cells) * weights).sum(axis=0)
    return np.roll(np.fft.irfft(spectra.T, bins, norm="ortho"), bins // 2 - width // 2, axis=1)


def _smear_along(plane: Floats, slopes: Floats, views: Floats) -> None:
    """Adds to `plane` the transpose of `_sum_along`."""
    height, width = plane.shape
    bins, fine = views.shape[1], fast_length(2 * height)
    spectra = np.fft.rfft(np.roll(views, width // 2 - bins // 2, axis=1), norm="ortho").T.copy()
    rows = np.empty((height, len(spectra)), np.complex64)
    for band, cells, weights in _slices(slopes, bins, fine):
        grid = np.zeros((band.stop - band.start, fine), np.complex64)
        np.add.at(grid.ravel(), cells.ravel(), (spectra[band] * weights).ravel())
        np.fft.ifft(grid, norm="ortho", out=grid)
        rows[height // 2 :, band] = grid[:, : height - height // 2].T
        rows[: height // 2, band] = grid[:, fine - height // 2 :].T
    plane += np.fft.irfft(rows, bins, norm="ortho")[:, :width] * _taper(height, fine)


def _slices(slopes: Floats, bins: int, fine: int) -> Iterator[tuple[slice, NDArray[np.intp], Floats]]:
    """Yields for each band of frequencies, the grid cells that the views' lines pass and their weights, by tap."""
    taps = np.arange(_TAPS)[:, None, None] - (_TAPS // 2 - 1)
    for band in strips(bins // 2 + 1, max(fine, _TAPS * len(slopes)), budget=1 << 15):
        position = np.outer(np.arange(band.start, band.stop), slopes * (fine / bins))
        below = np.floor(position)
        weights = _kernel().take(((position - below) * _KERNEL_STEPS + 0.5).astype(np.intp), axis=1)
        wrapped = (np.arange(2 * fine + _TAPS) % fine).take(below.astype(np.intp) + (taps + fine))
        yield band, wrapped + fine * np.arange(len(position))[:, None], weights


@cache
def _kernel() -> Floats:
    """Returns each tap's weight, by how far a sample lies past a grid cell."""
    distance = np.arange(_TAPS)[:, None] - (_TAPS // 2 - 1) - np.linspace(0, 1, _KERNEL_STEPS + 1)
    return np.asarray(np.i0(_KERNEL_SHAPE * np.sqrt(1 - (2 * distance / _TAPS) ** 2)), np.float32)


def _taper(height: int, fine: int) -> Floats:
    """Returns each row's factor: it undoes the kernel's own transform and the "ortho" scale of the fine FFT."""
    root = np.sqrt(_KERNEL_SHAPE**2 - (np.pi * _TAPS * (np.arange(height) - height // 2) / fine) ** 2)
    return np.asarray(np.sqrt(fine) * root / (_TAPS * np.sinh(root)), np.float32)[:, None]
