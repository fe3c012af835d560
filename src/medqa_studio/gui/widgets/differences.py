"""Text with some words highlighted. This is the one place where a label shows HTML, all of it escaped."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from html import escape

from PySide6.QtCore import Qt

from medqa_studio.domain.text import fold, shortened
from medqa_studio.gui.theme import colour
from medqa_studio.gui.widgets.text import Text

_PIECES = re.compile(r"[\u3400-\u9fff]|\d+(?:\.\d+)?|[^\W\d\u3400-\u9fff]+|\s+|.")
_SMALL_WORDS = frozenset(
    re.split(
        " ",
        "the an of in on at to for with by from as and is are was were be been it its this that these there which has "
        "have image picture shows shown show seen appears appear visible present located",
    )
)
_LONGEST_SHOWN, _MOST_UNDERLINED = 6000, 8


class Highlighted(Text):
    def __init__(self, role: str = "") -> None:
        super().__init__(role=role, wrap=True)
        self.setTextFormat(Qt.TextFormat.RichText)

    def show_against(self, text: str, other: str) -> None:
        """Underlines the telling words of `text` that `other` lacks, unless they are too many to stand out."""
        known = {fold(piece) for piece in _PIECES.findall(other)} | _SMALL_WORDS
        if len(text) > _LONGEST_SHOWN:
            # A long reply reasons first, and answers last.
            text = f"{shortened(text, _LONGEST_SHOWN // 3)}\n…\n{text[-_LONGEST_SHOWN * 2 // 3 :]}"
        style = f"color:{colour('warn').name()};text-decoration:underline"
        new = {piece for piece in _PIECES.findall(text) if fold(piece) not in known and piece.strip(" \t\r\n.,;:")}
        marked = new if len(new) <= _MOST_UNDERLINED else ()
        self._set((piece, style if piece in marked else "") for piece in _PIECES.findall(text))

    def show_change(self, before: str, after: str) -> None:
        """Strikes out what went, and underlines what came."""
        old, new = _PIECES.findall(before), _PIECES.findall(after)
        gone = f"color:{colour('bad').name()};text-decoration:line-through"
        come = f"color:{colour('good').name()};text-decoration:underline"
        spans = []
        for change, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
            kept = "".join(new[start:end])
            between = " " if change == "replace" else ""
            changed = [("".join(old[old_start:old_end]), gone), (between, ""), (kept, come)]
            spans += [(kept, "")] if change == "equal" else changed
        self._set(spans)

    def _set(self, spans: Iterable[tuple[str, str]]) -> None:
        html = "".join(
            f"<span style='{style}'>{escape(text)}</span>" if style else escape(text) for text, style in spans
        )
        self.setText(f"<div style='white-space:pre-wrap'>{html}</div>")
