"""Where independent jobs run: in this process, in local processes, or on a Dask cluster."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import ParamSpec, TypeVar

from structured_rl.errors import InputError
from structured_rl.simulation.processes import ChildDied, Worker

Job = TypeVar("Job")
Returned = TypeVar("Returned")
Arguments = ParamSpec("Arguments")

DASK_TIMEOUT = 10
"""Seconds to wait for a scheduler."""


class NoWorkers(InputError):
    """The processes or the cluster cannot run the jobs."""


class InProcess(Executor):
    """Runs each job as it is submitted."""

    def submit(
        self, fn: Callable[Arguments, Returned], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Returned]:
        future: Future[Returned] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class LocalWorkers(ThreadPoolExecutor):
    """Worker processes, each fed by a thread. Leaving the `with` block ends them, even in the middle of a job."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._workers = [Worker() for _ in range(count)]
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(
        self, fn: Callable[Arguments, Returned], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Returned]:
        return super().submit(self._call, partial(fn, *args, **kwargs))

    def _call(self, function: Callable[[], Returned]) -> Returned:
        worker = self._idle.get()
        try:
            return worker.call(function)
        finally:
            self._idle.put(worker)

    def __exit__(self, *_: object) -> None:
        self.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()
        self.shutdown()
        for worker in self._workers:
            worker.close()


@contextmanager
def open_executor(workers: int | None = None, dask: str | None = None, jobs: int | None = None) -> Iterator[Executor]:
    """The Dask cluster at an address, or local processes: one per core by default, and no more than the jobs."""
    if dask is not None and workers is not None:
        raise NoWorkers("give a number of local workers or a Dask address, not both")
    if workers is not None and workers < 1:
        raise NoWorkers(f"at least one worker is needed, not {workers}")
    if dask is not None:
        yield from _cluster(dask)
        return
    count = workers or _free_cores()
    if jobs is not None:
        count = min(count, jobs)
    with LocalWorkers(count) if count > 1 else InProcess() as executor:
        yield executor


def as_finished(
    executor: Executor,
    function: Callable[[Job], Returned],
    jobs: Iterable[Job],
    waiting: Callable[[], None] = lambda: None,
) -> Iterator[tuple[Job, Returned]]:
    """Each job with its result, as soon as it has one. `waiting` is called about once a second meanwhile."""
    pending: dict[Future[Returned], Job] = {}
    finished: SimpleQueue[Future[Returned]] = SimpleQueue()

    def take(future: Future[Returned]) -> tuple[Job, Returned]:
        job = pending.pop(future)
        try:
            return job, future.result()
        except ChildDied as death:
            raise NoWorkers(f"the process that ran {job} crashed or ran out of memory: status {death.status}") from None

    try:
        for job in jobs:
            future = executor.submit(function, job)
            pending[future] = job
            future.add_done_callback(finished.put)
            while not finished.empty():
                yield take(finished.get())
        while pending:
            with suppress(Empty):
                yield take(finished.get(timeout=1))
            waiting()
    except BrokenExecutor:
        raise NoWorkers("a worker process died; it may have run out of memory") from None
    finally:
        for future in pending:
            future.cancel()


def _free_cores() -> int:
    if multiprocessing.parent_process() is not None:
        return 1  # The user's own pool already shares out the cores.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise NoWorkers('a cluster needs Dask: run pip install ".[dask]" in the clone of structured-rl') from None
    try:
        resolve_address(address)  # A Client that is given a malformed address hangs as it closes.
        client = Client(address, timeout=DASK_TIMEOUT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as cause:
        raise NoWorkers(f"cannot reach a Dask scheduler at {address}: {cause}") from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
