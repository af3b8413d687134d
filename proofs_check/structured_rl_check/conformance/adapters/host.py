"""Serves a Python adapter over the protocol: python host.py FILE.py [NAME]

This file runs alone in the adapter's own interpreter. So it imports only the standard library, and keeps to Python 3.6.
"""

import inspect
import json
import numbers
import os
import random
import reprlib
import sys
import threading
import time
import traceback
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from typing import Any

DECLARATIONS = "arithmetic", "domain", "ragged", "kinf_kind", "del_variant", "K_domain", "structures"
_CORE = "gain", "bias", "gaps", "optimal_actions", "kl"
"""These are always operations. Under another name, such as is_ergodic, an adapter may have a helper."""


def adapter_of(target: object) -> object:
    """A class is a learner, or else is made with no arguments."""
    if not isinstance(target, type):
        return target
    has_methods = all(hasattr(target, method) for method in ("reset", "play", "update"))
    return Learner(target) if has_methods and _fits(inspect.signature(target).bind_partial, 2) else target()


class Learner:
    """A class with `reset`, `play` and `update`, as an adapter whose one operation is `del_run`."""

    def __init__(self, make: type) -> None:
        self._make = make
        self.del_variant = getattr(make, "del_variant", "del")

    def del_run(self, transitions: Any, rewards: Any, gamma: float, structure: object, steps: int) -> object:
        shape = tuple(map(len, rewards))
        named = inspect.signature(self._make).parameters
        options = {name: value for name, value in (("gamma", gamma), ("structure", structure)) if name in named}
        learner = self._make(len(shape), shape if len(set(shape)) > 1 else shape[0], **options)
        draws = random.Random(0)
        runs = [list(self._run(learner, transitions, rewards, steps, draws)) for _ in range(2)]
        return {"gamma": gamma if "gamma" in named else getattr(learner, "gamma", 1), "runs": runs}

    def _run(self, learner: Any, transitions: Any, rewards: Any, steps: int, draws: random.Random) -> "Iterable[Any]":
        x = 0
        learner.reset(x)
        for t in range(1, steps + 1):
            a = learner.play(x)
            if not isinstance(plain(a), int) or not 0 <= a < len(rewards[x]):
                raise ValueError(f"at t = {t} it played {a!r}, which is not an action of state {x}")
            reward = float(draws.random() < rewards[x][a])
            (y,) = draws.choices(range(len(rewards)), transitions[x][a])
            learner.update(x, a, reward, y)
            yield x, a, reward
            x = y


def reply(adapter: object, operation: str, arguments: "Sequence[Any]") -> "dict[str, object]":
    """The protocol's reply to one request, without its id."""
    try:
        if operation == "hello":
            return {"result": _hello(adapter, arguments[0]["operations"])}
        return {"result": plain(getattr(adapter, operation)(*arguments))}
    except NotImplementedError as reason:
        return {"declined": str(reason)}
    except (Exception, SystemExit) as error:
        return {"error": _described(error)}


def plain(value: object) -> object:
    """Arrays and sets become lists. Rationals, ∞ and NaN, which JSON lacks, become strings."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**53:
        return int(value)
    if isinstance(value, numbers.Rational):  # Unlike an int, a Decimal prints at any length.
        numerator, denominator = Decimal(int(value.numerator)), Decimal(int(value.denominator))
        return str(numerator) if denominator == 1 else f"{numerator}/{denominator}"
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, Iterable):
        return [plain(entry) for entry in value]
    if isinstance(value, Decimal):
        return str(value)
    if hasattr(value, "__float__"):
        return float(value) if isfinite(value) else str(float(value))
    return reprlib.repr(value)


def _hello(adapter: object, known: "Mapping[str, Sequence[str]]") -> "dict[str, object]":
    public = {name: getattr(adapter, name, None) for name in dir(adapter) if not name.startswith("_")}
    stated = {name: public[name] for name in DECLARATIONS if name in public and not callable(public[name])}
    functions = {name: getattr(adapter, name) for name in known if callable(getattr(adapter, name, None))}
    offered = [name for name in functions if name in _CORE or _takes(functions[name], len(known[name]))]
    others = [name for name, value in public.items() if not _is_imported_or_a_class(name, value, adapter)]
    unmatched = [name for name in others if name not in offered and name not in stated]
    return {**stated, "operations": offered, "unmatched": unmatched}


def _is_imported_or_a_class(name: str, value: object, adapter: object) -> bool:
    if isinstance(adapter, types.ModuleType) and getattr(value, "__name__", None) == name:
        return isinstance(value, type) or getattr(value, "__module__", None) != adapter.__name__
    return isinstance(value, (type, types.ModuleType))


def _takes(function: "Callable[..., object]", count: int) -> bool:
    try:
        return _fits(inspect.signature(function).bind, count)
    except ValueError:  # A compiled function may have no signature.
        return True


def _fits(bind: "Callable[..., object]", count: int) -> bool:
    try:
        bind(*range(count))
    except TypeError:
        return False
    return True


def _described(error: BaseException) -> str:
    """The exception, and the last line of the adapter's own file that it passed through."""
    theirs = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    own = [frame for frame in theirs if frame.filename == theirs[0].filename]
    where = f" ({os.path.basename(own[-1].filename)}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{where}"


def _serve(path: str, name: str = "") -> None:
    """The protocol moves to streams of its own, which nothing that the adapter prints or reads can disturb."""
    requests = os.fdopen(os.dup(0))
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    try:
        adapter = _load(path, name)
    except Exception as error:
        print(json.dumps({"id": 0, "error": _described(error)}), file=replies, flush=True)
        return
    for request in map(json.loads, requests):
        answer = reply(adapter, request["operation"], _with_rationals(request["arguments"]))
        print(json.dumps({"id": request["id"], **answer}, default=plain), file=replies, flush=True)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _load(path: str, name: str) -> object:
    """Run the file with its folder and the current one importable, and under another name than __main__."""
    sys.argv = [path]
    others = [folder for folder in sys.path if folder != os.path.dirname(os.path.realpath(__file__))]
    sys.path[:] = [os.path.dirname(os.path.realpath(path)), os.getcwd(), *others]
    module = sys.modules["__adapter__"] = types.ModuleType("__adapter__")
    module.__file__ = path
    with open(path, "rb") as source:
        exec(compile(source.read(), path, "exec"), vars(module))
    return adapter_of(getattr(module, name) if name else module)


def _with_rationals(value: Any) -> Any:
    """The protocol writes a rational as a string. A string that starts with a letter is a word."""
    if isinstance(value, dict):
        return {key: _with_rationals(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_with_rationals(entry) for entry in value]
    if isinstance(value, str) and not value[0].isalpha():
        return Fraction(*(int(Decimal(part)) for part in value.split("/")))
    return value


if __name__ == "__main__":
    _serve(*sys.argv[1:])
