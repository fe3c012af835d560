"""Pictures as files: PNG for exports, and JPEG for thumbnails."""

import io

from medqa_studio.domain.views import View
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.stack import Stack

SIDE = 192


def thumbnail_of(stack: Stack, view: View | None = None) -> bytes:
    """Returns a view's picture, by default the middle slice, as a small JPEG."""
    from PIL import Image

    small = Image.fromarray(stack.picture(view or View("", slice=stack.header.slices // 2)))
    small.thumbnail((SIDE, SIDE), Image.Resampling.BILINEAR)
    jpeg = io.BytesIO()
    small.save(jpeg, "JPEG", quality=80)
    return jpeg.getvalue()


def to_png(picture: Picture) -> bytes:
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray(picture).save(png, "PNG", compress_level=3)
    return png.getvalue()
