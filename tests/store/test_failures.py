"""Whatever happens to the file, there is one clear message and no decision is lost."""

import gc
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from medqa_studio import Project, StudioError
from medqa_studio.domain.reviews import Status, Verdict
from medqa_studio.project import workflows_of
from medqa_studio.store.file import connection as file

from support.copies import copy_of, edit, opened, query, state_of
from support.projects import items_of, make_project, write_items

moves_an_open_file = pytest.mark.skipif(os.name == "nt", reason="Windows keeps an open file in place")
MANY = [{"image": f"{n}.png", "question": f"Is {n} shown?", "answer": "no"} for n in range(30)]


def accept(workflows, place):
    workflows.reviewing.review(items_of(workflows)[place], Verdict.ACCEPT)


def verified(path):
    with opened(path) as workflows:
        return [item.number for item in items_of(workflows, status=Status.VERIFIED)]


def test_a_full_disk_keeps_nothing_half_and_work_goes_on(project, workflows, tmp_path):
    table, before = write_items(tmp_path / "more", MANY), state_of(workflows)
    project._store.file.rows("PRAGMA max_page_count = 1")
    with pytest.raises(StudioError, match="disk is full"):
        project.import_paths(table)
    assert state_of(workflows) == before
    project._store.file.rows("PRAGMA max_page_count = 100000")
    project.import_paths(table)
    assert len(items_of(workflows)) == 34


def test_no_write_follows_a_failure_that_ended_the_transaction(project):
    store = project._store
    store.file.rows("PRAGMA max_page_count = 1")

    def go_on_after_a_failure():
        with store.file.transaction():
            with pytest.raises(StudioError, match="disk is full"):
                store.file.write("INSERT INTO drafts VALUES ('a', zeroblob(1000000))")
            store.file.write("INSERT INTO drafts VALUES ('b', '{}')")

    with pytest.raises(StudioError, match="nothing of it was kept"):
        go_on_after_a_failure()
    assert query(project.path, "SELECT * FROM drafts") == []


@pytest.mark.parametrize("command", ["import", "packet"])
@pytest.mark.slow
def test_a_command_that_runs_out_of_room(workflows, tmp_path, command):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of a process's files")
    table, before = write_items(tmp_path / "more", MANY), state_of(workflows)
    files = set(tmp_path.iterdir())
    arguments, room = (
        ([table], workflows.path.stat().st_size) if command == "import" else (["out", "--for", "a"], 50_000)
    )
    done = subprocess.run(
        [sys.executable, "-B", "-m", "medqa_studio", command, workflows.path, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert (done.returncode, done.stderr.count("\n"), "full" in done.stderr) == (1, 1, True)
    assert (state_of(workflows), set(tmp_path.iterdir())) == (before, files)


def test_a_read_only_project_can_be_read_but_not_changed(workflows, monkeypatch):
    # File modes do not bind the superuser, so the file is opened as SQLite opens one that it may not write.
    writable = file.address
    monkeypatch.setattr(file, "address", lambda path, mode: writable(path, "ro"))
    with opened(workflows.path) as read_only:
        with pytest.raises(StudioError, match="read-only"):
            accept(read_only, 0)
        assert len(items_of(read_only)) == 4


@moves_an_open_file
def test_a_vanished_project_takes_no_verdict_and_can_be_rescued(workflows, tmp_path):
    accept(workflows, 0)
    workflows.path.unlink()
    with pytest.raises(StudioError, match="moved or deleted"):
        accept(workflows, 1)
    workflows.backups.save_copy(tmp_path / "rescued.medqa")
    assert verified(tmp_path / "rescued.medqa") == [1]


@pytest.mark.parametrize("replace", [pytest.param(os.replace, marks=moves_an_open_file), shutil.copyfile])
@pytest.mark.parametrize("by", ["an older copy", "a copy with as many commits", "another study"])
def test_a_replaced_project_takes_no_verdict(workflows, tmp_path, replace, by):
    other = copy_of(workflows)
    if by == "another study":
        with make_project(tmp_path / "other") as project:
            other = project.path
    elif by == "a copy with as many commits":
        with opened(other) as theirs:
            accept(theirs, 2)
    accept(workflows, 0)
    second, data = items_of(workflows)[1], other.read_bytes()
    replace(other, workflows.path)
    os.utime(workflows.path, (1, 1))
    with pytest.raises(StudioError, match="took the project's place"):
        workflows.reviewing.review(second, Verdict.ACCEPT)
    assert workflows.path.read_bytes() == data


@pytest.mark.parametrize("content", [b"", b"question,answer\n" * 99, "another database", "newer"])
def test_what_is_no_project_of_ours_is_refused_untouched(workflows, tmp_path, content):
    path = tmp_path / "other.medqa"
    if content == "newer":
        query(copy_of(workflows, "other"), "PRAGMA user_version = 99")
    elif content == "another database":
        query(path, "CREATE TABLE notes (text)")
    else:
        path.write_bytes(content)
    before = path.read_bytes()
    with pytest.raises(StudioError, match=r"other\.medqa: .*(not a MedQA Studio project|format 99, from a newer)"):
        Project(path, create=True)
    assert path.read_bytes() == before


def test_two_windows_share_a_file(workflows):
    first = items_of(workflows)[0]
    with opened(workflows.path, "bea") as second:
        accept(second, 1)
        assert [workflows.history.changed_elsewhere() for _ in range(2)] == [True, False]
        accept(workflows, 2)
        edit(second, first, answer="no")
        with pytest.raises(StudioError, match="changed elsewhere"):
            workflows.reviewing.review(first, Verdict.ACCEPT)
    assert verified(workflows.path) == [2, 3]


def test_a_command_that_is_writing_turns_a_verdict_away(workflows, monkeypatch):
    monkeypatch.setattr(file, "LOCK_WAIT_SECONDS", 0)
    with opened(workflows.path) as window:
        for lock in ("BEGIN IMMEDIATE", "BEGIN; SELECT * FROM meta"):
            with closing(sqlite3.connect(workflows.path, isolation_level=None)) as command:
                command.executescript(lock)
                with pytest.raises(StudioError, match="another window or program"):
                    accept(window, 0)
        accept(window, 1)
    assert verified(workflows.path) == [2]


def test_a_new_project_is_safe_from_the_journal_of_an_old_one(tmp_path):
    (tmp_path / "study.medqa-journal").write_bytes(b"of a file that is gone")
    with make_project(tmp_path) as project:
        assert len(items_of(workflows_of(project))) == 4
    assert (tmp_path / "study.medqa-journal-orphaned").read_bytes() == b"of a file that is gone"


def test_bulk_work_that_overlaps_leaves_the_collector_as_it_was(project):
    before, first, second = gc.get_threshold(), project._store.file.in_bulk(), project._store.file.in_bulk()
    for step in (first.__enter__, second.__enter__):
        step()
    for step in (first.__exit__, second.__exit__):
        step(None, None, None)
    assert gc.get_threshold() == before
