"""The subject moves rigidly: between segments of an MRI's k-space, while a CT's tube turns, or else within the frame.

An MRI's lines are read in order, and the subject turns and slides once before the centre and once after. The segments
disagree, so edges ring and double along the phase-encode axis. The centre is read at rest, so the anatomy stays where
its marks are.
"""

import cmath

import numpy as np

from medqa_studio.degradations.kspace import PhaseEncoding
from medqa_studio.degradations.pixels import Floats, Plane
from medqa_studio.degradations.pose import Pose
from medqa_studio.degradations.settings import Inputs
from medqa_studio.degradations.tomography import Scan, rescan
from medqa_studio.domain.images import Modality

_VIEWS = 360


def pose(shape: tuple[int, ...], settings: Inputs) -> Pose | None:
    if settings.modality is Modality.MRI:
        return None
    shift = settings.length("shift", shape) * settings.direction()
    # Whole pixels, so that the shift adds no blur.
    return Pose(shift=complex(round(shift.real), round(shift.imag)))


def apply(picture: Plane, settings: Inputs) -> Plane:
    shifted = pose(picture.shape, settings)
    return shifted.move_picture(picture, settings.modality) if shifted else _move_during_scan(picture, settings)


def apply_to_hounsfield(values: Floats, settings: Inputs) -> Floats:
    """The subject slides during part of the half turn. Its views disagree, so edges double and cast streaks.

    It is on average where it was, so the anatomy stays at its marks."""
    moments, start = np.linspace(0, 1, _VIEWS, endpoint=False), np.pi * settings.random.random()
    progress = (4 * (moments - settings.random.uniform(0.2, 0.55))).clip(0, 1)
    # Across the first view's rays, where the two ends of the scan disagree most.
    heading = cmath.rect(settings.sign(), settings.random.uniform(-0.6, 0.6) - start)

    def artifact(plane: Floats) -> Floats:
        scan = Scan(plane.shape, start + np.pi * moments)
        at_rest = scan.project(plane)
        path = (progress - progress.mean()) * heading * settings.length("travel", plane.shape)
        return scan.reconstruct(scan.displace(at_rest, path) - at_rest)

    return rescan(values, artifact, 512)


def _move_during_scan(picture: Plane, settings: Inputs) -> Plane:
    encoding = PhaseEncoding.choose(picture, settings)
    still = encoding.centre(settings["still"])
    # A slide along the phase-encode axis rings; one across it only blurs.
    slide = settings.length("jerk", picture.shape) * (1j, 1)[encoding.axis]
    segments = []
    for side in (-1, 1):
        heading = cmath.rect(settings.sign(), settings.random.uniform(-0.5, 0.5))
        moved = Pose(settings.sign() * settings["turn"], slide * heading)
        segments.append((moved, ~still & (side * encoding.lines > 0)))
    return encoding.acquire(picture, still, *segments)
