"""Choosing categories, capabilities and a project's own tags."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.tags import Facet, Tag, find_tag, taxonomy
from medqa_studio.gui.theme import colour
from medqa_studio.gui.widgets.dialogs import Dialog
from medqa_studio.gui.widgets.inputs import Field
from medqa_studio.gui.widgets.layout import column, row
from medqa_studio.gui.widgets.text import caption

Check = Qt.CheckState
_COLUMNS = {
    "Categories": (Facet.CATEGORY,),
    "Capabilities": (Facet.CAPABILITY,),
    "Own tags": (Facet.OWN, Facet.SUB_TASK),
}


def ask_tags(
    parent: QWidget, title: str, in_use: Iterable[Tag], on_all: Collection[Tag], on_some: Collection[Tag] = ()
) -> tuple[list[Tag], list[Tag]]:
    """Returns the tags to add and those to remove. One that is left half-ticked stays as it is on each item."""
    tags = list(dict.fromkeys([*taxonomy(), *in_use, *on_all, *on_some]))
    boxes: dict[Tag, QTreeWidgetItem] = {}
    columns = []
    for name, facets in _COLUMNS.items():
        tree, groups = QTreeWidget(), dict[str, QTreeWidgetItem]()
        tree.setAccessibleName(name)
        tree.ensurePolished()  # or its rows would be measured without their padding
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        tree.setItemsExpandable(False)
        for tag in (tag for tag in tags if tag.facet in facets):
            group = taxonomy()[tag].group if tag in taxonomy() else ""
            if group and group not in groups:
                groups[group] = QTreeWidgetItem(tree, [group])
                groups[group].setFlags(Qt.ItemFlag.ItemIsEnabled)
                groups[group].setForeground(0, colour("muted"))
            box = boxes[tag] = QTreeWidgetItem(groups[group] if group else tree.invisibleRootItem(), [tag.label])
            box.setCheckState(
                0, Check.Checked if tag in on_all else Check.PartiallyChecked if tag in on_some else Check.Unchecked
            )
        tree.expandAll()
        columns.append(column(caption(name), (tree, 1), gap=5))
    new = Field("New tags", "New tags, with commas between")
    columns[-1].addWidget(new)
    lists = row(*zip(columns, (2, 3, 2), strict=True), gap=12)
    if not Dialog(parent, title, (lists, 1), confirm="Apply").sized(66, 50).ask():
        raise Cancelled
    typed = [find_tag(Facet.OWN, name) for name in new.text().split(",") if name.strip()]
    ticked = [tag for tag, box in boxes.items() if box.checkState(0) is Check.Checked]
    cleared = [tag for tag in {*on_all, *on_some} if boxes[tag].checkState(0) is Check.Unchecked and tag not in typed]
    return [tag for tag in (*ticked, *typed) if tag not in on_all], cleared
