"""An image's frames, and the picture that each view of them gives."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.images import Header, Tone, Window
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.views import Mark, Plane, View
from medqa_studio.imaging import codec, display
from medqa_studio.imaging.codec import Picture, Pixels
from medqa_studio.imaging.geometry import Grid, grid_of
from medqa_studio.imaging.marks import draw_marks, draw_scale_bar
from medqa_studio.imaging.packing import PackedImage

# Takes an unmarked picture and its marks, and returns it with them drawn: a degradation is one.
Finish: TypeAlias = Callable[[Picture, Sequence[Mark]], Picture]


class Part(NamedTuple):
    """The lines of a frame that are held; its other pixels are zero."""

    rows: frozenset[int]
    columns: frozenset[int]


NOTHING = Part(frozenset(), frozenset())


class NotHeld(StudioError):
    def __init__(self) -> None:
        super().__init__(
            "This picture is not in this file: a packet has only a few slices, and a backup no pixels."
            " If the project was restored, restore it again with its image files."
        )


class Stack:
    """Frames are decoded as they are asked for; a whole volume only to cut another plane from it.

    Any thread may ask. One that wants what another is decoding waits for it.
    """

    def __init__(
        self,
        header: Header,
        tones: Sequence[Tone],
        fetch: Callable[[int], tuple[str, bytes]],
        parts: Mapping[int, Part] | None = None,
    ) -> None:
        # `parts` has the frames that are not whole, by number.
        self._parts = parts or {}
        self.header = header
        self._tones = tones
        self._fetch = fetch
        self._grids: dict[Plane | None, Grid] = {}
        self._last_frame: tuple[int, Pixels] | None = None
        self._last_cut: tuple[tuple[Plane, int, int], tuple[Pixels, Tone]] | None = None
        self._volume: tuple[int, Pixels] | None = None
        self._decoding, self._loading = threading.Lock(), threading.Lock()

    @classmethod
    def of(cls, image: PackedImage) -> Self:
        frames = image.frames
        return cls(image.header, [frame.tone for frame in frames], lambda n: (frames[n].encoding, frames[n].data))

    def grid(self, plane: Plane | None) -> Grid:
        if plane not in self._grids:
            self._grids[plane] = grid_of(self.header, plane)
        return self._grids[plane]

    def available(self, plane: Plane | None, volume: int) -> Sequence[int]:
        """Returns the slices that can be shown, in rising order: all of them, except in a packet."""
        grid, count = self.grid(plane), self.header.slices
        if not self._parts:
            return range(grid.slices)
        parts = [self._parts.get(volume * count + index) for index in range(count)]
        held = set(range(grid.slices))
        for index, part in enumerate(parts):
            if part is not None:
                if grid.axes[0] == 0:
                    held.remove(index)
                else:
                    held &= part[grid.axes[0] - 1]
        return sorted(held if grid.signs[0] > 0 else (grid.slices - 1 - index for index in held))

    def on_stored_grid(self, view: View) -> Picture:
        return display.to_picture(*self.stored(view), self.header, view.window)

    def unmarked(self, view: View) -> Picture:
        """Returns the windowed and cropped picture with square pixels, which is what a degradation starts from."""
        picture = self.on_stored_grid(view)
        size = self.grid(view.plane).square_size
        if size != (picture.shape[1], picture.shape[0]):
            from PIL import Image

            picture = np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BICUBIC))
        if crop := view.crop:
            picture = np.ascontiguousarray(picture[crop.top : crop.bottom, crop.left : crop.right])
        return picture

    def picture(self, view: View, finish: Finish = draw_marks) -> Picture:
        """Returns the picture of one slice; of a range, its first."""
        picture = finish(self.unmarked(view), view.marks)
        pixel_mm = self.grid(view.plane).pixel_mm if view.scale_bar else None
        return draw_scale_bar(picture, pixel_mm) if pixel_mm else picture

    def pictures(self, view: View, finish: Finish = draw_marks) -> list[Picture]:
        """Returns what a reader sees and a model gets: a picture for each of the view's stills."""
        return [self.picture(still, finish) for still in view.stills]

    def window(self, view: View) -> Window:
        if view.window is None and self.header.colour:
            return Window.spanning(0, 255)
        return view.window or display.own_window(self.stored(view)[1], self.header)

    def values_at(self, view: View, row: int, column: int) -> list[float]:
        """Returns one value, or red, green and blue."""
        pixels, tone = self.stored(view)
        return [float(value) for value in display.to_values(np.atleast_1d(pixels[row, column]), tone)]

    def frame(self, number: int) -> Pixels:
        if self._parts.get(number) == NOTHING:
            raise NotHeld
        with self._decoding:
            if self._last_frame is None or self._last_frame[0] != number:
                header = self.header
                shape = (header.rows, header.columns, 3) if header.colour else (header.rows, header.columns)
                self._last_frame = number, codec.decode(*self._fetch(number), shape)
            return self._last_frame[1]

    def has_volume(self, volume: int) -> bool:
        return self._volume is not None and self._volume[0] == volume

    def load_volume(self, volume: int, progress: Progress = silent) -> Pixels:
        with self._loading:
            loaded = self._volume
            if loaded is None or loaded[0] != volume:
                loaded = self._volume = None  # so that two volumes are never in memory
                loaded = self._volume = volume, self._decode_volume(volume, progress)
            return loaded[1]

    def _decode_volume(self, volume: int, progress: Progress) -> Pixels:
        count = self.header.slices
        held = [index for index in range(count) if self._parts.get(volume * count + index) != NOTHING]
        first = self.frame(volume * count + next(iter(held), 0))
        voxels = np.zeros((count, *first.shape), first.dtype)
        for index in held:
            progress("Loading the volume", index, count)
            frame = self.frame(volume * count + index)
            voxels = voxels.astype(np.promote_types(voxels.dtype, frame.dtype), copy=False)
            voxels[index] = frame
        return voxels

    def stored(self, view: View) -> tuple[Pixels, Tone]:
        """Returns a slice's stored numbers, before any window or crop, and how they become values."""
        if view.plane is None:
            number = view.volume * self.header.slices + view.slice
            if number in self._parts:
                raise NotHeld
            return self.frame(number), self._tones[number]
        key = (view.plane, view.volume, view.slice)
        last = self._last_cut  # another thread may cut another slice meanwhile
        if last is None or last[0] != key:
            if self._parts and view.slice not in self.available(view.plane, view.volume):
                raise NotHeld
            last = self._last_cut = key, self._cut(*key)
        return last[1]

    def _cut(self, plane: Plane, volume: int, index: int) -> tuple[Pixels, Tone]:
        grid, count = self.grid(plane), self.header.slices
        tones = self._tones[volume * count : (volume + 1) * count]
        across = grid.axes.index(0)
        if across == 0:  # the stored plane, perhaps turned: one slice, with its own window
            tones = [tones[:: grid.signs[0]][index]]
        middle = tones[len(tones) // 2]
        slices, rows, columns = (slice(None, None, sign) for sign in grid.signs)
        voxels = np.moveaxis(self.load_volume(volume), grid.axes, (0, 1, 2))
        cut = np.ascontiguousarray(voxels[slices, rows, columns][index])
        if len({(tone.slope, tone.intercept, tone.modality_lut) for tone in tones}) == 1:
            return cut, middle
        # Each stored slice has its own rescale, and is one line of this plane.
        lines = zip(np.moveaxis(cut, across - 1, 0), tones[:: grid.signs[across]], strict=True)
        values = np.stack([display.to_values(line, tone) for line, tone in lines], axis=across - 1)
        return values, Tone(window=middle.window, voi_lut=middle.voi_lut)
