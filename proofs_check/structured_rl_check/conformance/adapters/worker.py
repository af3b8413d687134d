"""Serves a Python adapter file over the protocol, so that a hang or a crash ends only this process."""

import json
import os
import sys
import types
from pathlib import Path

from structured_rl.exact.rationals import rational
from structured_rl.simulation.processes import connect_to_parent
from structured_rl_check.conformance.adapters.contract import NoAnswer
from structured_rl_check.conformance.adapters.hosting import Hosted, describe


def serve(path: Path, attribute: str) -> None:
    requests, replies = connect_to_parent()

    def send(reply: dict[str, object]) -> None:
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()

    try:
        adapter = Hosted(_load(path, attribute))
    except Exception as error:
        send({"id": 0, "error": describe(error)})
        return
    for request in map(json.loads, requests):
        operation, arguments = request["operation"], request["arguments"]
        if operation != "hello":
            arguments = [_with_rationals(argument) for argument in arguments]
        try:
            send({"id": request["id"], "result": adapter.call(operation, arguments, 0)})
        except NoAnswer as error:
            send({"id": request["id"], "error": str(error)})


def _load(path: Path, attribute: str) -> object:
    """Run the file with its folder and the current one importable, and under another name than __main__."""
    sys.argv = [str(path)]
    sys.path[:0] = [str(path.resolve().parent), os.getcwd()]
    module = sys.modules["__adapter__"] = types.ModuleType("__adapter__")
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    target = getattr(module, attribute) if attribute else module
    return target() if isinstance(target, type) else target


def _with_rationals(value: object) -> object:
    """The protocol writes a rational as a string. A string that starts with a letter is a word."""
    if isinstance(value, dict):
        return {key: _with_rationals(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_with_rationals(entry) for entry in value]
    if isinstance(value, str) and not value[0].isalpha():
        return rational(value)
    return value


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.argv[2])
