"""Holding a script's arguments to a method's annotations, before anything is written.

pydantic would do it, but takes a third of a second to load, which every command would pay.
"""

import inspect
import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeAlias, TypeVar, get_args, get_origin

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.reviews import Status

AnyPath: TypeAlias = str | PathLike[str]
Paths: TypeAlias = AnyPath | Sequence[AnyPath]
Names: TypeAlias = str | Collection[str]
Columns: TypeAlias = Mapping[str, str] | None  # a table's column for each role
Listed: TypeAlias = str | Mapping[str, Any]  # an id, or the dict that a listing gave

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Choice = TypeVar("_Choice", bound=str)

_IN_WORDS = {
    str: "text",
    PathLike: "a path",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    Mapping: "a dict",
    Sequence: "a list",
    Collection: "a list",
    NoneType: "None",
}
_UNDECODED = re.compile(r"[\ud800-\udfff]")
_MISFIT: Any = object()


def checked(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Refuses an argument that does not fit its annotation. NumPy's numbers and any iterable arrive as Python's own."""

    @wraps(function)
    def wrapped(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        signature = inspect.signature(function)
        try:
            given = signature.bind(*arguments, **named)
        except TypeError:
            return function(*arguments, **named)  # Python's own message names the function
        for name, value in given.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                given.arguments[name] = tuple(_argument(name, each, parameter.annotation) for each in value)
            elif parameter.annotation is not parameter.empty and parameter.kind is not parameter.VAR_KEYWORD:
                given.arguments[name] = _argument(name, value, parameter.annotation)
        return function(*given.args, **given.kwargs)

    return wrapped


def _argument(name: str, value: object, hint: Any) -> Any:
    if (fitted := _fitted(value, hint)) is _MISFIT:
        raise StudioError(f"{name} must be {_in_words(hint)}; it is {' '.join(reprlib.repr(value).split())}.")
    return fitted


def _fitted(value: Any, hint: Any) -> Any:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind is Any:
        return value
    if kind is UnionType:
        return next((fitted for part in parts if (fitted := _fitted(value, part)) is not _MISFIT), _MISFIT)
    if kind in (str, PathLike) and isinstance(value, str):
        # Only a file's name may hold bytes that were never decoded.
        return _MISFIT if "\0" in value or (kind is str and _UNDECODED.search(value)) else value
    if kind is bool:
        return bool(value) if isinstance(value, Integral) or type(value).__name__ == "bool" else _MISFIT
    if kind in (int, float):
        is_number = isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
        try:
            return kind(value) if is_number else _MISFIT
        except OverflowError:
            return _MISFIT
    if kind is Mapping and isinstance(value, Mapping):
        keys, values = _fitted(value.keys(), Collection[str]), [_fitted(each, parts[1]) for each in value.values()]
        return _MISFIT if _has_misfit([keys, *values]) else dict(zip(keys, values, strict=True))
    if kind in (Sequence, Collection):
        is_unordered = kind is Sequence and isinstance(value, Set | Mapping)
        if isinstance(value, str | bytes) or not isinstance(value, Iterable) or is_unordered:
            return _MISFIT
        members = tuple(_fitted(each, parts[0]) for each in value)
        return _MISFIT if _has_misfit(members) else members
    return value if isinstance(value, kind) else _MISFIT


def _has_misfit(values: Iterable[object]) -> bool:
    return any(value is _MISFIT for value in values)


def _in_words(hint: Any) -> str:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind is UnionType:
        return ", or ".join(map(_in_words, parts))
    has_members = kind in (Sequence, Collection, Mapping) and parts[-1] is not Any
    return _IN_WORDS[kind] + (f" (each {_in_words(parts[-1])})" if has_members else "")


def one_of(name: str, given: str, choices: Iterable[_Choice]) -> _Choice:
    known = list(choices)
    if given not in known:
        raise StudioError(f"There is no {name} {given!r}. It is one of {', '.join(known)}.")
    return known[known.index(given)]


def status_named(given: str | None) -> Status | None:
    return None if given is None else one_of("status", given, Status)


def names_in(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def paths_in(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]


def path_or_none(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)


def id_of(given: Listed, key: str = "id") -> str:
    found = given if isinstance(given, str) else given.get(key)
    if not isinstance(found, str):
        raise StudioError(f"This dict has no {key!r}; give one that the project listed.")
    return found
