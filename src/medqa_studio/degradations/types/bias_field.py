"""An uncorrected receive coil: the picture is multiplied by the coil's smooth sensitivity.

By Biot and Savart's law, that of a loop of radius a falls with distance d as (1 + d²/a²)^-1.5. The loop lies beside the
subject, on a side that the seed chooses; the strength is the power to which its field is raised.
"""

import numpy as np

from medqa_studio.degradations.pixels import Plane, combine
from medqa_studio.degradations.settings import Inputs

# In shares of the picture's sides.
_COIL_FROM_CENTRE = 0.45
_COIL_RADIUS = 0.4
_UNIT_GAIN_DISTANCE = 0.27


def apply(picture: Plane, settings: Inputs) -> Plane:
    axis = np.linspace(-0.5, 0.5, 48)
    distance = abs(axis + 1j * axis[:, None] - _COIL_FROM_CENTRE * settings.direction())
    sensitivity = ((_COIL_RADIUS**2 + _UNIT_GAIN_DISTANCE**2) / (_COIL_RADIUS**2 + distance**2)) ** 1.5
    return combine(picture, np.multiply, sensitivity ** settings["strength"])
