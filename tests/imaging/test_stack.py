import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from medqa_studio.domain.images import Header, Tone
from medqa_studio.imaging import codec
from medqa_studio.imaging.stack import Stack

VOLUME = np.arange(3 * 4 * 5, dtype=np.int16).reshape(3, 4, 5)


@pytest.mark.parametrize(
    ("ask", "pixels", "frames"),
    [(lambda stack: stack.frame(1), VOLUME[1], [1]), (lambda stack: stack.load_volume(0), VOLUME, [0, 1, 2])],
    ids=["frame", "volume"],
)
def test_threads_that_want_the_same_pixels_decode_them_once(ask, pixels, frames):
    fetched = []

    def fetch(number):
        fetched.append(number)
        time.sleep(0.05)
        return codec.encode(VOLUME[number])

    stack = Stack(Header(4, 5, slices=3), [Tone()] * 3, fetch)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(ask, [stack] * 3))
    assert fetched == frames
    assert all(result is results[0] for result in results)
    assert np.array_equal(results[0], pixels)
