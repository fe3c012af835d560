"""Pictures on their way to the screen."""

from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np
from PySide6.QtGui import QImage, QPainter, QPixmap

from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.images import UNCHANGED_8_BIT, Header, Image, Layout, Modality, Tone
from medqa_studio.domain.variants import Variant
from medqa_studio.domain.views import View
from medqa_studio.imaging.codec import Picture, Pixels
from medqa_studio.imaging.geometry import grid_of
from medqa_studio.imaging.packing import pack_frame, pack_image
from medqa_studio.imaging.stack import Stack
from medqa_studio.workflows.all_workflows import Workflows

_STACKS_KEPT = 4
_THUMBNAILS_KEPT = 400
_BAND = 256


@frozen
class Shown:
    """A view, with what is needed to show it and its neighbours."""

    image: Image
    stack: Stack
    view: View

    @staticmethod
    def finished(pictures: Sequence[Picture], modality: Modality, caption: str, like: Header) -> "Shown":
        """Wraps the finished pictures of one view. They have no side letters, as they may have been turned."""
        (rows, columns, *colours), last = pictures[0].shape, len(pictures) - 1
        header = replace(like, rows=rows, columns=columns, slices=len(pictures), colour=bool(colours))
        packed = pack_image("", header, [pack_frame(picture, Tone(window=UNCHANGED_8_BIT)) for picture in pictures])
        view = View(packed.id, last_slice=last or None, caption=caption)
        return Shown(Image(packed.id, "", packed.header, modality), Stack.of(packed), view)


def to_qimage(picture: Picture) -> QImage:
    # It owns its pixels: a QImage made from an array only borrows them.
    pixels = np.ascontiguousarray(picture)
    kind = QImage.Format.Format_RGB888 if pixels.ndim == 3 else QImage.Format.Format_Grayscale8
    height, width = pixels.shape[:2]
    image = QImage(width, height, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        # In bands, because no other thread runs while Qt converts.
        for top in range(0, height, _BAND):
            band = pixels[top : top + _BAND]
            painter.drawImage(0, top, QImage(band.data, width, len(band), pixels.strides[0], kind))
    return image


class Pictures:
    """Keeps the last few images open, and decodes the next one ahead."""

    def __init__(self, workflows: Workflows, pool: ThreadPoolExecutor) -> None:
        self._workflows = workflows
        self._library = workflows.library
        self._pool = pool
        self._ahead: Future[Pixels] | None = None
        self._stacks = OrderedDict[tuple[str, str], Stack]()
        self._thumbnails = OrderedDict[str, QPixmap]()

    def shown(self, view: View) -> Shown:
        """Returns a view for the screen. In a blind study, that its reader saw it is recorded first."""
        self._workflows.blinding.note_shown([view.image])
        return self._open(view)

    def _open(self, view: View) -> Shown:
        image = self._library.image(view.image)
        key = image.id, image.masks
        if key not in self._stacks:
            self._stacks[key] = self._library.stack(image.id)
        self._stacks.move_to_end(key)
        while len(self._stacks) > _STACKS_KEPT:
            self._stacks.popitem(last=False)
        return Shown(image, self._stacks[key], view)

    def prefetch(self, view: View) -> None:
        # One at a time: while the workers are busy, each that waited would keep its picture in memory.
        if view.plane is None and (self._ahead is None or self._ahead.done()):
            stack = self._open(view).stack
            self._ahead = self._pool.submit(stack.frame, view.volume * stack.header.slices + view.slice)

    def of_variant(self, variant: Variant) -> list[Picture]:
        """Returns a picture for each still: what a reader judged, or else one from the recipe. Any thread may ask."""
        from medqa_studio.workflows.pictures import draw_variant

        judged = self._workflows.degrading.judged_pictures(variant.id)
        return judged or draw_variant(self._library.stack, variant.views, variant.recipe)

    def shown_variant(self, variant: Variant) -> list[Shown]:
        """Returns a variant's pictures by view, with the captions and spacing of the clear ones. Any thread may ask."""
        pictures, shown = iter(self.of_variant(variant)), []
        for view in variant.views:
            image, frames = self._library.image(view.image), list(islice(pictures, len(view.slices)))
            if len({frame.shape for frame in frames}) > 1:  # imported ones need not be alike
                shown += [Shown.finished([frame], image.modality, view.caption, Header(0, 0)) for frame in frames]
                continue
            grid = grid_of(image.header, view.plane)
            part = grid.region(view)
            # An imported variant of another size has a spacing that nobody knows.
            side = grid.pixel_mm if frames[0].shape[:2] == (part.bottom - part.top, part.right - part.left) else None
            spacing, at_detector = (side, side) if side else None, image.header.spacing_at_detector
            like = Header(0, 0, Layout.STACK, spacing=spacing, spacing_at_detector=at_detector)
            shown.append(Shown.finished(frames, image.modality, view.caption, like))
        return shown

    def thumbnail(self, image_id: str) -> QPixmap:
        picture = self._thumbnails.pop(image_id, None)
        if picture is None:
            picture = QPixmap.fromImage(QImage.fromData(self._library.thumbnail(image_id)))
        self._thumbnails[image_id] = picture
        if len(self._thumbnails) > _THUMBNAILS_KEPT:
            self._thumbnails.popitem(last=False)
        return picture

    def forget(self) -> None:
        # After pixels have changed.
        self._stacks.clear()
        self._thumbnails.clear()
