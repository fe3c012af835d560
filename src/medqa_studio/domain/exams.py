"""Patients, exams and series, told apart without an identifier: by salted keys, numbers and words of our own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeAlias

from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.text import counted

Location: TypeAlias = tuple[float, float, float]  # mm in the patient: +x left, +y posterior, +z head
_MOMENT = 1e-4  # of a day: it keeps the exams of one day in order
_WORD = re.compile(r"\w+ (?:spine|contrast|body)|[^ ,/]+")


@frozen
class Series:
    """What an image is within its exam."""

    exam: str = ""  # a salted key
    number: int = 0  # for the order within the exam
    description: str = ""  # in a fixed vocabulary, such as "MR brain, axial T2 FLAIR"
    anonymous: bool = False  # its patient id is one that many patients share, such as "anonymous"


@frozen
class Position:
    """Where an image lies in the patient."""

    # The centre of the top left pixel of each stored slice; of a regular volume, only that of slice 0.
    origins: tuple[Location, ...]
    frame: str = ""  # a salted key of the frame of reference; empty if the file names none, as NIfTI never does

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(tuple((x, y, z) for x, y, z in data["origins"]), data.get("frame", ""))


def exam_title(patient: int | None, exam: int | None, days: int | None) -> str:
    """Returns words such as "Patient 12 › Exam 2, 94 days later"; none for an image in no group."""
    later = "" if days is None else f", {counted(days, 'day')} later" if days else ", the same day"
    return " › ".join(filter(None, [f"Patient {patient}" if patient else "", f"Exam {exam}{later}" if exam else ""]))


def words_of(description: str) -> list[str]:
    """Returns the vocabulary's words in a series' description, without the first, which is its modality."""
    return _WORD.findall(description.partition(" ")[2])


def in_order_of_time(exams: Sequence[str], intervals: Iterable[tuple[str, str, int]]) -> dict[str, int | None]:
    """Orders one patient's exams, and gives each the days since the one before it, where those are known.

    An interval is an earlier exam, a later one and the days between. Exams that none joins stay in the given order.
    """
    steps = defaultdict(list)
    for earlier, later, days in sorted(intervals):
        steps[earlier].append((later, days + _MOMENT))
        steps[later].append((earlier, -days - _MOMENT))
    ordered: dict[str, int | None] = {}
    for start in exams:
        if start in ordered:
            continue
        day, reached = {start: 0.0}, [start]
        for exam in reached:
            for other, step in steps[exam]:
                if other not in day:
                    day[other] = day[exam] + step
                    reached.append(other)
        joined = sorted((exam for exam in exams if exam in day), key=day.__getitem__)
        for before, exam in zip([None, *joined], joined, strict=False):
            ordered[exam] = None if before is None else round(day[exam] - day[before])
    return ordered
