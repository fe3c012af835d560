"""Opening and closing a project, and what all of its methods share."""

import getpass
import os
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, Self, TypeVar

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.reviews import reader_name
from medqa_studio.project.arguments import AnyPath, checked
from medqa_studio.store import Store
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.workflows.all_workflows import Workflows

if TYPE_CHECKING:
    from medqa_studio.domain.disputes import Case

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class OpenProject:
    @checked
    def __init__(self, path: AnyPath, reader: str | None = None, *, create: bool = False) -> None:
        """Opens a project as `reader`, by default the login name. With `create`, a missing one is made."""
        self.path = Path(path)
        self.reader = reader_name(login_name() if reader is None else reader)
        self._reader_was_named = reader is not None
        self._cases: dict[str, Case] = {}  # by id, so that a loop of rulings reads the answers once
        if create and not self.path.exists():
            ProjectFile.create(self.path)
        self._store = Store(self.path)
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        self._store.file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_named_reader(self) -> None:
        # Under a login name an author could go on to verify their own words, and one reader could count as two.
        if not self._reader_was_named:
            raise StudioError('Say whose decision this is: open the project as Project(path, reader="NAME").')


def public(method: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Marks a method of an open project. Bad arguments, a closed project and a damaged record are plain refusals."""
    checked_method = checked(method)

    @wraps(method)
    def wrapped(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        project = arguments[0]
        assert isinstance(project, OpenProject)
        if project._is_closed:
            raise StudioError(f"{project.path}: the project has been closed")
        try:
            return checked_method(*arguments, **named)
        except Exception as error:
            workflows_of(project).history.blame_damage(error)
            raise

    return wrapped


def workflows_of(project: OpenProject, reader: str = "") -> Workflows:
    """Returns every workflow, as the project's reader or another. It is not public, and changes freely."""
    return Workflows(project._store, reader or project.reader)


def login_name() -> str:
    # With no name in the environment, getpass needs `pwd`, which Windows lacks; getlogin needs a terminal elsewhere.
    for ask in (getpass.getuser, os.getlogin):
        with suppress(ImportError, KeyError, OSError):
            return ask()
    return "unknown"
