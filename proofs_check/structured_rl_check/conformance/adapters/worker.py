"""Serves a Python adapter file over the protocol, so that a hang or a crash ends only this process."""

import json
import os
import sys
import time
import types
from pathlib import Path
from threading import Thread

from structured_rl.exact.rationals import rational
from structured_rl_check.conformance.adapters.contract import NoAnswer
from structured_rl_check.conformance.adapters.hosting import Hosted, describe


def serve(path: Path, attribute: str) -> None:
    # The protocol keeps private copies of the streams, so that nothing the adapter prints or reads can disturb it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        adapter = Hosted(_load(path, attribute))
    except Exception as error:
        print(json.dumps({"id": 0, "error": describe(error)}), file=replies, flush=True)
        return
    for request in map(json.loads, requests):
        operation, arguments = request["operation"], request["arguments"]
        try:
            reply = {"result": adapter.call(operation, arguments if operation == "hello" else _numbers(arguments), 0)}
        except NoAnswer as error:
            reply = {"error": str(error)}
        print(json.dumps({"id": request["id"], **reply}), file=replies, flush=True)


def _load(path: Path, attribute: str) -> object:
    """Run the file with its folder and the current one importable, and under another name than __main__."""
    sys.argv, sys.path[:0] = [str(path)], [str(path.resolve().parent), os.getcwd()]
    module = sys.modules["__adapter__"] = types.ModuleType("__adapter__")
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    target = getattr(module, attribute) if attribute else module
    return target() if isinstance(target, type) else target


def _numbers(values: list[object]) -> list[object]:
    return [_number(value) for value in values]


def _number(value: object) -> object:
    if isinstance(value, dict):
        return {key: _number(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return _numbers(value)
    return rational(value) if isinstance(value, str) and not value[0].isalpha() else value


def _end_with(parent: int) -> None:
    """An adapter that hangs would never notice that the checker was killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    serve(Path(sys.argv[1]), sys.argv[2])
