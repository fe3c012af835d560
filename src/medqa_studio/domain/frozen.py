"""`@frozen` is `@dataclass(frozen=True)`, but writes each method when it is first called.

A frozen dataclass compiles six methods as it is defined. For the classes that the window loads, most of which it never
makes, that was a twelfth of its launch. A class that inherits from one of these must be `@frozen` too.
"""

from dataclasses import FrozenInstanceError, dataclass, field, fields, make_dataclass
from typing import Any, NoReturn, TypeVar, dataclass_transform

_Value = TypeVar("_Value")

# The options with which `dataclass` writes each method.
_OPTIONS: dict[str, dict[str, Any]] = {
    "__init__": {"init": True, "frozen": True},
    "__repr__": {"repr": True},
    "__eq__": {"eq": True},
    "__hash__": {"unsafe_hash": True},
}
_NO_METHODS: dict[str, Any] = {"init": False, "repr": False, "eq": False}


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[_Value]) -> type[_Value]:
    # Without a docstring, `dataclass` would work one out from the signature.
    cls.__doc__ = cls.__doc__ or cls.__name__
    dataclass(cls, **_NO_METHODS)
    unwritten = {name: _Unwritten(cls, name) for name in _OPTIONS if vars(cls).get(name) is None}
    for name, method in {**unwritten, "__setattr__": _refuse, "__delattr__": _refuse}.items():
        setattr(cls, name, method)
    return cls


class _Unwritten:
    """Stands for a method, and on first use puts the one that `dataclass` writes for the same fields in its place."""

    def __init__(self, cls: Any, name: str) -> None:
        self._cls, self._name = cls, name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        cls, name = self._cls, self._name
        namespace = {each: getattr(cls, each) for each in ("__doc__", "__post_init__") if hasattr(cls, each)}
        same_fields = [(each.name, each.type, each) for each in fields(cls)]
        twin = make_dataclass(cls.__name__, same_fields, namespace=namespace, **_NO_METHODS | _OPTIONS[name])
        method = vars(twin)[name]
        setattr(cls, name, method)
        return method.__get__(instance, owner)


def _refuse(self: object, name: str, *_: object) -> NoReturn:
    raise FrozenInstanceError(f"cannot change field {name!r}")
