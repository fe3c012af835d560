"""Getting one reply: finding the server's dialect, and backing off."""

import random
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from medqa_studio.endpoint.dialect import Dialect
from medqa_studio.endpoint.faults import Fault, FaultKind

WAITS = (1.0, 2.0, 5.0, 12.0)  # seconds before each retry, unless the server names its own

Send: TypeAlias = Callable[[dict[str, Any]], bytes]
Request: TypeAlias = Callable[[Dialect], dict[str, Any]]
GetReply: TypeAlias = Callable[[Request], bytes]  # or it raises a Fault


class Stopped(Exception):
    """The run ended before this case had its reply."""


class Retrier:
    """Shared by a run's workers, so that what one learns of the server holds for all."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._dialect = Dialect()
        self._has_replied = False
        self._quiet_until = 0.0
        self._lock = threading.Lock()

    def through(self, send: Send) -> GetReply:
        return partial(self._reply, send)

    def _reply(self, send: Send, request: Request) -> bytes:
        dialect = known = self._dialect
        waits, not_before = iter(WAITS), 0.0
        while True:
            self._wait(not_before)
            try:
                body = send(request(dialect))
            except Fault as fault:
                # The status is no guide here: lacking tools is a 400, a 404 or a 500, depending on the server.
                simpler = fault.kind is not FaultKind.CASE and fault.wait is None and dialect.after(fault.said)
                if simpler:
                    dialect = simpler
                else:
                    not_before = self._retry_time(fault, next(waits, None))
            else:
                self._has_replied = True
                if dialect != known:
                    self._dialect = dialect
                return body

    def _retry_time(self, fault: Fault, wait: float | None) -> float:
        """Returns when to try again after a fault, which is raised if there is no point."""
        if fault.kind is FaultKind.UNREACHABLE and (wait is None or not self._has_replied):
            fault.kind = FaultKind.FATAL
        if fault.wait is not None:
            with self._lock:  # the server's limit is on the whole run
                self._quiet_until = max(self._quiet_until, time.monotonic() + fault.wait)
        if wait is None or fault.kind not in (FaultKind.BUSY, FaultKind.UNREACHABLE):
            raise fault
        return time.monotonic() + (wait * random.uniform(1, 1.25) if fault.wait is None else fault.wait)

    def _wait(self, until: float) -> None:
        while not self.stop.is_set():
            left = max(until, self._quiet_until) - time.monotonic()
            if left <= 0:
                return
            self.stop.wait(left)
        raise Stopped
