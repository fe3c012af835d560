"""Tags (VQA-RAD's categories, MedQ-Deg's capabilities, sub-tasks and a project's own), and modalities' names."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Self

from medqa_studio.bundled import resource_json
from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.images import Modality
from medqa_studio.domain.text import fold


class Facet(StrEnum):
    CATEGORY = "category"
    CAPABILITY = "capability"
    SUB_TASK = "sub-task"
    OWN = "tag"


@dataclass(frozen=True, order=True)
class Tag:
    facet: Facet
    name: str

    def __str__(self) -> str:
        return f"{self.facet}:{self.name}"

    @classmethod
    def parse(cls, text: str) -> Self:
        facet, _, name = text.partition(":")
        return cls(Facet(facet), name)

    @property
    def label(self) -> str:
        term = taxonomy().get(self)
        return term.label if term else self.name


@frozen
class TaxonomyEntry:
    tag: Tag
    label: str
    group: str = ""  # a capability's place in its tree
    aliases: tuple[str, ...] = ()
    starters: tuple[str, ...] = ()  # ways to begin a question of this category


@cache
def taxonomy() -> dict[Tag, TaxonomyEntry]:
    data = resource_json("taxonomy.json")
    terms = [
        TaxonomyEntry(
            Tag(Facet.CATEGORY, entry["id"]), entry["label"], "", tuple(entry["aliases"]), tuple(entry["starters"])
        )
        for entry in data["categories"]
    ]
    for group in data["capabilities"]:
        place = f"{group['branch']} › {group['group']}"
        terms += [TaxonomyEntry(Tag(Facet.CAPABILITY, name), label, place) for name, label in group["skills"].items()]
    return {term.tag: term for term in terms}


@cache
def _by_spelling() -> dict[tuple[Facet, str], Tag]:
    return {
        (tag.facet, fold(spelling)): tag
        for tag, term in taxonomy().items()
        for spelling in (tag.name, term.label, *term.aliases)
    }


def find_tag(facet: Facet, name: str) -> Tag:
    """Returns the standard tag that `name` spells, or else a new one."""
    return _by_spelling().get((facet, fold(name))) or Tag(facet, " ".join(name.split()))


@cache
def _modalities_by_spelling() -> dict[str, Modality]:
    aliases = resource_json("taxonomy.json")["modalities"]
    return {name: modality for modality in Modality for name in (modality.value, *aliases.get(modality.value, ()))}


def find_modality(typed: str) -> Modality:
    # An unknown name is `other`. A bracketed gloss, as in "CT (Computed Tomography)", is ignored.
    name = re.sub(r"\(.*\)|[\W_]", "", typed.casefold())
    return _modalities_by_spelling().get(name, Modality.OTHER) if name else Modality.UNKNOWN
