"""Small files that would unpack to far more than their size."""

import json
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.runs import inspect_logs, read_runs
from medqa_studio.formats.tables import allowance, read_table


@pytest.fixture(autouse=True)
def small_allowance(monkeypatch):
    monkeypatch.setattr(allowance, "_ALWAYS_ALLOWED", 1 << 20)


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy := path.with_name("copy.xlsx"), "w", 8) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return copy


@pytest.mark.parametrize(("value", "rows"), [("a" * 200_000, 64), ("a", 2_000_000)], ids=["long", "many"])
def test_one_value_that_parquet_repeats_is_refused(tmp_path, value, rows):
    repeated = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), rows), pa.array([value]))
    path = tmp_path / "table.parquet"
    parquet.write_table(pa.table({"answer": repeated}), path, compression="zstd", store_schema=False)
    with pytest.raises(InputError, match="the limit for a file of its size"):
        list(read_table(path).rows())


def test_formatted_cells_in_the_last_column_are_passed_over_up_to_the_limit(workbook):
    def with_empty_rows(count):
        rows = "".join(f'<row r="{n}"><c r="XFD{n}" s="0"/></row>' for n in range(3, 3 + count))
        return rewritten(workbook(Sheet=[["a", "b"], ["1", "2"]]), b"</sheetData>", f"{rows}</sheetData>".encode())

    assert [row.cells for row in read_table(with_empty_rows(20)).rows()] == [{"a": "1", "b": "2"}]
    with pytest.raises(InputError, match=r"row \d+: unpacks to more"):
        read_table(with_empty_rows(1000))


def test_a_workbook_that_unpacks_out_of_proportion_is_refused(workbook):
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(rewritten(workbook(Sheet=[["a", "b"], ["1", "2"]]), b"</sheetData>", b" " * 20_000_000))


def test_entities_behind_a_long_comment_are_refused(saved):
    with pytest.raises(InputError, match="entities"):
        read_table(saved(f'<!--{"x" * 200_000}--><!DOCTYPE r [<!ENTITY e "x">]><r><q><a>&e;</a></q></r>'))


@pytest.mark.parametrize(
    ("sample", "count", "cause"),
    [
        ('"' + "a" * 40_000_000, 1, "limit for its size"),
        ('"' + "a" * 900_000, 9, "its size"),
        ("[]," * 2000, 1, "values"),
    ],
    ids=["long", "many", "values"],
)
def test_a_log_is_refused_before_its_samples_are_parsed(tmp_path, monkeypatch, sample, count, cause):
    monkeypatch.setattr(inspect_logs, "MAX_VALUES", 1000)
    with zipfile.ZipFile(path := tmp_path / "log.eval", "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("header.json", json.dumps({"eval": {"model": "m"}}))
        for number in range(count):
            log.writestr(f"samples/{number}.json", sample)
    with pytest.raises(InputError, match=cause):
        read_runs(path)
