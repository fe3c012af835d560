"""Commands about items and their reviews."""

from pathlib import Path
from typing import Any

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.exams import exam_title
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.text import shortened


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "import", _import, "bring in images, folders, benchmark files or tables")
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+")
    parser.add_argument("--images", metavar="DIR", type=Path, help="where a table's images are")
    parser.add_argument("--split", metavar="NAME", default="", help="the split of the rows that name none")
    common.add_columns(parser)
    common.add_encoding(parser)

    parser = add_command(commands, "items", _items, "list the items")
    parser.add_argument("--split", metavar="NAME")
    parser.add_argument("--status", choices=[status.value for status in Status])
    common.add_json(parser)

    common.add_json(add_command(commands, "images", _images, "list the images, by patient and exam"))

    parser = add_command(commands, "import-reviews", _import_reviews, "record a table of item, reader and verdict")
    parser.add_argument("file", metavar="FILE", type=Path)
    common.add_encoding(parser)


def _import(options: Options) -> None:
    with common.open_project(options, create=True) as project:
        result = project.import_paths(*options.paths, **common.flags(options, "images", "split", "columns", "encoding"))
    common.print_message(result)


def _items(options: Options) -> None:
    with common.open_project(options) as project:
        items = project.items(options.split, options.status)
    common.print_rows(options, items, _item_cells)


def _item_cells(item: dict[str, Any]) -> list[str]:
    texts = shortened(item["question"], 70), shortened(item["answer"], 30)
    return [item["id"], item["status"], item["split"] or "-", *texts]


def _images(options: Options) -> None:
    with common.open_project(options) as project:
        images = project.images()
    common.print_rows(options, images, _image_cells)


def _image_cells(image: dict[str, Any]) -> list[str]:
    exam = exam_title(image["patient"], image["exam"], image["days_later"])
    return [image["id"], image["label"], exam or "-", image["description"] or "-", image["summary"]]


def _import_reviews(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.import_reviews(options.file, encoding=options.encoding)
    common.print_message(result)
