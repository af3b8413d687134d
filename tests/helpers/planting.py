"""Edits to one function. It keeps its identity, so every module that imported it runs the edited code."""

import inspect
import textwrap
from types import FunctionType


def plant(monkeypatch, function, old, new):
    """Replace a piece of the function's source."""
    lines = textwrap.dedent(inspect.getsource(function)).splitlines()
    source = "\n".join(line for line in lines if not line.startswith("@"))
    assert source.count(old) == 1
    namespace = dict(function.__globals__)
    exec(source.replace(old, new), namespace)
    monkeypatch.setattr(function, "__code__", namespace[function.__name__].__code__)


def change_result(monkeypatch, function, change):
    """Pass each result of the function through `change`."""
    original = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    monkeypatch.setitem(function.__globals__, "_edited", lambda *args, **named: change(original(*args, **named)))
    monkeypatch.setattr(function, "__code__", _call_edited.__code__)


def _call_edited(*args, **named):
    return globals()["_edited"](*args, **named)
