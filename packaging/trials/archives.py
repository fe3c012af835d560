"""Compares the wheel and the sdist in a folder with the files that git tracks: `archives.py DIST`."""

import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

from program import expect, passed

ROOT = Path(__file__).resolve().parents[2]


def tracked(*paths):
    listing = subprocess.check_output(["git", "ls-files", "-z", "--", *paths], cwd=ROOT, encoding="utf-8")
    return set(filter(None, listing.split("\0")))


def compare(archive, held, wanted):
    expect(held == wanted, f"{archive.name} to gain {sorted(wanted - held)} and lose {sorted(held - wanted)}")
    resources = sum("resources" in Path(name).parts[:2] for name in held)
    passed(f"{archive.name}: {len(held)} files, {resources} of them resources, {archive.stat().st_size / 1e3:.0f} kB")


def main(folder):
    (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    about = f"{sdist.name.removesuffix('.tar.gz')}.dist-info"
    wanted = {name.removeprefix("src/") for name in tracked("src")}
    wanted |= {f"medqa_studio/{name}" for name in tracked("resources")}
    wanted |= {f"{about}/{name}" for name in ("METADATA", "RECORD", "WHEEL", "entry_points.txt")}
    licences = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["license-files"]
    wanted |= {f"{about}/licenses/{name}" for name in tracked(*licences)}
    compare(wheel, held, wanted)
    with tarfile.open(sdist) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    compare(sdist, held, tracked(".", ":!.ci", ":!.gitattributes") | {"PKG-INFO"})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
