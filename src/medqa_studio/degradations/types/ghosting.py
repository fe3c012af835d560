"""Breathing or pulsation during an MRI scan: the signal swings periodically from one phase-encode line to the next.

Each harmonic of the swing puts a copy of the subject on either side of it, wrapped round the field of view. A copy has
its own phase, so it is bright on the background and bright or dark over tissue. Small movements hardly change the
centre of k-space, so the copies show edges most.
"""

import numpy as np

from medqa_studio.degradations.kspace import PhaseEncoding
from medqa_studio.degradations.pixels import Plane
from medqa_studio.degradations.settings import Inputs

_HARMONICS = np.array([-3, -2, -1, 1, 2, 3])
_FADING = 0.6  # from one copy to the next
_STEADY_LINES = 3


def apply(picture: Plane, settings: Inputs) -> Plane:
    encoding = PhaseEncoding.choose(picture, settings)
    phases = np.outer(encoding.lines, _HARMONICS) * settings["spacing"] / 100 + settings.random.random(len(_HARMONICS))
    swing = (np.exp(2j * np.pi * phases) * _FADING ** (abs(_HARMONICS) - 1)).sum(axis=1)
    moved = 1 - 0.7 * np.exp(-((encoding.lines / _STEADY_LINES) ** 2))
    return encoding.acquire(picture, 1 + settings["strength"] * moved * swing)
