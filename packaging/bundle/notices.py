"""Gathers the licence of everything that went into the bundle."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

from medqa_studio.bundled import resource_path

HERE = Path(__file__).resolve().parent
_TERMS = re.compile(r"licen[cs]e|copying|notice|patents", re.I)
_NAMED_IN_THE_README = ("pyside6_essentials", "shiboken6")  # their wheels hold no terms
# Terms that parts name without their text. Debian keeps them here; elsewhere the variable names a folder with copies.
_COMMON_TERMS = ("Apache-2.0", "GPL-3", "LGPL-2.1", "LGPL-3")
_COMMON_FOLDER = Path(os.environ.get("MEDQA_LICENCE_TEXTS", "/usr/share/common-licenses"))
_ALWAYS = ("medqa-studio", "pyinstaller")  # an editable install and the launcher: no listed file of theirs goes in


def gather_licences(entries, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    shutil.copyfile(HERE / "notices.txt", folder / "README.txt")
    for name in _COMMON_TERMS:
        if not (_COMMON_FOLDER / name).is_file():
            sys.exit(f"{_COMMON_FOLDER / name} is missing. Set MEDQA_LICENCE_TEXTS to a folder with {_COMMON_TERMS}.")
        shutil.copyfile(_COMMON_FOLDER / name, folder / f"{name}.txt")
    sources = {Path(source).resolve() for _, source, kind in entries if source and kind != "SYMLINK"}
    parts = [_python(), _font(), *_packages(sources), *_system_libraries(entries)]
    for name, _, files in parts:
        for place, file in files.items():
            (folder / name / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name / place)
    lines = sorted({f"{name} {version}\n" for name, version, _ in parts}, key=str.lower)
    (folder / "parts.txt").write_text("".join(lines), "utf-8")


def _python():
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    terms = next(place / "LICENSE.txt" for place in places if (place / "LICENSE.txt").exists())
    return "Python", platform.python_version(), {"LICENSE.txt": terms}


def _font():
    return "Inter", "(the window's font)", {"LICENSE.txt": resource_path("style/fonts/LICENSE.txt")}


def _packages(sources):
    for package in distributions():
        files = package.files or []
        if package.name in _ALWAYS or any(file.locate().resolve() in sources for file in files):
            terms = {_place(file): file.locate() for file in files if _is_terms(file)}
            if not terms and package.name.lower() not in _NAMED_IN_THE_README:
                sys.exit(f"{package.name} is in the bundle, and its licence was not found.")
            yield package.name, package.version, terms


def _is_terms(file):
    return _TERMS.search(file.name) and file.suffix not in (".py", ".pyc", ".pyi")


def _place(file):
    return Path(*(part for part in file.parts[1:] if part != "licenses"))


def _system_libraries(entries):
    if sys.platform != "linux":
        return
    for name, source, kind in entries:
        is_pythons = name.startswith("libpython") or Path(source or "").is_relative_to(sys.prefix)
        if kind == "BINARY" and not is_pythons:
            owners = subprocess.run(["dpkg-query", "--search", f"*/{name}"], capture_output=True, text=True).stdout
            if not owners:
                sys.exit(f"{source} is in the bundle, and no Debian package gives its licence.")
            package = owners.partition(": ")[0]
            version = subprocess.check_output(["dpkg-query", "--show", "--showformat=${Version}", package], text=True)
            package = package.partition(":")[0]
            yield package, version, {"copyright": Path("/usr/share/doc", package, "copyright")}
