"""Commands about the study as a whole."""

import json
from functools import partial

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.errors import InputError
from medqa_studio.domain.settings import FIELDS


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "config", _config, "show or change the study's settings")
    parser.add_argument("key", metavar="KEY", nargs="?", help=", ".join(FIELDS))
    parser.add_argument("value", metavar="VALUE", nargs="?")
    common.add_json(parser)

    add_command(commands, "undo", partial(_take_back, redo=False), "take back the acting reader's last action")
    add_command(commands, "redo", partial(_take_back, redo=True), "bring back what was last undone")


def _config(options: Options) -> None:
    if options.key is not None and options.value is None:
        options.usage_error("a KEY needs a VALUE")
    with common.open_project(options) as project:
        settings = project.config(**({} if options.key is None else {options.key: options.value}))
    if options.json:
        common.print_json(settings)
        return
    for key, value in settings.items():
        if options.key is None or options.key.replace("_", "-") == key:
            print(key, json.dumps(value))


def _take_back(options: Options, redo: bool) -> None:
    from medqa_studio.project import workflows_of

    with common.open_project(options) as project:
        was_done = project.redo() if redo else project.undo()
        step = workflows_of(project).history.latest()  # it has the summary of what it took or brought back
    if not (was_done and step):
        raise InputError(options.project, f"{project.reader} has nothing to {'redo' if redo else 'undo'}")
    print(f"{'Redone' if redo else 'Undone'}: {step.summary}.")
