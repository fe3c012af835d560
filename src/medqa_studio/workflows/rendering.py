"""One picture of a file, with no project, by the window's own pipeline."""

from pathlib import Path

from medqa_studio.degradations import find_type
from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.images import Window
from medqa_studio.domain.variants import ON_SOURCE, Recipe
from medqa_studio.domain.views import View
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.readers import read_image
from medqa_studio.imaging.stack import Stack
from medqa_studio.workflows.degraded_views import DegradedView
from medqa_studio.workflows.given_paths import check_exist


def render(
    path: Path,
    slice_number: int | None = None,
    volume: int = 0,
    window: Window | None = None,
    degradation: tuple[str, int, int] | None = None,
) -> Picture:
    """Draws a file on its stored grid. `degradation` is a type, a level and a seed."""
    check_exist([path])
    image = read_image(path)
    header = image.header
    chosen = header.slices // 2 if slice_number is None else slice_number
    for noun, number, count in (("slice", chosen, header.slices), ("volume", volume, header.volumes)):
        if not 0 <= number < count:
            raise InputError(path, f"it has no {noun} {number}; they run from 0 to {count - 1}")
    stack, view = Stack.of(image), View(image.id, chosen, volume, window=None if header.colour else window)
    if degradation is None:
        return stack.on_stored_grid(view)
    type_id, level, seed = degradation
    try:
        recipe = Recipe(find_type(type_id).id, level, seed, header.modality, {}, ON_SOURCE)
        return DegradedView(stack, view, header.modality, (header.rows, header.columns)).picture(chosen, recipe)
    except ValueError as error:
        raise StudioError(str(error)) from error
