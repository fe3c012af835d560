"""Ending long work in the background once nobody waits for its result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from medqa_studio.domain.errors import Cancelled

_IS_ABANDONED = ContextVar[Callable[[], bool]]("is_abandoned", default=lambda: False)


@contextmanager
def abandoned_if(is_abandoned: Callable[[], bool]) -> Iterator[None]:
    token = _IS_ABANDONED.set(is_abandoned)
    try:
        yield
    finally:
        _IS_ABANDONED.reset(token)


def stop_if_abandoned() -> None:
    if _IS_ABANDONED.get()():
        raise Cancelled
