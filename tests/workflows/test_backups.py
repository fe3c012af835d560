import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest

from medqa_studio import StudioError
from medqa_studio.cli import main
from medqa_studio.domain.images import Region
from medqa_studio.domain.items import ItemFilter
from medqa_studio.domain.reviews import Status, Verdict
from medqa_studio.store.exchange import backups
from medqa_studio.store.file import connection as file
from medqa_studio.workflows.backups.file_risks import lock_for_window, network_share_warning, synced_folder_warning
from medqa_studio.workflows.backups.recovery import backups_for, recover
from medqa_studio.workflows.backups.rolling import LATEST_KEPT

from support.copies import copy_of, judge_variants, leaks, opened, packet_for, picture_of, query, state_of
from support.projects import accept_all, add_run, items_of


@pytest.fixture
def worked(project, workflows):
    """The state of a project with a mask, a run, reviews and judged variants, which is backed up and closed."""
    workflows.privacy.mask(items_of(workflows)[0].content.views[0].image, [Region(0, 0, 30, 30)], clears=True)
    add_run(project, "one", ["no"] * 4)
    accept_all(workflows)
    project.undo()
    workflows.degrading.plan(ItemFilter(), ["gaussian_noise"])
    judge_variants(workflows, items_of(workflows)[0])
    workflows.backups.keep()
    state = state_of(workflows)
    project.close()
    return state


def change(workflows, number):
    workflows.study.set_guidelines(str(number))


def test_backups_roll_and_are_made_only_after_a_change(workflows, studio_home):
    first = workflows.backups.keep()
    assert first.path.is_relative_to(studio_home)
    assert workflows.backups.keep() is None
    assert query(first.path, "SELECT sum(length(data)) FROM frames") == [(0,)]
    for number in range(LATEST_KEPT + 2):
        change(workflows, number)
        latest = workflows.backups.keep()
    assert workflows.backups.list()[0] == latest
    assert LATEST_KEPT <= len(workflows.backups.list()) <= LATEST_KEPT + 1  # the test may run past midnight


def test_an_old_copy_in_its_place_is_noticed_and_made_whole(project, workflows):
    old = copy_of(workflows)
    accept_all(workflows)
    full = workflows.backups.keep()
    project.close()
    shutil.copy(old, workflows.path)
    with opened(workflows.path) as again:
        for number in range(LATEST_KEPT + 2):
            change(again, number)
            again.backups.keep()
        assert again.backups.ahead() == full
        assert again.merging.merge([full.path]).added == {"lead": {"review": 4}}
        assert (again.backups.ahead(), again.study.guidelines()) == (None, str(number))


def test_a_lost_project_comes_back_with_its_image_files(worked, workflows, tmp_path, capsys):
    workflows.path.unlink()
    assert main(["restore", str(workflows.path)]) == 0
    assert "Still without pictures: 3 images" in capsys.readouterr().out
    with opened(workflows.path) as restored:
        assert len(items_of(restored, status=Status.VERIFIED)) == 3
        with pytest.raises(StudioError, match="not in this file"):
            picture_of(restored, items_of(restored)[0])
    assert main(["restore", str(workflows.path), "--pixels", str(tmp_path / "input")]) == 0
    with opened(workflows.path) as restored:
        assert state_of(restored) == worked


@pytest.mark.parametrize("by", ["import", "merge"])
def test_pixels_also_come_back_masked_by_an_import_or_a_merge(project, workflows, tmp_path, by):
    unmasked, first = copy_of(workflows), items_of(workflows)[0]
    workflows.privacy.mask(image := first.content.views[0].image, [Region(0, 0, 30, 30)], clears=True)
    masked, thumbnail = picture_of(workflows, first), workflows.library.thumbnail(image)
    backup = workflows.backups.keep()
    recover(path := tmp_path / "elsewhere.medqa", backup)
    with opened(path) as new:
        new.importing.import_paths([tmp_path / "input"]) if by == "import" else new.merging.merge([unmasked])
        assert np.array_equal(picture_of(new, first), masked)
        assert new.library.thumbnail(image) == thumbnail


@pytest.mark.parametrize("table", ["decisions", "frames"])
def test_a_damaged_project_is_set_aside_and_gives_what_pixels_it_has(worked, workflows, tmp_path, table):
    ((page,),) = query(workflows.path, "SELECT rootpage FROM sqlite_schema WHERE name = ?", table)
    with workflows.path.open("r+b") as damaged:
        damaged.seek((page - 1) * 8192)
        damaged.write(b"\xff" * 8192)
    before = workflows.path.read_bytes()
    recovery = recover(workflows.path)
    assert recovery.set_aside.read_bytes() == before
    assert recovery.images_without_pixels == (3 if table == "frames" else 0)
    recover(workflows.path, pixels_from=[tmp_path / "input"])
    with opened(workflows.path) as restored:
        assert state_of(restored) == worked


def test_a_project_with_a_garbled_schema_is_restored(worked, workflows):
    workflows.path.write_bytes(workflows.path.read_bytes().replace(b"CREATE TABLE drafts", b"CREATE \xa8ABLE drafts"))
    assert recover(workflows.path, backups_for(None)[0]).set_aside.name == "study.damaged-1.medqa"


def test_pixels_that_were_altered_are_not_salvaged(worked, workflows):
    query(workflows.path, "UPDATE frames SET data = (SELECT data FROM frames WHERE rowid = 2) WHERE rowid = 3")
    altered = workflows.path.rename(workflows.path.with_name("altered.medqa"))
    assert recover(workflows.path, pixels_from=[altered]).images_without_pixels == 1


def test_a_packet_comes_back_as_a_packet_and_sees_only_its_own_backups(workflows):
    workflows.backups.keep()
    path = packet_for(workflows, "bea")
    as_mailed = shutil.copy(path, path.with_name("mailed.medqa"))
    with opened(path, "bea") as packet:
        accept_all(packet)
        assert [packet.backups.keep()] == packet.backups.list()
    path.unlink()
    assert recover(path, pixels_from=[as_mailed]).images_without_pixels == 0
    assert workflows.merging.merge([path]).added == {"bea": {"review": 4}}


def test_a_newer_format_is_not_taken_for_damage(worked, workflows):
    query(workflows.path, "PRAGMA user_version = 99")
    with pytest.raises(StudioError, match="newer"):
        recover(workflows.path)
    with pytest.raises(StudioError, match="no backup"):
        recover(workflows.path.with_name("never.medqa"))


def test_erasing_reaches_the_backups(project, workflows, studio_home):
    add_run(project, "one", ["Mr Smith has one", None, None, None])
    backup, secrets = workflows.backups.keep(), ["fracture", "Mr Smith", "b.png"]
    assert leaks(studio_home, *secrets) == secrets
    workflows.privacy.purge(items=[items_of(workflows)[0].id])
    workflows.privacy.relabel()
    assert leaks(studio_home, *secrets) == []
    recover(path := workflows.path.with_name("restored.medqa"), backup)
    with opened(path) as restored:
        assert len(items_of(restored)) == 3


def test_a_backup_made_amid_verdicts_is_one_whole_state(workflows, monkeypatch):
    monkeypatch.setattr(backups, "_ROWS", 10)
    made, item = [], items_of(workflows)[0]
    worker = threading.Thread(target=lambda: made.extend(workflows.backups.keep() for _ in range(4)))
    worker.start()
    while worker.is_alive():
        workflows.reviewing.review(item, Verdict.ACCEPT, comment=os.urandom(4).hex())
    assert any(made)
    for backup in filter(None, made):
        counts = (
            "SELECT count(*) FROM actions WHERE kind = 'review' UNION SELECT count(*) FROM decisions WHERE topic = ?"
        )
        assert len(query(backup.path, counts, "review")) == 1
        assert query(backup.path, "PRAGMA foreign_key_check") == []


def test_a_busy_project_is_left_for_later(workflows, monkeypatch):
    monkeypatch.setattr(file, "LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(workflows.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert workflows.backups.keep() is None
    assert workflows.backups.keep()


def test_only_one_window_claims_a_project(workflows):
    release = lock_for_window(workflows.path)
    assert lock_for_window(workflows.path) is None
    release()
    release = lock_for_window(workflows.path)
    assert release
    release()


@pytest.mark.parametrize(
    ("folder", "service"),
    [
        ("OneDrive - St Luke/Documents", "OneDrive"),
        ("Dropbox (Personal)", "Dropbox"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "iCloud"),
        ("Library/CloudStorage/GoogleDrive-a@example.org/My Drive", "Google Drive"),
        ("Nextcloud2", "Nextcloud"),
        ("Documents/sandbox/dropboxes", None),
    ],
)
def test_synced_folders(folder, service):
    warning = synced_folder_warning(Path("/home/a", folder, "study.medqa"))
    assert service in warning if service else warning is None


@pytest.mark.parametrize("file_system", ["cifs", "smb3", "smbfs", "nfs4", "fuse.sshfs", "ext4", "apfs", "NTFS", ""])
def test_a_network_share_is_known_by_its_file_system(tmp_path, file_system):
    warning = network_share_warning(tmp_path / "study.medqa", file_system)
    assert warning is None if file_system in ("ext4", "apfs", "NTFS", "") else "network share" in warning


@pytest.mark.parametrize(("resolved", "is_share"), [(r"\\pacs\work", True), ("C:", False), (r"\\?\C:", False)])
def test_a_windows_share_is_known_by_what_its_letter_stands_for(monkeypatch, resolved, is_share):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "resolve", lambda path: PureWindowsPath(f"{resolved}/{path.name}"))
        warning = network_share_warning(Path("S:/study.medqa"), "NTFS")
    assert bool(warning) == is_share


def test_a_synced_folder_of_any_name_is_known_by_its_marks(tmp_path):
    (tmp_path / ".stfolder").mkdir()
    assert "Syncthing" in synced_folder_warning(tmp_path / "work" / "study.medqa")
