"""The Report workspace: a tab for each section, and one for the answers themselves."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.report import WHOLE_STUDY, Report, Scope
from medqa_studio.domain.text import counted
from medqa_studio.formats.report import csv_files, figure_files, latex_files, write_files, write_html
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.report.answers import AnswersPage
from medqa_studio.gui.report.memory import discard, unswept
from medqa_studio.gui.report.page import SectionPage
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets import dialogs
from medqa_studio.gui.widgets.buttons import button
from medqa_studio.gui.widgets.inputs import Choice
from medqa_studio.gui.widgets.layout import boxed, column, row, rule
from medqa_studio.gui.widgets.text import Line
from medqa_studio.gui.workspace import Workspace
from medqa_studio.workflows.blinding import images_of
from medqa_studio.workflows.runs.graded_answers import GradedAnswers

ANSWERS = "answers"


class ReportWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "report")
        self._report = Report([], {}, [], [])
        self._state: object = None  # of the project, when the report was worked out
        self._held: list[GradedAnswers] = []  # the answers that the report was worked out from, once there is one
        self._chosen: Scope | None = None  # until one is, the report follows the default
        self._sections: dict[str, SectionPage] = {}  # each is built when first seen
        self.tabs, self._stack, self.answers = QTabBar(), QStackedWidget(), AnswersPage(session)
        self.destroyed.connect(partial(_let_go, self._held))
        self._headlines, self.scope = Line(), Choice("Items to score", letters=20)
        self.scope.activated.connect(guarded(self._choose_scope))
        self.tabs.setAccessibleName("Sections of the report")
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.currentChanged.connect(guarded(self.refresh))
        self._stack.addWidget(self.answers)
        self.bind("go.previous", lambda: self.tabs.setCurrentIndex(max(0, self.tabs.currentIndex() - 1)))
        self.bind("go.next", lambda: self.tabs.setCurrentIndex(self.tabs.currentIndex() + 1))
        saves = (
            button("Ask a model…", lambda: self.session.trigger("study.ask")),
            button("Save as CSV…", partial(self._save_files, "tables", csv_files)),
            button("Save for a paper…", partial(self._save_files, "LaTeX tables and figures", _for_a_paper)),
            button("Save as HTML…", self.save_html, "accent"),
        )
        top = row(self.scope, 6, (self._headlines, 1), *saves, margins=(18, 8))
        header = boxed(column(top, row(self.tabs, margins=(8, 0)), rule(), gap=0), "panel")
        self.set_content(boxed(column(header, (self._stack, 1), gap=0)))

    def refresh(self) -> None:
        try:
            self._catch_up()
        except Cancelled:
            self.show_empty("The report was stopped", "Nothing was changed.", ("Calculate it", self.refresh))
            return
        if self._report.sections or self._report.scope != WHOLE_STUDY:
            self._show_tab()
            self.show_content()
        else:
            self.show_empty(
                "Nothing to report yet",
                "Import a model’s answers for a leaderboard. Readers’ verdicts add progress and agreement, "
                "and their blind answers add human accuracy.",
                ("Ask a model…", lambda: self.session.trigger("study.ask")),
                ("Import a model’s answers…", lambda: self.session.trigger("import.run")),
                ("Verify items", lambda: self.session.go("verify")),
            )

    def save_html(self) -> None:
        path = dialogs.choose_new_file(self, "Save the report", "report.html", "Web pages (*.html)")
        self._catch_up()
        self.session.run_job("Saving the report", lambda _: write_html(self._report, path))
        self.session.said.emit(f"Saved {path.name}, with readers under pseudonyms.")

    def _save_files(self, what: str, make: Callable[[Report], dict[str, bytes]]) -> None:
        folder = dialogs.choose_folder(self, f"Choose a folder for the {what}")
        self._catch_up()
        files = self.session.run_job(f"Saving the {what}", lambda _: make(self._report))
        held = sum((folder / name).exists() for name in files)
        warning = f"This folder has {counted(held, 'file')} that would be replaced."
        if not held or dialogs.confirm(self, f"Replace the {what}?", warning, "Replace"):
            self.session.run_job(f"Saving the {what}", lambda _: write_files(files, folder))
            self.session.said.emit(f"Saved {counted(len(files), 'file')} in {folder.name}.")

    def _choose_scope(self) -> None:
        self._chosen = self.scope.value
        self.refresh()

    def _catch_up(self) -> None:
        # Coming back from a bar's items costs nothing, and finds everything as it was left.
        state = self.session.read(self.workflows.reporting.state)
        is_new = state != self._state
        if not is_new and self._chosen in (None, self._report.scope):
            return

        def work(progress: Progress) -> tuple[list[Scope], Report, GradedAnswers]:
            offers = self.workflows.reporting.scopes()
            scope = self._chosen if self._chosen and self._chosen in offers else offers[0]
            held = None if is_new else self._held[0]
            calculate = partial(self.workflows.reporting.report_with_answers, progress, scope, held)
            return offers, *unswept(calculate, lambda result: result[1])

        offers, self._report, graded = self.session.run_job("Calculating the report", work)
        self._chosen = self._chosen if self._chosen in offers else None
        self.scope.offer((scope.label, scope) for scope in offers)
        self.scope.choose(self._report.scope)
        self.scope.setVisible(len(offers) > 1)
        self._headlines.setText("  ·  ".join(" ".join(headline) for headline in self._report.headlines))
        if is_new:
            self._show_answers(graded)
            self.session.read(partial(_let_go, self._held))
            self._held.append(graded)
        self._state = state
        for page in self._sections.values():
            self._stack.removeWidget(page)
            page.deleteLater()
        self._sections = {}
        self._offer_tabs()

    def _show_answers(self, graded: GradedAnswers) -> None:
        blinding, names = self.workflows.blinding, [run["name"] for run in self._report.runs]
        hidden = self.session.read(lambda: blinding.hidden(images_of(case.item for case in graded.cases.values())))
        by_name = {name: graded.answers[run.id] for name, run in zip(names, graded.runs, strict=True)}
        self.answers.show_runs(by_name, hidden.references)

    def _offer_tabs(self) -> None:
        titles = {section.id: section.title for section in self._report.sections}
        titles |= {ANSWERS: "Answers"} if self._report.runs else {}
        chosen = self.tabs.tabData(self.tabs.currentIndex())
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name, title in titles.items():
                self.tabs.setTabData(self.tabs.addTab(title), name)
            self.tabs.setCurrentIndex(list(titles).index(chosen) if chosen in titles else 0)
        if titles:
            self._show_tab()

    def _show_tab(self) -> None:
        name = self.tabs.tabData(self.tabs.currentIndex())
        for section in self._report.sections:
            if section.id == name and name not in self._sections:
                self._sections[name] = SectionPage(section, self.session.show_items)
                self._stack.addWidget(self._sections[name])
        self._stack.setCurrentWidget(self._sections.get(name, self.answers))


def _for_a_paper(report: Report) -> dict[str, bytes]:
    return latex_files(report) | figure_files(report)


def _let_go(held: list[GradedAnswers], *_: object) -> None:
    while held:
        discard(held.pop())
