"""Trying any type on any image, with or without a question."""

import random
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from medqa_studio.degradations import Basis, DegradationType, catalogue
from medqa_studio.domain.images import Modality
from medqa_studio.domain.variants import LEVELS, Recipe
from medqa_studio.domain.views import View
from medqa_studio.gui.actions import bind
from medqa_studio.gui.degrade.live import LiveTiles, Source
from medqa_studio.gui.degrade.sheet import ContactSheet
from medqa_studio.gui.degrade.sliders import LevelSliders
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.library.image_grid import pick_image
from medqa_studio.gui.session import Session
from medqa_studio.gui.viewer.controls import Controls
from medqa_studio.gui.viewer.viewer import save_picture
from medqa_studio.gui.widgets.buttons import action_button, button, icon_button
from medqa_studio.gui.widgets.inputs import Choice
from medqa_studio.gui.widgets.layout import boxed, column, row
from medqa_studio.gui.widgets.text import Line, Text
from medqa_studio.workflows.pictures import modalities_of

_ACTS_ON = {
    Basis.PICTURE: "",
    Basis.SECTOR: "It acts inside the scan only.",
    Basis.VALUES: "It acts before the window.",
    Basis.HOUNSFIELD: "It acts on HU, before the window.",
}


class Explorer(QWidget):
    """Its `bar` is placed by the workspace, in one row with the choice of mode."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._workflows = session, session.workflows
        self.image_id, self._item_id, self._seed = "", "", 0
        self._picked: DegradationType | None = None  # it comes back after an image that it does not suit
        self._loaded: DegradationType | None = None
        self.tiles, self.sliders, self.sheet = LiveTiles(session), LevelSliders(), ContactSheet(session)
        self.controls = Controls(session, *self.tiles.cameras)
        self.type_choice = Choice("Type", letters=18)
        self._modality = Choice("Modality of this image", ((each.label, each) for each in Modality), letters=9)
        self._description, self._label = Text(role="muted", wrap=True), Line(role="muted")
        self._pages = QStackedWidget()
        self._lay_out()
        self.type_choice.activated.connect(guarded(self._take_type))
        self._modality.activated.connect(guarded(self._set_modality))
        self.sliders.moved.connect(self._render)
        self.controls.changed.connect(self._render)
        self.sheet.type_chosen.connect(self.choose_type)
        for panes in self.tiles.panes:
            for place, canvas in enumerate(panes):
                canvas.touched.connect(partial(self._touch, place))
                canvas.window_dragged.connect(self.controls.drag_window)
                canvas.stepped.connect(self.controls.step)

    def _lay_out(self) -> None:
        own = partial(bind, self)
        ways = [icon_button(own(f"go.{way}", partial(self._step, n))) for way, n in (("previous", -1), ("next", 1))]
        own("degrade.next-type", partial(self._step_type, 1))
        own("degrade.previous-type", partial(self._step_type, -1))
        own("picture.save", self._save).setText("Save L2 as PNG…")
        self._sheet_action = own("degrade.sheet", self._render, checkable=True)
        self._difference: QAction = own(
            "degrade.difference", lambda: self.tiles.show_difference(self._difference.isChecked()), True
        )
        self._add = action_button(own("degrade.add", self._add_to_item), "accent")
        views = (
            action_button(self._sheet_action),
            action_button(self._difference),
            action_button(own("degrade.seed", self._reseed)),
        )
        self.bar = boxed(
            row(
                self.type_choice,
                *views,
                6,
                button("Image…", self._pick),
                *ways,
                self._modality,
                (self._label, 1),
                gap=5,
            )
        )
        keeping = button("Use these levels in this project", self._keep_levels), button("Defaults", self._load_defaults)
        lower = column(self.sliders, row((self._description, 1), *keeping, self._add), margins=(12, 10))
        self._pages.addWidget(
            boxed(column((self.tiles, 1), boxed(column(self.controls, lower, gap=0), "panel"), gap=1))
        )
        self._pages.addWidget(self.sheet)
        self.setLayout(row(self._pages))

    def show_image(self, image_id: str, item_id: str = "") -> None:
        # An item lends its own pictures, with their slices, windows and marks.
        library = self._workflows.library
        item = library.find_item(item_id) if item_id else None
        item = item if item and any(view.image == image_id for view in item.content.views) else None
        image = library.image(item.content.views[0].image if item else image_id)
        self.image_id, self._item_id = image.id, item.id if item else ""
        self._add.setVisible(bool(item))
        self._label.setText(item.content.question if item else image.label)
        self._modality.choose(image.modality)
        suited_first = sorted(catalogue(), key=lambda kind: not kind.suits(image.modality))
        before = self._picked
        self.type_choice.offer((_named(kind, image.modality), kind) for kind in suited_first)
        self.type_choice.choose(before if before and before.suits(image.modality) else suited_first[0])
        self._loaded = None
        self.tiles.forget()
        self.controls.open(
            list(map(self._session.pictures.shown, item.content.views if item else [View.default(image)]))
        )

    def reload(self) -> None:
        self.show_image(self.image_id, self._item_id)

    def choose_type(self, type_id: str) -> None:
        self.type_choice.choose(next(kind for kind in catalogue() if kind.id == type_id))
        self._sheet_action.setChecked(False)
        self._take_type()

    def _take_type(self) -> None:
        self._picked, self._loaded = self.type_choice.value, None
        self._render(clear=True)

    def _touch(self, place: int) -> None:
        if (state := self.controls.state) and place < len(state.page):
            self.controls.turn_to_picture(state.page[place])

    def _recipe(self, kind: DegradationType, level: int) -> Recipe:
        views = self.controls.state.views if self.controls.state else ()
        return self._workflows.degrading.recipe(kind.id, level, self._seed, self._modality.value, views)

    def _load_defaults(self) -> None:
        if kind := self._loaded:
            self.sliders.load(kind, {level: kind.defaults(level) for level in LEVELS})
            self._render()

    def _render(self, clear: bool = False) -> None:
        if (state := self.controls.state) is None:
            return
        page = int(self._sheet_action.isChecked())
        if page != self._pages.currentIndex():
            self._pages.setCurrentIndex(page)
            (self.sheet if page else self.tiles).setFocus()
        modalities = modalities_of([picture.image.header for picture in state.pictures], self._modality.value)
        modality = modalities[state.position]
        kind = self.type_choice.value.on(Basis.of(state.own.image.header, modality))
        recipes = {level: self._recipe(kind, level) for level in LEVELS}
        if kind != self._loaded:
            self._loaded = kind
            self._description.setText(f"{kind.description} {_ACTS_ON[kind.basis]}".strip())
            self.sliders.load(kind, {level: recipe.parameters for level, recipe in recipes.items()})
        if page:
            suitable = [self._recipe(each, 2) for each in catalogue() if each.suits(modality)]
            self.sheet.show_recipes(Source.on_screen(state, state.position, modality), suitable, kind.id)
            return
        for level, values in self.sliders.values.items():
            recipes[level] = replace(recipes[level], parameters={**recipes[level].parameters, **values})
        self.tiles.draw(state, modalities, recipes, clear)

    def _save(self) -> None:
        if state := self.controls.state:
            save_picture(
                self, self._session.run_job("Drawing", lambda _: self.tiles.severe(state.page.index(state.position)))
            )

    def _step(self, count: int) -> None:
        images = self._session.read(self._workflows.library.image_ids)
        self.show_image(images[(images.index(self.image_id) + count) % len(images)])

    def _step_type(self, count: int) -> None:
        self.type_choice.setCurrentIndex((self.type_choice.currentIndex() + count) % self.type_choice.count())
        self._take_type()

    def _pick(self) -> None:
        self.show_image(pick_image(self, self._session, "Choose an image"))

    def _reseed(self) -> None:
        self._seed = random.randrange(10_000)
        self._session.said.emit(f"Showing another random pattern (seed {self._seed}).")
        self._render()

    def _set_modality(self) -> None:
        self._workflows.library.set_modality([self.image_id], self._modality.value)
        self._session.did(f"This image is now {self._modality.value.label}. The Library sets many at once.")

    def _keep_levels(self) -> None:
        if kind := self._loaded:
            self._workflows.degrading.set_levels(kind.id, self.sliders.values, kind.basis)
            self._session.said.emit("Variants that nobody has judged yet will use these levels.")

    def _add_to_item(self) -> None:
        item, kind = self._workflows.library.item(self._item_id), self.type_choice.value
        self._workflows.degrading.add_type(item, kind.id, self._seed)
        self._session.did(
            f"Planned {kind.label.lower()} for item {item.number}, at the project’s levels. It waits in Review."
        )


def _named(kind: DegradationType, modality: Modality) -> str:
    suited = ", ".join(sorted(each.label for each in kind.modalities))
    return kind.credited_label + ("" if kind.suits(modality) else f" (for {suited})")
