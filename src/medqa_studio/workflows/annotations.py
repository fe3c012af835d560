"""An image's findings and structures, for screens and for generating, and the words for them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.annotations import ImageFindings
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.images import Image, Region
from medqa_studio.domain.text import counted
from medqa_studio.domain.wording import words_for
from medqa_studio.imaging.voxels import Voxels
from medqa_studio.store import Store
from medqa_studio.store.history.actions import PendingAction
from medqa_studio.store.history.topics import STUDY, Topic
from medqa_studio.store.queries import annotations
from medqa_studio.workflows.base import Workflow

LONGEST_WORDS = 120


@dataclass(frozen=True)
class Structure:
    id: str
    name: str  # as in its source; until it is confirmed, a label that may identify someone
    words: str
    confirmed: bool
    voxels: Voxels
    covered: range  # the slices that its segmentation says something about


class Name(NamedTuple):
    """A finding's or structure's name, wherever it occurs."""

    source: str
    words: str
    images: int
    structures: tuple[tuple[str, str], ...] = ()  # each image and structure that has it unconfirmed


class Words:
    """The words for each name: the project's corrections, or else the usual ones."""

    def __init__(self, store: Store) -> None:
        self._corrected = annotations.corrected_words(store.file)

    def __call__(self, name: str) -> str:
        return self._corrected.get(name) or words_for(name)


class Annotations(Workflow):
    def exist(self) -> bool:
        return annotations.has_annotations(self._store.file)

    def version(self) -> int:
        """Returns a number that changes with every action."""
        return annotations.last_action(self._store.file)

    def words(self) -> Words:
        return Words(self._store)

    def findings(self, image_id: str) -> ImageFindings:
        return annotations.findings_of(self._store.file, [image_id]).get(image_id, ImageFindings())

    def structures(self, image: Image) -> list[Structure]:
        file, header, words, found = self._store.file, image.header, self.words(), []
        names, masked = annotations.structure_names(file, image.id), annotations.masked_regions(file, image.id)
        for id_, stored in annotations.structures_of(file, image.id).items():
            # A merge may have brought voxels from a copy that did not know the mask.
            voxels = Voxels.decoded((header.slices, header.rows, header.columns), stored.runs).without(masked)
            name, confirmed = names[id_].text or _unnamed(stored.number), names[id_].confirmed
            covered = range(stored.first, stored.last + 1)
            if len(voxels.runs):
                found.append(Structure(id_, name, words(name) if confirmed else name, confirmed, voxels, covered))
        return found

    def names(self) -> list[Name]:
        """Returns those that await confirming first."""
        file, words = self._store.file, self.words()
        images, unconfirmed = annotations.images_by_name(file), defaultdict(list)
        for image in sorted(annotations.images_with(file, Topic.STRUCTURE)):
            for id_, name in annotations.structure_names(file, image).items():
                if not name.confirmed:
                    unconfirmed[name.text or _unnamed(annotations.structure_number(file, image, id_))].append(
                        (image, id_)
                    )
        return [
            *(Name(name, words(name), len(uses), tuple(uses)) for name, uses in sorted(unconfirmed.items())),
            *(Name(name, words(name), len(set(images[name]))) for name in sorted(images, key=words)),
        ]

    def set_words(self, changes: Mapping[Name, str]) -> None:
        """Corrects the words for names, and so confirms them. Items that were generated already keep theirs."""
        with self._act(ActionKind.SETTING, f"set the words for {counted(len(changes), 'name')}") as action:
            for name, typed in changes.items():
                words = " ".join(typed.split())
                if not 0 < len(words) <= LONGEST_WORDS:
                    raise StudioError(f"A name needs 1 to {LONGEST_WORDS} characters.")
                # Free text that the user typed over stays a label, and is used nowhere.
                source = words if name.structures and words != name.words else name.source
                for image, structure in name.structures:
                    action.decide(Topic.STRUCTURE_NAME, image, source, structure)
                action.decide(Topic.WORDS, STUDY, None if words == words_for(source) else words, source)


def _unnamed(number: int) -> str:
    return f"structure {number}"


def blank_structures(store: Store, action: PendingAction, image: Image, masked: Sequence[Region]) -> None:
    """Erases the voxels under new masks, within that erasure: an outline can trace burned-in text."""
    shape, outdated, cut = (image.header.slices, image.header.rows, image.header.columns), [], {}
    for decision, stored in annotations.every_structure_decision(store.file, image.id):
        if (runs := Voxels.decoded(shape, stored.runs).without(masked).encoded()) != stored.runs:
            outdated.append(decision)
            cut[stored] = replace(stored, runs=runs)
    for id_, stored in annotations.structures_of(store.file, image.id).items():
        if stored in cut:
            action.decide(Topic.STRUCTURE, image.id, cut[stored], id_)
    if outdated:
        store.erasure.add_tombstones(outdated, action.id)
        store.caches.catch_up(())
