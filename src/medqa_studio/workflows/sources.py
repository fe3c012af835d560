"""The publishers that items came from, with their licences."""

from dataclasses import dataclass

from medqa_studio.bundled import resource_json
from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.items import Item
from medqa_studio.store.history.topics import STUDY, Topic
from medqa_studio.store.queries.origins import sources_in_use
from medqa_studio.workflows.base import Workflow

UNKNOWN_LICENCE = "unknown"
LONGEST_LICENCE = 1000


@dataclass(frozen=True)
class Source:
    id: str
    label: str
    licence: str
    citation: str = ""
    corrected: bool = False  # the licence is the project's own entry

    def public_id(self, item: Item) -> str | None:
        # Outside a published benchmark, an id is whatever its owner typed: perhaps a file name or record number.
        return item.source_id if self.citation else None


class Sources(Workflow):
    def in_use(self) -> list[Source]:
        return [self.get(source_id) for source_id in sources_in_use(self._store.file)]

    def get(self, source_id: str) -> Source:
        listed = _listed(source_id)
        correction = self._store.decisions.value(Topic.LICENCE, STUDY, source_id)
        return Source(source_id, listed.label, correction, listed.citation, True) if correction else listed

    def set_licence(self, source_id: str, text: str) -> None:
        """Sets a source's licence. An empty text brings back the listed one."""
        text, listed = " ".join(text.split()), _listed(source_id)
        if len(text) > LONGEST_LICENCE:
            raise StudioError(f"A licence may have at most {LONGEST_LICENCE:,} characters; give only its name.")
        with self._act(ActionKind.SETTING, f"set the licence of {listed.label}") as action:
            action.decide(Topic.LICENCE, STUDY, None if text in ("", listed.licence) else text, source_id)


def _listed(source_id: str) -> Source:
    entry = resource_json("sources.json")["sources"].get(source_id)
    return Source(source_id, **entry) if entry else Source(source_id, source_id, UNKNOWN_LICENCE)
