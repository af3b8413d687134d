"""An adapter in another process: one JSON line out, one JSON line back."""

import json
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from structured_rl.errors import InputError, PastLimit
from structured_rl.formats.files import parse_json
from structured_rl_check.conformance.adapters import host
from structured_rl_check.conformance.adapters.contract import Crash, Hang, NoAnswer, UnusableAdapter, result_of

MAX_REPLY_BYTES = 16 * 2**20


def python_command(source: str, python: str | Path | None) -> list[str]:
    """The command that serves FILE.py, or the object or class NAME of FILE.py:NAME."""
    if os.path.exists(source) or ":" not in source:
        file, attribute = source, ""
    else:
        file, attribute = source.rsplit(":", 1)
    if not Path(file).is_file():
        raise UnusableAdapter(f"there is no adapter file {file}. Write one with `structured-rl-check starter {file}`")
    if python and os.path.isdir(python):
        raise UnusableAdapter(
            f"{python} is a folder; name the interpreter in it, such as {Path(python, 'bin', 'python')}"
        )
    return [os.fspath(python or sys.executable), "-u", host.__file__, file, attribute]


class Process:
    """After a hang or a crash, the next call starts the command again and repeats the handshake."""

    def __init__(self, command: Sequence[str], echo: bool = False) -> None:
        self._command, self._echo = command, echo
        self._session: _Session | None = None
        self._greeting: tuple[Sequence[object], float] = ((), 0)

    def call(self, operation: str, arguments: Sequence[object], seconds: float) -> object:
        if operation == "hello":
            self._greeting = arguments, seconds
        elif self._session is None:
            self.call("hello", *self._greeting)
        self._session = self._session or _Session(self._command, self._echo)
        try:
            return self._session.ask(operation, arguments, seconds)
        except (Hang, Crash):
            self.close(grace=0)
            raise

    def close(self, grace: float = 1) -> None:
        if self._session:
            self._session.end(grace)
        self._session = None


class _Session:
    """One run of the command. A thread serves each stream, so that no full pipe can block a deadline."""

    def __init__(self, command: Sequence[str], echo: bool) -> None:
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as cause:
            raise UnusableAdapter(f"cannot run {command[0]}: {cause.strerror}") from None
        self._echo, self._id = echo, -1
        self._printed: deque[str] = deque(maxlen=8)
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._replies: SimpleQueue[dict[str, object] | Exception | None] = SimpleQueue()
        _serve(self._write, self._child.stdin)
        _serve(self._read_replies, self._child.stdout)
        self._error_reader = _serve(self._read_errors, self._child.stderr)

    def ask(self, operation: str, arguments: Sequence[object], seconds: float) -> object:
        self._id += 1
        request = {"id": self._id, "operation": operation, "arguments": arguments}
        self._requests.put(json.dumps(request, default=host.plain).encode() + b"\n")
        try:
            reply = self._replies.get(timeout=seconds)
        except Empty:
            raise Hang(seconds) from None
        if reply is None:
            self.end(grace=1)
            message = f"the process ended with status {self._child.returncode}"
            if self._printed:
                message += ", after printing:\n" + "\n".join(self._printed)
            raise Crash(message)
        if isinstance(reply, Exception):
            raise reply
        return result_of(reply)

    def end(self, grace: float) -> None:
        """Close its input, wait briefly, and then stop it along with whatever it started."""
        self._requests.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(grace)
        self._child.kill()
        if os.name == "posix":
            with suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        self._error_reader.join(1)

    def _write(self, stream: IO[bytes]) -> None:
        for request in iter(self._requests.get, b""):
            stream.write(request)
            stream.flush()

    def _read_replies(self, stream: IO[bytes]) -> None:
        try:
            while line := stream.readline(MAX_REPLY_BYTES + 1):
                self._receive(line)
        except PastLimit as refusal:
            self._replies.put(refusal)
        self._replies.put(None)

    def _receive(self, line: bytes) -> None:
        """A reply is an object with the id of the request. Any other line is the adapter's own printing."""
        if len(line) > MAX_REPLY_BYTES:
            raise PastLimit(f"the adapter's reply is longer than {MAX_REPLY_BYTES // 2**20} MiB")
        text = line[max(line.find(b"{"), 0) :]
        try:
            reply = parse_json(text, "the adapter's reply") if text.startswith((b"{", b"[[")) else None
        except PastLimit:
            raise
        except InputError as cause:
            reply = {"id": self._id, "error": str(cause)} if b'"id"' in line else None
        if isinstance(reply, dict) and reply.get("id") == self._id:
            self._replies.put(reply)
        elif isinstance(reply, dict) and "result" in reply and "id" not in reply:
            self._replies.put(NoAnswer('the reply lacks the "id" of its request'))
        else:
            self._keep_printed(line)

    def _read_errors(self, stream: IO[bytes]) -> None:
        while line := stream.readline(2**16):
            self._keep_printed(line)

    def _keep_printed(self, line: bytes) -> None:
        text = line.decode(errors="replace").rstrip()
        self._printed.append(text[:200])
        if self._echo:
            print(text, file=sys.stderr)


def _serve(work: Callable[[IO[bytes]], None], stream: IO[bytes] | None) -> Thread:
    def run() -> None:
        assert stream
        with suppress(OSError), stream:
            work(stream)

    thread = Thread(target=run, daemon=True)
    thread.start()
    return thread
