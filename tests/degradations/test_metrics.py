import math

import numpy as np
import pytest
from skimage.data import immunohistochemistry
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from medqa_studio.degradations.applying import degrade
from medqa_studio.degradations.metrics import difference, psnr, ssim
from medqa_studio.domain.abandoning import abandoned_if
from medqa_studio.domain.errors import Cancelled

SLIDE = immunohistochemistry()[:300, :411]


@pytest.mark.parametrize("picture", [SLIDE, SLIDE[..., 1], SLIDE[:7, :9]], ids=["colour", "grey", "small"])
@pytest.mark.parametrize("type", ["gaussian_noise", "object_rotation", "exposure"])
def test_scores_equal_scikit_images(picture, type):
    other = degrade(picture, type, 2)
    channel_axis = 2 if picture.ndim == 3 else None
    assert psnr(picture, other) == pytest.approx(peak_signal_noise_ratio(picture, other))
    assert ssim(picture, other) == pytest.approx(structural_similarity(picture, other, channel_axis=channel_axis))


@pytest.mark.parametrize("picture", [SLIDE, SLIDE[:1, :1], SLIDE[:3, :, 0], np.zeros((9, 9), np.uint8)])
def test_equal_pictures_score_best(picture):
    assert psnr(picture, picture) == math.inf
    assert ssim(picture, picture) == pytest.approx(1)
    assert not difference(picture, picture).any()


def test_the_difference_shows_the_most_changed_channel_at_a_fixed_gain():
    a = np.array([[[10, 10, 10], [0, 0, 0], [255, 0, 0]]], np.uint8)
    b = np.array([[[12, 5, 10], [0, 0, 64], [0, 0, 0]]], np.uint8)
    assert difference(a, b).tolist() == [[20, 255, 255]]


@pytest.mark.parametrize("measure", [psnr, ssim, difference])
def test_pictures_of_different_shapes_are_refused(measure):
    with pytest.raises(ValueError, match="cannot be compared"):
        measure(SLIDE, SLIDE[..., 0])


def test_a_score_that_nobody_waits_for_is_given_up():
    picture = immunohistochemistry()
    with abandoned_if(lambda: True), pytest.raises(Cancelled):
        ssim(picture, picture)
