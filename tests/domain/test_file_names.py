from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medqa_studio.domain.file_names import legal_name
from medqa_studio.formats.exports import FORMATS
from medqa_studio.project import workflows_of
from medqa_studio.store.file.new_files import free_name

from support.projects import accept_all, make_project

DEVICES = {
    "CON",
    "PRN",
    "AUX",
    "NUL",
    "CONIN$",
    "CONOUT$",
    *(port + n for port in ("COM", "LPT") for n in "123456789¹²³"),
}
PIECES = st.sampled_from(
    ["con", "NUL", "com1", ".", " ", ":", "/", "\\", "\n", "\ud800", "x" * 120, "肺" * 40, "🫁" * 30, " " * 200]
)


def is_legal_on_ntfs(name):
    return (
        PureWindowsPath(name).parts == (name,)
        and not set(name) & set('<>:"|?*')
        and min(name) >= " "
        and name[-1] not in ". "
        and name.partition(".")[0].rstrip().upper() not in DEVICES
        and len(name.encode("utf-16-le")) <= 2 * 255
    )


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        ("Étude for Dr O’Neil (肺).medqa", "Étude for Dr O’Neil (肺).medqa"),
        ("console.csv", "console.csv"),
        ('a<b>c:d"e/f\\g|h?i*j\tk.png', "a_b_c_d_e_f_g_h_i_j_k.png"),
        ("aux", "aux_"),
        ("Con.tar.gz", "Con_.tar.gz"),
        ("LPT² .txt", "LPT²_ .txt"),
        ("v1. ", "v1"),
        ("..", "_"),
        ("", "_"),
        ("肺" * 100 + ".medqa", "肺" * 77 + ".medqa"),
    ],
)
def test_a_name_changes_only_where_it_must(wanted, name):
    assert legal_name(wanted) == name


@given(st.lists(PIECES | st.text(), max_size=6).map("".join), st.sampled_from(["", ".damaged-12.medqa", "-hf"]))
def test_any_text_gives_a_legal_name_with_its_ending(wanted, ending):
    name = legal_name(wanted, ending)
    assert is_legal_on_ntfs(name)
    assert len(f"{name}-journal".encode()) <= 255
    assert name.endswith(ending)
    assert legal_name(name) == name


def test_a_file_set_aside_beside_one_of_the_longest_name_keeps_its_number(tmp_path):
    name = free_name(tmp_path / f"{'x' * 241}.medqa", "damaged").name
    assert is_legal_on_ntfs(f"{name}-journal")
    assert name.endswith("x.damaged-1.medqa")


@pytest.mark.parametrize("split", ["aux", "COM1"])
def test_all_that_a_study_writes_is_legal_and_apart_in_more_than_case(tmp_path, studio_home, split):
    with make_project(tmp_path, split=split) as project:
        accept_all(workflows_of(project, "Dr. A/B: <con>"))
        workflows_of(project).backups.keep()
        for each in FORMATS:
            project.export(tmp_path / each.id, each.id, split=split)
    paths = [*tmp_path.rglob("*"), *studio_home.rglob("*")]
    assert len(paths) > 5 * len(FORMATS)
    assert [path.name for path in paths if not is_legal_on_ntfs(path.name)] == []
    assert len({str(path).casefold() for path in paths}) == len(paths)
