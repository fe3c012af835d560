import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

from medqa_studio import degrade
from medqa_studio.domain.drafts import Draft
from medqa_studio.domain.images import Modality
from medqa_studio.domain.items import Content, Kind
from medqa_studio.domain.views import View
from medqa_studio.gui.viewer.canvas import TOP_LEFT, TOP_RIGHT

from support.imaging import write_series
from support.projects import accept_all, items_of, picture
from support.window import click, confirming, focused, named, press, with_dialogs, words_on


def settled(qtbot, tiles):
    qtbot.waitUntil(lambda: tiles.is_complete)
    return [canvas.picture for canvas in tiles.canvases]


@pytest.fixture
def explorer(project, open_window):
    return open_window(project.path, "degrade").view.workspace.explorer


def test_three_levels_with_metrics_flicker_and_difference(explorer, qtbot):
    explorer.choose_type("gaussian_blur")
    tiles = explorer.tiles
    original, _, severe = settled(qtbot, tiles)
    assert np.array_equal(severe, degrade(original, "gaussian_blur", 2))
    qtbot.waitUntil(lambda: "SSIM" in tiles.metrics[2].text())
    QTest.keyPress(focused(), Qt.Key.Key_F)
    assert tiles.canvases[2].picture is original
    QTest.keyRelease(focused(), Qt.Key.Key_F)
    assert tiles.canvases[2].picture is severe
    press("D")
    qtbot.waitUntil(lambda: tiles.canvases[2].picture.mean() < severe.mean() / 2)


def test_suitable_types_come_first_and_fill_the_contact_sheet(project, workflows, open_window, qtbot):
    workflows.library.set_modality(workflows.library.image_ids(), Modality.CT)
    explorer = open_window(project.path, "degrade").view.workspace.explorer
    labels = [explorer.type_choice.itemText(n) for n in range(23)]
    assert ["(for " in label for label in labels] == [False] * 14 + [True] * 9
    press("G")
    qtbot.waitUntil(lambda: explorer.sheet.count() == 14)
    press("Right", "Return")
    assert explorer.type_choice.value.id == "sparse_view"
    press("G")
    sheet = explorer.sheet
    assert sheet.currentItem().text() == "Sparse view, L2"
    assert sheet.item(13).text() == "Ring artifact, ours, L2"
    qtbot.waitUntil(lambda: sheet.viewport().rect().contains(sheet.visualItemRect(sheet.item(13))))


def test_the_chosen_type_comes_back_after_an_image_that_it_does_not_suit(project, workflows, open_window):
    workflows.library.set_modality(workflows.library.image_ids()[:1], Modality.CT)
    explorer = open_window(project.path, "degrade").view.workspace.explorer
    explorer.choose_type("low_dose")
    press("Right")
    assert explorer.type_choice.value.id != "low_dose"
    press("Left")
    assert explorer.type_choice.value.id == "low_dose"


def test_a_slider_changes_its_level_live_and_the_project_on_request(explorer, workflows, qtbot):
    explorer.choose_type("gaussian_noise")
    _, moderate, severe = settled(qtbot, explorer.tiles)
    parameter = explorer.type_choice.value.parameters[0]
    handle = named(explorer, f"{parameter.label} at L2")
    handle.setValue(handle.maximum())
    _, moderate_now, severe_now = settled(qtbot, explorer.tiles)
    assert np.array_equal(moderate, moderate_now)
    assert not np.array_equal(severe, severe_now)
    click(explorer, "Use these levels")
    assert (
        workflows.degrading.recipe("gaussian_noise", 2, 0, Modality.UNKNOWN).parameters[parameter.name]
        == parameter.maximum
    )


def test_only_kept_variants_are_exported_exactly_as_seen(project, workflows, open_window, qtbot, tmp_path):
    item = items_of(workflows)[1]
    for type_id in ("gaussian_noise", "object_rotation"):
        workflows.degrading.add_type(item, type_id, seed=3)
    accept_all(workflows)
    reviewer = open_window(project.path, "degrade").view.workspace.reviewer
    seen = settled(qtbot, reviewer.tiles)
    assert not reviewer.warning.isVisible()
    press("S", "Return")
    settled(qtbot, reviewer.tiles)
    assert "left and right" in reviewer.warning.text()
    press("X", "O")
    assert not reviewer.isVisible()

    workflows.degrading.set_levels(
        "gaussian_noise", {1: {}, 2: workflows.degrading.recipe("gaussian_noise", 1, 0, item.modality).parameters}
    )
    project.export(tmp_path / "out", "hf")
    rows = [json.loads(line) for line in (tmp_path / "out/test/metadata.jsonl").read_text("utf-8").splitlines()]
    variants = sorted((row for row in rows if row["degradation_level"]), key=lambda row: row["degradation_level"])
    facts = [(row["degradation_type"], row["clean_id"], row["answerable"]) for row in variants]
    assert facts == [("gaussian_noise", item.id, True), ("gaussian_noise", item.id, False)]
    for row, shown in zip(variants, seen[1:], strict=True):
        assert np.array_equal(Image.open(tmp_path / "out/test" / row["file_name"]), shown)
    assert workflows.degrading.tallies()["object_rotation"].reasons == {"too-degraded": 1}


def test_planning_leads_to_the_review_and_undo_to_the_item(project, open_window, qtbot):
    workspace = open_window(project.path, "degrade").view.workspace
    with_dialogs(lambda: click(workspace, "Plan"), confirming)
    reviewer = workspace.reviewer
    first = reviewer.item
    while reviewer.item == first:
        settled(qtbot, reviewer.tiles)
        press("Return")
    press("Ctrl+Z")
    assert reviewer.item == first
    assert [verdict.is_recorded for verdict in reviewer.verdicts].count(False) == 1


def test_the_next_types_are_ready_at_the_key_and_the_switches_tell_their_state(project, workflows, open_window, qtbot):
    for item in items_of(workflows)[:2]:
        workflows.degrading.add_type(item, "gaussian_blur", seed=3)
    reviewer = open_window(project.path, "degrade").view.workspace.reviewer
    first, tiles = reviewer.item, reviewer.tiles
    qtbot.waitUntil(lambda: tiles.is_complete and not tiles.is_working)
    press("M")
    assert [words_on(switch).split("\n")[0] for switch in reviewer.switches] == ["✗  Not answerable"] * 2
    QTest.keyClick(focused(), Qt.Key.Key_Return)
    assert reviewer.item != first
    assert tiles.is_complete
    view = reviewer.item.content.views[0]
    original = workflows.library.stack(view.image).picture(view)
    assert np.array_equal(tiles.canvases[2].picture, degrade(original, "gaussian_blur", 2))
    assert "Not answerable" not in words_on(tiles)


def test_an_items_pictures_lie_side_by_side_and_a_range_is_stepped(project, workflows, open_window, qtbot, tmp_path):
    single = items_of(workflows)[0].content.views[0]
    volume = np.stack([picture(n, (40, 40)) for n in range(5)]).astype(np.int16) * 8 - 1000
    project.import_paths(write_series(tmp_path / "series", volume, Modality="CT"))
    ranged = View(workflows.library.image_ids()[-1], last_slice=4, frames=3, caption="today")
    item = workflows.authoring.save(
        Draft(Content("Grown?", "no", Kind.CLOSED, (ranged, replace(single, caption="prior"))))
    )
    workflows.degrading.add_type(item, "low_dose", seed=0)
    tiles = open_window(project.path, "degrade").view.workspace.reviewer.tiles
    settled(qtbot, tiles)
    panes = [canvas for canvas in tiles.panes[2] if canvas.isVisible()]
    assert [canvas.corners[TOP_LEFT] for canvas in panes] == ["today", "prior"]
    assert [level[0].letters for level in tiles.panes] == [("R", "A", "L", "P"), None, None]
    press("Down")
    seen = [canvas.picture for canvas in panes]
    press("PgDown")
    assert [canvas.isVisible() for canvas in panes] == [True, False]
    press("Return")
    stored = workflows.degrading.judged_pictures(workflows.degrading.plans(item)[0].judged[1])
    assert len(stored) == 4
    assert all(map(np.array_equal, seen, stored[2:]))


def test_a_large_picture_is_previewed_and_sharpens_when_zoomed(project, workflows, open_window, qtbot, tmp_path):
    Image.fromarray(large := picture(9, (1000, 1000))).save(tmp_path / "large.png")
    project.import_paths(tmp_path / "large.png")
    explorer = open_window(project.path, "degrade").view.workspace.explorer
    explorer.show_image(workflows.library.image_ids()[-1])
    explorer.choose_type("reduce_contrast")
    canvas = explorer.tiles.canvases[2]
    while not explorer.tiles.is_painted:
        QApplication.processEvents()
    assert (canvas.corners[TOP_RIGHT], len(canvas.picture) < 500) == ("Preview", True)
    assert np.array_equal(settled(qtbot, explorer.tiles)[2], degrade(large, "reduce_contrast", 2))
    reduced = canvas.property("image")
    canvas.camera.zoom_by(4)
    qtbot.waitUntil(lambda: canvas.property("image") != reduced)


def test_modalities_are_set_by_key_on_the_way_to_a_plan_for_chosen_items(project, workflows, open_window):
    window, chosen = open_window(project.path, "library"), workflows.library.item_ids()[:3]
    press("Shift+Down", "Shift+Down")

    def set_by_key(sheet):
        sheet.activateWindow()
        QTest.qWaitForWindowActive(sheet)
        press("X", "Left", "C", "U")
        sheet.reject()

    def plan(dialog):
        assert "3 items is unknown" in words_on(dialog)
        click(dialog, "Set modalities")
        assert "unknown" not in words_on(dialog)
        confirming(dialog)

    with_dialogs(lambda: click(window, "Plan variants"), plan, set_by_key)
    assert {item.modality for item in workflows.library.items(chosen)} == {"ct", "ultrasound"}
    assert workflows.degrading.planned_items() == chosen


def test_undo_on_the_modality_sheet_takes_back_its_own_keys_only(project, workflows, open_window):
    window, images = open_window(project.path, "degrade"), workflows.library.image_ids()
    own = window.view.workspace.workflows
    own.library.set_modality(images[-1:], Modality.MRI)

    def modalities():
        return [image.modality for image in map(workflows.library.image, images)]

    def slip(sheet):
        sheet.activateWindow()
        QTest.qWaitForWindowActive(sheet)
        before = modalities()
        press("X", "Left", "X", "Ctrl+Z")  # the second key changes nothing
        assert modalities().count(Modality.XRAY) == 1
        press("Ctrl+Z", "Ctrl+Z")
        assert modalities() == before
        press("C")
        assert sheet.grid.model().index(0, 0).data() == "CT"
        sheet.reject()

    def plan(dialog):
        click(dialog, "Set modalities")
        dialog.reject()

    with_dialogs(lambda: click(window, "Plan"), plan, slip)
    assert modalities()[-1] is Modality.MRI


def test_a_plan_offers_the_types_that_suit_and_says_what_it_leaves_alone(project, workflows, open_window):
    workflows.library.set_modality(workflows.library.image_ids(), Modality.CT)
    first = items_of(workflows)[0]
    workflows.degrading.add_type(first, "gaussian_blur", seed=0)
    workspace = open_window(project.path, "degrade").view.workspace

    def plan(dialog):
        ticks = {box.text(): box.isChecked() for box in dialog.findChildren(QCheckBox) if box.isVisible()}
        assert [ticks.get(name) for name in ("Low dose", "Metal streaks", "Blood cells")] == [True, False, None]
        assert "left alone: 1 item." in words_on(dialog)
        click(dialog, "Untick all")
        click(dialog, "Metal streaks")
        confirming(dialog)

    with_dialogs(lambda: click(workspace, "Plan"), plan)
    planned = {(item == first, plan.type) for item, plans in workflows.degrading.all_plans() for plan in plans}
    assert planned == {(True, "gaussian_blur"), (False, "metal_streaks")}


def test_a_review_counts_the_readers_own_work_and_gives_the_dose(project, workflows, open_window, qtbot, tmp_path):
    volume = np.stack([picture(n, (40, 40)) for n in range(3)]).astype(np.int16) * 8 - 1000
    project.import_paths(write_series(tmp_path / "series", volume, Modality="CT"))
    view = View(workflows.library.image_ids()[-1])
    for question in ("Is there a mass?", "Is there free gas?", "Is there a fracture?"):
        item = workflows.authoring.save(Draft(Content(question, "no", Kind.CLOSED, (view,))))
        workflows.degrading.add_type(item, "low_dose", seed=0)
    for reader, left in (("reader-b", 3), ("reader-c", 2)):
        window = open_window(project.path, "degrade", reader)
        reviewer = window.view.workspace.reviewer
        assert f"0 done · {left} to go" in words_on(window)
        assert "Judging: Low dose\nShare of the dose (%): 25 at L1, 6 at L2" in words_on(reviewer)
        settled(qtbot, reviewer.tiles)
        press("Return")
        assert f"1 done · {left - 1} to go" in words_on(window)
        window.view.workspace.refresh()
        assert f"1 done · {left - 1} to go" in words_on(window)
        window.close()


def test_a_type_that_others_have_settled_is_not_asked_again(project, workflows, open_window, qtbot):
    item = items_of(workflows)[0]
    for reader, type_id in (("reader-b", "exposure"), ("reader-c", "motion_blur")):
        workflows.degrading.add_type(item, type_id, seed=0)
        window = open_window(project.path, "degrade", reader)
        reviewer = window.view.workspace.reviewer
        settled(qtbot, reviewer.tiles)
        strip = [each.text() for each in reviewer.strip.buttons]
        press("Return")
        assert not reviewer.isVisible()
        window.close()
    assert strip == ["Exposure\nJudged by others", "Motion blur\n○ To judge"]
    readers = [[review.reader for review in plan.reviews] for plan in workflows.degrading.plans(item)]
    assert readers == [["reader-b"], ["reader-c"]]
