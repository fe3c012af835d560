"""The files of `resources/vocabulary/`, and what they say of how two concepts stand to each other."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache

from medqa_studio.bundled import resource_path
from medqa_studio.grading.rules.quantities import ORDINAL, quantity, spine_part
from medqa_studio.grading.rules.spelling import alike, opposites

PLACES = frozenset({"region", "site"})
CONDITIONS = frozenset({"finding", "diagnosis"})
UNKNOWN, NUMBER, CODE = "unknown", "number", "code"

_FAMILIES = {"region": "place", "site": "place", "finding": "condition", "diagnosis": "condition", "thing": "thing"}
_CODE = re.compile(r"([a-z]+)\d+[a-z]?|(\()[a-e]\)")
# Two measurements of one thing on one picture differ by about this much.
_CLOSE_MEASUREMENT = 0.05


class Relation(Enum):
    """How what was said stands to what was wanted."""

    SAME = auto()
    NARROWER = auto()
    BROADER = auto()
    NEAR = auto()  # may or may not mean the same
    RIVAL = auto()  # cannot both be true: left and right
    OTHER = auto()  # another of the same family: liver and spleen
    UNRELATED = auto()


@dataclass
class Vocabulary:
    """A concept is named by the first phrase of its line."""

    phrases: dict[str, str] = field(default_factory=dict)
    compounds: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    exclusive: dict[str, set[str]] = field(default_factory=dict)  # the sets that a concept is in
    near: dict[str, set[str]] = field(default_factory=dict)
    cues: dict[str, list[str]] = field(default_factory=dict)  # how a question asks for a kind
    subtypes: set[str] = field(default_factory=set)  # words that narrow a diagnosis
    _lineages: dict[str, frozenset[str]] = field(default_factory=dict)

    def add(self, text: str) -> None:
        kind, exclusive = "", False
        for line in filter(None, (line.partition("#")[0].strip() for line in text.splitlines())):
            if line[0] == "[":
                kind, exclusive = line.strip("[]!"), line.endswith("!")
            elif line[0] == "?":
                self.cues.setdefault(kind, []).extend(_listed(line[1:]))
            elif line[0] == "+":
                self.subtypes.update(_listed(line[1:]))
            elif line[0] == "!":
                for concept in _listed(line[1:]):
                    self.exclusive.setdefault(concept, set()).add(line)
            else:
                for entry in line.split(";"):
                    self._add_entry(entry, kind, exclusive)

    def _add_entry(self, entry: str, kind: str, exclusive: bool) -> None:
        if "=" in entry:
            phrases, _, parts = entry.partition("=")
            self.compounds.update(dict.fromkeys(_listed(phrases), parts.strip()))
            return
        entry, _, near = entry.partition("~")
        entry, _, parents = entry.partition("<")
        concept, *_ = names = _listed(entry)
        self.phrases.update(dict.fromkeys(names, concept))
        self.kinds[concept] = kind
        self.parents[concept] = _listed(parents)
        if exclusive:
            self.exclusive.setdefault(concept, set()).add(kind)
        for other in _listed(near):
            self.near.setdefault(concept, set()).add(other)
            self.near.setdefault(other, set()).add(concept)

    def kind(self, concept: str) -> str:
        return self.kinds.get(concept) or (NUMBER if quantity(concept) else CODE if _CODE.match(concept) else UNKNOWN)

    def lineage(self, concept: str) -> frozenset[str]:
        """Returns the concept and all that are broader."""
        if concept not in self.kinds:
            part = spine_part(concept)
            return frozenset({concept}).union(self.lineage(f"{part} spine") if part else ())
        if concept not in self._lineages:
            self._lineages[concept] = frozenset({concept}).union(*map(self.lineage, self.parents[concept]))
        return self._lineages[concept]

    def relation(self, wanted: str, said: str) -> Relation:
        if wanted == said:
            return Relation.SAME
        kinds = self.kind(wanted), self.kind(said)
        if NUMBER in kinds:
            return _between_numbers(wanted, said)
        if UNKNOWN in kinds:
            return Relation.RIVAL if opposites(wanted, said) else _near_if(alike(wanted, said))
        above_wanted, above_said = self.lineage(wanted), self.lineage(said)
        if said in self.near.get(wanted, ()):
            return Relation.NEAR
        if wanted in above_said:
            return Relation.NARROWER
        if said in above_wanted:
            return Relation.BROADER
        if self._is_near(wanted, said) or self._is_near(said, wanted):
            return Relation.NEAR
        if self._sets([wanted]) & self._sets([said]) or _same_series(wanted, said):
            return Relation.RIVAL
        family = _FAMILIES.get(kinds[0])
        if family and family == _FAMILIES.get(kinds[1]):
            return Relation.OTHER
        if self._sets(above_wanted - above_said) & self._sets(above_said - above_wanted):
            return Relation.RIVAL if kinds[0] in (kinds[1], "quality") else Relation.OTHER
        return Relation.UNRELATED

    def _is_near(self, concept: str, other: str) -> bool:
        # Any tumor may be called a mass, but not all that lies in the chest may be called the lung.
        shared = self.lineage(concept).intersection(self.near.get(other, ()))
        return any(name == concept or self.kinds[name] in ("diagnosis", "signal") for name in shared)

    def _sets(self, concepts: frozenset[str] | list[str]) -> set[str]:
        return {name for concept in concepts for name in self.exclusive.get(concept, ())}


@cache
def built_in() -> Vocabulary:
    vocabulary = Vocabulary()
    for path in sorted(resource_path("vocabulary").glob("*.txt")):
        vocabulary.add(path.read_text("utf-8"))
    return vocabulary


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _near_if(condition: bool) -> Relation:
    return Relation.NEAR if condition else Relation.UNRELATED


def _same_series(first: str, second: str) -> bool:
    # L4 and T2, or CD3 and CD20.
    one, other = _CODE.fullmatch(first), _CODE.fullmatch(second)
    return bool(one and other and (one.groups() == other.groups() or (spine_part(first) and spine_part(second))))


def _between_numbers(first: str, second: str) -> Relation:
    wanted, said = quantity(first), quantity(second)
    if wanted is None or said is None:
        return Relation.UNRELATED
    if wanted.unit != said.unit:
        return Relation.UNRELATED
    measured = wanted.unit not in ("", ORDINAL)
    close = abs(wanted.value - said.value) <= _CLOSE_MEASUREMENT * abs(wanted.value)
    return Relation.NEAR if measured and close else Relation.RIVAL
