"""Refusing paths that lead nowhere, before any work is done."""

from collections.abc import Iterable
from pathlib import Path

from medqa_studio.domain.errors import InputError


def check_exist(paths: Iterable[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise InputError(path, "there is no such file or folder")


def check_folder_of_images(folder: Path | None) -> None:
    if folder and not folder.is_dir():
        raise InputError(folder, "there is no such folder of images")
