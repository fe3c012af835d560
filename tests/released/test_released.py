"""Every release opens the samples of every format. `build.py` made them."""

import json
import shutil
from pathlib import Path

import pytest

from medqa_studio import Project
from medqa_studio.domain.reviews import Verdict
from medqa_studio.store.exchange.backup_folder import Backup
from medqa_studio.store.file.schema import FORMAT_VERSION
from medqa_studio.store.history.topics import Topic
from medqa_studio.workflows.backups.recovery import recover

from support.contents import contents_of
from support.copies import opened, query

HERE = Path(__file__).parent
SAMPLES = sorted(HERE.glob("*.medqa"))
SCHEMA = "SELECT name, sql FROM sqlite_schema WHERE tbl_name != '_sqlite_migrations' ORDER BY name"
VERSIONS = range(1, FORMAT_VERSION + 1)


@pytest.fixture
def samples(tmp_path):
    for sample in HERE.glob("format-*"):
        shutil.copy(sample, tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", [sample.name for sample in SAMPLES])
def test_a_sample_opens_whole(samples, name):
    assert contents_of(samples / name) == json.loads((HERE / name).with_suffix(".json").read_text("utf-8"))


@pytest.mark.parametrize("version", VERSIONS)
def test_work_goes_on_in_a_sample(samples, version):
    with opened(samples / f"format-{version}-packet.medqa", "reader-b") as packet:
        packet.reviewing.review(packet.reviewing.resume(), Verdict.ACCEPT)
    with opened(samples / f"format-{version}.medqa") as workflows:
        assert workflows.merging.merge([packet.path]).added == {"reader-b": {"review": 1}}
        assert workflows.reporting.report().runs[0]["model"] == "model-a"


@pytest.mark.parametrize("version", VERSIONS)
def test_a_send_back_merges_and_is_left_as_it_was(samples, version):
    with opened(samples / f"format-{version}.medqa") as workflows:
        path = samples / f"format-{version}.send-back"
        assert workflows.merging.merge([path]).added == {"reader-b": {"review": 1}}
    assert path.read_bytes() == (HERE / path.name).read_bytes()


@pytest.mark.parametrize("version", VERSIONS)
def test_a_packet_can_be_sent_back(samples, version):
    with opened(samples / f"format-{version}-packet.medqa", "reader-b") as packet:
        packet.reviewing.review(packet.reviewing.resume(), Verdict.ACCEPT)
        packet.packets.send_back(path := samples / "back.medqa")
    with opened(samples / f"format-{version}.medqa") as workflows:
        summary = workflows.merging.merge([path])
    assert (summary.added, summary.notes) == ({"reader-b": {"review": 1}}, [])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_backup_restores(samples, version):
    project = samples / f"format-{version}.medqa"
    recover(lost := samples / "lost.medqa", Backup.at(samples / f"format-{version}.medqa-backup"), [project])
    assert {**contents_of(lost), "draft": None} == {**contents_of(project), "draft": None}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_sample_exports_as_the_same_release(samples, version):
    with opened(samples / f"format-{version}.medqa") as workflows:
        assert not workflows.releasing.export(samples / "out", "hf", allow=["all"]).is_new


def test_a_migrated_file_has_the_schema_of_a_new_one(samples):
    for name in ("new.medqa", "format-1.medqa"):
        Project(samples / name, create=True).close()
    assert query(samples / "format-1.medqa", SCHEMA) == query(samples / "new.medqa", SCHEMA)


def test_the_latest_sample_has_todays_schema_and_uses_all_of_it(samples):
    project, packet = (samples / f"format-{FORMAT_VERSION}{suffix}.medqa" for suffix in ("", "-packet"))
    Project(new := samples / "new.medqa", create=True).close()
    assert query(project, SCHEMA) == query(new, SCHEMA)
    names = [name for (name,) in query(new, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')")]
    assert [name for name in names if not any(query(f, f"SELECT 1 FROM {name}") for f in (project, packet))] == []
    assert {topic for (topic,) in query(project, "SELECT topic FROM decisions")} == set(Topic)


def test_the_format_is_documented(tmp_path):
    manual = (HERE.parents[1] / "docs" / "file-format.md").read_text("utf-8")
    Project(new := tmp_path / "new.medqa", create=True).close()
    tables = query(new, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%'")
    assert [name for name in (*(name for (name,) in tables), *Topic) if f"`{name}`" not in manual] == []
