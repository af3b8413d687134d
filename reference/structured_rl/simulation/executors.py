"""Where independent jobs run: in this process, in loky's local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from typing import TypeVar

from structured_rl.errors import InputError

Job = TypeVar("Job")
Returned = TypeVar("Returned")


class InProcess(Executor):
    """Stands for this process, in which `as_finished` runs the jobs one after another."""


@contextmanager
def open_executor(workers: int | None = None, dask: str | None = None, jobs: int | None = None) -> Iterator[Executor]:
    """The Dask cluster at an address, or local processes: one per core by default, and no more than the jobs."""
    import loky

    if dask is not None and workers is not None:
        raise InputError("give a number of local workers or a Dask address, not both")
    if workers is None:
        # In a worker of the user's own pool, the cores are already shared out.
        workers = 1 if multiprocessing.parent_process() else loky.cpu_count()
    if not isinstance(workers, int) or workers < 1:
        raise InputError(f"the number of workers must be a positive integer, not {workers!r}")
    count = min(workers, jobs or workers)
    if dask is not None:
        yield from _cluster(dask)
    elif count == 1:
        yield InProcess()
    else:
        with local_workers(count) as executor:
            yield executor


@contextmanager
def local_workers(count: int) -> Iterator[Executor]:
    """New interpreters. Leaving the block ends them, even in the middle of a job."""
    import loky

    # A daemon, such as a Dask worker, may start no process because it could leave an orphan. These leave none.
    multiprocessing.current_process().daemon = False
    # After Ctrl-C loky removes its semaphores, and need not warn of that.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    executor = loky.ProcessPoolExecutor(count, initializer=_start_worker, initargs=[os.getpid()])
    try:
        _hold_interrupts(True)
        executor.submit(int)  # The first job starts the workers, which must not hear Ctrl-C before they are ready.
        _hold_interrupts(False)
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


def as_finished(
    executor: Executor,
    function: Callable[[Job], Returned],
    jobs: Iterable[Job],
    waiting: Callable[[], None] = lambda: None,
) -> Iterator[tuple[Job, Returned]]:
    """Each job with its result, as soon as it has one. `waiting` is called about once a second meanwhile."""
    if isinstance(executor, InProcess):
        yield from ((job, function(job)) for job in jobs)
        return
    pending: dict[Future[Returned], Job] = {}
    try:
        pending = {executor.submit(function, job): job for job in jobs}
        while pending:
            for future in wait(pending, timeout=1).done:
                yield pending.pop(future), future.result()
            waiting()
    except BrokenExecutor as cause:
        raise InputError(
            "a worker process crashed or ran out of memory; with one worker, no process is used"
        ) from cause
    finally:
        for future in pending:
            future.cancel()


def _start_worker(parent: int) -> None:
    """What a worker prints goes to standard error. It ends at Ctrl-C, and when its parent does."""
    os.dup2(2, 1)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _hold_interrupts(False)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _hold_interrupts(held: bool) -> None:
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, [signal.SIGINT])


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise InputError('a cluster needs Dask: run pip install ".[dask]" in the clone of structured-rl') from None
    try:
        resolve_address(address)  # A Client that is given a malformed address hangs as it closes.
        client = Client(address, timeout="10s", set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as cause:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {cause}") from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
