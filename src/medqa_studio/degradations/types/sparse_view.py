"""Too few CT views: the sinogram is sampled at a few even angles and reconstructed by filtered back-projection.

Each view's filtered edges are no longer cancelled by its neighbours', and remain as streaks that touch dense edges
and fan out with distance.
"""

import numpy as np

from medqa_studio.degradations.pixels import Floats, Picture, Plane
from medqa_studio.degradations.settings import Inputs, size_of
from medqa_studio.degradations.tomography import Scan, rescan

_SMALLEST_MATRIX = 128


def apply(picture: Picture, settings: Inputs) -> Picture:
    return _from_views(picture, settings["views"], settings)


def apply_to_hounsfield(values: Floats, settings: Inputs) -> Floats:
    # A streak grows with the edge that casts it, in pixels; the count is given for the usual matrix.
    return _from_views(values, settings["projections"] * min(1, max(values.shape) / 512) ** 0.5, settings)


def _from_views(picture: Plane, count: float, settings: Inputs) -> Plane:
    # A tiny picture gets fewer, or even a few views would be all that it needs.
    views = max(1, round(count * min(1, size_of(picture.shape) / _SMALLEST_MATRIX)))
    angles = np.pi * (settings.random.random() + np.linspace(0, 1, views, endpoint=False))

    def artifact(plane: Floats) -> Floats:
        scan = Scan(plane.shape, angles)
        return scan.reconstruct(scan.project(plane)) - plane

    return rescan(picture, artifact)
