"""A CT scan over part of the half turn, reconstructed by filtered back-projection.

A wedge of the spectrum is never measured. Edges that no ray grazes fade, round shapes are drawn out, and streaks run
along the first and last views.
"""

import numpy as np

from medqa_studio.degradations.pixels import Floats, Picture, fast_length
from medqa_studio.degradations.settings import Inputs
from medqa_studio.degradations.tomography import Scan, rescan

_VIEWS = 240
_RESTORED_CYCLES = 6  # across the field: a scanner's correction knows the body's bulk


def apply(picture: Picture, settings: Inputs) -> Picture:
    arc = np.radians(settings["arc"])
    angles = np.pi * settings.random.random() + arc * np.linspace(-0.5, 0.5, _VIEWS, endpoint=False)

    def artifact(plane: Floats) -> Floats:
        scan = Scan(plane.shape, angles)
        return scan.reconstruct(scan.project(plane)) - plane

    return rescan(picture, artifact)


def apply_to_hounsfield(values: Floats, settings: Inputs) -> Floats:
    """The wedge is cut from the spectrum itself, which is what the views that were left out would have measured."""
    middle, half = np.pi * settings.random.random(), np.radians(settings["gap"]) / 2

    def artifact(plane: Floats) -> Floats:
        shape = [fast_length(3 * side // 2) for side in plane.shape]
        down = np.fft.fftfreq(shape[0]).astype(np.float32)[:, None]
        across = np.fft.rfftfreq(shape[1]).astype(np.float32)
        off_axis = abs((np.arctan2(down, across) - middle + np.pi / 2) % np.pi - np.pi / 2)
        cycles = np.hypot(down, across) * max(plane.shape)
        # The wedge's edge is one sample soft, or it would ring.
        missing = (0.5 + (half - off_axis) * cycles).clip(0, 1) * (1 - np.exp(-((cycles / _RESTORED_CYCLES) ** 2)))
        lost = np.fft.irfft2(np.fft.rfft2(plane, shape, norm="ortho") * missing.astype(np.float32), shape, norm="ortho")
        return -lost[: plane.shape[0], : plane.shape[1]]

    return rescan(values, artifact)
