"""The tiles of a review: one type of one item, with the ways through its pictures and frames."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate

from PySide6.QtWidgets import QWidget

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.variants import Variant
from medqa_studio.gui.actions import bind, key_of
from medqa_studio.gui.degrade.lane import Lane
from medqa_studio.gui.degrade.renderings import Rendering, Renderings, Subject, levels_of
from medqa_studio.gui.degrade.tiles import Labels, Tiles
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.panes import AT_ONCE
from medqa_studio.gui.widgets.buttons import action_button
from medqa_studio.imaging.geometry import grid_of, side_letters
from medqa_studio.workflows.degrading import Encoded
from medqa_studio.workflows.pictures import limit_of, modalities_of

_TYPES_AHEAD = 2
Types = Sequence[Sequence[Variant]]  # each by level


class Stage(Tiles):
    def __init__(self, session: Session, footers: Sequence[QWidget]) -> None:
        super().__init__(session, footers)
        self._workflows = session.workflows
        self._renderings = Renderings(session.workflows)
        self._work, self._ahead = session.background(), Lane(session)
        self._variants: Sequence[Variant] = ()
        self._ready: dict[int, Rendering] = {}
        self._labels_by_view: list[Labels] = []
        self._upcoming: Callable[[], Types] = list
        self._pages: list[range] = []  # all the item's pictures, four at a time; then each alone
        self._page, self._frames, self._unseen = 0, list[int](), set[int]()
        self._turning = bind(self, "picture.other", self.turn_page)
        self.page_button = action_button(self._turning)
        bind(self, "picture.reset", self.fit)
        for name, count in (("before", -1), ("after", 1)):
            bind(self, f"picture.slice-{name}", partial(self._step, count))
        for panes in self.panes:
            for canvas in panes:
                canvas.stepped.connect(self._step)

    @property
    def has_unseen(self) -> bool:
        """Whether some of the item's pictures have not been on screen under this type."""
        return bool(self._unseen)

    @property
    def is_working(self) -> bool:
        return super().is_working or self._work.is_busy or self._ahead.is_busy

    def encoded(self) -> list[list[Encoded]]:
        """Returns the pictures on screen by level, for a judgement."""
        return [self._ready[variant.recipe.level].encoded for variant in self._variants]

    def forget(self) -> None:
        # The project may have changed under them.
        self._ahead.drop()
        self._renderings.keep_only(())

    def show_type(self, variants: Sequence[Variant], upcoming: Callable[[], Types]) -> None:
        """`upcoming` gives the types that will be wanted next. It is called in the background."""
        views = variants[0].views
        if not self._variants or views != self._variants[0].views:
            together = [range(first, min(first + AT_ONCE, len(views))) for first in range(0, len(views), AT_ONCE)]
            self._pages = together + [range(n, n + 1) for n in range(len(views)) if range(n, n + 1) not in together]
            self._frames = [len(view.slices) // 2 for view in views]
            self.fit()
        self._work.drop()
        self._ahead.drop()
        self._variants, self._upcoming, self._ready = variants, upcoming, {}
        self._page, self._unseen = 0, set(range(len(views)))
        images = self._workflows.library.images([view.image for view in views])
        headers, recipe = [images[view.image].header for view in views], variants[0].recipe
        modalities = modalities_of(headers, recipe.modality)
        self._labels_by_view = [
            Labels(limit=limit_of(header, view, modality, recipe), letters=side_letters(grid_of(header, view.plane)))
            for header, view, modality in zip(headers, views, modalities, strict=True)
        ]
        for level, subject in enumerate(levels_of(variants)):
            rendering = self._renderings.of(subject, self.side)
            if rendering.value:
                self._ready[level] = rendering.value
            else:
                self._work.ask(rendering, partial(self._arrived, level))
        self._show_page(clear=True)
        self._look_ahead()

    def turn_page(self) -> None:
        if len(self._pages) > 1:
            self._page = (self._page + 1) % len(self._pages)
            self.fit()
            self._show_page(clear=True)

    def _step(self, count: int) -> None:
        views = self._variants[0].views if self._variants else ()
        frames = [min(max(at + count, 0), len(view.slices) - 1) for at, view in zip(self._frames, views, strict=True)]
        if frames != self._frames:
            self._frames = frames
            self._show_page(clear=False)

    def _arrived(self, level: int, rendering: Rendering) -> None:
        self._ready[level] = rendering
        self._show_ready()
        self._look_ahead()

    def _show_page(self, clear: bool) -> None:
        following = self._pages[(self._page + 1) % len(self._pages)]
        self._turning.setText(f"Enlarge picture {following[0] + 1}" if len(following) == 1 else "Show several")
        self.page_button.setVisible(len(self._pages) > 1)
        self.begin([self._labels_of(position) for position in self._pages[self._page]], clear)
        self._show_ready()

    def _labels_of(self, position: int) -> Labels:
        views = self._variants[0].views
        view, keys = views[position], f"{key_of('picture.slice-before')} {key_of('picture.slice-after')}"
        frame = f"Frame {self._frames[position] + 1} of {len(view.slices)}  {keys}" if view.slices[1:] else ""
        caption = view.caption or (f"Picture {position + 1}" if views[1:] else "")
        return self._labels_by_view[position]._replace(caption=caption, where=frame)

    def _show_ready(self) -> None:
        page, firsts = self._pages[self._page], [0, *accumulate(len(v.slices) for v in self._variants[0].views)]
        stills = [firsts[position] + self._frames[position] for position in page]
        self.show_levels({level: [ready.tiles[n] for n in stills] for level, ready in self._ready.items()})
        if self.is_complete:
            self._unseen -= set(page)

    def _look_ahead(self) -> None:
        if self.is_complete:
            self._ahead.add([(partial(_quietly, self._upcoming), self._render_ahead)])

    def _render_ahead(self, types: Types | None) -> None:
        subjects: list[Subject] = [each for variants in (types or ())[:_TYPES_AHEAD] for each in levels_of(variants)]
        self._renderings.keep_only([*levels_of(self._variants), *subjects])
        self._ahead.add((partial(_quietly, self._renderings.of(each, self.side)), id) for each in subjects)


def _quietly(work: Callable[[], object]) -> object:
    # A picture that cannot be made is reported when its turn comes.
    with suppress(StudioError):
        return work()
    return None
