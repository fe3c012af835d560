"""Many requests at once: worker threads send, and the calling thread hands out cases and takes their results."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import count, islice
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Generic, TypeVar

from medqa_studio.domain.errors import Cancelled, StudioError
from medqa_studio.domain.progress import Progress
from medqa_studio.endpoint.faults import Fault, FaultKind
from medqa_studio.endpoint.keys import clean_key, fit_to_keep
from medqa_studio.endpoint.retrying import GetReply, Retrier, Stopped
from medqa_studio.endpoint.server import Endpoint

if TYPE_CHECKING:
    from medqa_studio.endpoint.connection import Connection

POLL_SECONDS = 0.1
GRACE_SECONDS = 2  # how long a batch that has failed waits for the replies still on their way
SERVER_FAULTS_IN_A_ROW = 5
FAILURES_IN_A_ROW = 25

Case = TypeVar("Case")
Result = TypeVar("Result")
# The client's modules import each other as they are first used, which is not safe in two threads at once.
_connecting = threading.Lock()


def connect(endpoint: Endpoint, key: str) -> "Connection":
    with _connecting:
        from medqa_studio.endpoint.connection import Connection

        return Connection(endpoint, key)


class Batch(Generic[Case, Result]):
    """`ask` runs in a worker, and returns a case's result or raises a Fault."""

    def __init__(
        self, endpoint: Endpoint, key: str | None, ask: Callable[[GetReply, Case], Result], key_advice: str
    ) -> None:
        self._endpoint, self._key, self._ask, self._key_advice = endpoint, clean_key(key), ask, key_advice
        self._retrier = Retrier()
        self._tasks: SimpleQueue[tuple[int, Case] | None] = SimpleQueue()
        self._results: SimpleQueue[tuple[int, Result | Fault]] = SimpleQueue()
        self._ready: deque[Case] = deque()
        self._under_way: dict[int, Case] = {}
        self._numbers = count()
        self._workers = self._done = self._failures = self._server_faults = 0
        self._ending = ""  # why it cannot go on
        self._give_up_at = float("inf")

    def run(self, cases: Iterable[Case], total: int, progress: Progress) -> Iterator[list[tuple[Case, Result | Fault]]]:
        """Yields the results that have arrived since the last time. No case is sent while the caller has some.

        If it is cancelled or interrupted, what has arrived is yielded before that is raised again. A fault that every
        case would meet is given to the cases that were tried, and then raised as a StudioError.
        """
        step, waiting = f"Asking {self._endpoint.model}", iter(cases)
        try:
            progress(step, 0, total)
            while self._hand_out(waiting) and time.monotonic() < self._give_up_at:
                if arrived := self._arrived(POLL_SECONDS):
                    yield arrived
                progress(step, self._done, total)
        except (Cancelled, StudioError, KeyboardInterrupt):
            self._stop()
            yield self._arrived()
            raise
        finally:
            self._stop()
        if self._ending:
            yield self._arrived()
            late = "The run ended before the server replied"
            yield [self._taken(number, Fault(FaultKind.CASE, late)) for number in list(self._under_way)]
            raise StudioError(f"Asking at {self._endpoint.base_url} stopped. {self._ending}")

    def _stop(self) -> None:
        self._retrier.stop.set()
        for _ in range(self._workers):
            self._tasks.put(None)

    def _hand_out(self, waiting: Iterator[Case]) -> bool:
        """Returns whether any case is under way."""
        most = 0 if self._ending else self._endpoint.concurrency
        while len(self._under_way) < most and (self._ready or self._prepare(waiting)):
            number, case = next(self._numbers), self._ready.popleft()
            self._under_way[number] = case
            self._tasks.put((number, case))
            if self._workers < len(self._under_way):
                self._workers += 1
                # A daemon, since a request cannot be interrupted and must not hold up the program's exit.
                threading.Thread(target=self._work, name="endpoint", daemon=True).start()
        # Pictures take time to draw, which is done while the server is busy.
        while self._results.empty() and len(self._ready) < most and self._prepare(waiting):
            pass
        return bool(self._under_way)

    def _prepare(self, waiting: Iterator[Case]) -> bool:
        more = list(islice(waiting, 1))
        self._ready.extend(more)
        return bool(more)

    def _arrived(self, patience: float = 0) -> list[tuple[Case, Result | Fault]]:
        arrived: list[tuple[Case, Result | Fault]] = []
        with suppress(Empty):
            while True:
                arrived.append(self._taken(*self._results.get(timeout=0 if arrived else patience)))
        return arrived

    def _work(self) -> None:
        task = self._tasks.get()
        try:
            with closing(connect(self._endpoint, self._key)) as connection, suppress(Stopped):
                reply = self._retrier.through(connection.send)
                while task is not None:
                    try:
                        self._results.put((task[0], self._ask(reply, task[1])))
                    except Fault as fault:
                        self._results.put((task[0], fault))
                    task = self._tasks.get()
        except Exception as error:  # such as a proxy setting that the client cannot use; the caller must hear of it
            if task is not None:
                said = f"{type(error).__name__}: {error}"
                self._results.put((task[0], Fault(FaultKind.FATAL, "The request failed", said)))

    def _taken(self, number: int, result: Result | Fault) -> tuple[Case, Result | Fault]:
        self._done += 1
        if isinstance(result, Fault):
            result.reason = fit_to_keep(result.reason, self._key)
            if result.kind is FaultKind.KEY:
                result.reason += f" {self._key_advice}"
            self._count_failure(result)
        else:
            self._failures = self._server_faults = 0
        return self._under_way.pop(number), result

    def _count_failure(self, fault: Fault) -> None:
        if self._ending or fault.kind is FaultKind.TOO_MANY_PICTURES:
            return
        self._failures += 1
        self._server_faults += fault.kind not in (FaultKind.FORM, FaultKind.CASE)
        if fault.kind in (FaultKind.FATAL, FaultKind.KEY):
            self._ending = fault.reason
        elif self._server_faults >= SERVER_FAULTS_IN_A_ROW or self._failures >= FAILURES_IN_A_ROW:
            self._ending = f"{self._failures} requests in a row failed. {fault.reason}"
        if self._ending:
            self._give_up_at = time.monotonic() + GRACE_SECONDS
            self._stop()
