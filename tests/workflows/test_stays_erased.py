"""What was erased comes back neither by a restore, nor by a run, nor from what a killed job left."""

import os
import shutil
import subprocess
import sys

import pytest

from medqa_studio.domain.images import Region
from medqa_studio.project import workflows_of
from medqa_studio.store.exchange.backup_folder import Backup
from medqa_studio.workflows.backups.recovery import recover

from support.benchmarks import encoded, write_tsv
from support.copies import leaks, opened, picture_of
from support.projects import ROWS, accept_all, add_run, items_of, make_project, write_items, write_table

SECRET = "Is the mass of Alpha Testpatient benign?"
KILLED = """
import os, sys
from medqa_studio.cli import main
os.fsync = os.rename = lambda *_: os._exit(9)
main(sys.argv[1:])
"""
KILLED_AT_A_PICTURE = """
import os, sys
from medqa_studio.cli import main
from medqa_studio.workflows.importing import images
images.read_image = lambda *_, **__: os._exit(9)
main(sys.argv[1:])
"""


def is_masked(workflows, item):
    return len(set(picture_of(workflows, item)[:30, :30].flat)) == 1


@pytest.mark.parametrize("kept_elsewhere", [False, True])
def test_a_backup_from_before_a_mask_does_not_unmask(tmp_path, kept_elsewhere):
    with make_project(tmp_path) as project:
        accept_all(workflows := workflows_of(project))
        backup = workflows.backups.keep()
        if kept_elsewhere:
            backup = Backup.at(type(tmp_path)(shutil.copy(backup.path, tmp_path / "elsewhere")))
        workflows.privacy.mask(workflows.library.image_ids()[0], [Region(0, 0, 30, 30)], clears=True)
    project.path.unlink()
    recover(project.path, backup, [tmp_path / "input"])
    with opened(project.path) as workflows:
        assert [item.status for item in items_of(workflows)] == ["unverified", "unverified", "verified", "verified"]
        assert is_masked(workflows, items_of(workflows)[0])


def test_an_image_that_is_newer_than_the_backup_is_masked_when_it_comes_again(tmp_path):
    later = write_items(tmp_path / "later", [{"image": "d.png", "question": "Which organ?", "answer": "liver"}])
    with make_project(tmp_path) as project:
        (workflows := workflows_of(project)).backups.keep()
        project.import_paths(later)
        workflows.privacy.mask(image := workflows.library.image_ids()[-1], [Region(0, 0, 30, 30)], clears=True)
        thumbnail = workflows.library.thumbnail(image)
    project.path.unlink()
    recover(project.path)
    with opened(project.path) as workflows:
        workflows.importing.import_paths([later])
        assert is_masked(workflows, items_of(workflows)[-1])
        assert workflows.library.thumbnail(image) == thumbnail


def test_a_later_run_does_not_bring_a_purged_question_back(tmp_path, studio_home):
    with make_project(tmp_path, [{**ROWS[0], "question": SECRET}, ROWS[2]]) as project:
        (workflows := workflows_of(project)).privacy.purge(items=[items_of(workflows)[0].id])
        rows = [{"question": question, "prediction": "yes"} for question in (SECRET, ROWS[2]["question"])]
        assert SECRET in project.import_run(write_table(tmp_path / "run.csv", rows), "m")
        workflows.backups.keep()
    assert leaks(project.path, "Testpatient") == leaks(studio_home, "Testpatient") == []


def test_a_removed_run_can_be_purged(project, workflows, studio_home):
    add_run(project, "m", [SECRET, None, None, None])
    workflows.backups.keep()
    workflows.runs.remove(workflows.runs.all()[0])
    workflows.privacy.purge_withdrawn()
    assert leaks(project.path, "Testpatient") == leaks(studio_home, "Testpatient") == []


@pytest.mark.parametrize(
    "job", [["packet", "p.medqa", "--for", "bea"], ["export", "out", "--format=csv", "--allow=all"]]
)
@pytest.mark.slow
def test_a_purge_deletes_what_a_killed_job_left_in_another_folder(tmp_path, job):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with make_project(tmp_path, [{**ROWS[0], "question": SECRET}]) as project:
        workflows = workflows_of(project)
        if job[0] == "export":
            accept_all(workflows)
        assert (
            subprocess.run([sys.executable, "-c", KILLED, job[0], project.path, *job[1:]], cwd=elsewhere).returncode
            == 9
        )
        assert any(path.is_file() and path.stat().st_size for path in elsewhere.rglob("*"))
        workflows.privacy.purge(items=workflows.library.item_ids())
    assert list(elsewhere.iterdir()) == []


@pytest.mark.slow
def test_a_purge_deletes_the_picture_that_a_killed_import_took_out_of_a_table(project, workflows, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    kit = write_tsv(tmp_path / "kit.tsv", [{"question": "Why?", "answer": "no", "image": encoded(1)}])
    command = [sys.executable, "-c", KILLED_AT_A_PICTURE, "import", project.path, kit]
    assert subprocess.run(command, env=os.environ | {"TMPDIR": str(temporary)}).returncode == 9
    assert any(path.is_file() for path in temporary.rglob("*"))
    workflows.privacy.purge(items=workflows.library.item_ids())
    assert list(temporary.iterdir()) == []
