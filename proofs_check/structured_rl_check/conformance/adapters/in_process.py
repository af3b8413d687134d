"""An adapter in this process, where a debugger and coverage see it."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from structured_rl_check.conformance.adapters import host
from structured_rl_check.conformance.adapters.contract import Hang, result_of


class _Alarm(BaseException):
    """Not an Exception, so that the adapter's own handlers let it through."""


@dataclass(frozen=True)
class InProcess:
    target: object

    def call(self, operation: str, arguments: Sequence[object], seconds: float) -> object:
        try:
            with _alarm(seconds):
                return result_of(host.reply(self.target, operation, arguments))
        except _Alarm:
            raise Hang(seconds) from None

    def close(self) -> None:
        """There is nothing to release."""


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Only the main thread of a POSIX process can be interrupted, and a timer that already runs is left alone."""
    usable = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if not (seconds and usable) or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield
        return
    previous = signal.signal(signal.SIGALRM, _ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _ring(*_: object) -> None:
    raise _Alarm
