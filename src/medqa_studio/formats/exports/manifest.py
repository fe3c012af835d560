"""`manifest.json`: what an export is, and which files it wrote."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from medqa_studio.domain.progress import Progress
from medqa_studio.domain.releases import Release

MANIFEST = "manifest.json"
WRITER = "medqa-studio"
VERSION = 1  # rises when a reader of the old layout would misread the new
_LARGEST = 256 << 20


def write_manifest(folder: Path, format_id: str, release: Release, tables: Sequence[str], progress: Progress) -> None:
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    checksums = {}
    for done, name in enumerate(names):
        progress("Taking checksums", done, len(names))
        checksums[name] = sha256_of(folder / name)
    contents = release.contents
    manifest = {
        "writer": WRITER,
        "format": format_id,
        "version": VERSION,
        "release": release.name,
        "checksum": contents.checksum,
        "split": contents.split,
        "items": len(contents.items),
        "variants": len(contents.variants),
        "tables": tables,
        "sha256": checksums,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8", newline="\n")


def written_files(folder: Path) -> dict[str, str]:
    """Returns the checksums by name; none if the folder has no manifest of ours."""
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes()) if path.is_file() and path.stat().st_size < _LARGEST else {}
        return dict(manifest["sha256"]) if manifest["writer"] == WRITER else {}
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
