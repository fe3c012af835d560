"""Work on all cores, with few batches in memory at a time."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_BATCH = 64
_MOST_THREADS = 16


def in_batches(
    work: Callable[[list[Job]], Result],
    jobs: Iterable[Job],
    advance: Callable[[int], None],
    weight: Callable[[Job], int] = lambda _: 1,
) -> Iterator[Result]:
    """Yields results in order. `advance` gets the count of jobs done, on the caller's thread, and may raise."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    pool, waiting, done = ThreadPoolExecutor(threads), iter(jobs), 0
    running: deque[tuple[int, Future[Result]]] = deque()
    try:
        while True:
            advance(done)
            while len(running) <= threads and (batch := _next_batch(waiting, weight)):
                running.append((len(batch), pool.submit(work, batch)))
            if not running:
                return
            count, future = running.popleft()
            yield future.result()
            done += count
    finally:
        pool.shutdown(cancel_futures=True)


def _next_batch(jobs: Iterator[Job], weight: Callable[[Job], int]) -> list[Job]:
    batch, load = [], 0
    for job in jobs:
        batch.append(job)
        if (load := load + weight(job)) >= _BATCH:
            break
    return batch
