"""The manual is true: its commands run, the names that it gives exist, and its links lead somewhere."""

import json
import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

from medqa_studio.cli import main
from medqa_studio.domain.settings import FIELDS

from support.projects import ROWS, picture, write_items, write_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def leads_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [{"id": f"q{n}", **row} for n, row in enumerate(ROWS)]
    write_items(tmp_path / "scans", rows).rename("items.csv")
    reviews = [{"item": row["id"], "reader": reader, "verdict": "accept"} for row in rows for reader in ("a", "b")]
    write_table(tmp_path / "reviews.csv", reviews)
    write_table(tmp_path / "answers.csv", [{"item": row["id"], "prediction": "yes"} for row in rows])
    (tmp_path / "training").mkdir()
    Image.fromarray(picture(99)).save("training/other.png")
    return tmp_path


def test_the_leads_commands_run_in_order(leads_folder, capsys):
    commands = [line for block in blocks("lead.md", "sh") for line in block.splitlines()]
    assert len(commands) > 15
    for command in commands:
        assert main(shlex.split(command)[1:]) == 0, f"{command}: {capsys.readouterr().err}"
    assert all((leads_folder / name).exists() for name in ("look.png", "release/task.py", "report.html"))


def test_every_setting_is_explained():
    assert [key for key in FIELDS if f"`{key}`" not in (ROOT / "docs/lead.md").read_text("utf-8")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if heading:
            assert f"# {heading.replace('-', ' ')}" in (page.parent / target).read_text("utf-8").lower().replace(
                "-", " "
            )


def manual():
    return " ".join(word for page in PAGES for word in page.read_text("utf-8").split())


def test_menu_entries_have_the_names_that_the_manual_gives():
    groups = json.loads((ROOT / "resources/actions.json").read_text("utf-8")).values()
    labels = [action["label"].replace("’", "'") for group in groups for action in group.values()]
    named = re.findall(r"(?:File|Study|View|Help) › (?=\**(.{40}))", manual())
    assert len(named) > 15
    assert [text for text in named if not text.startswith(tuple(label.rstrip("…") for label in labels))] == []


def test_files_that_the_manual_names_exist():
    named = set(re.findall(r"[` ]((?:\w+/)+\w+\.py|resources/[\w/.]+)", manual()))
    assert len(named) > 15
    assert [name for name in named if not any((top / name).exists() for top in (ROOT, ROOT / "src/medqa_studio"))] == []
