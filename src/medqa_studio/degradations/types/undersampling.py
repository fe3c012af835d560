"""A faster MRI scan that skips phase-encode lines, reconstructed with zeros in their place.

The centre of k-space is kept, and with it the contrast. Outside it one line in `acceleration` is kept, spread evenly
but not periodically, which blurs edges and aliases them along one axis. A higher acceleration keeps a subset of a lower
one's lines.
"""

from medqa_studio.degradations.kspace import PhaseEncoding
from medqa_studio.degradations.pixels import Plane
from medqa_studio.degradations.settings import Inputs

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def apply(picture: Plane, settings: Inputs) -> Plane:
    encoding = PhaseEncoding.choose(picture, settings)
    rank = (encoding.lines * _GOLDEN_RATIO + settings.random.random()) % 1
    kept = encoding.centre(settings["centre"]) | (rank < 1 / settings["acceleration"])
    return encoding.acquire(picture, kept)
