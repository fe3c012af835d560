"""The question inside a prompt. Only wrapping that is plainly a template is taken off."""

import re
from typing import Any

_IMAGE_TOKEN = re.compile(r"<(?:image|img|im_start|im_end|im_patch)>", re.IGNORECASE)  # "<image 2>" is MMMU's own text
_CHAT_TOKEN = re.compile(r"<\|\w+\|>|<(?:start|end)_of_\w+>|\[/?INST\]")
_LABEL = re.compile(r"^[ \t]*Question:", re.IGNORECASE | re.MULTILINE)
_OPTION = re.compile(r"^[ \t]*\(?([A-J])[.):][^\S\n](.+)", re.MULTILINE)
_AFTER = re.compile(
    r"\n[ \t]*(?:(?:Options|Choices):|\(?A[.):][^\S\n][^\n]*\n[ \t]*\(?B[.):][^\S\n]|(?:Short answer|Answer):)"
    r"|(?<=[\s?])(?:Answer (?:the question using a single word|with the option's letter)"
    r"|Please select the correct answer from the options)",
    re.IGNORECASE,
)


def content_parts(content: Any) -> list[dict[str, Any]]:
    """Returns a chat message's content as its parts, such as text and pictures."""
    if isinstance(content, str):
        return [{"text": content}]
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []


def last_turn(messages: Any) -> list[dict[str, Any]]:
    """Returns the parts of the user's last turn, which may be several messages. Earlier turns are worked examples."""
    if not isinstance(messages, list):
        return content_parts(messages)
    parts: list[dict[str, Any]] = []
    for message in reversed(messages):
        if isinstance(message, dict) and message.get("role") == "user":
            parts[:0] = content_parts(message.get("content"))
        elif parts:
            break
    return parts


def options_in(prompt: str) -> tuple[str, ...]:
    """Returns the last list of options that a prompt spells out, a line each."""
    options: list[str] = []
    for letter, text in _OPTION.findall(prompt):
        if letter == "A":
            options = []
        if ord(letter) - ord("A") == len(options):
            options.append(text.strip())
    return tuple(options) if len(options) > 1 else ()


def bare_question(prompt: str) -> str:
    text = _CHAT_TOKEN.sub("\n", _IMAGE_TOKEN.sub("", prompt))
    labelled = _LABEL.split(text)
    if len(labelled) > 2:  # worked examples, of which the real question cannot be told
        return text.strip()
    return _AFTER.split(labelled[-1].strip(), maxsplit=1)[0].strip() or prompt.strip()
