"""Sets up a checkout and runs it, with nothing but Python 3.11 to begin with.

python packaging/run.py demo            open the demo; any other arguments go to medqa-studio too
python packaging/run.py test [ARG...]   run the quick tests, or with --slow all; other arguments go to pytest
python packaging/run.py bundle          build the program that needs no Python, in dist/
python packaging/run.py tools           set up the linters and the builders, and print the path of their Python
"""

import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
ENVIRONMENTS = Path(os.environ.get("MEDQA_ENVIRONMENTS", ROOT))
OLDEST_PYTHON = (3, 11)
TOOLS = "[lint,package,scan]"


def main(arguments):
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"MedQA Studio needs Python 3.11 or newer, and {sys.executable} is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        ensure_system(["offscreen"])
        # The tests' references bring pandas, which sqlite-utils would import at every start of the program.
        python = ensure_environment(ENVIRONMENTS / ".venv-test", "[scan,test]")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        os.chdir(ROOT)
        # Each worker has a core of its own, so more threads would only wait for each other.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        quick = [] if "--slow" in arguments else ["-m", "not slow"]
        rest = [argument for argument in arguments[1:] if argument != "--slow"]
        return hand_over([python, "-m", "pytest", "-n", "logical", "--dist", "worksteal", *quick, *rest])
    if arguments == ["bundle"]:
        ensure_system(["xcb", "wayland"], programs={"objdump": "binutils"})
        python = ensure_environment(ENVIRONMENTS / ".venv-tools", TOOLS)
        return hand_over([python, ROOT / "packaging" / "bundle" / "build.py"])
    if arguments == ["tools"]:
        ensure_system(["offscreen"])
        print(ensure_environment(ENVIRONMENTS / ".venv-tools", TOOLS))
        return 0
    if opens_the_window(arguments):
        ensure_system(qt_needs().wanted_platforms())
    python = ensure_environment(ENVIRONMENTS / ".venv", "[scan]")
    return hand_over([python, "-P", "-m", "medqa_studio", *arguments])


def opens_the_window(arguments):
    if {"--no-window", "--help", "-h", "--version"} & set(arguments):
        return False
    first = arguments[0] if arguments else "open"
    return first in ("demo", "open") or first.startswith("--") or first.lower().endswith(".medqa")


def qt_needs():
    """The program's own check, taken from the source because nothing is installed yet."""
    sys.path.insert(0, str(ROOT / "src"))
    from medqa_studio.gui import system

    return system


def ensure_system(platforms, programs=None):
    """Qt's libraries and a font, and the Debian package of each of `programs` that is not on the path."""
    if sys.platform.startswith("linux"):
        absent = {package for program, package in (programs or {}).items() if not shutil.which(program)}
        install_system_packages(sorted({*qt_needs().missing_packages(*platforms), *absent}))


def install_system_packages(packages):
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        sys.exit(f"System packages are missing. Install this system's equivalents of Debian's: {names}")
    advice = f"Run this, then try again:\n  {qt_needs().install_command(packages)}"
    as_root = way_to_root()
    if as_root is None:
        sys.exit(f"System packages are missing. {advice}")
    say(f"Installing system packages with {' '.join([*as_root[:1], 'apt-get'])}: {names}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    # One unreachable source fails the update, though the others may hold all that is needed.
    succeeds([*apt, "update"])
    if not succeeds([*apt, "install", "-y", "--no-install-recommends", *packages]):
        sys.exit(f"The system packages could not be installed. {advice}")


def way_to_root():
    """The words before a command that run it as root with no password, or None."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") and succeeds(["sudo", "-n", "true"], quiet=True):
        return ["sudo", "-n"]
    return None


def ensure_environment(folder, extras):
    """Returns its Python. It is brought up to date whenever what it was made from has changed."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "made-from.txt"
    sources = [(ROOT / "pyproject.toml").read_bytes(), CONSTRAINTS.read_bytes(), str(ROOT), extras]
    wanted = hashlib.sha256(repr(sources).encode()).hexdigest()
    if python.exists() and stamp.exists() and stamp.read_text() == wanted:
        return python
    say(f"Setting up {folder}; this takes a minute or two, once.")
    # Without its stamp, an environment that was left half-made is finished on the next run.
    stamp.unlink(missing_ok=True)
    pip = make_environment(folder, python)
    pinned = ["--constraint", CONSTRAINTS]
    if not succeeds([*pip, "install", "--quiet", "--disable-pip-version-check", *pinned, "--editable", f".{extras}"]):
        sys.exit("The Python packages could not be installed; pip's reason is above. The first run needs a network.")
    stamp.write_text(wanted)
    return python


def make_environment(folder, python):
    """Returns the pip command that installs into it. Debian's Python comes without `ensurepip`."""
    venv = [sys.executable, "-m", "venv", folder]
    if not python.exists():
        python.unlink(missing_ok=True)  # a link to a Python that has gone
    if find_spec("ensurepip") is None:
        pip = [sys.executable, "-m", "pip", "--python", python]
        if succeeds([*venv, "--without-pip"], quiet=True) and succeeds([*pip, "--version"], quiet=True):
            return pip
        install_system_packages([f"python{sys.version_info.major}.{sys.version_info.minor}-venv"])
    if not succeeds(venv):
        sys.exit(f"{folder} could not be made; the reason is above.")
    return [python, "-m", "pip"]


def succeeds(command, quiet=False):
    """Its output goes to stderr, which leaves stdout to the program's own JSON."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False)
    return done.returncode == 0


def hand_over(command):
    if os.name == "nt":  # where exec would return to the shell at once
        return subprocess.run(command, check=False).returncode
    return os.execv(command[0], command)


def say(message):
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped; the same command goes on from here.")
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
