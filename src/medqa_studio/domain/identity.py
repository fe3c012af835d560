"""Ids. Those made from content are part of the file format: the same parts must give the same id for ever."""

import hashlib
import json
import re
import uuid
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

ID_LENGTH = 32
_ID = re.compile(rf"[0-9a-f]{{{ID_LENGTH}}}")


def looks_like_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def new_id() -> str:
    return uuid.uuid4().hex


def content_id(*parts: Any) -> str:
    return hashlib.sha256(to_json(parts).encode()).hexdigest()[:ID_LENGTH]


def path_tag(project: Path) -> str:
    """Names a project's place on this computer, without giving it away."""
    return content_id(project.resolve().as_uri())[:12]


def _fields_that_are_set(value: Any) -> dict[str, Any]:
    if not is_dataclass(value):
        raise TypeError(f"{type(value).__name__} has no JSON form")
    # Leaving defaults out lets a later release add a field without changing any id.
    return {field.name: held for field in fields(value) if (held := getattr(value, field.name)) != field.default}


_ENCODER = json.JSONEncoder(default=_fields_that_are_set, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def to_json(value: Any) -> str:
    """Returns the one JSON spelling of a value, dataclasses included."""
    return _ENCODER.encode(value)
