"""Answers that may be right from another point of view: the picture's left, or the smaller of two."""

import re

from medqa_studio.bundled import resource_json

_POLES = [[frozenset(pole.split()) for pole in pair] for pair in resource_json("vocabulary/comparatives.json")]
_OPPOSED = [*_POLES, *(pair[::-1] for pair in _POLES)]
_COMPARATIVES = frozenset().union(*(own for own, _ in _OPPOSED))
_WORD = re.compile(r"[a-z]+")
_SIDE = re.compile(r"\b(?:left|right)\b")
_OF_THE_PICTURE = re.compile(
    r"\b(?:left|right|side)(?:.hand)?(?: side| half| part| portion)? of (?:the|this) (?:image|picture|screen|frame)"
    r"|\b(?:image|screen|viewer)(?:['’]s)? (?:left|right)\b"
)


def other_viewpoint(question: str, reference: str, answer: str) -> str:
    """Returns why a person must read the answer; empty if nobody need. All three are in lower case."""
    in_the_picture = _SIDE.search(reference) and _OF_THE_PICTURE.search(answer)
    if in_the_picture and not _OF_THE_PICTURE.search(f"{question} {reference}"):
        return "Names a side of the picture, which may be the patient's other side."
    asked = _COMPARATIVES.intersection(_WORD.findall(question))
    # With both candidates in the question, "than" is understood.
    if asked and not (" or " in question and " than " in answer):
        said = set(_WORD.findall(answer)).difference(_WORD.findall(reference))
        for own, opposite in _OPPOSED:
            if asked & own and not asked & opposite and not said & own and (turned := said & opposite):
                return f"Says “{min(turned)}” where the question asks for “{min(asked & own)}”."
    return ""
