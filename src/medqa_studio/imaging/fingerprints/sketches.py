"""A sketch is the lowest frequencies of the middle of an outline, scaled to a length of one.

Mirroring only changes the sign of the odd frequencies, so a sketch is kept in four parts: even or odd, each way.
"""

from functools import cache
from itertools import product

import numpy as np

from medqa_studio.imaging.fingerprints.alignment import Floats, sampler

_FREQUENCIES = 10
_MIDDLE = 0.85
_CROPS = (-0.065, 0.0, 0.065)  # of one edge; below zero, it is the other picture that was cropped
_SPANS = np.array([((low - high) / 2, 1 - low - high) for low, high in product(_CROPS, repeat=2)], np.float32)

PARTS, PART = 4, _FREQUENCIES**2 // 4
POSES = np.array([(*down, *across) for down, across in product(_SPANS, repeat=2)], np.float32)
MIRRORS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])  # the step down, and across
SIGNS = np.array([(1, across, down, across * down) for down, across in MIRRORS], np.float32)  # by mirror and part


def sketches(outlines: Floats) -> Floats:
    """Returns them by picture, crop (as in `POSES`), part and frequency."""
    size, half = outlines.shape[-1], _FREQUENCIES // 2
    waves = _waves(size)
    spectra = (waves @ outlines @ waves.T).reshape(len(outlines), len(_SPANS), half, 2, len(_SPANS), half, 2)
    parts = spectra.transpose(0, 1, 4, 3, 6, 2, 5).reshape(len(outlines), len(POSES), PARTS, PART)
    scaled: Floats = parts / (np.sqrt(np.einsum("npaf,npaf->np", parts, parts))[..., None, None] + 1e-6)
    return scaled


@cache
def _waves(size: int) -> Floats:
    """Returns a cosine for each span and frequency."""
    waves = np.cos(np.pi * np.arange(_FREQUENCIES)[:, None] * (np.arange(size) + 0.5) / size)
    # Every head has much the same lowest frequencies, so the higher ones count for more.
    waves *= np.sqrt(np.arange(_FREQUENCIES)[:, None] + 2)
    spanned = waves @ sampler(_SPANS[:, 0], _SPANS[:, 1] * _MIDDLE, size, size)
    return np.asarray(spanned, np.float32).reshape(-1, size)
