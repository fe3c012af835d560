"""A limit on what a compressed table unpacks to."""

from pathlib import Path

from medqa_studio.domain.errors import InputError

_ALWAYS_ALLOWED = 128 << 20
_MOST_EXPANSION = 100


class Allowance:
    """How many bytes a compressed file may unpack to, so that a small file cannot fill the memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.total = self._left = _ALWAYS_ALLOWED + _MOST_EXPANSION * path.stat().st_size

    def spend(self, size: int, place: str = "") -> None:
        self._left -= size
        if self._left < 0:
            cause = f"unpacks to more than {self.total >> 20:,} MiB, the limit for a file of its size"
            raise InputError(self._path, f"{cause}; save it as CSV or JSON", place)
