"""Explore's tiles: a preview at the screen's size first, and then the picture itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self

from medqa_studio.domain.images import Modality
from medqa_studio.domain.variants import Recipe
from medqa_studio.domain.views import View
from medqa_studio.gui.degrade.lane import Lane
from medqa_studio.gui.degrade.renderings import Once
from medqa_studio.gui.degrade.tile import Tile
from medqa_studio.gui.degrade.tiles import Labels, Tiles
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.panes import describe_slice
from medqa_studio.gui.viewer.state import ViewState
from medqa_studio.imaging.codec import Picture
from medqa_studio.imaging.geometry import side_letters
from medqa_studio.imaging.marks import draw_marks
from medqa_studio.imaging.stack import Stack
from medqa_studio.workflows.pictures import limit_of

if TYPE_CHECKING:
    from medqa_studio.workflows.degraded_views import DegradedView

_LARGEST_PREVIEW = 400
_LARGEST_CT_PREVIEW = 320  # its types go through a sinogram, which costs several times as much


class Source:
    """One slice on screen. It keeps what every type and level starts from; any thread may draw from it."""

    def __init__(self, stack: Stack, view: View, number: int, modality: Modality) -> None:
        self.key = stack, view, number, modality
        self._stack, self._view, self._number, self._modality = self.key
        self._by_side: dict[int, Once[DegradedView]] = {}
        region = stack.grid(view.plane).region(view)
        self.longest = max(region.right - region.left, region.bottom - region.top)

    @classmethod
    def on_screen(cls, state: ViewState, position: int, modality: Modality) -> Self:
        own, screen = state.pictures[position], state.screens[position]
        # A slice of a range has that range's artifact.
        is_given = (screen.plane, screen.volume) == (
            own.view.plane,
            own.view.volume,
        ) and screen.slice in own.view.slices
        return cls(own.stack, replace(own.view, window=screen.window) if is_given else screen, screen.slice, modality)

    def original(self) -> Picture:
        return self._stack.picture(self._view.still(self._number))

    def degraded(self, recipe: Recipe) -> Picture:
        return self._at(self.longest).picture(self._number, recipe)

    def limit(self, recipe: Recipe) -> str:
        return limit_of(self._stack.header, self._view, self._modality, recipe)

    def quick(self, side: int) -> Callable[[Recipe], Picture]:
        """Returns what draws a recipe at no more than this size."""
        if side >= self.longest:
            return self.degraded
        return lambda recipe: draw_marks(*self._at(side).unmarked(self._number, recipe))

    def _at(self, side: int) -> "DegradedView":
        from medqa_studio.workflows.degraded_views import DegradedView

        make = partial(DegradedView.reduced, self._stack, self._view, self._modality, side)
        return self._by_side.setdefault(side, Once(make))()


class LiveTiles(Tiles):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._work, self._finishing = session.background(), Lane(session)
        self._sources: list[Source] = []
        self._recipes: Mapping[int, Recipe] = {}
        self._finished: dict[int, Sequence[Tile]] = {}
        self._previewed: set[int] = set()
        self._hand_rests = after_a_pause(self, 60, self._finish)

    def forget(self) -> None:
        self._work.drop()
        self._finishing.drop()
        self._sources, self._finished, self._previewed = [], {}, set()
        self.begin([Labels()], clear=True)

    def severe(self, place: int) -> Picture | None:
        """Returns L2 of a pane at its full size, whatever is on screen meanwhile."""
        return self._sources[place].degraded(self._recipes[2]) if self._sources else None

    def draw(
        self, state: ViewState, modalities: Sequence[Modality], recipes: Mapping[int, Recipe], clear: bool
    ) -> None:
        self._work.drop()
        self._finishing.drop()
        sources = [Source.on_screen(state, position, modalities[position]) for position in state.page]
        if [source.key for source in sources] != [source.key for source in self._sources]:
            self._sources, self._finished = sources, {}
        # A slider changes one level only.
        self._finished = {n: tiles for n, tiles in self._finished.items() if recipes.get(n) == self._recipes.get(n)}
        self._recipes, self._previewed = recipes, set()
        self.begin([_labels(state, position, modalities[position], recipes[1]) for position in state.page], clear)
        self.show_levels(self._finished)
        largest = _LARGEST_CT_PREVIEW if Modality.CT in modalities else _LARGEST_PREVIEW
        side = min(self.side, largest) // (2 if len(sources) > 1 else 1)
        is_preview = any(source.longest > side for source in self._sources)
        if 0 not in self._finished:
            originals = [source.original for source in self._sources]
            self._work.ask(partial(_tiles, originals, self.side), partial(self._arrived, 0, False))
        for level in recipes.keys() - self._finished.keys():
            quick = [partial(source.quick(side), recipes[level]) for source in self._sources]
            self._work.ask(partial(_tiles, quick, self.side), partial(self._arrived, level, is_preview))

    def _arrived(self, level: int, is_preview: bool, tiles: Sequence[Tile]) -> None:
        if is_preview:
            self._previewed.add(level)
        else:
            self._finished[level] = tiles
        self.show_levels({level: tiles}, is_preview)
        if self.is_painted:
            self._hand_rests.start()

    def _finish(self) -> None:
        if self.is_painted:
            for level in sorted(self._previewed, reverse=True):
                whole = [partial(source.degraded, self._recipes[level]) for source in self._sources]
                self._finishing.add([(partial(_tiles, whole, self.side), partial(self._arrived, level, False))])
            self._previewed = set()


def _tiles(pictures: Sequence[Callable[[], Picture]], side: int) -> list[Tile]:
    return [Tile.of(picture(), side) for picture in pictures]


def _labels(state: ViewState, position: int, modality: Modality, recipe: Recipe) -> Labels:
    own, screen = state.pictures[position], state.screens[position]
    caption = own.view.caption or (f"Picture {position + 1}" if state.pictures[1:] else "")
    letters = side_letters(own.stack.grid(screen.plane))
    return Labels(caption, describe_slice(own, screen), limit_of(own.image.header, screen, modality, recipe), letters)
