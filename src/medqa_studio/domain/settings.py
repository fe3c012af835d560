"""A study's settings. Each field is a key of `config`, with hyphens for underscores."""

from collections.abc import Mapping
from dataclasses import Field, field, fields
from typing import Any, Self

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.frozen import frozen

_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def _about(label: str, low: int = 0, high: int = 0) -> dict[str, Any]:
    return {"label": label, "low": low, "high": high}


def _one_of(label: str, *choices: str) -> dict[str, Any]:
    return {"label": label, "choices": choices}


@frozen
class Settings:
    readers: int = field(default=1, metadata=_about("Readers who must agree on an item", 1, 20))
    overlap: int = field(default=100, metadata=_about("Percent of items read by that many; the rest by one", 0, 100))
    blind: bool = field(default=False, metadata=_about("Readers answer before they see the reference"))
    self_verify: bool = field(default=False, metadata=_about("Authors may verify their own items"))
    suspects_first: bool = field(default=False, metadata=_about("Verify takes suspect references first"))
    show_grades: bool = field(default=False, metadata=_about("Show models and graders before a ruling"))
    needs_image: bool = field(default=False, metadata=_about("Leave out items that models answer without the picture"))
    audit_size: int = field(default=0, metadata=_about("Undisputed answers to audit", 0, 100_000))
    audit_seed: int = field(default=0, metadata=_about("Seed of the audit sample", 0, 2**31 - 1))
    broader: str = field(
        default="partial",
        metadata=_one_of("An answer broader than the reference is", "correct", "partial", "incorrect"),
    )
    narrower: str = field(
        default="unsure", metadata=_one_of("An answer narrower than the reference is", "correct", "unsure", "incorrect")
    )

    @property
    def shuffles(self) -> bool:
        """Whether each reader gets an order of their own. A lone reader is faster with an image's items together."""
        return self.blind or self.readers > 1

    @classmethod
    def from_keys(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{FIELDS[key].name: value for key, value in values.items() if key in FIELDS})

    def by_key(self) -> dict[str, bool | int | str]:
        return {key: getattr(self, about.name) for key, about in FIELDS.items()}


FIELDS: dict[str, Field[Any]] = {about.name.replace("_", "-"): about for about in fields(Settings)}


OF_VERIFYING = ("readers", "overlap", "blind", "self-verify")  # the settings that statuses and queues depend on


def parse_setting(key: str, value: object) -> bool | int | str:
    if key not in FIELDS:
        raise StudioError(f"There is no setting {key!r}. The settings are {', '.join(FIELDS)}.")
    text, about = str(value).strip().lower(), FIELDS[key]
    if isinstance(about.default, bool):
        if text not in _TRUTH:
            raise StudioError(f"{key} must be true or false, not {value!r}.")
        return _TRUTH[text]
    if choices := about.metadata.get("choices"):
        if text not in choices:
            raise StudioError(f"{key} must be {', '.join(choices[:-1])} or {choices[-1]}, not {value!r}.")
        return text
    low, high = about.metadata["low"], about.metadata["high"]
    if not (text.isdecimal() and len(text) < 12 and low <= int(text) <= high):
        raise StudioError(f"{key} must be a whole number from {low} to {high}, not {value!r}.")
    return int(text)
