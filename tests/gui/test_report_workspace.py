import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from medqa_studio.domain.errors import Cancelled
from medqa_studio.domain.reviews import Verdict
from medqa_studio.gui.widgets import dialogs
from medqa_studio.project import workflows_of
from medqa_studio.workflows.reporting import Reporting

from support.projects import accept_all, add_run, items_of, write_table
from support.window import click, confirming, named, press, with_dialogs, words_on

MODEL = "<b>m</b>"


@pytest.fixture
def report(open_window, project):
    add_run(project, MODEL, ["no", "left", "CXR", "B"])
    accept_all(workflows_of(project, "ann"))
    return open_window(project.path, "report").view.workspace


@pytest.fixture
def opened(report):
    """The ids that the Library was asked to show, each time."""
    asked = []

    class Library:
        def show_items(self, ids, title):
            asked.append(list(ids))

    report.session.workspace_wanted.disconnect()
    report.session.workspace_wanted.connect(lambda name, then: then(Library()))
    return asked


def go_to(report, title):
    report.tabs.setCurrentIndex([report.tabs.tabText(n) for n in range(report.tabs.count())].index(title))
    return report._stack.currentWidget()


def column_of(table, place):
    return [table.model().index(row, place).data() for row in range(table.model().rowCount())]


def test_with_nothing_to_report_it_says_what_to_do(open_window, project):
    report = open_window(project.path, "report").view.workspace
    assert report.is_empty
    assert "Import a model’s answers" in words_on(report)


def test_only_sections_with_data_get_a_tab_and_each_paints(report):
    titles = [report.tabs.tabText(n) for n in range(report.tabs.count())]
    assert titles == ["Leaderboard", "Breakdowns", "Readers", "Answers"]
    assert all(not go_to(report, title).grab().isNull() for title in titles)
    assert column_of(go_to(report, "Readers").blocks["readers"].figures, 0) == ["ann (Reader 1)"]


def test_the_last_tab_stays_in_view_where_the_titles_do_not_fit(report, qapp):
    report.tabs.setFixedWidth(report.tabs.sizeHint().width() * 9 // 10)
    qapp.processEvents()
    assert report.tabs.tabRect(report.tabs.count() - 1).right() <= report.tabs.width()


def test_answers_are_listed_by_item_however_they_arrived(open_window, project, tmp_path):
    rows = [{"item": item["id"], "prediction": item["answer"]} for item in reversed(project.items())]
    project.import_run(write_table(tmp_path / "run.csv", rows), "m")
    answers = go_to(open_window(project.path, "report").view.workspace, "Answers")
    assert column_of(answers.table, 0) == ["#1", "#2", "#3", "#4"]


def test_a_click_or_return_on_a_bar_opens_its_items(report, opened, workflows):
    ids = [item.id for item in items_of(workflows)]
    chart = go_to(report, "Breakdowns").blocks["by_category"].chart
    presence = next(spot for spot in chart.drawing.spots if spot.title.startswith("Presence"))
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.area_of(presence).center().toPoint())
    chart.setFocus()
    press("Up", "Return")
    assert opened == [ids[:1], ids[1:2]]


def test_return_on_a_row_opens_its_items(report, opened):
    figures = report._stack.currentWidget().blocks["by_form"].figures
    figures.setFocus()
    figures.selectRow(1)
    press("Return")
    assert [len(ids) for ids in opened] == [2]


def test_it_is_worked_out_again_only_after_a_change(report, project):
    page = go_to(report, "Breakdowns")
    report.refresh()
    assert report._stack.currentWidget() is page
    add_run(project, "second", ["yes", "left", "CXR", "B"])
    report.refresh()
    assert report._stack.currentWidget() is not page
    assert column_of(report._stack.currentWidget().blocks["by_source"].figures, 1) == ["second", MODEL]


def test_a_stopped_report_can_be_started_again(report, project, monkeypatch):
    def stop(*_):
        raise Cancelled

    add_run(project, "second", ["yes", "left", "CXR", "B"])
    with monkeypatch.context() as patch:
        patch.setattr(Reporting, "report_with_answers", stop)
        report.refresh()
    assert report.is_empty
    click(report, "Calculate it")
    assert "2 runs" in words_on(report)


def test_a_flag_makes_a_dispute_and_can_be_undone(report, project):
    answers = go_to(report, "Answers")
    answers.search.setText("which side")
    click(answers, "Flag")
    assert [(d["prediction"], d["reasons"]) for d in project.disputes() if "flagged" in d["reasons"]] == [
        ("left", ["flagged"])
    ]
    assert (column_of(answers.table, 4), answers.flag_button.isEnabled()) == (["? In dispute"], False)
    answers.table.setFocus()
    press("Ctrl+Z")
    assert column_of(answers.table, 4) == ["✓ Correct"]


def test_an_open_dispute_is_not_shown_under_its_model_unless_the_study_allows(report, workflows):
    workflows.study.configure({"audit-size": 4})  # a routine dispute needs a person once it is drawn
    report.refresh()
    answers = go_to(report, "Answers")
    answers.search.setText("cxr")
    assert (column_of(answers.table, 3), answers.flag_button.isEnabled()) == ([], False)
    workflows.study.configure({"show-grades": True})
    report.refresh()
    assert column_of(answers.table, 3) == ["CXR"]


def test_it_saves_the_page_and_asks_before_replacing_tables(report, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "choose_new_file", lambda *_: tmp_path / "out" / "r.html")
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: tmp_path / "out")
    click(report, "Save as HTML")
    assert "&lt;b&gt;m" in (tmp_path / "out" / "r.html").read_text("utf-8")
    (mine := tmp_path / "out" / "readers.csv").write_text("mine")
    with_dialogs(lambda: click(report, "Save as CSV"), lambda dialog: dialog.reject())
    assert mine.read_text() == "mine"
    with_dialogs(lambda: click(report, "Save as CSV"), confirming)
    assert "Reader 1" in mine.read_text("utf-8")


def test_the_verified_items_are_the_default_scope_and_another_can_be_chosen(open_window, project):
    add_run(project, "m", ["no", "left", "CXR", "B"])
    reader = workflows_of(project, "ann")
    reader.reviewing.review(items_of(reader)[0], Verdict.ACCEPT)
    report = open_window(project.path, "report").view.workspace
    assert "Verified items only: these scores rest on 1 of the 4 answers." in words_on(report)
    report.scope.setFocus()
    press("Down")
    assert (report.scope.currentText(), "4 answers" in words_on(report)) == ("All items", True)
    assert "Verified items only" not in words_on(report)


def test_it_saves_latex_and_figures(report, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: tmp_path / "paper")
    click(report, "Save for a paper")
    assert {path.suffix for path in (tmp_path / "paper").glob("leaderboard.*")} == {".tex", ".svg", ".pdf"}


@pytest.mark.parametrize("start", ["adjudicate", "library"])
def test_a_sample_is_drawn_and_ruled_in_adjudicate_and_reaches_the_report(open_window, project, start):
    add_run(project, "m", ["yes", "Possibly left", "Possibly chest x-ray", "B"])
    window = open_window(project.path, start)

    def draw(dialog):
        named(dialog, "Answers to rule").setValue(3)
        confirming(dialog)

    ways = {
        "adjudicate": lambda: click(window, "Rule a sample"),
        "library": lambda: window.session.trigger("study.sample"),
    }
    with_dialogs(ways[start], draw)
    assert window.view.workspace.case.place_in_sample == 1
    press("C", "C")
    assert "Sample: 2 of 3 ruled" in words_on(window)
    window.session.go("report")
    assert "Accuracy estimated from rulings" in words_on(window)
