"""What Windows does differently. Most of it can be brought about on any system."""

import os
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from medqa_studio import Project
from medqa_studio.cli import main
from medqa_studio.endpoint.proxies import goes_direct, proxy_advice

from support.projects import make_project, picture


def test_piped_output_is_utf_8_whatever_the_code_page(tmp_path):
    with make_project(tmp_path, [{"image": "a.png", "question": "病变在哪一侧？", "answer": "côté"}]) as project:
        command = [sys.executable, "-m", "medqa_studio", "items", project.path]
    listed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "病变在哪一侧？" in listed.decode("utf-8")


def test_wildcards_are_expanded_for_a_shell_that_leaves_them(tmp_path, capsys):
    (folder := tmp_path / "scans [2]").mkdir()
    for seed, name in enumerate(("a.png", "b.png", "c.bmp")):
        Image.fromarray(picture(seed)).save(folder / name)
    assert main(["import", str(tmp_path / "study.medqa"), str(folder / "*.png")]) == 0
    assert capsys.readouterr().out == "Added 2 images.\n"
    assert main(["import", str(tmp_path / "study.medqa"), str(folder / "*.dcm")]) == 1
    assert "*.dcm" in capsys.readouterr().err


def test_the_reader_is_known_without_the_variables_that_name_the_user(tmp_path, monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setitem(sys.modules, "pwd", None)
    monkeypatch.setattr(os, "getlogin", lambda: "reader-w")
    with Project(tmp_path / "study.medqa", create=True) as project:
        assert project.reader == "reader-w"


def test_no_picture_of_a_zip_is_lost_to_a_name_that_windows_forbids_or_confuses(tmp_path, capsys):
    names = ("10:30.png", "10?30.png", "10_30.png", "aux.png", "nul/a.png", "x./b.png", "x/b.png", "x/B.png")
    with zipfile.ZipFile(tmp_path / "scans.zip", "w") as archive:
        for seed, name in enumerate(names):
            with archive.open(name, "w") as member:
                Image.fromarray(picture(seed)).save(member, "PNG")
    assert main(["import", str(tmp_path / "study.medqa"), str(tmp_path / "scans.zip")]) == 0
    assert capsys.readouterr().out == f"Added {len(names)} images.\n"


@pytest.fixture
def internet_settings(monkeypatch):
    """Sets values of Windows' proxy settings, in a key that stands in for the user's own."""
    winreg = pytest.importorskip("winreg", reason="only Windows has a registry")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    user, stand_in = winreg.HKEY_CURRENT_USER, rf"Software\medqa-studio-test-{os.getpid()}"
    with winreg.CreateKey(user, stand_in) as key:
        open_key = winreg.OpenKey
        monkeypatch.setattr(winreg, "OpenKey", lambda *_: open_key(user, stand_in))
        yield lambda name, value: winreg.SetValueEx(
            key, name, 0, winreg.REG_SZ if isinstance(value, str) else winreg.REG_DWORD, value
        )
    winreg.DeleteKey(user, stand_in)


def test_the_exceptions_to_windows_proxy_count(internet_settings):
    internet_settings("ProxyEnable", 1)
    internet_settings("ProxyServer", "proxy.example:8080")
    internet_settings("ProxyOverride", "*.ward.example;<local>")
    hosts = ("gpu", "gpu.ward.example", "far.example")
    assert [goes_direct(f"http://{host}:8000/v1") for host in hosts] == [True, True, False]


def test_a_proxy_script_is_named_as_a_cause(internet_settings):
    assert proxy_advice("https://far.example/v1") == ""
    internet_settings("AutoConfigURL", "http://proxy.example/proxy.pac")
    assert "HTTPS_PROXY" in proxy_advice("https://far.example/v1")


FONTS_IN_THE_WINDOW = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QToolTip
from medqa_studio.gui import theme
from medqa_studio.gui.window import MainWindow
theme.apply_theme(app := QApplication([]))
window = MainWindow("reader-w")
window.open_project(Path(sys.argv[1]), "library")
window.show()
app.processEvents()
print(*{each.font().family() for each in (QToolTip, QMenu(), window.menuBar(), *window.findChildren(QFrame))})
window.close()
"""


@pytest.mark.skipif(os.name != "nt", reason="Windows has fonts of its own for menus, lists and tips")
def test_menus_lists_and_tips_have_our_font_on_windows_own_desktop(project):
    command = [sys.executable, "-c", FONTS_IN_THE_WINDOW, project.path]
    assert subprocess.check_output(command, env=os.environ | {"QT_QPA_PLATFORM": "windows"}).split() == [b"Inter"]
