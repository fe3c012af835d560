"""The command that lists doubtful references."""

from typing import Any

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.text import shortened


def add_to(commands: Commands) -> None:
    common.add_json(add_command(commands, "suspects", _suspects, "list the items whose reference is most in doubt"))


def _suspects(options: Options) -> None:
    with common.open_project(options) as project:
        suspects = project.suspects()
    common.print_rows(options, suspects, _cells)
    if not (suspects or options.json):
        print("No reference is in doubt. This takes the answers of two models, or of a blind reader.")


def _cells(suspect: dict[str, Any]) -> list[str]:
    texts = (shortened(suspect[key], 60) for key in ("question", "reference"))
    return [f"{suspect['score']:.2f}", f"#{suspect['number']}", *texts, " ".join(suspect["reasons"])]
