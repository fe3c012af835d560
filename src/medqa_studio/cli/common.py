"""What the commands share."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.reviews import note_on_names, resembling

if TYPE_CHECKING:
    from medqa_studio.project import Project
    from medqa_studio.project.results import Data, TextResult

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Options: TypeAlias = argparse.Namespace


def add_command(
    commands: Commands, name: str, run: Callable[[Options], int | None], about: str, project: bool = True
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
    parser.set_defaults(run=run, usage_error=parser.error)
    if project:
        parser.add_argument("project", metavar="PROJECT", type=Path)
        add_reader(parser)
    return parser


def add_reader(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--as", dest="reader", metavar="NAME", help="who is acting")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_encoding(parser: argparse.ArgumentParser) -> None:
    about = "of the text files, such as cp1250, if it is detected wrongly"
    parser.add_argument("--encoding", metavar="NAME", default="", help=about)


def add_columns(parser: argparse.ArgumentParser) -> None:
    def pair(text: str) -> tuple[str, str]:
        role, equals, column = text.partition("=")
        if not equals:
            raise argparse.ArgumentTypeError("expected ROLE=COLUMN, such as question=Frage")
        return role.strip(), column

    about = "say which column has a role; may be repeated"
    parser.add_argument(
        "--column", dest="columns", action="append", default=[], type=pair, metavar="ROLE=COLUMN", help=about
    )


def comma_separated(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


@contextmanager
def open_project(
    options: Options, create: bool = False, hear: Callable[[str], object] | None = None
) -> Iterator["Project"]:
    """Opens the command's project. One that was made for a command that then fails is not left behind."""
    from medqa_studio.project import Project, workflows_of

    is_new = create and not options.project.exists()
    project = Project(options.project, options.reader, create=create)
    try:
        with project, on_the_terminal(options, hear):
            workflows = workflows_of(project)
            if workflows.older_copy:
                warn(f"Upgraded {project.path}. The file as it was is kept as {workflows.older_copy}.")
            for name in filter(None, (options.reader, vars(options).get("addressee"))):
                if near := resembling(name, workflows.study.readers()):
                    warn(note_on_names(name, near))
            yield project
    except BaseException:
        if is_new:
            options.project.unlink(missing_ok=True)
        raise


@contextmanager
def on_the_terminal(options: Options, hear: Callable[[str], object] | None = None) -> Iterator[None]:
    """Shows the progress of the methods that are called meanwhile. What they say is printed, unless `hear` takes it."""
    from medqa_studio.project.watching import watching

    with terminal_progress() as progress, watching(progress, hear or partial(remark, options)):
        yield


def flags(options: Options, *names: str) -> dict[str, Any]:
    """Returns these flags as the keywords of the command's method."""
    return {name: dict(options.columns) if name == "columns" else getattr(options, name) for name in names}


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Yields a Progress that rewrites one line on stderr, if a person is watching."""
    if not _is_watched():
        yield silent
        return
    last_shown = 0.0

    def show(step: str, done: int, total: int) -> None:
        nonlocal last_shown
        if time.monotonic() - last_shown > 0.1:
            last_shown = time.monotonic()
            count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
            print(f"\r{step[:55]} {count}".ljust(79), end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        _clear_progress()


def _is_watched() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())


def _clear_progress() -> None:
    if _is_watched():
        print("\r".ljust(80), end="\r", file=sys.stderr, flush=True)


def warn(line: str) -> None:
    _clear_progress()
    print(line, file=sys.stderr)


def remark(options: Options, line: str) -> None:
    """Prints a line where it cannot spoil any JSON."""
    _clear_progress()
    print(line, file=sys.stderr if vars(options).get("json") else sys.stdout, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


def print_rows(options: Options, rows: Sequence[dict[str, Any]], cells: Callable[[Any], Iterable[object]]) -> None:
    """Prints a listing as JSON, or else some cells of each row."""
    if options.json:
        print_json(rows)
    else:
        for row in rows:
            print(*cells(row), sep="\t")


def print_message(result: "Data | TextResult") -> None:
    if result["message"]:
        print(result["message"])
