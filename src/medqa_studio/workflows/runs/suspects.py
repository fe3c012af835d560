"""The items whose reference is most in doubt, by the models' and the blind readers' answers."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from medqa_studio.domain.items import Item, ItemFilter
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.reviews import Status, reader_key
from medqa_studio.grading import rules
from medqa_studio.grading.extraction import reply_choosing
from medqa_studio.stats.suspicion import PRIOR, weigh_polls
from medqa_studio.store.history.topics import STUDY, Topic
from medqa_studio.workflows.base import Workflow, in_bulk
from medqa_studio.workflows.blinding import Blinding
from medqa_studio.workflows.runs.ballots import Ballot
from medqa_studio.workflows.runs.graded_answers import load_graded_answers

_TAKEN_FIRST = 0.1  # the share of the answered items that Verify takes out of turn, at most
_FEWEST_TAKEN_FIRST = 20


@dataclass(frozen=True)
class Suspect:
    item: Item
    score: float  # orders the items; roughly the chance that the reference is wrong
    reasons: Sequence[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "item": self.item.id,
            "source_id": self.item.source_id,
            "question": self.item.content.question,
            "reference": self.item.content.answer,
            "status": self.item.status.value,
            "score": round(self.score, 4),
            "reasons": list(self.reasons),
        }


class Suspects(Workflow):
    def has_answers(self) -> bool:
        """Whether a model has answered, or readers may have answered blind."""
        return bool(self._store.decisions.on(Topic.RUN)) or self._store.items.settings().blind

    def all(self, progress: Progress = silent) -> list[Suspect]:
        """Returns the items with evidence against their reference, the most suspect first, rejected ones aside."""
        return self._ranked(progress)[0]

    def for_reader(self, progress: Progress = silent) -> list[Suspect]:
        """Returns those that this reader may know of: in a blind study, none that still awaits their verdict."""
        suspects = self.all(progress)
        hidden = Blinding(self._store, self._reader).held_back([suspect.item.id for suspect in suspects])
        hidden |= {s.item.id for s in suspects if s.item.settings.blind and s.item.awaits(self._reader)}
        return [suspect for suspect in suspects if suspect.item.id not in hidden]

    def to_verify_first(self, split: str | None, progress: Progress = silent) -> list[str]:
        """Returns the items that this reader takes out of turn. In a blind study, half of them are ordinary ones."""
        suspects, polled = self._ranked(progress)
        leading = suspects[: max(round(_TAKEN_FIRST * polled), _FEWEST_TAKEN_FIRST)]
        first = [s.item.id for s in leading if split in (None, s.item.split) and s.item.awaits(self._reader)]
        if not (first and self._store.items.settings().blind):
            return first
        # The ordinary ones are of the same splits, or the split would tell which is which.
        luck, splits = random.Random(reader_key(self._reader)), sorted({suspect.item.split for suspect in leading})
        suspected = {suspect.item.id for suspect in suspects}
        others = [
            id_ for name in splits if split in (None, name) for id_ in self._store.index.find(ItemFilter(split=name))
        ]
        luck.shuffle(others)
        waiting = (item.id for item in self._store.items.load(others) if item.awaits(self._reader))
        ordinary = (id_ for id_ in waiting if id_ not in suspected)
        mixed = [
            (place + luck.uniform(0, 6), id_) for place, one in enumerate(first) for id_ in (one, next(ordinary, ""))
        ]
        return [id_ for _, id_ in sorted(mixed) if id_]

    @in_bulk
    def _ranked(self, progress: Progress) -> tuple[list[Suspect], int]:
        """Returns the suspects, and how many items anyone has answered."""
        store, ballots = self._store, dict[str, Ballot]()
        for case in load_graded_answers(store, progress).cases.values():
            for item in {answer.item.id: answer.item for answer in case.answers}.values() if not case.variant else ():
                ballots.setdefault(item.id, Ballot(item)).cases.append(case)
        progress("Weighing the answers", 0, 0)
        read = list(store.items.load(sorted({standing.subject for standing in store.decisions.on(Topic.BLIND_ANSWER)})))
        blind = Blinding(store, self._reader).truly_blind_answers(read)
        synonyms = store.decisions.value(Topic.SYNONYMS, STUDY) or ()
        for item in read:
            for answer in blind[item.id]:
                if answer.level == 0:
                    reply = reply_choosing(answer.text, item.content.options)
                    verdict = rules.grade_item(item, reply, synonyms).verdict
                    ballots.setdefault(item.id, Ballot(item)).add_reader(answer.reader, reply, verdict)
        polls = {id_: ballot.poll() for id_, ballot in ballots.items() if ballot.item.status is not Status.REJECTED}
        weighed, suspects = weigh_polls(polls), []
        for id_, poll in polls.items():
            ballot, found = ballots[id_], weighed.get(id_)
            reasons = list(ballot.reasons(poll, found)) if found else []
            if ballot.item.reference_in_doubt:
                suspects.append(Suspect(ballot.item, 1.0, ["An adjudicator ruled the reference wrong.", *reasons]))
            elif found and found.score > PRIOR + 1e-9:
                suspects.append(Suspect(ballot.item, found.score, reasons))
        return sorted(suspects, key=lambda suspect: (-suspect.score, suspect.item.number)), len(polls)
