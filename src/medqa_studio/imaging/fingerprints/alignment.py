"""Laying one fingerprint over another, to see whether their detail is the same. All of it works on batches."""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from medqa_studio.imaging.fingerprints import SIDE

Floats: TypeAlias = NDArray[np.float32]

_MARGIN = 0.04  # of each edge, where filters and slivers of padding mislead
_LONGEST_STEP = 0.05
_NOISE = 0.6  # grey levels of detail that compression alone can make


def outlines(fingerprints: NDArray[np.uint8]) -> Floats:
    """Returns the larger shapes, at half size."""
    halve = _blur(SIDE, 1.2, SIDE // 2)
    return _levelled(halve @ fingerprints.astype(np.float32) @ halve.T, surround=2.0, neighbourhood=3.0)


def details(fingerprints: NDArray[np.uint8]) -> Floats:
    """Returns what tells two patients apart, and two slices of one."""
    smooth = _blur(SIDE, 0.7, SIDE)
    return _levelled(smooth @ fingerprints.astype(np.float32) @ smooth.T, surround=1.5, neighbourhood=3.0)


def sampler(shift: Floats, scale: Floats, size: int, samples: int) -> Floats:
    """Returns, for each shift and scale, the matrix that interpolates `samples` values from a line of `size`."""
    places = (shift[:, None] + scale[:, None] * _centres(samples) + 0.5) * size - 0.5
    weights: Floats = np.maximum(0, 1 - np.abs(places[..., None] - np.arange(size, dtype=np.float32)))
    return weights


def align(fixed: Floats, moving: Floats, poses: Floats, steps: int) -> tuple[Floats, Floats]:
    """Improves each pose by Gauss-Newton steps. Returns the poses, and the correlations where the two overlap.

    A pose is the shift and scale down, then across, that take a place in `fixed` to its place in `moving`.
    """
    count, size = fixed.shape[:2]
    centres = _centres(size)
    for step in range(steps + 1):
        down, across = (sampler(poses[:, axis], poses[:, axis + 1], size, size) for axis in (0, 2))
        overlap = _inside(poses[:, :2], centres)[:, :, None] * _inside(poses[:, 2:], centres)[:, None, :]
        moved = down @ moving @ across.transpose(0, 2, 1)
        one, two = _unit(fixed, overlap), _unit(moved, overlap)
        if step == steps:
            break
        both = one + two
        slopes = np.zeros((count, 4, size, size), np.float32)
        slopes[:, 0, 1:-1] = both[:, 2:] - both[:, :-2]
        slopes[:, 2, :, 1:-1] = both[:, :, 2:] - both[:, :, :-2]
        slopes[:, ::2] *= overlap[:, None] * (size / 4)
        slopes[:, 1], slopes[:, 3] = slopes[:, 0] * centres[:, None], slopes[:, 2] * centres
        jacobian = slopes.reshape(count, 4, -1)
        curvature = jacobian @ jacobian.transpose(0, 2, 1) + 1e-3 * np.eye(4, dtype=np.float32)
        change = np.linalg.solve(curvature, jacobian @ (one - two).reshape(count, -1, 1))[..., 0]
        poses = poses + change.clip(-_LONGEST_STEP, _LONGEST_STEP) * poses[:, [1, 1, 3, 3]]
    return poses, np.einsum("nij,nij->n", one * overlap, two)


def _levelled(pictures: Floats, surround: float, neighbourhood: float) -> Floats:
    """Filters a band and divides by the local contrast, so that a change of tone hardly changes the result."""
    size = pictures.shape[-1]
    near, wide = _blur(size, surround, size), _blur(size, neighbourhood, size)
    band = pictures - near @ pictures @ near.T
    contrast = wide @ np.abs(band) @ wide.T
    floor = 0.15 * contrast.mean(axis=(1, 2), keepdims=True) + _NOISE
    levelled: Floats = np.tanh(band / (contrast + floor))
    return levelled


def _unit(pictures: Floats, overlap: Floats) -> Floats:
    length = np.sqrt(np.einsum("nij,nij->n", pictures * overlap, pictures)) + 1e-6
    scaled: Floats = pictures / length[:, None, None]
    return scaled


def _inside(poses: Floats, centres: Floats) -> Floats:
    places = poses[:, :1] + poses[:, 1:] * centres
    inside: Floats = (np.maximum(np.abs(places), np.abs(centres)) < 0.5 - _MARGIN).astype(np.float32)
    return inside


def _centres(size: int) -> Floats:
    return ((np.arange(size) + 0.5) / size - 0.5).astype(np.float32)


@cache
def _blur(size: int, sigma: float, samples: int) -> Floats:
    distances = (_centres(samples)[:, None] - _centres(size)) * size / sigma
    # Cut off, since numbers near zero are slow to multiply.
    weights = np.exp(-(distances**2) / 2) * (np.abs(distances) < 4)
    matrix: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return matrix
