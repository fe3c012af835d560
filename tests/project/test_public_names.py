"""The Python page is true, and every command has its method."""

import argparse
import inspect
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import medqa_studio
from medqa_studio import Project, StudioError
from medqa_studio.cli import main

from support.judge_server import JudgeServer, completion
from support.projects import ROWS, add_run, picture, write_items, write_table

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
METHODS = [name for name in dir(Project) if not name.startswith("_")]
NOT_COMMANDS = {"close", "add_item", "edit_item", "review", "rule"}
NO_KEYWORD = {"help", "json", "reader", "workspace", "no_window"}
KEYWORDS = {"addressee": "reader"}


@pytest.fixture
def parsers(monkeypatch):
    """The parser of each command, by its method's name."""
    found, add_parser = {}, argparse._SubParsersAction.add_parser

    def noting(self, name, **named):
        found["import_paths" if name == "import" else name.replace("-", "_")] = made = add_parser(self, name, **named)
        return made

    monkeypatch.setattr(argparse._SubParsersAction, "add_parser", noting)
    with pytest.raises(SystemExit):
        main(["--help"])
    del found["open"]  # its method is Project itself
    return found


def test_every_command_has_its_method_and_every_flag_its_keyword(parsers):
    assert set(parsers) == set(METHODS) - NOT_COMMANDS
    for name, parser in parsers.items():
        flags = {KEYWORDS.get(each.dest, each.dest) for each in parser._actions if each.option_strings}
        assert flags - NO_KEYWORD <= inspect.signature(getattr(Project, name)).parameters.keys(), name


def test_a_keyword_has_its_flags_default(parsers):
    for name, parser in parsers.items():
        keywords = inspect.signature(getattr(Project, name)).parameters
        for flag in parser._actions:
            if flag.option_strings and not flag.required and flag.dest in keywords.keys() - NO_KEYWORD:
                assert (flag.default or None) == (keywords[flag.dest].default or None), (name, flag.dest)


def test_the_page_is_short_and_lists_every_public_name():
    assert len(PAGE.split()) <= 650
    assert [name for name in (*medqa_studio.__all__, *METHODS) if not re.search(rf"`(Project\.)?{name}\b", PAGE)] == []


def test_the_example_goes_from_a_label_sheet_to_a_leaderboard(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    for number in range(12):
        Image.fromarray(picture(number)).save(f"scans/{number}.png")
    write_table(Path("labels.csv"), [{"image": f"{n}.png", "Effusion": n % 2, "Nodule": n // 6} for n in range(12)])
    with JudgeServer(completion(content="yes")) as server:
        monkeypatch.setenv("MODEL_URL", server.url)
        exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})

    with Project("study.medqa") as project:
        answers = [item["answer"].lower() for item in project.items()]
    assert len(server.requests) == len(answers) > 0
    added, place = capsys.readouterr().out.splitlines()
    assert added == "{'labelled image': 12}"
    assert place.split()[:2] == ["1", "my-model"]
    assert float(place.split()[2]) == pytest.approx(answers.count("yes") / len(answers))
    assert "my-model" in Path("tables/leaderboard.tex").read_text("utf-8")


@pytest.mark.parametrize(
    "name", ["items", "images", "answers", "disputes", "suspects", "report", "check", "releases", "config"]
)
def test_a_method_returns_what_its_command_prints(name, project, capsys):
    for model in "abc":
        add_run(project, model, ["no", "the left one, I think", "radiograph", "B"])
    for item in project.items():
        project.review(item, "accept")
    project.export(project.path.with_name("out"), "csv", allow="all")
    main([name, str(project.path), "--json"])
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(getattr(project, name)())) != []


def test_imports_and_export_are_still_text_and_also_give_data(project, tmp_path):
    rows = [*ROWS, {"image": "d.png", "question": "Is it sharp?", "answer": "no"}]
    result = project.import_paths(write_items(tmp_path / "input", rows), split="test")
    assert isinstance(result, str)
    assert result.startswith("Added 1 image and 1 item.")
    assert (result[:5], result[0], json.loads(json.dumps(result))) == ("Added", "A", result["message"])
    assert (result["added"], result.data["present"]["item"]) == ({"image": 1, "item": 1}, 4)
    assert pickle.loads(pickle.dumps(result))["added"] == result["added"]
    assert add_run(project, "m", ["yes"] * 5)["added"]["answer"] == 5

    project.review(project.items()[0], "accept")
    name = project.export(tmp_path / "out", "csv", "test", {"all"})
    assert (name, name["items"], sum(name["held_back"].values())) == ("v1", 1, 4)


def test_the_methods_that_change_things_return_what_json_can_hold(project, tmp_path):
    add_run(project, "m", ["yes"] * 4)
    cut = project.packet(tmp_path / "p.medqa", "ann", only="items", count=np.int64(3))
    with Project(tmp_path / "p.medqa", "ann") as packet:
        packet.review(packet.items()[0], "reject", reason="poor image")
        sent = packet.send_back(tmp_path / "back.medqa")
    tried = project.merge(tmp_path / "back.medqa", dry_run=True)
    assert project.items(status="rejected") == []
    merged = project.merge(tmp_path / "back.medqa")
    assert [review["reason"] for review in project.items(status="rejected")[0]["reviews"]] == ["poor-image"]
    assert (cut["items"], sent["decisions"], tried["added"]) == (3, 1, {"ann": {"review": 1}})

    planned, split = project.degrade(types="gaussian_blur"), project.split(shares={"test": 1}, preview=True)
    assert (planned["types"], split["splits"]) == ({"gaussian_blur": 4}, {"test": {"items": 3, "images": 3}})
    graded, renamed, kept = project.grade(), project.rename_run("m", "n"), project.backup()
    listed = Project.restore(project.path, list=True)
    assert (graded["answers"], len(renamed["runs"]), listed["backups"][0]["path"]) == (4, 1, kept["path"])
    results = [cut, sent, merged, planned, split, graded, renamed, kept, listed]
    assert json.loads(json.dumps(results)) == results

    project.close()
    project.path.unlink()
    assert Project.restore(project.path, pixels=tmp_path / "input")["images_without_pixels"] == 0


def test_render_returns_the_pixels_that_it_writes(tmp_path):
    Image.fromarray(picture(1)).save(tmp_path / "in.png")
    assert np.array_equal(Project.render(tmp_path / "in.png"), picture(1))
    blurred = Project.render(tmp_path / "in.png", tmp_path / "out.png", degrade="gaussian_blur", level=2)
    assert np.array_equal(blurred, Image.open(tmp_path / "out.png"))
    assert not np.array_equal(blurred, picture(1))
    for wrong in ({"degrade": "gaussian_blur"}, {"degrade": "gaussian_blur", "level": 3}, {"window": (40, 0)}):
        with pytest.raises(StudioError):
            Project.render(tmp_path / "in.png", **wrong)


def test_opening_a_project_loads_no_reader_client_or_window(project):
    script = f"import sys, medqa_studio; medqa_studio.Project({str(project.path)!r}).items(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    heavy = {"PySide6", "pydicom", "nibabel", "openai", "pydantic", "pyarrow", "medqa_studio.formats"}
    assert heavy.isdisjoint(loaded)
