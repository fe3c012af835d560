"""The `scan-text` command."""

from typing import Any

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.text import counted


def add_to(commands: Commands) -> None:
    about = "look for burned-in text in the images not yet scanned, and list all images"
    common.add_json(add_command(commands, "scan-text", _scan_text, about))


def _scan_text(options: Options) -> None:
    said: list[str] = []  # for after the list, which may be long
    with common.open_project(options, hear=said.append) as project:
        images = project.scan_text()
    common.print_rows(options, images, _cells)
    if flagged := sum(image["flagged"] for image in images):
        said.append(f"To mask or clear: {counted(flagged, 'image')}, in the window under Study › Burned-in text.")
    common.remark(options, "\n".join(said))


def _cells(image: dict[str, Any]) -> list[str]:
    return [f"{'FLAGGED' if image['flagged'] else '-':7} {image['label']}  {image['flagged_because'] or ''}".rstrip()]
