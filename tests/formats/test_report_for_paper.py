import shutil
import subprocess
import sys
from itertools import product
from xml.etree import ElementTree

import pytest

from medqa_studio.domain.report import Chart, Column, ReportRow, ReportTable
from medqa_studio.domain.report_figures import Estimate, Measure
from medqa_studio.formats.report import figure_files, latex_files, write_files
from medqa_studio.formats.report.latex import as_latex, escaped
from medqa_studio.formats.report.wide import turned
from medqa_studio.project import workflows_of

from support.projects import ROWS, add_run, make_project

NAMES = ["[a]_b & 50% #1 {c} $d$ ~^<>|", "*Schönlein--β 华佗 Łódź ≥ 한 Мед 🩺"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with make_project(tmp_path_factory.mktemp("paper"), [{**row, "category": r"\input{e}"} for row in ROWS]) as project:
        add_run(project, NAMES[0], ["yes", "left", "CXR", "B"])
        add_run(project, NAMES[1], ["no", "left", "CT", "A"])
        return project.path, workflows_of(project).reporting.report()


def test_text_stays_text_in_latex():
    assert escaped(r"\x_1 & 5% {é}") == r"\textbackslash{}x\_1 \& 5\% \{\'{e}\}"
    assert escaped('the "hit" of 5"') == "the ``hit'' of 5''"
    assert "[U+03DF]" in escaped("ϟ")  # LaTeX has no \koppa
    assert escaped("[a]--β\0") == r"{[}a{]}-{}-$\beta$"


def by_type_and_level(types):
    columns = [Column(key, key.title()) for key in ("type", "level", "model")] + [Column("rate", "Rate", Measure.RATE)]
    rows = [
        ReportRow({"type": name, "level": level, "model": model, "rate": Estimate(rate, 0, 1, 10)})
        for name in types
        for (level, model), rate in zip(product(("L1", "L2"), "abc"), (0.1, 0.2, 0.3, 0.4, 0.5, 0.6), strict=True)
    ]
    return ReportTable("t", "By type", "", columns, rows, Chart(("rate",), ("type", "model"), "level"))


def test_a_long_table_breaks_between_its_groups():
    floats = as_latex(by_type_and_level([f"Type {n}" for n in range(9)]), None).split(rb"\end{table}")[:-1]
    assert len(floats) > 1
    assert [part.count(b"(0.0 to 100.0)") for part in floats] == [6 * part.count(b"Type ") - 6 for part in floats]


def test_only_a_wide_table_spans_a_papers_two_columns():
    narrow = by_type_and_level(["Blur", "Noise"])
    assert rb"\begin{table}" in as_latex(narrow, None)
    assert rb"\begin{table*}" in as_latex(turned(narrow), None)


def test_models_that_tie_are_spaced_like_the_rest():
    rows = [ReportRow({"rank": rank, "model": model}) for rank, model in zip((1, 1, 3), "abc", strict=True)]
    table = ReportTable("t", "Ranks", "", [Column("rank", "Rank", Measure.COUNT), Column("model", "Model")], rows)
    assert b"1 & a \\\\\n1 & b \\\\\n3 & c" in as_latex(table, None)


def test_a_turned_table_has_each_types_levels_under_one_heading():
    text = as_latex(turned(by_type_and_level(["Blur", "Noise"])), None)
    assert rb"\multicolumn{2}{c}{Blur} & \multicolumn{2}{c}{Noise}" in text
    assert rb"b & 20.0\% & 50.0\% & 20.0\% & 50.0\% \\" in text


def test_each_table_has_its_file_and_each_chart_is_on_white(study):
    _, report = study
    tables, figures = latex_files(report), figure_files(report)
    assert set(tables) == {"report.tex", "by_form_wide.tex", *(f"{table.id}.tex" for table in report.tables)}
    assert rb"& 0.0\% & 50.0\% & 0.0\% \\" in tables["by_form_wide.tex"]
    assert rb"\toprule" in tables["leaderboard.tex"]
    assert rb"100.0\%" in tables["leaderboard.tex"]
    drawing = ElementTree.fromstring(figures["leaderboard.svg"])
    assert drawing.find("{*}rect").get("fill") == "#ffffff"
    assert any(text.startswith("*Schönlein--β") for text in drawing.itertext())
    assert figures["leaderboard.pdf"].startswith(b"%PDF")
    assert figure_files(report) == figures


@pytest.mark.slow
def test_the_command_needs_no_qt(study, tmp_path):
    script = "import sys; from medqa_studio.cli import main; sys.exit(main(sys.argv[1:]) or 'PySide6' in sys.modules)"
    subprocess.run(
        [sys.executable, "-c", script, "report", study[0], "--latex", tmp_path, "--figures", tmp_path], check=True
    )
    assert {path.suffix for path in tmp_path.glob("leaderboard.*")} == {".tex", ".svg", ".pdf"}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(study, tmp_path):
    write_files(latex_files(study[1]), tmp_path)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report"], cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, b"Overfull" in done.stdout) == (0, False), done.stdout[-1500:]
