import csv
import datetime
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.tables import delimited, json_stream, read_table

NAMES = ("image", "question", "answer")
CLEAN = 'image,question,answer\na.png,"Left, or right?",None\nb.png,"Two\nlines; 5 µm?",007\n'
ROWS = [["a.png", "Left, or right?", "None"], ["b.png", "Two\nlines; 5 µm?", "007"]]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def cells(path, expected=NAMES):
    table = read_table(path, expected)
    return [[row[table.require(name)] for name in NAMES] for row in table.rows()]


def separated(separator, rows=(NAMES, *ROWS)):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "declared separator": "sep=^\n" + separated("^"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Chest questions, second draft\n\n" + CLEAN,
    "padded title": "Chest questions;;\n;;\n" + separated(";"),
    "other spelling": CLEAN.replace("image,question,answer", " IMAGE , Question,an_swer"),
    "empty rows": CLEAN.replace("None\n", "None\n\n,,\n") + ",,\n",
    "empty columns": separated(",", [["", *row, ""] for row in (NAMES, *ROWS)]),
    "index column": separated(",", [["", *NAMES], [0, *ROWS[0]], [1, *ROWS[1]]]),
    "rows end in a separator": separated(",", [NAMES, *([*row, ""] for row in ROWS)]),
    "joined files": CLEAN.replace("None\n", "None\nimage,question,answer\n"),
    "array": json.dumps(RECORDS, indent=2),
    "lines": "\n\n".join(map(json.dumps, RECORDS)),
    "lines with commas": ",\n".join(map(json.dumps, RECORDS)) + ",\n",
    "wrapped": json.dumps({"version": 1, "data": RECORDS}),
    "xml": "<rows>"
    + "".join("<row>" + "".join(f"<{k}>{v}</{k}>" for k, v in one.items()) + "</row>" for one in RECORDS)
    + "</rows>",
}


@pytest.mark.parametrize("expected", [NAMES, ()])
@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_rows(saved, form, expected):
    assert cells(saved(SAVED_AS[form]), expected) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(saved, encoding):
    assert cells(saved(CLEAN, encoding=encoding)) == ROWS


@pytest.mark.parametrize(
    ("encoding", "questions"),
    [
        ("cp1250", ["Czy widać złamanie żebra?", "Który narząd jest powiększony?", "Gdzie jest guz płuca?"]),
        ("cp1254", ["Akciğerde kitle var mı?", "Hangi organ büyümüş görünüyor?", "Kırık hangi kemiktedir?"]),
        ("cp1253", ["Υπάρχει κάταγμα στην εικόνα;", "Ποιο όργανο είναι διογκωμένο;"]),
        ("cp1251", ["Есть ли перелом?", "Какой орган увеличен?"]),
        ("big5", ["這張圖片是否有骨折？", "腫瘤位於哪個器官？"]),
        ("gbk", ["图中是否有肝脏？", "肿瘤位于哪个器官？"]),
        ("cp1252", ["Is it?"] * 500 + ["Sjögren’s or 37 °C?"]),
    ],
)
def test_a_code_page_is_detected_and_named_with_a_sample(saved, encoding, questions):
    path = saved(separated(",", [NAMES, *(["a.png", question, "no"] for question in questions)]), encoding=encoding)
    assert [row[1] for row in cells(path)] == questions
    (note,) = read_table(path).notes
    assert "--encoding" in note
    assert "--encoding" not in read_table(path, NAMES, encoding).notes[0]
    assert next(question for question in questions if not question.isascii()) in note


@pytest.mark.parametrize(
    ("encoding", "answer"), [("gbk", "肺"), ("gbk", "图中是否有肝脏？"), ("cp1251", "левое лёгкое")]
)
def test_one_late_cell_is_too_little_to_detect_but_is_shown_and_can_be_named(saved, encoding, answer):
    path = saved("image,question,answer\n" + "a,What is it?,no\n" * 500 + f"b,What?,{answer}\n", encoding=encoding)
    assert cells(path)[-1][2] in read_table(path).notes[0]
    assert list(read_table(path, NAMES, encoding).rows())[-1]["answer"] == answer


def test_a_file_that_reads_the_same_in_several_code_pages_is_called_western(saved):
    rows = "".join(f"{number}.png;Müller;Mass\n" for number in range(20))
    assert "Western European" in read_table(saved(f"image;question;answer\n{rows}", encoding="cp1252")).notes[0]


def test_utf8_is_recognised_however_late_its_first_letter_comes(saved):
    path = saved("BMI,question,answer\n" + "20,What is it?,no\n" * 20_000 + "20,What?,5 µm\n")
    table = read_table(path)
    assert (list(table.rows())[-1]["answer"], table.notes) == ("5 µm", ())


@pytest.mark.parametrize(("encoding", "cause"), [("klingon", "no such encoding"), ("utf-8", "give --encoding")])
def test_an_encoding_that_does_not_fit_is_refused(saved, encoding, cause):
    with pytest.raises(InputError, match=cause):
        list(read_table(saved(CLEAN, encoding="cp1252"), NAMES, encoding).rows())


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ("", "", "is empty"),
        (",,\n", "", "is empty"),
        ("image,question,Question\na,b,c\n", "row 1", "two columns"),
        (CLEAN + "c.png,Why?", "row 4 (line 5)", "cut short"),
        (CLEAN + "c.png,Left, or right?,left\n", "row 4 (line 5)", "needs quotes"),
        (CLEAN + "c.png,Left, or right?,\n", "row 4 (line 5)", "needs quotes"),
        ('image,question,answer\na,"Why?,b\nc,d,e\n', "row 2", "quote"),
        ('image,question,answer\na,"Why?,b\nc,"d",e\n', "row 2", "quote"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "", "not a table"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "", "save it as XLSX"),
        (b"PK\3\4 and no more", "", "not an XLSX"),
        ('[{"a": 1},\n{"a": 2}', "line 2", "cut short"),
        ('{"a": 1}\n{"a": "b', "line 2", "cut short"),
        ('{"a": 1}\n{"a": nope}\n{"a": 3}\n{"a": 4}', "line 2", "not valid JSON"),
        ('{"a": 1}\n{"a": 1, "a": 2}', "line 2", "two values"),
        ('[{"a": 1, "A": 2}]', "row 1", "two fields"),
        ('[{"a": 1}, 7]', "row 2 (line 1)", "not a record"),
        ('{"a": ' + "[" * 99 + "]" * 99 + "}", "row 1", "nested"),
        pytest.param("[" * 100_000, "line 1", "nested", id="deep"),
        ('// exported\n[{"a": 1}]', "line 1", "comment"),
        ("[]", "", "no records"),
        ("<rows><row><a>1</a></row>", "", "XML"),
        ('<!DOCTYPE r [<!ENTITY e "x">]><r><q><a>&e;</a></q></r>', "", "entities"),
    ],
)
def test_a_bad_file_is_refused_by_place(saved, content, place, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        list(read_table(saved(content), NAMES).rows())
    assert refusal.value.place == place


def test_what_is_no_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a file"):
        read_table(tmp_path)


def test_columns_are_kept_as_written_and_found_loosely(saved):
    table = read_table(saved("Title\n\nImage Name,sub-task\na.png,x\n"))
    (row,) = table.rows()
    assert table.columns == ("Image Name", "sub-task")
    assert table.find("absent", "SUB_TASK", "imagename") == "sub-task"
    assert (row.place, row["Image Name"], row[None], row["absent"]) == ("row 4", "a.png", "", "")
    with pytest.raises(InputError, match='no column "answer"; its columns are "Image Name", "sub-task"'):
        table.require("answer")


def test_json_values_stay_as_typed(saved):
    text = '{"a": 1.0, "b": 1e3, "c": null, "d": true, "e": NaN, "f": [1.50, "é"], "g": "\\ud83d"}\n{"late": 0.10}'
    table = read_table(saved(text))
    first, second = table.rows()
    assert [first[column] for column in "abcdefg"] == ["1.0", "1e3", "", "true", "", '[1.50, "é"]', "\ufffd"]
    assert first.several("f") == ("1.50", "é")
    assert (second.place, second[table.require("late")]) == ("row 2", "0.10")


def test_a_list_in_a_cell_is_read_but_never_run(saved):
    (row,) = read_table(saved("a\tb\n['x', \"it's\"]\t[print(1)]\n")).rows()
    assert (row.several("a"), row.several("b")) == (("x", "it's"), ("[print(1)]",))


def test_long_cells_are_read_up_to_the_limit(saved, monkeypatch):
    path = saved(f"image\tquestion\tanswer\n{'A' * 2_000_000}\tWhy?\tNA\n")
    assert cells(path) == [["A" * 2_000_000, "Why?", "NA"]]
    monkeypatch.setattr(delimited, "MAX_LINE", 1000)
    with pytest.raises(InputError, match="line 2: is longer than 1,000"):
        cells(path)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.05, "0%", "5%"),
        (0.125, "0.0%", "12.5%"),
        (7, "000", "007"),
        (1, "0.0", "1.0"),
        (2.5, "0", "3"),
        (-1234.5, "#,##0.00", "-1,234.50"),
        (12, '0" mm"', "12 mm"),
        (5, '0"%"', "5%"),
        (0.1 + 0.2, "General", "0.3"),
        (12.0, "General", "12"),
        (True, "General", "TRUE"),
        ("NA", "0%", "NA"),
        ("a_x000D_\nb", "General", "a\nb"),
        (datetime.datetime(2024, 3, 1), "d-mmm", "2024-03-01"),
    ],
)
def test_a_workbook_gives_what_its_cells_show(workbook, value, number_format, text):
    assert cells(workbook(Sheet=[NAMES, ["a", "b", (value, number_format)]])) == [["a", "b", text]]


def test_the_sheet_and_the_header_are_found_by_the_expected_names(workbook):
    path = workbook(Notes=[["Read me", "first"]] * 9, Data=[["Draft"], [], *([None, *row] for row in (NAMES, *ROWS))])
    table = read_table(path, NAMES)
    assert cells(path) == ROWS
    assert [row.place for row in table.rows()] == ["row 4", "row 5"]
    assert '"Notes"' in table.notes[0]


def test_two_sheets_that_both_fit_are_refused(workbook):
    with pytest.raises(InputError, match='"Train", "Test" could each'):
        read_table(workbook(Train=[NAMES, *ROWS], Test=[NAMES, *ROWS]), NAMES)


def test_a_formula_gives_its_saved_result_or_is_refused(workbook, tmp_path):
    path = workbook(Sheet=[NAMES, ROWS[0], ["a", "b", "=1+1"]])
    with pytest.raises(InputError, match="row 3: C3 is a formula"):
        cells(path)
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(tmp_path / "computed.xlsx", "w") as copy:
        for name in source.namelist():
            copy.writestr(
                name, source.read(name).replace(b"</f><v />", b"</f><v>2</v>").replace(b"<v></v>", b"<v>2</v>")
            )
    assert cells(tmp_path / "computed.xlsx") == [ROWS[0], ["a", "b", "2"]]


CELL = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), max_size=12).map(str.strip)
BODY = st.lists(st.tuples(CELL.filter(bool), CELL, CELL).map(list), min_size=1, max_size=6)


@given(BODY, st.sampled_from(",;\t|"))
def test_whatever_csv_writes_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("csv") / "table"
    path.write_text(separated(separator, [NAMES, *rows]), "utf-8")
    assert cells(path) == rows


@given(BODY, st.integers(1, 40))
def test_json_comes_back_wherever_the_chunks_end(tmp_path_factory, rows, chunk):
    path = tmp_path_factory.mktemp("json") / "table"
    path.write_text(json.dumps([dict(zip(NAMES, row, strict=True)) for row in rows], indent=1), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        assert cells(path) == rows
