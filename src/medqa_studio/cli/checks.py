"""The `check` and `split` commands."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.findings import Why
from medqa_studio.domain.items import TEST
from medqa_studio.domain.text import shortened

if TYPE_CHECKING:
    from medqa_studio.workflows.library import Library

_EXAMPLES = 5


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "check", _check, "look for leaks, identifiers and shortcuts before a release")
    about = "training folders, images or manifests to look for the split's images in"
    parser.add_argument("--against", metavar="PATH", type=Path, nargs="+", action="extend", default=[], help=about)
    parser.add_argument("--split", metavar="NAME", default=TEST)
    common.add_encoding(parser)
    common.add_json(parser)

    parser = add_command(commands, "split", _split, "split all items at random, keeping related ones together")
    parser.add_argument("--shares", metavar="NAME=SHARE,…", type=_shares, help="default test=20,validation=10,train=70")
    parser.add_argument("--seed", metavar="S", type=int, default=0)
    parser.add_argument("--preview", action="store_true", help="show the counts and change nothing")


def _check(options: Options) -> int:
    from medqa_studio.project import workflows_of

    with common.open_project(options) as project:
        result = project.check(**common.flags(options, "split", "against", "encoding"))
        library, findings = workflows_of(project).library, result["findings"]
        lines = [] if options.json else [line for finding in findings for line in _lines(finding, library)]
    blocking = dict.fromkeys(finding["kind"] for finding in findings if finding["blocking"])
    if options.json:
        common.print_json(result)
    else:
        print(*lines, *([] if blocking else ["Nothing blocks the release."]), sep="\n")
    if blocking:
        common.warn(f"{options.project}: blocked by {', '.join(blocking)}")
    return int(bool(blocking))


def _lines(finding: dict[str, Any], library: "Library") -> list[str]:
    """Returns a finding and a few examples, with the labels and numbers that the window shows in place of ids."""
    pairs, notes = finding["pairs"], finding["notes"]
    examples = [_pair_line(pair, library) for pair in pairs[:_EXAMPLES]]
    for note in notes[:_EXAMPLES]:
        examples.append(f"item {library.item(note['item']).number}: {note['text']}" if note["item"] else note["text"])
    if (rest := len(pairs) + len(notes) - len(examples)) > 0:
        examples.append(f"and {rest:,} more, which --json lists")
    heading = f"{'BLOCKS' if finding['blocking'] else 'warns '} {finding['kind']}: {finding['message']}"
    return [heading, *(f"       {shortened(example, 400)}" for example in examples)]


def _pair_line(pair: dict[str, Any], library: "Library") -> str:
    other = pair["other"]
    name = other["path"] if "path" in other else f"{library.image(other['image']).label} in {other['split']}"
    score = "" if pair["score"] is None else f", {pair['score']:.2f}"
    return f"{library.image(pair['image']).label} and {name} ({Why(pair['why']).label}{score})"


def _shares(text: str) -> dict[str, float]:
    shares = {}
    for part in common.comma_separated(text):
        name, _, share = part.partition("=")
        if name.strip() in shares:
            raise argparse.ArgumentTypeError(f"{name.strip()} is named twice")
        try:
            shares[name.strip()] = float(share.strip().removesuffix("%"))
        except ValueError:
            raise argparse.ArgumentTypeError("expected NAME=SHARE,…, such as test=20,train=80") from None
    return shares


def _split(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.split(**common.flags(options, "shares", "seed", "preview"))
    common.print_message(result)
