"""The `report` command."""

from pathlib import Path

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.reviews import Status


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "report", _report, "give scores and agreement; by default, print the leaderboard")
    parser.add_argument("--split", metavar="NAME", help="score only this split")
    parser.add_argument("--status", choices=[status.value for status in Status], help="score only such items")
    parser.add_argument("--release", metavar="NAME", help="score only this release, as it was released")
    common.add_json(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.html", help="write one self-contained page")
    parser.add_argument("--csv", type=Path, metavar="DIR", help="write each table as a CSV file")
    parser.add_argument("--latex", type=Path, metavar="DIR", help="write each table as LaTeX")
    parser.add_argument("--figures", type=Path, metavar="DIR", help="write each chart as SVG and PDF")


def _report(options: Options) -> None:
    files = common.flags(options, "output", "csv", "latex", "figures")
    with common.open_project(options) as project:
        report = project.report(**common.flags(options, "split", "status", "release"), **files)
    if options.json:
        common.print_json(report)
    elif not any(files.values()):
        common.print_message(report)
