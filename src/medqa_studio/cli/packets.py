"""Commands about packets, merging and backups."""

import argparse
import math
from contextlib import suppress
from pathlib import Path

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.images import Modality

_KINDS = ("items", "disputes", "variants")


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "packet", _packet, "cut a small project of what still needs one reader's verdict")
    parser.add_argument("output", metavar="OUT.medqa", type=Path)
    parser.add_argument("--for", dest="addressee", metavar="NAME", required=True)
    parser.add_argument("--split", metavar="NAME")
    parser.add_argument("--tags", metavar="T,…", type=common.comma_separated, default=[], help="any of these")
    parser.add_argument("--modalities", metavar="M,…", type=_modalities, default=[], help="any of these")
    parser.add_argument("--count", metavar="N", type=int, help="at most N each of items, disputes and variants")
    parser.add_argument("--max-size", metavar="MB", type=_megabytes)
    about = "leave out the slices either side of a picture"
    parser.add_argument("--no-neighbours", dest="neighbours", action="store_false", help=about)
    parser.add_argument("--only", choices=_KINDS, action="append", default=[], help="may be repeated")

    parser = add_command(commands, "send-back", _send_back, "write a small file of a packet's decisions, to be merged")
    parser.add_argument("output", metavar="OUT.medqa", type=Path)

    parser = add_command(commands, "merge", _merge, "merge packets, send-backs or whole copies")
    parser.add_argument("others", metavar="OTHER", type=Path, nargs="+")
    parser.add_argument("--dry-run", action="store_true", help="only show what it would add")

    add_command(commands, "backup", _backup, "keep a backup of the decisions, as the window does by itself")

    parser = add_command(commands, "restore", _restore, "bring back a damaged, lost or replaced project")
    parser.add_argument("backup", metavar="BACKUP", type=Path, nargs="?", help="by default, the latest")
    parser.add_argument(
        "--pixels", metavar="PATH", type=Path, nargs="+", default=[], help="image files, folders or other copies"
    )
    parser.add_argument("--list", action="store_true", help="only list the backups")


def _modalities(text: str) -> list[Modality]:
    try:
        return [Modality(name.lower()) for name in common.comma_separated(text)]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected some of {', '.join(Modality)}") from None


def _megabytes(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(float(text) * 1e6):
            return float(text)
    raise argparse.ArgumentTypeError("expected a number of megabytes")


def _packet(options: Options) -> None:
    wanted = common.flags(options, "split", "tags", "modalities", "count", "max_size", "neighbours", "only")
    with common.open_project(options) as project:
        result = project.packet(options.output, options.addressee, **wanted)
    common.print_message(result)


def _send_back(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.send_back(options.output)
    common.print_message(result)


def _merge(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.merge(*options.others, dry_run=options.dry_run)
    common.print_message(result)


def _backup(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.backup()
    common.print_message(result)


def _restore(options: Options) -> None:
    from medqa_studio.project import Project

    with common.on_the_terminal(options):
        result = Project.restore(options.project, options.backup, pixels=options.pixels, list=options.list)
    common.print_message(result)
