"""Runs this checkout with Windows' own Python and wheels, under Wine on Debian 12.

python packaging/trials/wine.py setup           fetch Wine, Python and the wheels; needs micromamba
python packaging/trials/wine.py test [ARG...]   as `run.py test`
python packaging/trials/wine.py bundle          as `run.py bundle`, and then the bundle's smoke test
python packaging/trials/wine.py python ARG...   the Python of the tests, on a screen that it names

All is kept in `build/wine`, or where MEDQA_WINE says. Wine is more lenient than NTFS about names and open files.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "packaging"))

from run import CONSTRAINTS, OLDEST_PYTHON, install_system_packages, say  # noqa: E402
from xvfb import virtual_display  # noqa: E402

FOLDER = Path(os.environ.get("MEDQA_WINE", ROOT / "build" / "wine")).resolve()
PYTHON, WHEELS, PREFIX = FOLDER / "python", FOLDER / "wheels", FOLDER / "prefix"
SYSTEM = PREFIX / "drive_c" / "windows" / "system32"
VERSION = ".".join(map(str, OLDEST_PYTHON))
ICU = 78
PROGRAMS = {"wine": ("wine", "wine64"), "Xvfb": ("xvfb",), "ld": ("binutils",)}
KEEP_THE_DESKTOP = "import ctypes, time; print(ctypes.windll.user32.GetDesktopWindow()); time.sleep(1e6)"


def main(command=None, *arguments):
    if command == "setup":
        return set_up()
    if command not in ("test", "bundle", "python"):
        sys.exit(__doc__)
    if not (SYSTEM / "icuuc.dll").exists():
        sys.exit(f"{FOLDER} is not set up. Run this with `setup` first.")
    run_py = ROOT / "packaging" / "run.py"
    with windows() as run:
        if command == "test":
            return run(PYTHON / "python.exe", run_py, "test", *arguments)
        if command == "python":
            return run(FOLDER / ".venv-test" / "Scripts" / "python.exe", *arguments)
        trial = ROOT / "packaging" / "trials" / "bundle.py", ROOT / "dist" / "medqa-studio"
        builder = FOLDER / ".venv-tools" / "Scripts" / "python.exe"
        return run(PYTHON / "python.exe", run_py, "bundle") or run(builder, *trial)


def set_up():
    if not shutil.which("micromamba"):
        sys.exit("micromamba is needed, to fetch Windows' Python from conda-forge.")
    install_system_packages(
        [name for program, names in PROGRAMS.items() if not shutil.which(program) for name in names]
    )
    fetch_python()
    # pip would read the markers as on Linux, so it only fetches here. Windows' pip chooses among the wheels later.
    say("Fetching the pinned wheels.")
    for_windows = ("--platform=win_amd64", f"--python-version={VERSION}", "--only-binary=:all:", "--no-deps")
    call(sys.executable, "-m", "pip", "download", "-qq", *for_windows, "--dest", WHEELS, "-r", CONSTRAINTS)
    with windows() as run:
        run("winecfg", "-v", "win10")
    supply_what_wine_lacks()
    say(f"{FOLDER} is ready.")


def fetch_conda_package(folder, *wanted):
    say(f"Fetching {wanted[0]}.")
    shutil.rmtree(folder, ignore_errors=True)
    call("micromamba", "create", "-yq", "--platform=win-64", "--prefix", folder, "--channel=conda-forge", *wanted)


def fetch_python():
    fetch_conda_package(PYTHON, f"python={VERSION}")
    # micromamba lays pip out as on Linux, and Windows cannot tell that `lib` from Python's `Lib`.
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)
    shutil.copyfile(PYTHON / "LICENSE_PYTHON.txt", PYTHON / "LICENSE.txt")


def supply_what_wine_lacks():
    """They go among the system's own libraries, which no bundle takes along."""
    # Wine's C runtime lacks `crealf`, which NumPy calls.
    shutil.copyfile(PYTHON / "ucrtbase.dll", SYSTEM / "ucrtbase.dll")
    forward("bcryptprimitives", {"ProcessPrng": "advapi32.SystemFunction036"})  # for wheels written in Rust
    # With a colour profile, Qt would call `WcsCreateIccProfile`.
    shutil.rmtree(SYSTEM / "spool" / "drivers" / "color", ignore_errors=True)
    # Qt uses Windows' ICU, whose names have no version.
    fetch_conda_package(FOLDER / "icu", f"icu={ICU}", "--no-deps")
    for name in (f"icuuc{ICU}.dll", f"icudt{ICU}.dll"):
        shutil.copyfile(FOLDER / "icu" / "Library" / "bin" / name, SYSTEM / name)
    with zipfile.ZipFile(max(WHEELS.glob("[Pp]y[Ss]ide6_[Ee]ssentials-*"))) as wheel:
        names = re.findall(rb"((?:ucnv|UCNV)_\w+)\0", wheel.read("PySide6/Qt6Core.dll"))
    forward("icuuc", {name: f"icuuc{ICU}.{name}_{ICU}" for name in map(bytes.decode, names)})


def forward(library, exports):
    """Makes a DLL without code, whose `exports` point into others."""
    definition = FOLDER / f"{library}.def"
    lines = (f"{name} = {target}" for name, target in exports.items())
    definition.write_text("\n".join([f"LIBRARY {library}.dll", "EXPORTS", *lines, ""]))
    call("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", SYSTEM / f"{library}.dll", definition)


@contextmanager
def windows():
    """Yields a function that runs a Windows program and gives its exit code. Whatever it started ends afterwards."""
    PREFIX.mkdir(parents=True, exist_ok=True)
    with virtual_display() as display:
        say(f"Wine's screen is {display}.")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")} | {
            "DISPLAY": display,
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(PREFIX),
            "WINEDEBUG": "-all,err+module",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": f"{on_windows(PYTHON)};{on_windows(PYTHON / 'Library' / 'bin')}",
            "MEDQA_ENVIRONMENTS": on_windows(FOLDER),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": WHEELS.as_uri().replace("///", "///Z:/"),
            "PIP_COMPILE": "0",
        }

        def run(*command):
            # Python under Wine refuses a plain file as its output, so it gets a pipe.
            pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            with subprocess.Popen(["wine", *map(on_windows, command)], env=environment, **pipes) as process:
                while output := process.stdout.read1():
                    os.write(sys.stdout.fileno(), output)
            return process.returncode

        # Wine's services and its desktop would hold a program's pipes open for ever, so they are started first.
        quietly = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if subprocess.run(["wineserver", "--persistent"], **quietly).returncode:
            sys.exit(f"{FOLDER} is in use. For two runs at once, set up a second folder with MEDQA_WINE.")
        try:
            subprocess.run(["wineboot"], **quietly)
            keeper = ["wine", on_windows(PYTHON / "python.exe"), "-uc", KEEP_THE_DESKTOP]
            subprocess.Popen(keeper, stdin=subprocess.DEVNULL, **quietly | {"stdout": subprocess.PIPE}).stdout.read(1)
            yield run
        finally:
            subprocess.run(["wineserver", "--kill"], **quietly)
            subprocess.run(["wineserver", "--wait"], **quietly)


def on_windows(word):
    return "Z:" + str(word).replace("/", "\\") if isinstance(word, Path) else word


def call(*command):
    if subprocess.run(command, stdin=subprocess.DEVNULL).returncode:
        sys.exit(f"The setup stopped: {Path(command[0]).name} failed, for the reason above.")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
