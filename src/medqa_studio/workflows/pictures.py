"""The pictures of variants: the same for every screen, for exports and for a restored project."""

from collections.abc import Callable, Sequence

from medqa_studio.degradations import Category, find_type
from medqa_studio.domain.images import Header, Modality
from medqa_studio.domain.variants import IMPORTED, ON_PICTURE, ON_SOURCE, Recipe
from medqa_studio.domain.views import View
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.geometry import grid_of, side_letters
from medqa_studio.imaging.stack import Stack


def draw_variant(stack_of: Callable[[str], Stack], views: Sequence[View], recipe: Recipe) -> list[Picture]:
    """Returns a picture for each still of the views, in the order in which a model gets them."""
    # Imported here, so that the window opens without the types.
    from medqa_studio.workflows.degraded_views import DegradedView

    stacks = [stack_of(view.image) for view in views]
    modalities = modalities_of([stack.header for stack in stacks], recipe.modality)
    if recipe.version == ON_PICTURE:
        modalities = [recipe.modality] * len(views)
    degraded_views = map(DegradedView, stacks, views, modalities)
    return [picture for view in degraded_views for picture in view.pictures(recipe)]


def modalities_of(headers: Sequence[Header], first: Modality) -> list[Modality]:
    """Returns the modality of each of an item's images: the item's, unless its file names another than the first's."""
    alike = Modality.UNKNOWN, *(header.modality for header in headers[:1])
    return [first if header.modality in alike else header.modality for header in headers]


def limit_of(header: Header, view: View, modality: Modality, recipe: Recipe) -> str:
    """Returns how the artifact departs from a scanner's on this view; empty if it does not."""
    if recipe.version == IMPORTED:
        return ""
    kind, grid = find_type(recipe.type), grid_of(header, view.plane)
    if modality is not Modality.UNKNOWN and not kind.suits(modality):
        return f"This type does not suit {modality.label}"
    if modality is Modality.ULTRASOUND and kind.category is Category.MOTION and recipe.version == ON_SOURCE:
        return "The scan moves; its calipers\nand boxes stay where they were"
    moves_in_scan = kind.id == "object_movement" and modality in (Modality.CT, Modality.MRI)
    scanners = {modality} if moves_in_scan else kind.modalities
    # A CT is acquired in axial slices, whichever plane its file holds.
    is_upright = any(letters[:1] in ("H", "F") for letters in side_letters(grid) or ())
    is_reformat = is_upright if Modality.CT in scanners else Modality.MRI in scanners and grid.axes[0] != 0
    return "Simulated in this plane,\nnot in the acquired slices" if is_reformat else ""
