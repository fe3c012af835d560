"""How far one picture is from another."""

import math

import numpy as np
from numpy.typing import NDArray

from medqa_studio.degradations.pixels import Picture, checked, strips
from medqa_studio.domain.abandoning import stop_if_abandoned

_WINDOW = 7
_MEAN_FLOOR = (0.01 * 255) ** 2
_SPREAD_FLOOR = (0.03 * 255) ** 2
_DIFFERENCE_GAIN = 4


def psnr(a: Picture, b: Picture) -> float:
    """Returns peak signal-to-noise ratio in dB over all channels; infinite for equal pictures."""
    gap = _gap(a, b)
    squares = sum(int(np.square(gap[rows], dtype=np.uint16).sum(dtype=np.int64)) for rows in strips(len(a), a[0].size))
    return 10 * math.log10(255**2 * gap.size / squares) if squares else math.inf


def ssim(a: Picture, b: Picture) -> float:
    """Returns structural similarity as scikit-image does, in a 7×7 window that shrinks for a tiny picture."""
    _check_pair(a, b)
    tall, wide = min(_WINDOW, a.shape[0]), min(_WINDOW, a.shape[1])
    total, count = 0.0, 0
    for tops in strips(len(a) - tall + 1, a[0].size, budget=max(1 << 15, 16 * a[0].size)):
        stop_if_abandoned()
        rows = slice(tops.start, tops.stop + tall - 1)
        similarity = _similarity(a[rows].astype(np.int32), b[rows].astype(np.int32), tall, wide)
        total += float(similarity.sum(dtype=np.float64))
        count += similarity.size
    return total / count


def difference(a: Picture, b: Picture) -> Picture:
    """Returns a grey H×W picture: black where the two agree, white where a channel differs by 64 or more.

    The gain is fixed, so that levels can be compared by eye."""
    gap = _gap(a, b)
    if gap.ndim == 3:
        gap = np.maximum(np.maximum(gap[..., 0], gap[..., 1]), gap[..., 2])
    return np.where(gap > 255 // _DIFFERENCE_GAIN, np.uint8(255), gap * np.uint8(_DIFFERENCE_GAIN))


def _check_pair(a: Picture, b: Picture) -> None:
    if checked(a).shape != checked(b).shape:
        raise ValueError(f"pictures of shapes {a.shape} and {b.shape} cannot be compared")


def _gap(a: Picture, b: Picture) -> Picture:
    _check_pair(a, b)
    gap: Picture = np.maximum(a, b)
    gap -= np.minimum(a, b)
    return gap


def _similarity(a: NDArray[np.int32], b: NDArray[np.int32], tall: int, wide: int) -> NDArray[np.float32]:
    # Sums stay whole numbers until the last step: that is exact, and three times as quick as means are.
    def total(values: NDArray[np.int32]) -> NDArray[np.int32]:
        return _running_sums(_running_sums(values, tall).swapaxes(0, 1), wide).swapaxes(0, 1)

    def ratio(shared: NDArray[np.int32], own: NDArray[np.int32], floor: float) -> NDArray[np.float32]:
        return (2 * shared.astype(np.float32) + floor) / (own.astype(np.float32) + floor)

    count, sum_a, sum_b = tall * wide, total(a), total(b)
    product, squares = sum_a * sum_b, sum_a * sum_a + sum_b * sum_b
    covariance, variances = count * total(a * b) - product, count * total(a * a + b * b) - squares
    brightness = ratio(product, squares, _MEAN_FLOOR * count**2)
    return brightness * ratio(covariance, variances, _SPREAD_FLOOR * count * max(1, count - 1))


def _running_sums(values: NDArray[np.int32], length: int) -> NDArray[np.int32]:
    """Returns the sum of each run of `length` rows."""
    count = len(values) - length + 1
    sums = values[:count].copy("K")
    for row in range(1, length):
        sums += values[row : row + count]
    return sums
