"""Changing an MRI's k-space one phase-encode line at a time.

A line is read in milliseconds and the lines over minutes, so motion and skipped lines act on whole lines. The transform
along the readout then cancels against its inverse, and only the phase-encode axis is transformed. The picture stands
for a real-valued object, and the result is a magnitude image, as a scanner shows it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from medqa_studio.degradations.pixels import Plane, brightness, combine, strips
from medqa_studio.degradations.pose import Pose
from medqa_studio.degradations.settings import Inputs
from medqa_studio.domain.images import Modality

_FEWEST_LINES = 128  # of a scanner's matrix


@dataclass(frozen=True)
class PhaseEncoding:
    axis: int
    lines: NDArray[np.intp]  # each line's signed distance from the centre of k-space, in the FFT's order

    @classmethod
    def choose(cls, picture: Plane, settings: Inputs) -> Self:
        axis = int(settings.random.integers(2))
        count = picture.shape[axis]
        return cls(axis, np.fft.ifftshift(np.arange(count) - count // 2))

    def centre(self, count: float) -> NDArray[np.bool_]:
        """Returns the middle `count` lines; fewer in a tiny picture, which would otherwise be all centre."""
        return np.asarray(abs(self.lines) <= count / 2 * min(1, len(self.lines) / _FEWEST_LINES))

    def acquire(self, picture: Plane, gains: NDArray[Any], *others: tuple[Pose, NDArray[Any]]) -> Plane:
        """Returns the image from a k-space whose lines have these complex gains, plus lines read in other poses.

        The signal is the picture's brightness. It has no colour, so every channel changes alike."""
        signal: Plane = brightness(picture)
        states: list[tuple[NDArray[Any], NDArray[Any]]] = [(signal, gains)]
        states += [(pose.move_picture(signal, Modality.MRI), lines) for pose, lines in others]
        sources = [(np.moveaxis(state, self.axis, 1), lines.astype(np.complex64)) for state, lines in states]
        at_rest = sources[0][0]
        change = np.empty(at_rest.shape, np.float32)
        for run in strips(len(change), len(self.lines)):
            kspace = np.zeros(change[run].shape, np.complex64)
            for state, lines in sources:
                kspace += lines * np.fft.fft(state[run].astype(np.complex64, order="C"), norm="ortho")
            change[run] = abs(np.fft.ifft(kspace, norm="ortho")) - at_rest[run]
        return combine(picture, np.add, np.moveaxis(change, 1, self.axis))
