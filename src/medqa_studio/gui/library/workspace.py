"""Library: every item and image, with search, filters and changes to many at once."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QItemSelectionModel, QSize
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QStackedWidget, QTableView

from medqa_studio.domain.items import Item, ItemFilter
from medqa_studio.gui.dialogs import organising, privacy
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.jobs import after_a_pause
from medqa_studio.gui.library.details import Details
from medqa_studio.gui.library.filters import Filters
from medqa_studio.gui.library.image_grid import ImageGrid
from medqa_studio.gui.library.modality_sheet import set_modalities
from medqa_studio.gui.library.models import ImageModel, ItemModel
from medqa_studio.gui.library.step_bar import StepBar
from medqa_studio.gui.library.suspect_order import SuspectOrder
from medqa_studio.gui.session import Session
from medqa_studio.gui.theme import em
from medqa_studio.gui.widgets.buttons import Segments
from medqa_studio.gui.widgets.empty import EmptyState
from medqa_studio.gui.widgets.layout import beside, boxed, column, row
from medqa_studio.gui.widgets.tables import style_table
from medqa_studio.gui.workspace import Workspace
from medqa_studio.workflows.image_search import FilterCounts, ImageFilter

_FIRST_ROWS = 40
_NEED_ONE = ("edit", "write", "degrade", "mask")
_NEED_ITEMS = ("edit", "tag", "move", "plan", "remove")
_COLUMN_EMS = {"Item": 7.8, "Answer": 11, "Category": 8.5, "Split": 5, "Status": 8.3}


class LibraryWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "library")
        self.items, self.images = ItemModel(session), ImageModel(session)
        self.filters, self.kind = Filters(), Segments(["Items", "Images"])
        self.table, self.grid, self._nothing, self._lists = (
            QTableView(),
            ImageGrid(self.images),
            EmptyState("library"),
            QStackedWidget(),
        )
        self._reading = session.background()
        self._selected_count = 0
        # Holding an arrow key must not decode every picture on the way.
        self._showing = after_a_pause(self, 20, self._show_current)
        # The list is painted before the counting takes its share of the processor.
        self._counting = after_a_pause(self, 40, self._ask_for_the_rest)
        self._build_lists()
        handlers: dict[str, Callable[[], object]] = {
            "edit": lambda: session.edit_item(self._selected()[0], "library"),
            "write": lambda: session.write_about(self._current_image()),
            "degrade": lambda: session.degrade(self._current_image(), "" if self.kind.current else self._selected()[0]),
            "generate": self._generate,
            "tag": lambda: organising.tag(session, self._selected()),
            "move": lambda: organising.move(session, self._selected()),
            "modality": lambda: set_modalities(session, self._selected_images()),
            "plan": lambda: session.plan_variants(self._selected()),
            "remove": lambda: organising.remove(session, self._selected()),
            "scan": lambda: session.trigger("privacy.text"),
            "mask": lambda: privacy.MaskDialog(session, self._current_image()).ask(),
            "clear": lambda: organising.clear(session, self._selected_images()),
            "purge": lambda: privacy.purge(
                session, *((self._selected(), []) if self.kind.current else ([], self._selected()))
            ),
        }
        self._actions = {name: self.bind(f"library.{name}", handler) for name, handler in handlers.items()}
        self.bind("library.search", self.filters.search.setFocus)
        self.details = Details(session, self._actions)
        self.order = SuspectOrder(session, self._filter)
        top = boxed(row(self.kind, (self.filters, 1), self.order, margins=(10, 8)), "panel")
        self.step_bar, both = StepBar(session), beside(self._lists, self.details, "library", 29)
        self.set_content(boxed(column(self.step_bar, top, (both, 1), gap=1)))
        self.filters.changed.connect(guarded(self._filter))
        self.filters.search.returnPressed.connect(lambda: self._list.setFocus())
        self.kind.chosen.connect(guarded(self._switch))

    def _build_lists(self) -> None:
        style_table(self.table, "Items", row_ems=3.7)
        self.table.setModel(self.items)
        self.table.setIconSize(QSize(em(3.2), em(3.2)))
        self.table.horizontalHeader().setSectionResizeMode(
            self.items.columns.index("Question"), QHeaderView.ResizeMode.Stretch
        )
        self.table.horizontalHeader().setSectionsClickable(False)
        # With larger text, the question needs the room more than the category does.
        self.table.setColumnHidden(self.items.columns.index("Category"), self.screen().size().width() < em(90))
        for name, ems in _COLUMN_EMS.items():
            width = em(ems) if name == "Status" else min(em(ems), round(ems * 15))
            self.table.setColumnWidth(self.items.columns.index(name), width)
        self.items.thumbnails.drawn.connect(self.table.viewport().update)
        for view, opens in ((self.table, "edit"), (self.grid, "write")):
            view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
            view.selectionModel().selectionChanged.connect(self._selection_changed)
            view.activated.connect(lambda _, name=opens: self._actions[name].trigger())
            self._lists.addWidget(view)
        self._lists.addWidget(self._nothing)

    def refresh(self) -> None:
        """Waits for the whole list only if it is on screen already, so that it keeps its place."""
        library = self.workflows.library
        if not library.has_images():
            self._reading.drop()
            self.show_empty(
                "Bring in images or a benchmark",
                "Drop files or folders here: DICOM, NIfTI, PNG or JPEG, a published benchmark, "
                "or a table with image, question and answer.",
                ("Import a folder…", partial(self.session.trigger, "import.folder")),
                ("Import files…", partial(self.session.trigger, "import.files")),
            )
            return
        self.show_content()
        self.order.refresh()
        if not self.kind.current and not library.item_ids(limit=1):
            self._choose(of_images=True)
        self._reading.drop()
        self._show_first(self.session.read(self._first_query(whole=bool(self.items.ids))))
        self._list.setFocus()

    def leave(self) -> None:
        self.step_bar.stop()
        self._showing.stop()

    def select(self, row: int) -> None:
        # The view's own method would heed the Ctrl that is still held from Ctrl+1.
        flags = QItemSelectionModel.SelectionFlag
        self._list.selectionModel().setCurrentIndex(self._model.index(row, 0), flags.ClearAndSelect | flags.Rows)

    def show_items(self, ids: Sequence[str], title: str) -> None:
        self._choose(of_images=False)
        self.filters.reset(ids, title)
        self.refresh()

    @property
    def is_reading(self) -> bool:
        return self._reading.is_busy or self._counting.isActive()

    @property
    def _list(self) -> QAbstractItemView:
        return self.grid if self.kind.current else self.table

    @property
    def _model(self) -> ItemModel | ImageModel:
        return self.images if self.kind.current else self.items

    def _choose(self, of_images: bool) -> None:
        self.kind.choose(int(of_images))
        self.filters.switch(of_images)

    def _switch(self) -> None:
        self.filters.switch(bool(self.kind.current))
        self._reading.drop()
        self._show_first(self.session.read(self._first_query(whole=True)))

    def _filter(self) -> None:
        self._counting.stop()
        self.step_bar.stop()
        self._reading.drop()
        self._reading.ask(self._first_query(whole=False), self._show_first)

    def _first_query(self, whole: bool) -> Callable[[], list[str]]:
        """Returns the query of the list on screen. Items may be very many, so their first rows can come alone."""
        library = self.workflows.library
        if self.kind.current:
            return partial(library.find_images, self.filters.wanted_images)
        wanted, limit = self.filters.wanted, -1 if whole or self.order.value else _FIRST_ROWS
        return lambda: self.order.arranged(library.item_ids(wanted, limit))

    def _show_first(self, ids: list[str]) -> None:
        """Shows the list on screen, and then asks for the rest and the counts."""
        self._model.set_ids(ids)
        self._arrange()
        self._counting.start()

    def _ask_for_the_rest(self) -> None:
        if not self.session.is_open:
            return
        library, wanted = self.workflows.library, self.filters.wanted_images
        count = partial(library.image_counts, wanted) if self.kind.current else partial(library.counts, wanted.items)
        self._reading.ask(
            lambda: (self.order.arranged(library.item_ids(wanted.items)), library.find_images(wanted)), self._show_all
        )
        self._reading.ask(count, self._show_counts)

    def _show_counts(self, counts: FilterCounts) -> None:
        self.filters.show_counts(counts)
        # Last, so that neither keeps the list waiting.
        self._reading.ask(self.workflows.library.prepare_search, lambda _: None)
        if self.isVisible():
            self.step_bar.refresh()

    def _show_all(self, ids: tuple[list[str], list[str]]) -> None:
        items, images = ids
        if items != self.items.ids:
            self.items.set_ids(items)
        if images != self.images.ids:
            self.images.set_ids(images)
        for segment, noun, found in zip(self.kind.buttons, ("Items", "Images"), ids, strict=True):
            segment.setText(f"{noun}  {len(found):,}")
        self._arrange()

    def _arrange(self) -> None:
        if self._model.ids:
            self._lists.setCurrentWidget(self._list)
            if not self._list.selectionModel().hasSelection():
                self.select(0)
        else:
            if self.filters.wanted_images == ImageFilter():
                self._nothing.say(
                    "No questions yet", "Write the first one.", ("Go to Author", partial(self.session.go, "author"))
                )
            else:
                self._nothing.say(
                    "Nothing matches", "Try fewer words or filters.", ("Clear the filters", self.filters.reset)
                )
            self._lists.setCurrentWidget(self._nothing)
        self._selection_changed()

    def _selected(self) -> list[str]:
        spans = sorted((span.top(), span.bottom() + 1) for span in self._list.selectionModel().selection())  # type: ignore[attr-defined]
        return list(dict.fromkeys(each for start, end in spans for each in self._model.ids[start:end]))

    def _selected_images(self) -> list[str]:
        chosen, library = self._selected(), self.workflows.library
        return (
            chosen if self.kind.current else self.session.read(partial(library.image_ids, ItemFilter(ids=(*chosen,))))
        )

    def _generate(self) -> None:
        from medqa_studio.gui.generate.dialog import generate

        generate(self.session, self._selected_images())

    def _current_image(self) -> str:
        self._show_current()
        state = self.details.viewer.state
        return state.own.image.id if state else self._selected_images()[0]

    def _selection_changed(self) -> None:
        count = len(self._selected())
        for name, action in self._actions.items():
            is_enough = count == 1 if name in _NEED_ONE else count > 0
            action.setEnabled(is_enough and not (name in _NEED_ITEMS and self.kind.current))
        if count > 1 and count != self._selected_count:
            self.session.said.emit(f"{count:,} selected.")
        self._selected_count = count
        self._showing.start()

    def _show_current(self) -> None:
        if not self.session.is_open:
            return
        chosen, current = self._selected(), self._list.currentIndex()
        is_current = self._list.selectionModel().isSelected(current)
        entry = self._model.entry(current.row() if is_current else self._model.ids.index(chosen[0])) if chosen else None
        state = self.details.viewer.state
        is_same_picture = isinstance(entry, Item) and state is not None and state.views == entry.content.views
        self.details.show_entry(entry, bool(self.kind.current), keep_picture=is_same_picture)
        self.details.remark.say(self.order.reasons_for(entry))
