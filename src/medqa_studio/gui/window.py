"""The main window: it opens and closes projects, and holds the actions that work everywhere."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.reviews import same_reader
from medqa_studio.domain.text import shortened
from medqa_studio.gui import help, menus, preferences, theme
from medqa_studio.gui.actions import HeldKey, actions_in, bind, draw_icon, key_of
from medqa_studio.gui.dialogs.backups import BackupScheduler, open_or_repair, restore
from medqa_studio.gui.dialogs.reader import ask_reader
from medqa_studio.gui.errors import guarded, report_uncaught
from medqa_studio.gui.jobs import run_job
from medqa_studio.gui.project_view import PACKET_WORKSPACES, WORKSPACES, ProjectView
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.dialogs import PROJECT_FILES, choose_file, choose_new_file
from medqa_studio.gui.widgets.text import Line, set_look, without_mnemonics
from medqa_studio.project import Project, workflows_of
from medqa_studio.workflows.all_workflows import Workflows

_TITLE = "MedQA Studio"
_IN_A_PACKET = {"project.copy", "study.guidelines", "study.send-back", *(f"go.{name}" for name in PACKET_WORKSPACES)}


class MainWindow(QMainWindow):
    def __init__(self, reader: str | None = None) -> None:
        # With `reader`, nobody is asked for their name.
        super().__init__()
        self.session: Session | None = None
        self.view: ProjectView | None = None
        self._reader = reader
        self._backup_scheduler: BackupScheduler | None = None
        self._held_key: HeldKey | None = None
        self._bind_actions()
        self.status = Line()
        self._reader_button = button("", self.commands["study.reader"].trigger)
        set_look(self._reader_button, "segment")
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setContentsMargins(8, 0, 4, 0)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self._reader_button)
        built = menus.fill_menu_bar(self.menuBar(), self.commands)
        built["Edit"].aboutToShow.connect(
            lambda: menus.name_undo_and_redo(self.commands, self.session and self.session.workflows)
        )
        built["Workspace"].aboutToShow.connect(lambda: menus.list_workspace_actions(built["Workspace"], self.view))
        self.setAcceptDrops(True)
        if not self.restoreGeometry(preferences.layout("window")):
            room = self.screen().availableGeometry()
            self.setGeometry(room.x(), room.y(), min(room.width(), 1920), min(room.height(), 1080))
        self._enable_actions(is_packet=False)

    def _bind_actions(self) -> None:
        handlers: dict[str, Callable[[], object]] = {
            "project.new": self._new_project,
            "project.open": lambda: self.open_project(choose_file(self, "Open a project or packet", PROJECT_FILES)),
            "project.demo": self._open_demo,
            "project.close": self.close_project,
            "project.restore": self._restore,
            "help.keys": partial(help.show_keys, self),
            "help.log": partial(help.save_log, self),
            "help.about": partial(help.show_about, self),
            "quit": self.close,
            "undo": lambda: self.view.undo() if self.view else None,
            "redo": lambda: self.view.redo() if self.view else None,
            "study.reader": self._change_reader,
            "view.theme": partial(self._cycle, "theme", ("dark", "light")),
            "view.text": partial(self._cycle, "text-size", tuple(theme.TEXT_SCALES)),
        }
        handlers |= {f"go.{name}": partial(self.go, name) for name in WORKSPACES}
        self._dialogs = [name for name in actions_in("Everywhere") if name not in handlers and name[:3] != "go."]
        handlers |= {name: partial(self._open_dialog, name) for name in self._dialogs}
        self.commands = {name: bind(self, name, handler, name.startswith("go.")) for name, handler in handlers.items()}

    def open_project(self, path: Path, workspace: str | None = None, reader: str | None = None) -> None:
        """Opens a project. The one that is open stays so unless that succeeds."""
        reader = reader or self._reader
        project = open_or_repair(self, path, reader)
        older_copy = workflows_of(project).older_copy
        if not reader:
            with project:
                reader = _who_reads(self, workflows_of(project), at_opening=True)
            project = Project(path, reader)
        self.show_project(project, workspace, older_copy)

    def show_project(self, project: Project, workspace: str | None, older_copy: Path | None = None) -> None:
        """Takes over an open project. `older_copy` is what an earlier opening kept when it upgraded the file."""
        path, workflows = project.path, workflows_of(project)
        addressee, older_copy = workflows.addressee, older_copy or workflows.older_copy
        self._end_session()
        session = self.session = Session(project, self)
        view = self.view = ProjectView(session, self.commands, is_packet=addressee is not None)
        session.said.connect(self.status.setText)
        session.changed.connect(guarded(lambda: view.workspace.refresh()))
        session.workspace_wanted.connect(lambda name, then: guarded(partial(self.go, name, then))())
        session.action_wanted.connect(lambda name: self.commands[name].trigger())
        self.setCentralWidget(view)
        self.setWindowTitle(f"{path.stem} – {_TITLE}")
        self._reader_button.setText(without_mnemonics(f"Reading as {project.reader}"))
        self._enable_actions(is_packet=addressee is not None)
        preferences.remember_project(path)
        self._backup_scheduler = BackupScheduler(session)
        if guidelines := session.workflows.study.guidelines():
            self.status.setText(f"Guidelines ({key_of('study.guidelines')}): {shortened(guidelines, 300)}")
        if older_copy:
            self.status.setText(f"Upgraded for this version. The file as it was is kept as {older_copy.name}.")
        self.go(
            workspace
            or (session.read(partial(_first_with_work, session)) if addressee else preferences.last_workspace(path))
        )

    def close_project(self) -> None:
        from medqa_studio.gui.start import start_page

        self._end_session()
        self.setCentralWidget(start_page(self.commands, self.open_project, lambda: self.session, self._reader))
        self.setWindowTitle(_TITLE)
        self._enable_actions(is_packet=False)

    def go(self, name: str, then: Callable[[Any], object] | None = None) -> None:
        if self.view:
            self.view.go(name, then)

    def report_fault(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        try:
            if self.session:
                self.session.workflows.history.blame_damage(error)
        except StudioError as refusal:
            error = refusal
        report_uncaught(kind, error, trace)

    def showEvent(self, event: QShowEvent) -> None:
        self._held_key = self._held_key or HeldKey(self.windowHandle())
        if self.centralWidget() is None:
            self.close_project()

    def changeEvent(self, event: QEvent) -> None:
        # Coming back from a terminal or another window, the user sees what was done there.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            QTimer.singleShot(0, self, guarded(self._catch_up))
        super().changeEvent(event)

    def _catch_up(self) -> None:
        is_idle = QApplication.activeModalWidget() is None
        if self.session and is_idle and self.session.workflows.history.changed_elsewhere():
            self.session.pictures.forget()
            self.session.changed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences.remember_layout("window", self.saveGeometry())
        self._end_session()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Later, so that the file manager is not kept waiting for the import.
        QTimer.singleShot(0, self, guarded(partial(self._take_dropped, paths)))

    def _take_dropped(self, paths: list[Path]) -> None:
        if paths[0].suffix.lower() == ".medqa":
            self.open_project(paths[0])
            return
        if self.session is None:
            self._new_project()
        if self.session and self.commands["import.files"].isEnabled():
            from medqa_studio.gui.dialogs.importing import import_paths

            import_paths(self.session, paths)

    def _end_session(self) -> None:
        session, view, self.session, self.view = self.session, self.view, None, None
        if session and view:
            # A draft that cannot be written must not trap the user in the project.
            with suppress(StudioError):
                view.leave()
            preferences.remember_workspace(session.project.path, view.name)
            view.hide()
            if self._backup_scheduler:
                self._backup_scheduler.close()
            session.close()
            view.deleteLater()  # its lists must not outlive their models, which go with the session
        self.status.setText("")

    def _enable_actions(self, is_packet: bool) -> None:
        is_open = self.session is not None
        for name, action in self.commands.items():
            if name.startswith("go.") or name in self._dialogs:
                action.setEnabled(is_open and (name in _IN_A_PACKET if is_packet else name != "study.send-back"))
        for name in ("undo", "redo", "project.close", "study.reader"):
            self.commands[name].setEnabled(is_open)
        self.commands["view.theme"].setText("Dark theme" if preferences.text("theme") == "light" else "Light theme")
        self.commands["view.text"].setText(
            "Normal text" if preferences.text("text-size") == "largest" else "Larger text"
        )
        self.statusBar().setVisible(is_open)

    def _open_dialog(self, name: str) -> None:
        from medqa_studio.gui.dialogs.by_action import DIALOGS

        if self.session:
            DIALOGS[name](self.session)

    def _restore(self) -> None:
        session = self.session
        self.open_project(
            restore(self, session, self.close_project), reader=session.project.reader if session else None
        )

    def _new_project(self) -> None:
        path = choose_new_file(self, "New project", "study.medqa", PROJECT_FILES)
        if path.exists():
            raise StudioError(f"{path} exists already. Open it, or choose another name.")
        reader = self._reader or ask_reader(self, [])
        Project(path, reader, create=True).close()
        self.open_project(path, reader=reader)

    def _open_demo(self) -> None:
        from medqa_studio.demo import DEMO_READER, default_demo_path, ensure_demo

        run_job(self, "Building the demo", partial(ensure_demo, default_demo_path()))
        self.open_project(default_demo_path(), "verify", self._reader or DEMO_READER)

    def _change_reader(self) -> None:
        if self.session:
            reader = _who_reads(self, self.session.workflows, at_opening=False)
            self._reader = self._reader and reader
            self._reopen(reader)

    def _cycle(self, preference: str, values: tuple[str, ...]) -> None:
        now = preferences.text(preference)
        preferences.remember(preference, values[(values.index(now) + 1) % len(values) if now in values else 1])
        if isinstance(app := QApplication.instance(), QApplication):
            theme.apply_theme(app)
        for action in self.commands.values():
            draw_icon(action)
        self._reopen()

    def _reopen(self, reader: str | None = None) -> None:
        if self.session and self.view:
            self.open_project(self.session.project.path, self.view.name, reader or self.session.project.reader)
        else:
            self.close_project()


def _who_reads(parent: QMainWindow, workflows: Workflows, at_opening: bool) -> str:
    """Asks for the reader's name, unless a packet is being opened in which only its addressee has worked."""
    known, name = run_job(parent, "Opening", lambda _: workflows.study.readers(with_imported=True)), workflows.addressee
    if at_opening and name and all(same_reader(name, reader) for reader in known):
        return name
    return ask_reader(parent, list(dict.fromkeys(filter(None, [name, *known]))))


def _first_with_work(session: Session) -> str:
    workflows = session.workflows
    if workflows.reviewing.resume() is None:
        if workflows.adjudicating.graded_answers().queue():
            return "adjudicate"
        if workflows.degrading.planned_items():
            return "degrade"
    return "verify"
