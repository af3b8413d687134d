"""Making an environment from its name, as in gym:FrozenLake-v1,map_name=8x8 or statisticalrl:river-swim-6."""

import ast
import contextlib
import importlib
import inspect
import io
import re
import warnings
from fractions import Fraction
from types import ModuleType
from typing import Any

from structured_rl.errors import InputError, InvalidModel
from structured_rl.formats.fields import unknown

_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "none": None, "null": None}
# A value such as ["SF","FG"] has commas of its own.
_COMMA_BEFORE_KEYWORD = re.compile(r",(?=\s*\w+\s*=)")


def make(package: str, name: str) -> object:
    try:
        return _make_statisticalrl(name) if package == "statisticalrl" else _make_gymnasium(name)
    except ImportError as cause:
        advice = "run pip install gymnasium"
        if package == "statisticalrl":  # It pins a NumPy that is too old for us, and runs on a current one.
            advice += " networkx pydot six && pip install --no-deps statisticalrl-environments"
        raise InvalidModel(f"it needs a package that is not installed: {cause}; {advice}") from None
    except Exception as cause:  # An environment's constructor may raise anything for a bad argument.
        raise InvalidModel(f"cannot make it: {cause}") from None


def _make_gymnasium(written: str) -> object:
    import gymnasium

    name, *settings = _COMMA_BEFORE_KEYWORD.split(written)
    if "," in name:
        raise InputError("write each keyword after a comma, as in FrozenLake-v1,is_slippery=false")
    keywords: dict[str, Any] = {}
    for setting in settings:
        key, _, text = map(str.strip, setting.partition("="))
        if key in keywords:
            raise InputError(f"{key} is given twice")
        keywords[key] = _value(text)
    env = gymnasium.make(name.strip(), **keywords)
    # To Python any other text is true, whatever it says.
    for key, parameter in inspect.signature(type(env.unwrapped)).parameters.items():
        if isinstance(parameter.default, bool) and keywords.get(key, False) not in (False, True):
            raise InputError(f"{key} is true or false, not {keywords[key]!r}")
    return env


def _value(text: str) -> object:
    """A word such as no, a Python literal, a fraction, or else the text itself."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    with contextlib.suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    if re.fullmatch(r"[0-9]+/[0-9]+", text):
        return float(Fraction(text))
    if text.startswith(("[", "(")):
        raise InputError(f"""{text} is not a list such as ["SF","FG"]; in a shell, put the whole name in '…'""")
    return text


def import_statisticalrl(module: str) -> ModuleType:
    """Its packages use the name `infty`, which NumPy 2 dropped."""
    import numpy

    numpy.infty = numpy.inf  # type: ignore[attr-defined]
    return importlib.import_module(module)


def _make_statisticalrl(name: str) -> object:
    register = import_statisticalrl("statisticalrl_environments.register")
    known = register.registerStatisticalRLenvironments
    if name not in known:
        raise InputError(f"StatisticalRL has no {unknown(name, known)}")
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        return register.make(name)
