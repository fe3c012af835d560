"""The menu bar."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar

from medqa_studio.gui.project_view import WORKSPACES, ProjectView
from medqa_studio.gui.widgets.buttons import list_actions
from medqa_studio.workflows.all_workflows import Workflows

_LINE = "-"
_MENUS = {
    "&File": (
        "project.new project.open project.demo - import.files import.folder import.labels import.segmentation"
        " import.run import.reviews import.rulings"
        " - project.copy project.backup project.restore project.close quit"
    ),
    "&Edit": "undo redo",
    "&Study": (
        "study.settings study.guidelines study.reader - study.generate - study.packet study.merge study.send-back"
        " - study.ask study.runs study.judge study.sample - privacy.text privacy.relabel privacy.withdrawn"
    ),
    "&View": " ".join(f"go.{name}" for name in WORKSPACES) + " - view.theme view.text",
    "&Workspace": "",
    "&Help": "help.keys help.log help.about",
}


def fill_menu_bar(bar: QMenuBar, actions: Mapping[str, QAction]) -> dict[str, QMenu]:
    menus = {}
    for title, entries in _MENUS.items():
        menu = menus[title.replace("&", "")] = bar.addMenu(title)
        for entry in entries.split():
            if entry == _LINE:
                menu.addSeparator()
            else:
                menu.addAction(actions[entry])
    return menus


def name_undo_and_redo(actions: Mapping[str, QAction], workflows: Workflows | None) -> None:
    for verb, action in (
        ("undo", workflows and workflows.history.undoable()),
        ("redo", workflows and workflows.history.redoable()),
    ):
        actions[verb].setText(f"{verb.capitalize()} {action.summary}" if action else verb.capitalize())


def list_workspace_actions(menu: QMenu, view: ProjectView | None) -> None:
    list_actions(menu, filter(_is_on_offer, view.workspace.findChildren(QAction) if view else ()))
    if menu.isEmpty():
        menu.addAction("Nothing to do here yet").setEnabled(False)


def _is_on_offer(action: QAction) -> bool:
    owners = action.associatedObjects()
    return bool(action.objectName() and action.isEnabled() and owners and owners[0].property("visible"))
