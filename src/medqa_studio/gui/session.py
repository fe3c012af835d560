"""An open project, as the workspaces share it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from medqa_studio.domain.progress import Progress
from medqa_studio.gui.jobs import BackgroundTask, Result, run_job
from medqa_studio.gui.pictures import Pictures
from medqa_studio.project import Project, workflows_of


class Session(QObject):
    said = Signal(str)  # a line for the status bar
    warned = Signal(str)  # one that stays until it is dismissed
    changed = Signal()  # the workspace on screen must read the project again
    workspace_wanted = Signal(str, object)  # its name, and what to call with it
    workspace_shown = Signal(str)
    action_wanted = Signal(str)  # one of the window's own, by id

    def __init__(self, project: Project, window: QWidget) -> None:
        super().__init__(window)
        self.project = project
        self.workflows = workflows_of(project)
        self.window = window
        self.is_open = True
        self._pool = ThreadPoolExecutor(2, "background")
        self._background: list[BackgroundTask] = []
        self.pictures = Pictures(self.workflows, self._pool)

    def close(self) -> None:
        self.is_open = False
        self.blockSignals(True)
        for task in self._background:
            task.drop()
        self._pool.shutdown(cancel_futures=True)
        self.project.close()
        self.pictures.forget()
        self.deleteLater()

    def background(self) -> BackgroundTask:
        self._background.append(BackgroundTask(self._pool, self))
        return self._background[-1]

    def run_job(self, title: str, work: Callable[[Progress], Result]) -> Result:
        return run_job(QApplication.activeModalWidget() or self.window, title, work)

    def read(self, query: Callable[[], Result]) -> Result:
        """Returns the result of a query that grows with the study, which runs off the window's thread."""
        return self.run_job("Reading the project", lambda _: query())

    def did(self, message: str) -> None:
        """Says what was done, and has the workspace on screen read the project again."""
        self.changed.emit()
        self.said.emit(message)

    def go(self, workspace: str) -> None:
        self.workspace_wanted.emit(workspace, None)

    def trigger(self, action_id: str) -> None:
        self.action_wanted.emit(action_id)

    def show_items(self, ids: Sequence[str], title: str) -> None:
        self.workspace_wanted.emit("library", lambda library: library.show_items(ids, title))

    def break_ties(self) -> None:
        self.workspace_wanted.emit("verify", lambda verify: verify.break_ties())

    def edit_item(self, item_id: str, then_back_to: str = "") -> None:
        self.workspace_wanted.emit("author", lambda author: author.edit(item_id, then_back_to))

    def settle_edits(self, item_id: str) -> None:
        self.workspace_wanted.emit("author", lambda author: author.settle_edits(item_id, "verify"))

    def write_about(self, image_id: str) -> None:
        self.workspace_wanted.emit("author", lambda author: author.write_about(image_id))

    def plan_variants(self, items: Sequence[str]) -> None:
        self.workspace_wanted.emit("degrade", lambda workspace: workspace.plan(items))

    def degrade(self, image_id: str, item_id: str = "") -> None:
        self.workspace_wanted.emit("degrade", lambda workspace: workspace.explore(image_id, item_id))
