"""The window needs no font of the system's."""

import ast
import unicodedata
from pathlib import Path

import pytest
from PySide6.QtGui import QRawFont

import medqa_studio
from medqa_studio.bundled import resource_path, resource_text

PACKAGE = Path(medqa_studio.__file__).parent
TEXTS = ("actions.json", "degradations.json", "demo.json", "generating.json", "sources.json", "taxonomy.json")


def signs_shown():
    """Those of every string in the window's code, in the values that it shows, and in its resources."""
    files = [path for folder in ("gui", "domain", "workflows") for path in (PACKAGE / folder).rglob("*.py")]
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    signs = set("".join([*strings, *map(resource_text, TEXTS)]))
    # Chinese is only in patterns, which are never shown.
    return {sign for sign in signs if sign.isprintable() and unicodedata.east_asian_width(sign) not in ("W", "F")}


@pytest.mark.parametrize("weight", ["Regular", "SemiBold"])
def test_our_font_has_every_sign_that_the_window_uses(qapp, weight):
    font = QRawFont(str(resource_path(f"style/fonts/Inter-{weight}.otf")), 13)
    assert {sign for sign in signs_shown() if not font.supportsCharacter(ord(sign))} == set()
