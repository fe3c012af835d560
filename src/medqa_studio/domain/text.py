"""Text for comparing and for showing. `fold` and `answer_key` enter ids, so what they return must never change."""

import re
import unicodedata
from datetime import datetime

_QUOTATION = re.compile(r'“(?:[^"\\]|\\.)*”')
_ANSWER_PREFIX = re.compile(r"^answer ?: ?")


def fold(text: str) -> str:
    """Returns the text without differences of letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def answer_key(answer: str) -> str:
    """Returns the key of the answers that one ruling covers. It is cautious: "<5" and "5" stay apart."""
    return _ANSWER_PREFIX.sub("", fold(answer)).removesuffix(".").strip()


def is_yes_or_no(answer: str) -> bool:
    return answer_key(answer) in ("yes", "no")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def printable_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def encodable(text: str) -> str:
    """Puts ? for half a surrogate pair, as JSON or a file's name from an old disc may hold, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def without_quotations(json_text: str) -> str:
    """Returns JSON whose strings have “…” in place of all that they had in curly quotes."""
    return _QUOTATION.sub("“…”", json_text)


def local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"
