"""A JSON file with a prompt for each kind of question."""

import json
from pathlib import Path

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.tables.text import TextFile


def read_prompts(path: Path) -> dict[str, str]:
    try:
        with TextFile.at(path).open() as file:
            prompts = json.load(file)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"is not valid JSON: {error}") from error
    if not isinstance(prompts, dict) or not all(isinstance(template, str) for template in prompts.values()):
        raise InputError(path, 'should be an object such as {"open": "{question} Be brief."}')
    return prompts
