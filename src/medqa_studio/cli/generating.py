"""Commands about label sheets, segmentations and the items that are generated from them."""

import argparse
from pathlib import Path

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "import-labels", _import_labels, "give images their findings from a label sheet")
    parser.add_argument("table", metavar="TABLE", type=Path)
    parser.add_argument("--images", metavar="DIR", type=Path, help="tie the rows by these files' MD5, not by name")
    about = "the columns that are findings, in a sheet with one for each"
    parser.add_argument("--findings", metavar="COLUMN,…", type=common.comma_separated, default=[], help=about)
    common.add_columns(parser)
    common.add_encoding(parser)

    about = "tie a NIfTI, DICOM SEG, RTSTRUCT or PNG segmentation, or a folder of them, to its image"
    parser = add_command(commands, "import-segmentation", _import_segmentation, about)
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--image", metavar="LABEL", default="", help="its image, if it fits several")
    parser.add_argument(
        "--names", metavar="FILE", type=Path, help="JSON, ITK-SNAP labels, or a table of number and name"
    )
    common.add_encoding(parser)

    parser = add_command(commands, "generate", _generate, "make unverified items from findings and segmentations")
    parser.add_argument("--templates", metavar="T,…", type=common.comma_separated, default=[], help="by default all")
    parser.add_argument("--count", metavar="N", type=_positive, default=500, help="by default 500")
    parser.add_argument("--seed", metavar="S", type=int, default=0)
    parser.add_argument("--split", metavar="S", default="", help="by default each patient's own, or else test")
    parser.add_argument("--withdraw", metavar="T", help="instead, remove this template's unreviewed items")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("expected a whole number from 1")
    return int(text)


def _import_labels(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.import_labels(
            options.table, **common.flags(options, "images", "findings", "columns", "encoding")
        )
    common.print_message(result)


def _import_segmentation(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.import_segmentation(options.file, **common.flags(options, "image", "names", "encoding"))
    common.print_message(result)


def _generate(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.generate(**common.flags(options, "templates", "count", "seed", "split", "withdraw"))
    common.print_message(result)
