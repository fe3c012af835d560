"""One sample of an Inspect log, in one epoch."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping
from string import ascii_uppercase
from typing import Any

from medqa_studio.domain.identity import looks_like_id
from medqa_studio.formats.runs.records import AnswerRecord, FailedCall
from medqa_studio.formats.runs.verdicts import Score, Scored
from medqa_studio.formats.tables.degraded import LEVEL_COLUMNS, TYPE_COLUMN, degradation_named
from medqa_studio.formats.tables.prompts import bare_question, content_parts, last_turn, options_in
from medqa_studio.formats.tables.text import storable

_ATTACHMENT = "attachment://"
_SCORER_FAILURES = ("grader_failed", "scoring_failed")
_IMAGE_KEYS = ("image_name", "image_path", "img_name", "file_name", "image")
_IMAGE_NAME = re.compile(r"(?!data:).{1,1000}\.\w{2,5}")


def read_sample(sample: Mapping[str, Any]) -> Scored | FailedCall | None:
    """Returns the sample's answer or failure; None for one that Inspect leaves out of its own scores.

    Raises LookupError, TypeError, AttributeError or ValueError for what is not a sample.
    """
    if _is_set_aside(sample):
        return None
    attachments = sample.get("attachments") or {}
    metadata = sample.get("metadata") or {}
    sample_id, epoch = _text(sample["id"]), int(sample.get("epoch") or 1)
    place = f"sample {sample_id}, epoch {epoch}"
    error = _text((sample.get("error") or {}).get("message"))
    scores = dict(_scores(sample.get("scores") or {}, attachments))

    reply = _reply(sample.get("output") or {}, attachments)
    # A sample that hit a limit has no reply and no error, yet Inspect scores it.
    failed = reply is None and bool(sample.get("error") or not scores)

    if not (failed or isinstance(sample["input"], str | list)):
        raise TypeError("the input is neither text nor messages")
    parts = last_turn(sample.get("input"))
    images = [_resolve(part["image"], attachments) for part in parts if "image" in part]
    names = [*images, *(metadata.get(key) for key in _IMAGE_KEYS)]
    question, prompt = metadata.get("question"), _said(parts, attachments)
    options = tuple(map(_text, sample.get("choices") or ())) or options_in(prompt)
    answer = AnswerRecord(
        place=place,
        text=reply or "",
        item=_first(metadata, "item", "item_id") or (sample_id if looks_like_id(sample_id) else ""),
        question=_text(question) if question and isinstance(question, str) else bare_question(prompt),
        references=_references(sample.get("target"), options),
        options=options,
        degradation=degradation_named(_first(metadata, TYPE_COLUMN), _first(metadata, *LEVEL_COLUMNS)),
        image_name=next((_text(name) for name in names if isinstance(name, str) and _IMAGE_NAME.fullmatch(name)), ""),
        image_md5s=tuple(filter(None, map(_md5, images))),
        sample_id=sample_id,
        revision=_text(metadata.get("revision")),
        clean=_first(metadata, "clean_id"),
        epoch=epoch,
        failed=failed,
    )
    if failed:
        return FailedCall(place, " ".join(error.split())[:300] or "the model did not reply", answer)
    return Scored(answer, scores)


def _is_set_aside(sample: Mapping[str, Any]) -> bool:
    reasons = {score.get("reason") for score in (sample.get("scores") or {}).values()}
    return bool(sample.get("invalidation")) or reasons == {"excluded"}


def _text(value: Any) -> str:
    return "" if value is None else storable(str(value)).strip()


def _first(metadata: Mapping[str, Any], *keys: str) -> str:
    return next(filter(None, (_text(metadata.get(key)) for key in keys)), "")


def _resolve(value: Any, attachments: Mapping[str, str]) -> str:
    text = "" if value is None else str(value)
    return attachments.get(text.removeprefix(_ATTACHMENT), text) if text.startswith(_ATTACHMENT) else text


def _said(parts: list[Any], attachments: Mapping[str, str]) -> str:
    return _text("\n".join(_resolve(part["text"], attachments) for part in parts if "text" in part))


def _reply(output: Mapping[str, Any], attachments: Mapping[str, str]) -> str | None:
    if output.get("completion"):
        return _text(_resolve(output["completion"], attachments))
    # Older logs have no completion.
    choices = output.get("choices")
    return _said(content_parts(choices[0]["message"].get("content")), attachments) if choices else None


def _references(target: Any, shown: tuple[str, ...]) -> tuple[str, ...]:
    options = dict(zip(ascii_uppercase, shown, strict=False))
    targets = map(_text, target if isinstance(target, list) else [target])
    return tuple(options.get(text, text) for text in targets if text)


def _md5(image: str) -> str:
    kind, _, data = image.partition(";base64,")
    if not kind.startswith("data:"):
        return ""
    try:
        picture = base64.b64decode(data, validate=True)
    except ValueError:  # the log left the picture out
        return ""
    return hashlib.md5(picture, usedforsecurity=False).hexdigest() if picture else ""


def _scores(scores: Mapping[str, Any], attachments: Mapping[str, str]) -> Iterator[tuple[str, Score]]:
    # A dictionary or list of values is as many scorers, named `SCORER/KEY`.
    for scorer, score in scores.items():
        reason = _text(_resolve(score.get("explanation") or score.get("reason"), attachments))
        value = None if score.get("reason") in _SCORER_FAILURES else score.get("value")
        if value and isinstance(value, dict | list):
            for key, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
                yield _text(f"{scorer}/{key}"), Score(part, reason)
        else:
            yield _text(scorer), Score(value, reason)
