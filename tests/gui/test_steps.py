"""Where a study stands, on the start page and above the Library."""

from PySide6.QtWidgets import QApplication

from medqa_studio.domain.reviews import Verdict
from medqa_studio.domain.stages import Stage
from medqa_studio.gui import preferences
from medqa_studio.gui.recent import RecentProject
from medqa_studio.project import workflows_of
from medqa_studio.workflows.overview import peek_at
from medqa_studio.workflows.packets.cutting import PacketOptions

from support.copies import edit, opened, packet_for
from support.projects import accept_all, add_run, items_of, make_project
from support.window import click, words_on


def next_stage(workflows):
    return workflows.overview.standpoint().next.stage


def test_the_steps_lead_from_an_empty_project_to_a_release_and_back_after_a_change(tmp_path):
    with make_project(tmp_path, rows=[]) as empty:
        assert next_stage(workflows_of(empty)) is Stage.IMPORT
    with make_project(tmp_path) as project:
        workflows = workflows_of(project)
        assert next_stage(workflows) is Stage.SCAN
        workflows.overview.put_off(Stage.SCAN)
        assert workflows.overview.standpoint().next.says == "4 items to verify"
        accept_all(workflows)
        assert workflows.overview.standpoint().summary == "4 of 4 items verified"
        assert next_stage(workflows) is Stage.EXPORT
        add_run(project, "m", ["yes", "the sinister one", "chest x-ray", "B"], [1, 1, 1, 1])
        assert workflows.overview.standpoint().next.says == "1 dispute to rule on"
        workflows.overview.put_off(Stage.RULE)
        assert next_stage(workflows) is Stage.EXPORT
        project.export(tmp_path / "out", "csv", allow=["all"])
        assert next_stage(workflows) is Stage.REPORT
        assert workflows.overview.standpoint().summary == "4 of 4 items verified, released as v1"
        workflows.reviewing.review(items_of(workflows)[0], Verdict.REJECT, "ambiguous")
        assert workflows.overview.standpoint().summary == "3 of 4 items verified, 1 rejected"
        assert next_stage(workflows) is Stage.EXPORT


def test_a_packet_is_awaited_until_its_readers_work_is_merged(project, workflows, tmp_path):
    workflows.overview.put_off(Stage.SCAN)
    workflows.packets.cut(path := tmp_path / "packet.medqa", "reader-c", PacketOptions())
    workflows.overview.note_packet("reader-c")
    assert workflows.overview.standpoint().next.says == "1 packet out, with reader-c"
    assert peek_at(path, "reader-c") is None
    with type(project)(path, "reader-c") as packet:
        accept_all(workflows_of(packet))
    workflows.merging.merge([path])
    assert next_stage(workflows) is Stage.EXPORT
    project.export(tmp_path / "out", "csv", allow=["all"])
    assert next_stage(workflows) is Stage.ASK


def test_a_packet_that_is_partly_back_is_awaited_until_each_item_is_judged_or_edited(workflows):
    for stage in (Stage.SCAN, Stage.MERGE):
        workflows.overview.put_off(stage)
    path = packet_for(workflows, "reader-c")
    workflows.overview.note_packet("reader-c", 4)
    with opened(path, "reader-c") as packet:
        first, second, third, fourth = items_of(packet)
        packet.reviewing.review(first, Verdict.REJECT, "ambiguous")
        packet.reviewing.review(first, Verdict.ACCEPT)
        edit(packet, second, answer="right")
        workflows.merging.merge([path])
        assert workflows.overview.standpoint().next.says == "1 packet out, with reader-c (2 to go)"
        packet.reviewing.review(third, Verdict.PASS)
        packet.reviewing.review(fourth, Verdict.ACCEPT)
    workflows.merging.merge([path])
    assert workflows.overview.standpoint().next.says == "2 items to verify"


def test_a_blind_reader_is_told_of_no_disputes_until_they_have_read(project, workflows):
    workflows.study.configure({"blind": True})
    add_run(project, "m", ["yes", "the sinister one", "chest x-ray", "B"], [1, 1, 1, 1])
    reader, before = workflows_of(project, "reader-b"), project.path.read_bytes()
    assert Stage.RULE not in [step.stage for step in reader.overview.steps()]
    assert peek_at(project.path, "reader-b").summary == "0 of 4 items verified"
    assert project.path.read_bytes() == before, "looking must not count as having seen anything"
    for item in items_of(reader):
        reader.reviewing.answer_blind(item, "")
    accept_all(reader)
    assert Stage.RULE in [step.stage for step in reader.overview.steps()]


def test_the_library_puts_a_step_off_lists_it_still_and_takes_the_next(project, open_window, qtbot):
    window = open_window(project.path, "library")
    qtbot.waitUntil(lambda: "Scan 3 images" in words_on(window))
    click(window, "Not now")
    qtbot.waitUntil(lambda: "4 items to verify" in words_on(window))
    assert "0 of 4 items verified" in words_on(window)
    click(window, "All steps")
    menu = QApplication.activePopupWidget()
    assert menu.actions()[0].text().startswith("Scan 3 images")
    menu.close()
    click(window.view.workspace.step_bar, "Verify")
    assert window.view.name == "verify"


def test_the_start_page_opens_a_recent_project_at_its_next_step(project, workflows, open_window, qtbot, tmp_path):
    workflows.overview.put_off(Stage.SCAN)
    (tmp_path / "broken.medqa").write_text("not a project")
    for path in (project.path, tmp_path / "gone.medqa", tmp_path / "broken.medqa"):
        preferences.remember_project(path)
    window = open_window()
    recent = window.findChildren(RecentProject)
    qtbot.waitUntil(lambda: not any(each.is_reading for each in recent), timeout=30_000)
    assert [each.isVisible() for each in recent] == [True, False, True]
    assert "0 of 4 items verified" in words_on(recent[2])
    click(recent[2], "Verify")
    assert (window.session.project.path, window.view.name) == (project.path, "verify")
