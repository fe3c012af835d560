"""Commands about pictures."""

import argparse
import math
from pathlib import Path

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "render", _render, "write a file or one series' folder as a PNG", project=False)
    parser.add_argument("input", metavar="INPUT", type=Path)
    parser.add_argument("-o", "--output", metavar="OUT.png", type=Path, required=True)
    parser.add_argument("--slice", metavar="N", type=int, help="counted from 0; by default the middle one")
    parser.add_argument("--volume", metavar="T", type=int, default=0)
    parser.add_argument("--window", metavar="C,W", type=_window, help="centre and width, such as -600,1500")
    parser.add_argument("--degrade", metavar="TYPE")
    parser.add_argument("--level", type=int, choices=(1, 2))
    parser.add_argument("--seed", metavar="S", type=int, default=0)

    parser = add_command(commands, "degrade", _degrade, "plan one to three degradations for each item, at both levels")
    parser.add_argument("--split", metavar="NAME", help="by default, all items")
    parser.add_argument(
        "--types", metavar="T,…", type=common.comma_separated, default=[], help="by default, MedQ-Deg's 19"
    )
    parser.add_argument("--seed", metavar="S", type=int, default=0)


def _window(text: str) -> tuple[float, float]:
    try:
        centre, width = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError("expected a centre and a width, such as 40,400") from None
    if not (math.isfinite(centre) and math.isfinite(width) and width > 0):
        raise argparse.ArgumentTypeError("the centre must be finite and the width above 0")
    return centre, width


def _render(options: Options) -> None:
    from medqa_studio.project import Project

    if (options.degrade is None) != (options.level is None):
        options.usage_error("--degrade and --level go together")
    view = common.flags(options, "slice", "volume", "window", "degrade", "level", "seed")
    Project.render(options.input, options.output, **view)


def _degrade(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.degrade(**common.flags(options, "split", "types", "seed"))
    common.print_message(result)
