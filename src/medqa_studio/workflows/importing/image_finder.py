"""Finding the file that a table's cell names, although it was written on another computer."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.text import fold

MOST_FILES_SEARCHED = 1_000_000


class NotFound(StudioError):
    """No file has the name."""


class ImageFinder:
    def __init__(self, folders: Sequence[Path], whole_paths: bool = False, then: "ImageFinder | None" = None) -> None:
        # With `whole_paths` a name is not looked for in other folders. `then` is asked for what is not here.
        self._folders = [folder.resolve() for folder in folders if folder.is_dir()]
        self._whole_paths = whole_paths
        self._then = then

    def find(self, written: str) -> Path:
        relative = PurePosixPath(written.replace("\\", "/"))
        for folder in self._folders if relative.name not in ("", "..") else ():
            for path in _places(folder, relative):
                # Unlike Path.exists, this takes names that are too long or hold a NUL.
                if os.path.exists(path):  # noqa: PTH110
                    return path
        found = [] if self._whole_paths else self._by_name.get(fold(relative.name), [])
        if len(found) > 1 or len(relative.parts) > 1:
            found = _in_the_same_folders(found, relative, self._folders)
        if len(found) > 1:
            raise StudioError(f"{len(found)} files could be its image {written}; give the folder in the cell too")
        if found:
            return found[0]
        if self._then:
            return self._then.find(written)
        raise NotFound(f"its image {written} was not found")

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found, seen = defaultdict(list), set[Path]()
        for top in self._folders:
            for folder, _, names in os.walk(top):
                for path in {Path(folder, name) for name in names} - seen:
                    seen.add(path)
                    for key in {fold(path.name), fold(path.stem)}:
                        found[key].append(path)
                if len(seen) > MOST_FILES_SEARCHED:
                    return found
        return found


def _places(folder: Path, written: PurePosixPath) -> list[Path]:
    # The folder may itself be a part of the written path, as `Images` is of `Images/CT/1.png`.
    parts = written.parts
    return [
        folder / written,
        *(folder.joinpath(*parts[n + 1 :]) for n in range(len(parts) - 1) if parts[n] == folder.name),
    ]


def _in_the_same_folders(paths: list[Path], written: PurePosixPath, tops: Sequence[Path]) -> list[Path]:
    # `case2/scan.png` is never `case1/scan.png`, but may be a `scan.png` that lies directly in a given folder.
    if len(written.parts) == 1:
        return paths
    alike = [path for path in paths if fold(path.parent.name) == fold(written.parent.name)]
    return alike or [path for path in paths if len(paths) == 1 and path.parent in tops]
