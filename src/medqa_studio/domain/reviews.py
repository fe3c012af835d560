"""Readers' verdicts, and the status that they give."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.frozen import frozen
from medqa_studio.domain.text import fold

LONGEST_READER_NAME = 80
_NOT_MADE_OUT = re.compile(
    r"(?:\b(?:not|cannot|\w+n['’]t|unable|hard|difficult|impossible)(?: (?:be|been|to|able|possible|clearly|well))* "
    r"|\b(?:un|mis))identif(?:y|ied|iable)\b|\bno(?: \w+){1,3}(?<! de) identified\b"
)
_SPELT_ALIKE = str.maketrans("ı’‘ʼ`‐–", "i''''--")


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    PASS = "pass"  # outside the reader's specialty: it leaves their queue and counts for nothing


class RejectReason(StrEnum):
    REFERENCE_WRONG = "reference-wrong"
    NOT_ANSWERABLE = "not-answerable"
    AMBIGUOUS = "ambiguous"
    POOR_IMAGE = "poor-image"
    DUPLICATE = "duplicate"
    IDENTIFYING_CONTENT = "identifying-content"


class Status(StrEnum):
    UNVERIFIED = "unverified"
    VERIFIED = "verified"
    REJECTED = "rejected"
    CONFLICT = "conflict"


@frozen
class Review:
    reader: str
    verdict: Verdict
    reason: str = ""  # a RejectReason, or an imported table's own words
    comment: str = ""
    imported: bool = False
    seconds: float = 0.0  # for which the item was on screen

    @property
    def reports_identifier(self) -> bool:
        # An imported table's own words count too, unless they only say that something could not be made out.
        return self.verdict is Verdict.REJECT and "identif" in _NOT_MADE_OUT.sub("", fold(self.reason))

    @property
    def summary(self) -> str:
        verb = {Verdict.ACCEPT: "accepted", Verdict.REJECT: "rejected", Verdict.PASS: "passed"}[self.verdict]
        reason = self.reason.replace("-", " ") if self.reason in tuple(RejectReason) else self.reason
        details = ", ".join(filter(None, [reason, self.comment, "imported" if self.imported else ""]))
        return f"{verb} ({details})" if details else verb


@frozen
class BlindAnswer:
    """What a reader said before seeing the reference."""

    reader: str
    text: str
    level: int = 0
    degradation: str = ""


def reader_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not name or len(name) > LONGEST_READER_NAME or not name.isprintable():
        raise StudioError(f"A reader needs a name of 1 to {LONGEST_READER_NAME} printable characters.")
    return name


@lru_cache(maxsize=1024)
def reader_key(name: str) -> str:
    """Returns what all spellings of one name share. It is stored in scopes, so a change needs a migration."""
    # Lower case turns the Turkish İ into an i with a second dot.
    return fold(name).translate(_SPELT_ALIKE).replace("i\u0307", "i")


def same_reader(one: str, other: str) -> bool:
    return reader_key(one) == reader_key(other)


def resembling(name: str, known: Sequence[str]) -> str | None:
    """Returns the known reader from whom a new name differs only in accents, punctuation or spacing."""

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", reader_key(text)))) or text

    if fold(name) in map(fold, known):
        return None
    near = [reader for reader in known if bare(reader) == bare(name)]
    return max(near, key=lambda reader: same_reader(reader, name), default=None)


def note_on_names(name: str, known: str) -> str:
    if same_reader(name, known):
        return f"“{name}” and “{known}” are taken as one reader."
    return f"“{name}” and “{known}” count as two readers. If they are one person, use one spelling."


def status_of(verdicts: Iterable[Verdict], readers: int) -> Status:
    given = list(verdicts)
    accepts, rejects = given.count(Verdict.ACCEPT), given.count(Verdict.REJECT)
    if accepts and rejects:
        return Status.CONFLICT
    if accepts >= readers:
        return Status.VERIFIED
    return Status.REJECTED if rejects >= readers else Status.UNVERIFIED
