"""An action: one transaction, and one step of undo."""

from enum import StrEnum

from medqa_studio.domain.frozen import frozen


class ActionKind(StrEnum):
    IMPORT = "import"
    EDIT = "edit"
    ORGANISE = "organise"
    REVIEW = "review"
    BLIND_ANSWER = "blind-answer"
    TIE_BREAK = "tie-break"
    VARIANT_REVIEW = "variant-review"
    RULING = "ruling"
    SETTING = "setting"
    SEEN = "seen"  # what a screen showed in a blind study, or a scan for text found; undo passes over it
    ERASE = "erase"  # removes bytes from the file, so undo stops here
    UNDO = "undo"
    REDO = "redo"


@frozen
class Action:
    number: int
    reader: str
    time: str  # ISO 8601, in UTC
    kind: ActionKind
    summary: str  # such as "accept item 12"; never a file's name or an item's text
    focus: str  # the item or dispute to show when this is undone
