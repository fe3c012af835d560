"""A zip, unpacked to a temporary folder within limits."""

import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from medqa_studio.domain.file_names import legal_name
from medqa_studio.domain.progress import Progress
from medqa_studio.imaging.readers.refusals import Unreadable, reading
from medqa_studio.scratch import delete_abandoned, unpacking_folder

MAX_MEMBERS = 100_000
MAX_UNPACKED = 32 * 2**30
_FREE_ALLOWANCE = 256 * 2**20
_MOST_EXPANSION = 50  # beyond that allowance
_OF_DOCUMENTS = ("[Content_Types].xml", "mimetype", "xl/workbook.xml")  # a workbook is a zip too
_ENCRYPTED = 1


def is_zip(path: Path) -> bool:
    """Whether it is named as one, or is one that holds no office document."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            if stream.read(2) != b"PK":
                return False
        with zipfile.ZipFile(path) as archive:
            return set(archive.namelist()).isdisjoint(_OF_DOCUMENTS)
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return path.suffix.lower() == ".zip"


def member_names(path: Path) -> list[str]:
    with reading(path), zipfile.ZipFile(path) as archive:
        return archive.namelist()


@contextmanager
def unpacked(path: Path, progress: Progress) -> Iterator[Path]:
    """Yields a folder of the zip's files, which only this user can read, and which is deleted afterwards."""
    with ExitStack() as stack:
        with reading(path), zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            folder = stack.enter_context(unpacking_folder())
            delete_abandoned(folder.parent)
            _check_limits(members, path.stat().st_size, shutil.disk_usage(folder).free)
            names = set[str]()
            for done, member in enumerate(members):
                progress(f"Unpacking {path.name}", done, len(members))
                if os.name == "nt":  # elsewhere the name is kept, as a label sheet may give it
                    member.filename = "/".join(map(legal_name, member.filename.split("/")))
                # Two members may have one name, or names that only Linux tells apart.
                name = member.filename.casefold()
                _extract(archive, member, folder / f"again-{done}" if name in names else folder)
                names.add(name)
        yield folder


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    try:
        archive.extract(member, folder)  # never outside the folder, and never more than the size that it declares
    except NotImplementedError as error:
        raise Unreadable("the zip's kind of compression is not read; unpack it, and import the folder") from error


def _check_limits(members: list[zipfile.ZipInfo], size: int, free: int) -> None:
    total, limit = sum(m.file_size for m in members), min(MAX_UNPACKED, _FREE_ALLOWANCE + _MOST_EXPANSION * size)
    instead = "unpack it, and import the folder"
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise Unreadable(f"the zip has a password; {instead}")
    if len(members) > MAX_MEMBERS:
        raise Unreadable(f"the zip holds {len(members):,} files, and the limit is {MAX_MEMBERS:,}; {instead}")
    if total > limit:
        raise Unreadable(f"the zip unpacks to {total >> 20:,} MiB, and its limit is {limit >> 20:,} MiB; {instead}")
    if total > free:
        raise Unreadable(f"the temporary folder has no room for the zip's {total >> 20:,} MiB; {instead}")
