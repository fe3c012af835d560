"""The stages of a study, and the steps that lead through them."""

from dataclasses import dataclass
from enum import StrEnum

from medqa_studio.domain.text import counted, shortened


class Stage(StrEnum):
    IMPORT = "import"
    SCAN = "scan"
    CLEAR = "clear"
    GENERATE = "generate"
    WRITE = "write"
    LABEL = "label"
    ANSWER = "answer"
    VERIFY = "verify"
    SEND = "send"
    MERGE = "merge"
    SETTLE = "settle"
    JUDGE = "judge"
    SPLIT = "split"
    ASK = "ask"
    IMPORT_RUN = "import-run"
    RULE = "rule"
    EXPORT = "export"
    REPORT = "report"


@dataclass(frozen=True)
class Step:
    stage: Stage
    says: str  # what stands: counts and readers' names, never an item's text
    verb: str  # what the button does
    is_optional: bool = False  # it may be put off
    is_aside: bool = False  # another way to go on, which is never the next step
    item: str = ""  # where it begins


@dataclass(frozen=True)
class Standpoint:
    """Where a study stands for one reader."""

    images: int
    items: int
    verified: int
    rejected: int
    next: Step
    release: str = ""  # the name of the last one, if nothing has changed since

    @property
    def summary(self) -> str:
        if not self.items:
            return f"{counted(self.images, 'image')}, no questions" if self.images else "Empty"
        rejected = f", {self.rejected:,} rejected" if self.rejected else ""
        released = f", released as {shortened(self.release, 20)}" if self.release else ""
        return f"{self.verified:,} of {counted(self.items, 'item')} verified{rejected}{released}"
