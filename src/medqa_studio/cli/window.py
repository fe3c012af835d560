"""The commands that open the window. Only these import Qt."""

import gc
from pathlib import Path

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command

OPEN = "open"
_WORKSPACES = ("library", "author", "degrade", "verify", "adjudicate", "report", "release")


def add_to(commands: Commands) -> None:
    opening = add_command(commands, OPEN, _open, "open the window; this word may be left out", project=False)
    demo = add_command(commands, "demo", _demo, "build a small example project, and open it", project=False)
    demo.add_argument("--no-window", action="store_true", help="only build it")
    for parser in (opening, demo):
        parser.add_argument("project", metavar="PROJECT", type=Path, nargs="?")
        parser.add_argument("--workspace", choices=_WORKSPACES, type=str.lower)
        common.add_reader(parser)


def is_a_mistyped_command(word: str) -> bool:
    return word.replace("-", "").isalpha() and not word.startswith("-") and not Path(word).exists()


def _open(options: Options, visitor: str | None = None) -> int:
    from concurrent.futures import ThreadPoolExecutor

    from medqa_studio.gui.system import check_system

    # Starting makes many objects and next to no garbage; the window turns the collector on again.
    gc.disable()
    try:
        # The check mostly waits for the system's list of fonts.
        with ThreadPoolExecutor(1) as worker:
            checked = worker.submit(check_system)
            from medqa_studio.project import Project
        checked.result()
        # A script that names the reader gets a refusal on stderr, and no dialog to wait for.
        reader = options.reader or visitor
        project = Project(options.project, reader) if options.project and reader else options.project

        from medqa_studio.gui.application import run

        return run(project, options.reader, options.workspace)
    finally:
        gc.enable()


def _demo(options: Options) -> int:
    from medqa_studio.demo import DEMO_READER
    from medqa_studio.project import Project

    with common.on_the_terminal(options):
        result = Project.demo(options.project)
    print(result["message"], flush=True)
    options.project = Path(result["path"])
    return 0 if options.no_window else _open(options, DEMO_READER)
