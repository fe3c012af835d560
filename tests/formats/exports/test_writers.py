import ast
import base64
import csv
import hashlib
import io
import json

import pyarrow.parquet as pq
import pytest
from formats.exports.awkward import AUTHOR, READER, as_seen, authored, awkward, files_in, fingerprint
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from medqa_studio import Project
from medqa_studio.formats.exports import FORMATS, parquet
from medqa_studio.formats.exports.guards import DATES, MISSING, NUMBERS, restored
from medqa_studio.formats.spreadsheets import as_text_cell
from medqa_studio.imaging.encoding import to_png
from medqa_studio.project import workflows_of
from medqa_studio.workflows.releasing import pictures

from support.projects import write_table

IDS = [known.id for known in FORMATS]
LETTERS = "ABCDEFGHIJ"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The awkward project, with an export in each format beside it."""
    folder = tmp_path_factory.mktemp("awkward")
    with awkward(folder) as project:
        for format_id in IDS:
            workflows_of(project).releasing.export(folder / format_id, format_id, findings=[])
        yield project


def folder_of(project, format_id):
    return project.path.with_name(format_id)


def tables_of(folder):
    return [folder / name for name in json.loads((folder / "manifest.json").read_text())["tables"]]


def pixels(png):
    return fingerprint(Image.open(io.BytesIO(png)))


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def cells(path, format_id=""):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ",")
        return [{column: restored(format_id, text) for column, text in row.items()} for row in rows]


def listed(cell):
    return ast.literal_eval(cell) if cell.startswith("[") else [cell]


def read_hf(table):
    for row in json_lines(table):
        files = [(table.parent / name).read_bytes() for name in row.get("file_names", [row["file_name"]])]
        options = [restored("hf", option) for option in row["options"]]
        yield row["id"], row["question"], restored("hf", row["answer"]), options, files


def read_parquet(table):
    for row in pq.read_table(table).to_pylist():
        files = [image["bytes"] for image in row.get("images", [row["image"]])]
        yield row["id"], row["question"], row["answer"], row["options"], files


def read_inspect(table):
    for row in json_lines(table):
        *images, text = row["input"][0]["content"]
        options = row.get("choices", [])
        answer = options[LETTERS.index(row["target"])] if options else row["target"]
        yield row["id"], text["text"], answer, options, [(table.parent / i["image"]).read_bytes() for i in images]


def read_vlmevalkit(table):
    rows = cells(table, "vlmevalkit")
    held = {row["index"]: row["image"] for row in rows}
    for row in rows:
        options = [row[letter] for letter in LETTERS if row.get(letter)]
        files = map(base64.b64decode, listed(held.get(row["image"], row["image"])))
        yield row["item"], row["question"], row[row["answer"]] if options else row["answer"], options, files


def read_csv(table):
    for row in cells(table, "csv"):
        files = [(table.parent / name).read_bytes() for name in listed(row["image"])]
        yield row["id"], row["question"], row["answer"], [row[letter] for letter in LETTERS if row.get(letter)], files


READERS = dict(zip(IDS, (read_hf, read_parquet, read_inspect, read_vlmevalkit, read_csv), strict=True))


def read(folder, format_id):
    rows = [row for table in tables_of(folder) for row in READERS[format_id](table)]
    return {id_: [*texts, [pixels(png) for png in files]] for id_, *texts, files in rows}


@pytest.mark.parametrize("format_id", IDS)
def test_text_and_pixels_are_what_the_reader_saw(made, format_id):
    seen = as_seen(workflows_of(made))
    assert len(seen) == 17
    assert read(folder_of(made, format_id), format_id) == seen


@pytest.mark.parametrize("format_id", IDS)
def test_importing_an_export_keeps_every_item_and_its_text(made, format_id, tmp_path):
    def texts(project):
        return sorted((item["question"], item["answer"], item["options"]) for item in project.items(split="test"))

    with Project(tmp_path / "again.medqa", "lead", create=True) as again:
        again.import_paths(folder_of(made, format_id))
        assert texts(again) == texts(made)


@pytest.mark.parametrize("format_id", IDS)
def test_the_manifest_names_the_format_and_every_file(made, format_id):
    files = files_in(folder_of(made, format_id))
    manifest = json.loads(files.pop("manifest.json"))
    assert (manifest["format"], manifest["version"], manifest["release"]) == (format_id, 1, "v1")
    assert manifest["sha256"] == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert "README.md" in files


@pytest.mark.parametrize("format_id", IDS)
def test_no_label_name_or_path_leaves(made, format_id):
    folder = folder_of(made, format_id)
    everything = b"\n".join(name.encode() + data for name, data in files_in(folder).items())
    if format_id == "parquet":
        everything += repr(pq.read_table(tables_of(folder)[0]).to_pylist()).encode()
    for secret in ("secret-", AUTHOR, READER, folder.parent.name, "study.medqa"):
        assert secret.lower().encode() not in everything.lower()


@pytest.mark.parametrize("format_id", IDS)
def test_a_repeat_is_byte_identical_and_encodes_each_picture_once(made, format_id, tmp_path, monkeypatch):
    encoded = []
    monkeypatch.setattr(pictures, "to_png", lambda picture: encoded.append(fingerprint(picture)) or to_png(picture))
    workflows_of(made).releasing.export(tmp_path / "elsewhere", format_id, findings=[])
    assert files_in(tmp_path / "elsewhere") == files_in(folder_of(made, format_id))
    assert sorted(encoded) == sorted({picture for row in as_seen(workflows_of(made)).values() for picture in row[3]})


def test_parquet_is_written_in_row_groups(made, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_ROWS", 5)
    workflows_of(made).releasing.export(tmp_path / "out", "parquet", findings=[])
    assert pq.ParquetFile(tmp_path / "out/data/test-00000-of-00001.parquet").num_row_groups == 4


def test_no_cell_of_a_csv_is_a_formula(made):
    rows = cells(folder_of(made, "csv") / "test.csv")
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert {"'=1+1", "'@SUM(A1)"} < {row["question"] for row in rows}


def test_vlmevalkit_has_medq_degs_columns_and_two_files(made):
    choices, others = map(cells, tables_of(folder_of(made, "vlmevalkit")))
    last = ["answer", "modality", "degradation_type", "degradation_severity", "source", "item"]
    assert list(choices[0])[:19] == ["index", "image", "question", *LETTERS, *last]
    assert list(others[0])[:9] == ["index", "image", "question", *last]
    assert [row["degradation_severity"] for row in choices] == ["", "", "", "mild", "severe"]
    assert len({row["index"] for row in choices + others}) == 17


def test_a_vlmevalkit_result_sheet_comes_back(tmp_path):
    with awkward(tmp_path) as project:
        workflows = workflows_of(project)
        workflows.releasing.export(tmp_path / "out", "vlmevalkit", findings=[])
        for table in tables_of(tmp_path / "out"):
            rows = [{**row, "prediction": row["answer"]} for row in cells(table)]
            for row in rows:
                del row["image"]
            project.import_run(write_table(tmp_path / f"model_{table.stem}.csv", rows), table.stem)
        answers = [answer for run in workflows.adjudicating.graded_answers().answers.values() for answer in run]
        assert sorted(a.prediction.variant or a.prediction.item for a in answers) == sorted(as_seen(workflows))


@pytest.mark.parametrize(
    ("split", "stem"),
    [("held-out", "held_out"), ("", "unsplit"), ("nul", "nul_split"), ("测试", "测试"), ("images",) * 2],
)
def test_any_split_name_gives_usable_file_names(tmp_path, split, stem):
    with authored(tmp_path, [("Which side?", "left", ())], split) as project:
        workflows = workflows_of(project)
        for format_id in IDS:
            workflows.releasing.export(tmp_path / format_id, format_id, split, findings=[])
            assert read(tmp_path / format_id, format_id) == as_seen(workflows, split)
    assert (tmp_path / "hf" / stem / "metadata.jsonl").is_file()
    assert f'with_name("{stem}.jsonl")' in (tmp_path / "inspect/task.py").read_text("utf-8")


@given(
    st.lists(st.sampled_from([*"'=+-@ \u00a0\t\r1.ex", "None", "NA", "2020-01-02", "true"]), max_size=4), st.booleans()
)
def test_every_guard_comes_off_again(parts, needed):
    text = "".join(parts)
    assert restored("csv", as_text_cell(text)) == text
    assert restored("hf", DATES.put_on(text, needed)) == text
    assert restored("vlmevalkit", NUMBERS.put_on(MISSING.put_on(text, True), needed)) == text
