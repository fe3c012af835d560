"""A view under a recipe, drawn from the most that its image offers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial, reduce

import numpy as np
from PIL import Image

from medqa_studio.degradations import Basis, DegradationType, find_type
from medqa_studio.degradations.applying import degrade_picture, degrade_values, inputs_for, pose_of
from medqa_studio.degradations.pixels import Floats, Mask, fitted, resized, smoothed, strips
from medqa_studio.degradations.registry import MODELS
from medqa_studio.degradations.sector import Sector, find_sector
from medqa_studio.degradations.settings import Inputs, Scale
from medqa_studio.degradations.tomography import WATER
from medqa_studio.domain.images import Header, Modality, Tone
from medqa_studio.domain.variants import ON_PICTURE, Recipe
from medqa_studio.domain.views import Mark, View
from medqa_studio.imaging import display
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.marks import draw_marks
from medqa_studio.imaging.stack import Stack

_WIDEST_CT_SPAN = 400  # HU: a wider window is for bone or lung, and no measure of noise
_NOISY_AIR = -100  # as a signal: noise takes air below no attenuation
_PADDING = -1500  # HU: what is lower lies outside the scanner's field


class DegradedView:
    """Keeps what the view's slices share, so that a range has one artifact.

    With `shape`, the whole picture is first brought to that height and width, for a quick look or the stored grid."""

    def __init__(self, stack: Stack, view: View, modality: Modality, shape: tuple[int, int] | None = None) -> None:
        self._stack, self._view, self._modality = stack, view, modality
        self._grid, self._basis = stack.grid(view.plane), Basis.of(stack.header, modality)
        self._shape = shape or self._grid.square_size[::-1]
        (width, height), shown = self._grid.square_size, self._grid.region(view)
        self._zoom = self._shape[1] / width
        self._crop = (
            _span(shown.top, shown.bottom, self._shape[0] / height),
            _span(shown.left, shown.right, self._zoom),
        )
        self._whole, self._values = lru_cache(1)(self._picture_of), lru_cache(1)(self._values_of)

    @classmethod
    def reduced(cls, stack: Stack, view: View, modality: Modality, side: int) -> "DegradedView":
        """Returns one whose pictures are about `side` pixels long at most. Parameters scale, so they look alike."""
        grid = stack.grid(view.plane)
        shown, whole = grid.region(view), grid.square_size[::-1]
        longest = max(shown.right - shown.left, shown.bottom - shown.top)
        return cls(stack, view, modality, fitted(whole, side * max(whole) // longest))

    def pictures(self, recipe: Recipe) -> list[Picture]:
        """Returns the finished picture of each slice. Marks and the scale bar come last, so they stay sharp."""
        return [self.picture(number, recipe) for number in self._view.slices]

    def picture(self, number: int, recipe: Recipe) -> Picture:
        return self._stack.picture(self._view.still(number), partial(self._marked, number, recipe))

    def unmarked(self, number: int, recipe: Recipe) -> tuple[Picture, Sequence[Mark]]:
        """Returns a slice under the recipe, and where its marks then lie."""
        still = self._view.still(number)
        kind, own = _acting(recipe, self._basis)

        def inputs() -> Inputs:
            made = inputs_for(kind, recipe.level, recipe.seed, self._modality, own)
            return replace(made, frame=number) if self._view.slices[1:] else made

        is_whole = MODELS[kind.id].scans and pose_of(kind, self._shape, inputs()) is None
        everything = slice(None), slice(None)
        before, after = (everything, self._crop) if is_whole else (self._crop, everything)
        if kind.basis in (Basis.VALUES, Basis.HOUNSFIELD):
            signal, is_measured, tone = self._values(number)
            middle = self._middle if len(self._view.slices) > 1 else None
            settings = replace(inputs(), scale=self._scale(tone), middle=middle)
            picture = self._windowed(degrade_values(signal[before], kind, settings)[after], tone)
            if not is_measured.all():
                picture = np.where(is_measured[self._crop], picture, self._whole(still)[self._crop])
        else:
            has_sector = kind.basis is Basis.SECTOR or kind.modalities == {Modality.ULTRASOUND}
            settings = replace(inputs(), sector=self._sector.part(*before) if has_sector else None)
            picture = np.ascontiguousarray(degrade_picture(self._whole(still)[before], kind, settings)[after])
        pose, marks = pose_of(kind, picture.shape, inputs()), self._view.marks
        return picture, pose.move_marks(marks, picture.shape[1::-1]) if pose else marks

    def _marked(self, number: int, recipe: Recipe, *_: object) -> Picture:
        return draw_marks(*self.unmarked(number, recipe))

    def _picture_of(self, still: View) -> Picture:
        picture = self._stack.on_stored_grid(still)
        if picture.shape[:2] == self._shape:
            return picture
        gap = 1.0 if self._zoom < 1 else None  # a quick look may be reduced the quick way
        image = Image.fromarray(picture).resize(self._shape[::-1], Image.Resampling.BICUBIC, reducing_gap=gap)
        return np.asarray(image)

    def _values_of(self, number: int) -> tuple[Floats, Mask, Tone]:
        """Returns a slice's signal, and which pixels have one: padding and overlays do not, and stay as they are."""
        (pixels, tone), (zero, way) = self._stack.stored(self._view.still(number)), self._zero
        step = max(1, min(pixels.shape) // (2 * max(self._shape)))  # a quick look needs no more
        values = display.to_values(pixels[::step, ::step], tone).astype(np.float32)
        is_measured = values > _PADDING if self._basis is Basis.HOUNSFIELD else np.isfinite(values)
        least = _NOISY_AIR if self._basis is Basis.HOUNSFIELD else 0
        signal = np.where(is_measured, (values - zero) * way, 0).clip(least)
        if tone.white is not None:
            # An overlay's strokes would otherwise be holes, and cast streaks.
            around = smoothed(signal, 2, 2) / smoothed(is_measured.astype(np.float32), 2, 2).clip(0.05)
            signal = np.where(pixels[::step, ::step] == tone.white, around, signal)
        if signal.shape != self._shape:
            signal = resized(signal, self._shape).clip(least)
            is_measured = np.asarray(Image.fromarray(is_measured).resize(self._shape[::-1]))
        return signal, is_measured, tone

    @cached_property
    def _middle(self) -> Floats:
        slices = self._view.slices
        return self._values_of(slices[len(slices) // 2])[0]

    @cached_property
    def _sector(self) -> Sector:
        # In the file's own window, as a narrow one would hide the scan's dark parts.
        stills = (replace(still, window=None) for still in self._view.stills)
        return find_sector(reduce(np.maximum, map(self._whole, stills)))

    @cached_property
    def _zero(self) -> tuple[float, int]:
        """The value that stands for no signal, and the way in which values brighten from it."""
        header = self._stack.header
        low, high = header.value_range
        if self._basis is Basis.HOUNSFIELD:
            return -WATER, 1
        if header.inverted:
            return high, -1
        return min(low, 0) if self._modality is Modality.MRI else low, 1

    def _scale(self, tone: Tone) -> Scale:
        header, (zero, way) = self._stack.header, self._zero
        own = display.own_window(tone, header)
        window, (low, high) = self._view.window or own, header.value_range
        span = min(own.width, _WIDEST_CT_SPAN if self._basis is Basis.HOUNSFIELD else high - low)
        pixel_mm = self._grid.pixel_mm
        centre, reach = (window.centre - zero) * way, window.width / 2
        return Scale(span or 1, max(centre - reach, 0), pixel_mm and pixel_mm / self._zoom, centre + reach)

    def _windowed(self, signal: Floats, tone: Tone) -> Picture:
        (zero, way), own = self._zero, Tone(window=tone.window, voi_lut=tone.voi_lut)
        bands = (signal[rows] * way + zero for rows in strips(*signal.shape))
        return np.vstack([display.to_picture(band, own, self._stack.header, self._view.window) for band in bands])


def moved_marks(
    marks: Sequence[Mark], shape: tuple[int, int], header: Header, modality: Modality, recipe: Recipe
) -> Sequence[Mark]:
    """Returns where a recipe takes the marks of a picture of this height and width, without drawing it."""
    kind, own = _acting(recipe, Basis.of(header, modality))
    pose = pose_of(kind, shape, inputs_for(kind, recipe.level, recipe.seed, modality, own))
    return pose.move_marks(marks, shape[::-1]) if pose else marks


def _acting(recipe: Recipe, offered: Basis) -> tuple[DegradationType, dict[str, float]]:
    """Returns the type as it acts on an image, and its parameters there. A recipe holds those for all its images."""
    kind = find_type(recipe.type).on(Basis.PICTURE if recipe.version == ON_PICTURE else offered)
    return kind, {each.name: recipe.parameters[each.name] for each in kind.parameters if each.name in recipe.parameters}


def _span(start: int, stop: int, zoom: float) -> slice:
    return slice(int(start * zoom), math.ceil(stop * zoom))
