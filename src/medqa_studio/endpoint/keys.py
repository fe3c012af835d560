"""Keys: where they are kept, and keeping them out of everything else."""

import os
import re
from dataclasses import dataclass

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.text import printable_line, shortened
from medqa_studio.endpoint.address import clean_address, is_openai

REASON_LENGTH = 500
_TELLING_LENGTH = 8  # a piece of a key this long is hidden like the whole


@dataclass(frozen=True)
class Keyring:
    """One key for each address, in the system's keyring."""

    service: str
    instead: str  # the advice where there is no keyring

    def find(self, base_url: str) -> str | None:
        address = clean_address(base_url)
        if is_openai(address) and (key := os.environ.get("OPENAI_API_KEY", "").strip()):
            return key
        try:
            import keyring

            return keyring.get_password(self.service, address) or None
        except Exception:  # each backend has its own ways to be absent or locked, and most local servers need no key
            return None

    def save(self, base_url: str, key: str) -> None:
        address, key = clean_address(base_url), clean_key(key)
        if not key:
            raise StudioError("There is no key to save.")
        try:
            import keyring

            keyring.set_password(self.service, address, key)
            kept = keyring.get_password(self.service, address) == key  # a disabled keyring takes a key and drops it
        except Exception:
            kept = False
        if not kept:
            raise StudioError(f"The key was not saved: this computer has no keyring, or it is locked. {self.instead}")


def clean_key(key: str | None) -> str:
    key = (key or "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise StudioError("The key holds a space or a character that no key has. Copy it again.")
    return key


def fit_to_keep(text: str, key: str) -> str:
    """Returns one short, printable line without the key."""
    return shortened(without_key(printable_line(text)[: REASON_LENGTH * 4], key), REASON_LENGTH)


def without_key(text: str, key: str) -> str:
    """Servers echo keys whole, shortened or partly escaped, so any telling piece of one is hidden."""
    if not key:
        return text
    if len(key) < _TELLING_LENGTH:
        return re.sub(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", "[key]", text)
    pieces = {key[start : start + _TELLING_LENGTH] for start in range(len(key) - _TELLING_LENGTH + 1)}
    shown, hidden_until = [], -1
    for place, character in enumerate(text):
        if text[place : place + _TELLING_LENGTH] in pieces:
            if place > hidden_until:
                shown.append("[key]")
            hidden_until = place + _TELLING_LENGTH
        elif place >= hidden_until:
            shown.append(character)
    return "".join(shown)
