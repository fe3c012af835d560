"""Finding the item or the picture that a table or a script names."""

import re
from functools import cached_property

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.items import Item
from medqa_studio.domain.records import AskedView
from medqa_studio.domain.text import shortened
from medqa_studio.domain.views import View
from medqa_studio.store.queries.origins import item_numbered
from medqa_studio.workflows.base import Workflow


class Naming(Workflow):
    def item(self, name: str) -> Item:
        # Our own id needs no list of every name.
        return next(self._store.items.load([name]), None) or self._store.items.get(self.item_id(name))

    def item_id(self, typed: str) -> str:
        """Takes our id, the publisher's, or `#12` for the item that the window shows so. A bare 12 is a publisher's."""
        name = typed.strip()
        ids = self._ids_by_name.get(name) or self._ids_by_name.get(name.lower()) or []
        if not ids and (number := re.fullmatch(r"# ?([0-9]{1,12})", name)):
            ids = item_numbered(self._store.file, int(number[1]))
        if len(ids) != 1:
            raise StudioError(f"the project has {len(ids) or 'no'} items with the id {shortened(name, 40)!r}")
        return ids[0]

    def view(self, image: str, slice_number: int | None, plane: str, window: str) -> View:
        """Returns a view of the image with this id or label, by the rules of a table of items."""
        from medqa_studio.workflows.importing.asked_views import view_of
        from medqa_studio.workflows.importing.known_images import images_named

        ids = images_named(self._store, image)
        if len(ids) != 1:
            advice = "give an id that `images` lists" if ids else "import it first"
            raise StudioError(f"the project has {len(ids) or 'no'} images named {shortened(image, 60)!r}; {advice}")
        found = self._store.images.get(ids[0])
        is_the_only_slice = slice_number == 0 and found.header.slices == 1
        number = "" if slice_number is None or is_the_only_slice else str(slice_number)
        view, unused = view_of(found, AskedView(slice=number, plane=plane, window=window))
        if unused:
            why = "has no more than 8 bits" if unused[0] == "window" else "is a single picture"
            raise StudioError(f"{found.label} {why}, so no {unused[0]} can be chosen")
        return view

    @cached_property
    def _ids_by_name(self) -> dict[str, list[str]]:
        return self._store.items.ids_by_name()
