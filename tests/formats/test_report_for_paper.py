import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from medqa_studio.formats.report import figure_files, latex_files, write_files
from medqa_studio.formats.report.latex import escaped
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
    assert "[U+03DF]" in escaped("ϟ")  # LaTeX has no \koppa
    assert escaped("[a]--β\0") == r"{[}a{]}-{}-$\beta$"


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
