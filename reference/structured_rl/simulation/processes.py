"""Child processes, for work that may hang, crash or print, or that needs a core of its own.

`start` and `stop` run any command. A `Worker` calls Python functions, and `call_in_child` is one such call.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import IO, TypeVar

from structured_rl.simulation.pickling import pickled

Returned = TypeVar("Returned")

_HARMLESS_THREADS = ("ipykernel", "IPython", "tqdm")
"""The threads of a notebook or a progress bar hold no lock that a worker needs."""


class ChildDied(Exception):
    """The process ended before it answered."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


def start(command: Sequence[str], stderr: int | None = None) -> "subprocess.Popen[bytes]":
    """Start a command with pipes for its input and output, in a process group that `stop` can end."""
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=stderr, start_new_session=True)


def stop(child: "subprocess.Popen[bytes] | _Fork") -> int:
    """End the child and whatever it started. The result is its exit status."""
    if child.returncode is None:
        with suppress(OSError):
            child.kill()
    if os.name == "posix":
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    return child.wait()


def python_command(module: str, *arguments: str) -> list[str]:
    """Run a module of ours. A file of the current folder cannot take the place of one that it imports."""
    return [sys.executable, "-P", "-u", "-m", module, *arguments]


def connect_to_parent() -> tuple[IO[bytes], IO[bytes]]:
    """In a child: the streams of requests and replies, which nothing that it prints or reads can then disturb.

    The child also ends when its parent does, instead of finishing a long job for no one.
    """
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    return requests, replies


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


class Worker:
    """A Python process that calls functions, one at a time. What they print goes to standard error.

    It is a copy of this process where that is safe, and otherwise a new interpreter.
    """

    def __init__(self) -> None:
        self._is_copy = _can_fork()
        self._child = _Fork() if self._is_copy else start(python_command(__name__, *map(str, sys.path)))
        assert self._child.stdin and self._child.stdout
        self._requests = self._child.stdin
        self._replies = self._child.stdout
        self._stopping = threading.Lock()
        self._status: int | None = None

    def call(self, function: Callable[..., Returned], *arguments: object) -> Returned:
        """Return or raise what the function does."""
        request = pickled((function, arguments), with_own_modules=not self._is_copy)
        try:
            _send(request, self._requests)
            reply = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildDied(self.stop()) from None
        returned: Returned
        returned, error = pickle.loads(reply)
        if error is not None:
            raise error
        return returned

    def stop(self) -> int:
        """End the process, from any thread. A call in progress raises `ChildDied`."""
        with self._stopping:
            if self._status is None:
                self._status = stop(self._child)
            return self._status

    def close(self) -> None:
        self.stop()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()


def call_in_child(function: Callable[..., Returned], *arguments: object) -> Returned:
    """Call a function in a process of its own."""
    with closing(Worker()) as worker:
        return worker.call(function, *arguments)


def can_be_sent(value: object) -> bool:
    """Lambdas, closures and a notebook's classes can reach a worker. An open file or a lock cannot."""
    try:
        pickled(value, with_own_modules=not _can_fork())
    except Exception:  # An object may refuse with any error.
        return False
    return True


def _can_fork() -> bool:
    """A lock that another thread holds at the moment of a fork stays locked in the copy for ever."""
    others = [thread for thread in threading.enumerate() if thread is not threading.current_thread()]
    return sys.platform == "linux" and all(_package_run_by(thread) in _HARMLESS_THREADS for thread in others)


def _package_run_by(thread: threading.Thread) -> str:
    code = getattr(thread, "_target", None) or type(thread)
    return str(getattr(code, "__module__", "")).partition(".")[0]


class _Fork:
    """A copy of this process that serves calls. It starts at once, and sees every change made to a module."""

    def __init__(self) -> None:
        child_input, our_output = os.pipe()
        our_input, child_output = os.pipe()
        _flush()
        self.returncode: int | None = None
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setsid()
                os.dup2(child_input, 0)
                os.dup2(child_output, 1)
                _serve()
            finally:
                os._exit(1)
        os.close(child_input)
        os.close(child_output)
        self.stdin: IO[bytes] = os.fdopen(our_output, "wb")
        self.stdout: IO[bytes] = os.fdopen(our_input, "rb")

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> int:
        _, status = os.waitpid(self.pid, 0)
        self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode


def _serve() -> None:
    requests, replies = connect_to_parent()
    with suppress(EOFError):
        while True:
            reply = _answer(pickle.load(requests))
            _flush()
            _send(reply, replies)


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickled((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In a child process:\n{traceback.format_exc()}")
        return pickled((None, error))


def _send(message: bytes, stream: IO[bytes]) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


if __name__ == "__main__":
    sys.path[:] = sys.argv[1:]
    _serve()
