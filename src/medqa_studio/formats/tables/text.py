"""Opening a table's file, and its bytes as text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self, TextIO

from medqa_studio.domain.errors import InputError

# What spreadsheets and editors save, by Python's name. The rarer ones that chardet knows only add wrong guesses.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, little-endian",
    "utf-16-be": "UTF-16, big-endian",
    "utf-32": "UTF-32",
    "cp1252": "Western European",
    "mac-roman": "Western European, Mac",
    "cp1250": "Central European",
    "iso8859-2": "Central European, ISO",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_UTF_8 = ("utf-8", "utf-8-sig", "ascii")
_GLANCE_BYTES = 200_000
_AROUND_A_LETTER = re.compile(r".{0,25}[^\0-\x7f].{0,35}")
_SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the system's complaints about a file into ours."""
    try:
        yield
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror or error}") from error


def first_bytes(path: Path, count: int = 8) -> bytes:
    with reading(path):
        if not path.is_file():
            raise InputError(path, "is not a file" if path.exists() else "does not exist")
        with path.open("rb") as file:
            return file.read(count)


def storable(text: str) -> str:
    """Returns the text without NUL and half surrogate pairs, which JSON can spell and SQLite cannot store."""
    return (text if text.isascii() else _SURROGATE.sub("\ufffd", text)).replace("\0", "")


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    errors: str = "strict"
    is_detected: bool = False  # the encoding was not given

    @classmethod
    def at(cls, path: Path, encoding: str = "", *, glance: bool = False) -> Self:
        """Detects the encoding unless it is given. A `glance` looks only at the start, and forgives bad bytes."""
        if is_detected := not encoding:
            import chardet

            data = first_bytes(path, _GLANCE_BYTES if glance else -1)
            among = [*ENCODINGS, *_UTF_8]
            found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=among, compat_names=False)
            # It takes a header that begins with "BMI" for a bitmap.
            encoding = found["encoding"] or "utf-8"
            # Code pages share many letters. Where they agree, name the commonest: German is not "Baltic".
            if not data.isascii() and data.decode(encoding, "replace") == data.decode("cp1252", "ignore"):
                encoding = "cp1252"
        try:
            "".encode(encoding)
        except LookupError as error:
            raise InputError(path, f"cannot be read as {encoding!r}: there is no such encoding") from error
        name = codecs.lookup(encoding).name
        return cls(path, "utf-8-sig" if name in _UTF_8 else name, "replace" if glance else "strict", is_detected)

    @property
    def is_utf8(self) -> bool:
        return self.encoding in _UTF_8

    @cached_property
    def notes(self) -> tuple[str, ...]:
        if self.is_utf8:
            return ()
        name = f"{self.encoding} ({ENCODINGS[self.encoding]})" if self.encoding in ENCODINGS else self.encoding
        sample = "".join(f", which gives “{line}”" for line in self.samples(1))
        # The window always asks for the encoding, and so never speaks of the flag.
        advice = " If that is wrong, undo any import of it, and give --encoding." if self.is_detected else ""
        return (f"The file is not UTF-8 and was read as {name}{sample}.{advice}",)

    def samples(self, count: int) -> list[str]:
        """Returns the first pieces of text that a wrong encoding would garble, or else the first line."""
        with self.open(errors="replace") as file:
            found = (_AROUND_A_LETTER.search(line) for line in file if not line.isascii())
            pieces = [match[0] for match in islice(filter(None, found), count)] or self.start[:60].splitlines()[:1]
        return ["".join(c if c.isprintable() and c not in "“”" else " " for c in piece).strip() for piece in pieces]

    @cached_property
    def start(self) -> str:
        with self.open(errors="replace") as file:
            return file.read(65536).lstrip("\ufeff").lstrip()

    @contextmanager
    def open(self, errors: str = "", *, verbatim: bool = False) -> Iterator[TextIO]:
        """Opens the text. Every kind of line end comes out as a newline, unless it is read `verbatim`."""
        try:
            newline, errors = "" if verbatim else None, errors or self.errors
            with reading(self.path), self.path.open(encoding=self.encoding, errors=errors, newline=newline) as file:
                yield file
        except UnicodeError as error:
            name = self.encoding.removesuffix("-sig")
            cause = f"is not a table in {name}, or is cut short; save it again as UTF-8 (or give --encoding)"
            raise InputError(self.path, cause) from error
