"""What this user likes on this computer. None of it is in a project."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from medqa_studio.domain.identity import content_id
from medqa_studio.folders import data_folder

_RECENT_KEPT = 6


def _settings() -> QSettings:
    return QSettings(str(data_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def text(key: str, default: str = "") -> str:
    value = _settings().value(key, default)
    return value if isinstance(value, str) else default


def layout(key: str) -> QByteArray:
    value = _settings().value(f"layout/{key}")
    return value if isinstance(value, QByteArray) else QByteArray()


def remember(key: str, value: str) -> None:
    # Writing waits for the disk.
    if _settings().value(key) != value:
        _settings().setValue(key, value)


def remember_layout(key: str, state: QByteArray) -> None:
    _settings().setValue(f"layout/{key}", state)


def last_workspace(project: Path) -> str:
    return text(_key_of(project, "workspace"), "library")


def remember_workspace(project: Path, name: str) -> None:
    # Report and Release would keep the next start waiting.
    remember(_key_of(project, "workspace"), "library" if name in ("", "report", "release") else name)


def training_data(project: Path) -> list[Path]:
    return [Path(line) for line in text(_key_of(project, "training")).splitlines()]


def remember_training_data(project: Path, paths: Iterable[Path]) -> None:
    remember(_key_of(project, "training"), "\n".join(map(str, paths)))


def _key_of(project: Path, name: str) -> str:
    return f"project-{content_id(str(project.resolve()))[:12]}/{name}"


def recent_projects() -> list[Path]:
    return [Path(line) for line in text("recent").splitlines()]


def remember_project(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_projects()])
    remember("recent", "\n".join(map(str, list(paths)[:_RECENT_KEPT])))
