"""The `export` and `releases` commands."""

from pathlib import Path

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.items import TEST
from medqa_studio.formats.exports import FORMATS


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "export", _export, "write the verified items of a split, as a release")
    parser.add_argument("folder", metavar="OUTDIR", type=Path)
    parser.add_argument("--format", required=True, choices=[known.id for known in FORMATS])
    parser.add_argument("--split", metavar="NAME", default=TEST)
    parser.add_argument("--name", default="", help="of the release; by default v1, v2 and so on")
    about = "folders or manifests of training data for the release check"
    parser.add_argument("--against", metavar="PATH", type=Path, nargs="+", action="extend", default=[], help=about)
    common.add_encoding(parser)
    about = "export in spite of these blocking findings, or `all`"
    parser.add_argument(
        "--allow", metavar="FINDING,…", type=common.comma_separated, action="extend", default=[], help=about
    )
    common.add_json(add_command(commands, "releases", _releases, "list the releases, with what changed in each"))


def _export(options: Options) -> None:
    wanted = common.flags(options, "split", "allow", "name", "against", "encoding")
    with common.open_project(options) as project:
        result = project.export(options.folder, options.format, **wanted)
    common.print_message(result)


def _releases(options: Options) -> None:
    with common.open_project(options) as project:
        releases = project.releases()
    common.print_rows(options, releases, lambda release: [release["message"]])
    if not (releases or options.json):
        print("Nothing has been released yet.")
