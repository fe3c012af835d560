"""What the types do to an image that has more than its 8-bit picture."""

from dataclasses import replace

import numpy as np
import pytest

from medqa_studio import degrade
from medqa_studio.degradations import Basis, catalogue
from medqa_studio.degradations.metrics import psnr
from medqa_studio.degradations.registry import MODELS
from medqa_studio.degradations.tomography import Scan
from medqa_studio.domain.images import Header, Layout, Modality, Region, Tone, Window
from medqa_studio.domain.variants import ON_PICTURE, ON_SOURCE, Recipe
from medqa_studio.domain.views import Mark, Plane, Shape, View
from medqa_studio.imaging.marks import MARK_COLOUR
from medqa_studio.imaging.packing import pack_frame, pack_image
from medqa_studio.imaging.stack import Stack
from medqa_studio.workflows.degraded_views import DegradedView
from medqa_studio.workflows.pictures import draw_variant, limit_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SOFT, BONE = Window(40, 400), Window(400, 1800)
Y, X = np.mgrid[-64:64, -64:64]
BODY, SPINE = np.hypot(X / 52, Y / 38) < 1, np.hypot(X, Y - 22) < 7
AIR, TISSUE = np.hypot(X / 58, Y / 44) > 1, (np.hypot(X / 40, Y / 28) < 1) & (Y < 8)
HU = np.select([SPINE, BODY], [1200, 40], -1000)
BEFORE_THE_WINDOW = [kind.id for kind in catalogue() if kind.deeper]


def stack_of(*frames, modality=Modality.CT, window=SOFT, **header):
    unit = "HU" if modality is Modality.CT else ""
    header = Header(*frames[0].shape, slices=len(frames), modality=modality, unit=unit, **header)
    return Stack.of(
        pack_image("", header, [pack_frame(frame.astype(np.int16), Tone(window=window)) for frame in frames])
    )


def drawn(stack, type, level=2, version=ON_SOURCE, seed=0, parameters=None, **view):
    recipe = Recipe(type, level, seed, stack.header.modality, parameters or {}, version)
    return draw_variant(lambda _: stack, [View("", **view)], recipe)


def in_hu(picture, window):
    return (picture / 255 - 0.5) * (window.width - 1) + window.centre - 0.5


def test_each_basis_has_its_model_and_its_own_names_for_parameters():
    for kind in catalogue():
        model = MODELS[kind.id]
        assert (Basis.VALUES in kind.deeper, Basis.HOUNSFIELD in kind.deeper) == (
            bool(model.on_values),
            bool(model.on_hounsfield),
        )
        names = [each.name for own in (kind.parameters, *kind.deeper.values()) for each in own]
        assert len(names) == len(set(names))


@pytest.mark.parametrize("own_noise", [8, 16])
def test_noise_in_hu_goes_as_one_over_the_root_of_the_dose(own_noise):
    stack, wide = stack_of(HU + np.random.default_rng(0).normal(0, own_noise, HU.shape)), Window(40, 800)
    for dose in (100, 50, 25, 6.25):
        (picture,) = drawn(stack, "low_dose", parameters={"dose": dose}, window=wide)
        assert in_hu(picture, wide)[TISSUE].std() == pytest.approx(own_noise / (dose / 100) ** 0.5, rel=0.12)


@pytest.mark.parametrize("type", ["low_dose", "sparse_view", "gaussian_noise", "ring_artifact"])
def test_the_window_comes_after_and_air_stays_black(type):
    soft, bone = (drawn(stack_of(HU), type, window=window)[0] for window in (SOFT, BONE))
    unclipped = (soft > 0) & (soft < 255)
    assert abs(in_hu(soft, SOFT) - in_hu(bone, BONE))[unclipped].max() < 5
    assert soft[TISSUE].std() > 2
    assert not soft[AIR].any()


def test_bone_that_the_window_clips_still_streaks_by_its_density():
    light, dense = (drawn(stack_of(np.where(SPINE, bone, HU)), "sparse_view")[0] for bone in (300, 2500))
    assert dense[TISSUE].std() > 1.5 * light[TISSUE].std()


def test_ct_movement_streaks_and_leaves_the_anatomy_at_its_marks():
    stack, marks = stack_of(HU), (Mark(Shape.ARROW, ((0.1, 0.1), (0.4, 0.4))),)
    (moved,), clean = drawn(stack, "object_movement", marks=marks), stack.picture(View("", marks=marks))
    assert np.array_equal((moved == MARK_COLOUR).all(axis=2), (clean == MARK_COLOUR).all(axis=2))
    (moved,) = drawn(stack, "object_movement")
    assert moved[TISSUE].std() > 5
    assert np.hypot(X[moved > 60].mean(), Y[moved > 60].mean()) < 1.5


def test_displacing_a_sinogram_is_projecting_the_shifted_subject():
    scan, plane = Scan(HU.shape, np.linspace(0.3, 0.3 + np.pi, 24)), SPINE.astype(np.float32)
    displaced = scan.displace(scan.project(plane), np.full(24, 5 - 9j))
    assert abs(displaced - scan.project(np.roll(plane, (-9, 5), (0, 1)))).max() < 0.2


@pytest.mark.parametrize("seed", range(4))
def test_severe_exposure_leaves_a_bone_window_readable(seed):
    (picture,), clean = drawn(stack_of(HU), "exposure", seed=seed, window=BONE), 77
    assert clean / 2.2 < picture[TISSUE].mean() < clean * 2.2
    assert abs(picture[TISSUE].mean() - clean) > 30
    assert not picture[AIR].any()


@pytest.mark.parametrize("seed", range(4))
def test_severe_exposure_leaves_a_lesion_in_a_soft_tissue_window(seed):
    lesion = np.hypot(X, Y + 10) < 5
    (picture,) = drawn(stack_of(HU + 50 * lesion), "exposure", seed=seed, window=SOFT)
    assert picture[lesion].mean() - picture[TISSUE & ~lesion].mean() > 12


@pytest.mark.parametrize("type", BEFORE_THE_WINDOW)
def test_severe_is_worse_and_any_shape_or_blank_works(type):
    for stack in (stack_of(HU), stack_of(HU + 1000, modality=Modality.MRI, window=Window(900, 1800))):
        clean = stack.picture(View(""))
        moderate, severe = (psnr(clean, drawn(stack, type, level)[0]) for level in (1, 2))
        assert severe < moderate
    for frame in (np.full((1, 1), -1000), np.full((2, 40), 3000), np.full((9, 9), -3024)):
        for modality in (Modality.CT, Modality.XRAY):
            assert drawn(stack_of(frame, modality=modality), type)[0].shape == frame.shape


def test_an_inverted_radiograph_is_degraded_as_its_positive():
    values, window = HU + 1000, Window.spanning(0, 2200)
    positive = stack_of(values, modality=Modality.XRAY, window=window)
    negative = stack_of(2200 - values, modality=Modality.XRAY, window=window, inverted=True)
    for type in ("xray_motion_blur", "exposure", "object_movement"):
        assert psnr(drawn(positive, type)[0], drawn(negative, type)[0]) > 50


def test_a_range_shares_its_artifact_but_not_its_noise():
    first, second = drawn(stack_of(HU, HU), "sparse_view", last_slice=1)
    assert np.array_equal(first, second)
    first, second = drawn(stack_of(HU, HU), "low_dose", last_slice=1)
    assert abs(np.corrcoef(first[TISSUE], second[TISSUE])[0, 1]) < 0.15
    elsewhere = np.where(SPINE[::-1], 1200, np.minimum(HU, 40))
    frames = drawn(stack_of(elsewhere, HU, elsewhere), "metal_streaks", last_slice=2, window=Window(3500, 1000))
    implants = [frame > 128 for frame in frames]
    assert all((implant & SPINE).any() and not (implant & SPINE[::-1]).any() for implant in implants)


def test_a_crop_is_cut_from_the_whole_scan():
    (whole,), (part,) = (drawn(stack_of(HU), "sparse_view", crop=crop) for crop in (None, Region(30, 40, 90, 80)))
    assert np.array_equal(part, whole[40:80, 30:90])


@pytest.mark.parametrize("aspect", [0.4, 2.5])
def test_oblong_pixels_give_the_shape_that_is_asked_for(aspect):
    stack, recipe = stack_of(HU, aspect=aspect), Recipe("low_dose", 1, 0, Modality.CT, {}, ON_SOURCE)
    assert drawn(stack, "low_dose")[0].shape == stack.picture(View("")).shape
    assert DegradedView(stack, View(""), Modality.CT, HU.shape).picture(0, recipe).shape == HU.shape


def test_a_reformat_states_its_limit():
    axial = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)
    header = Header(8, 8, Layout.VOLUME, 8, spacing=(1, 1), slice_spacing=1, orientation=axial)
    recipe, coronal = Recipe("low_dose", 1, 0, Modality.CT, {}, ON_SOURCE), View("", plane=Plane.CORONAL)
    assert "not in the acquired slices" in limit_of(header, coronal, Modality.CT, recipe)
    assert limit_of(header, coronal, Modality.MRI, replace(recipe, type="ghosting"))
    assert not limit_of(header, View(""), Modality.CT, recipe)
    assert not limit_of(header, coronal, Modality.CT, replace(recipe, type="gaussian_blur"))


def test_a_moved_ultrasound_states_that_its_calipers_stay():
    header, recipe = Header(8, 8), Recipe("object_rotation", 1, 0, Modality.ULTRASOUND, {}, ON_SOURCE)
    assert "calipers" in limit_of(header, View(""), Modality.ULTRASOUND, recipe)
    assert not limit_of(header, View(""), Modality.ULTRASOUND, replace(recipe, type="speckle"))


@pytest.mark.parametrize("type", ["low_dose", "sparse_view", "object_movement", "exposure", "gaussian_noise"])
def test_an_old_recipe_is_still_drawn_from_the_picture(type):
    stack = stack_of(HU)
    assert np.array_equal(drawn(stack, type, version=ON_PICTURE)[0], degrade(stack.picture(View("")), type, 2, 0, "ct"))
