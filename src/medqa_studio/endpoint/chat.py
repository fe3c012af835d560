"""Asking a model a question about pictures, and reading its reply."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from medqa_studio.domain.text import encodable
from medqa_studio.endpoint.dialect import Dialect
from medqa_studio.endpoint.faults import Fault, FaultKind, message_in

FILTERED = "I cannot answer: the server's content filter refused this."


@dataclass(frozen=True)
class Sampling:
    temperature: float | None = None  # None leaves it to the server
    max_tokens: int | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    tokens_in: int = 0
    tokens_out: int = 0
    is_cut: bool = False  # by the limit on tokens


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def question_request(prompt: str, pictures: Sequence[str], sampling: Sampling, dialect: Dialect) -> dict[str, Any]:
    """Returns one user message: the pictures, as data URIs, and then the text."""
    parts = [{"type": "image_url", "image_url": {"url": picture}} for picture in pictures]
    content = [*parts, {"type": "text", "text": prompt}] if parts else prompt
    request: dict[str, Any] = {"messages": [{"role": "user", "content": content}]}
    if sampling.temperature is not None:
        request["temperature"] = sampling.temperature
    if sampling.max_tokens:
        request[dialect.token_limit] = sampling.max_tokens
    return request


def read_reply(body: bytes) -> Reply:
    """Returns what the model said, a refusal included, or raises a Fault."""
    reply = parsed(body)
    match reply:
        case {"choices": [{"finish_reason": "error"}, *_]}:
            raise Fault(
                FaultKind.SERVER, "The server failed while the model was answering", message_in(reply["choices"][0])
            )
        case {"choices": [{"finish_reason": "content_filter"} | {"message": dict()} as choice, *_]}:
            message, ending = choice.get("message") or {}, choice.get("finish_reason")
        case _:
            raise Fault(FaultKind.SERVER, "The server's reply is not a chat completion", message_in(reply))
    text = text_of(message.get("content")).strip() or text_of(message.get("refusal")).strip()
    if ending == "length" and is_only_thinking(text):
        raise Fault(FaultKind.CASE, "The model ran out of tokens before it answered; allow it more")
    text = text or (FILTERED if ending == "content_filter" else "")
    usage = reply["usage"] if isinstance(reply.get("usage"), dict) else {}
    sent, got = (n if type(n := usage.get(name)) is int else 0 for name in ("prompt_tokens", "completion_tokens"))
    return Reply(encodable(text), sent, got, ending == "length")


def is_only_thinking(text: str) -> bool:
    return not text.strip() or ("<think>" in text and not text.partition("</think>")[2].strip())


def parsed(body: bytes) -> Any:
    try:
        return json.loads(body.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def text_of(content: object) -> str:
    if isinstance(content, list):
        return "".join(text_of(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
