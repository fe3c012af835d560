"""Background work that can wait."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeAlias

from medqa_studio.domain.abandoning import abandoned_if
from medqa_studio.gui.session import Session

Job: TypeAlias = tuple[Callable[[], Any], Callable[[Any], object]]  # the work, and what takes its result


class Lane:
    """Runs one job at a time, even after it is dropped, so that a thread stays free for what the screen waits on."""

    def __init__(self, session: Session) -> None:
        self._session, self._task = session, session.background()
        self._waiting = deque[Job]()

    @property
    def is_busy(self) -> bool:
        return self._task.is_busy

    def drop(self) -> None:
        """Forgets the jobs that wait, and the result of the one that runs."""
        self._waiting = deque()

    def add(self, jobs: Iterable[Job]) -> None:
        self._waiting.extend(jobs)
        self._start()

    def _start(self) -> None:
        if self._waiting and self._session.is_open and not self._task.is_busy:
            self._task.drop()  # of jobs that are done
            work, then = self._waiting.popleft()
            self._task.ask(partial(self._run, self._waiting, work), partial(self._finish, self._waiting, then))

    def _run(self, queue: deque[Job], work: Callable[[], object]) -> Future[Any]:
        outcome = Future[Any]()
        try:
            with abandoned_if(lambda: queue is not self._waiting or not self._session.is_open):
                outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)
        return outcome

    def _finish(self, queue: deque[Job], then: Callable[[Any], object], outcome: Future[Any]) -> None:
        try:
            if queue is self._waiting:
                then(outcome.result())
        finally:
            self._start()
