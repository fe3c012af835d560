"""How a command hears of a method's work while it goes on. A script hears nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from medqa_studio.domain.progress import Progress, silent

_WATCHER = ContextVar[tuple[Progress, Callable[[str], object]]]("watcher", default=(silent, lambda _: None))


@contextmanager
def watching(progress: Progress, hear: Callable[[str], object]) -> Iterator[None]:
    token = _WATCHER.set((progress, hear))
    try:
        yield
    finally:
        _WATCHER.reset(token)


def progress() -> Progress:
    return _WATCHER.get()[0]


def say(*lines: str) -> None:
    """Tells what cannot wait for the result, such as where pictures are about to be sent, or has no place in it."""
    for line in lines:
        _WATCHER.get()[1](line)
