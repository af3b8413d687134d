"""How to make each learner of a simulation: ours and StatisticalRL's by name, and anyone's by a factory or its path."""

import ast
import inspect
import pkgutil
import reprlib
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from structured_rl.errors import InputError
from structured_rl.exact.rationals import Number, rational
from structured_rl.formats.environment_names import import_statisticalrl
from structured_rl.simulation.base_learner import Agent
from structured_rl.simulation.learners import NAMES, make_learner, uses
from structured_rl.simulation.steps import ALGORITHM_1
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure, Unstructured
from structured_rl.structures.intersection import parts_of

Factory: TypeAlias = Callable[..., Agent]
"""Takes the number of states, the number of actions (one per state if they differ), and any options."""
Learners: TypeAlias = str | Factory | Sequence[str | Factory] | Mapping[str, str | Factory]
"""Names, import paths or factories. A mapping gives each a label."""


@dataclass(frozen=True)
class LabelledFactory:
    label: str
    name: str
    """One of our names, an import path, or what the factory is called."""
    factory: Factory
    options: Mapping[str, object]

    @property
    def is_ours(self) -> bool:
        return self.name in NAMES

    def make(self, mdp: MDP, structure: Structure | None) -> Agent:
        """Only our learners are told the structure."""
        actions = mdp.shape[0] if len(set(mdp.shape)) == 1 else mdp.shape
        options = {"structure": structure, **self.options} if self.is_ours else self.options
        try:
            agent = self.factory(len(mdp.states), actions, **options)
        except InputError:
            raise
        except (Exception, SystemExit) as cause:
            raise InputError(f"cannot make {self.label}: {describe(cause)}") from cause
        if not isinstance(agent, Agent):
            raise InputError(f"{self.label} does not make a learner with the methods reset, play and update")
        return agent

    def ignores(self, structure: Structure | None) -> bool:
        """Whether the learner is not told some part of the structure, or makes no use of it."""
        parts = [part for part in parts_of(structure) if not isinstance(part, Unstructured)]
        return any("structure" in self.options or not uses(self.name, part) for part in parts)


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r})"
    return f"{type(error).__name__}: {error}"


def labelled_factories(learners: Learners, gamma: Number = 1) -> list[LabelledFactory]:
    """γ goes to each version of Algorithm 1 that has none of its own."""
    if isinstance(learners, Mapping):
        labels = [str(label) for label in learners]
        sources = list(learners.values())
    else:
        sources = [learners] if isinstance(learners, str) or callable(learners) else list(learners)
        labels = _default_labels(sources)
    if not labels or len(set(labels)) < len(labels):
        raise InputError(f"give at least one learner, each once and under its own name, not {labels}")
    found = [_labelled(label, source) for label, source in zip(labels, sources)]
    if rational(gamma) == 1:
        return found
    takers = [each for each in found if each.name in ALGORITHM_1 and "gamma" not in each.options]
    if not takers:
        versions = ", ".join(ALGORITHM_1)
        raise InputError(f"γ is for {versions} with no γ of their own, so it would not change {', '.join(labels)}")
    return [replace(each, options={**each.options, "gamma": gamma}) if each in takers else each for each in found]


def _labelled(label: str, source: str | Factory) -> LabelledFactory:
    """A text may end in keyword arguments, as in `del-lip(gamma=1/2)` or `package.module:Factory(depth=3)`."""
    if callable(source):
        return LabelledFactory(label, _name(source), source, {})
    if not isinstance(source, str):
        raise InputError(f"each run needs a new learner, so give a class or function that makes {label}")
    name, bracket, rest = source.partition("(")
    name = name.strip()
    options = _options(name, bracket + rest.strip()) if bracket else {}
    return LabelledFactory(label, name, _factory(name), options)


def _factory(name: str) -> Factory:
    if name in NAMES:
        return partial(make_learner, name)
    if name.startswith(("statisticalrl:", "statisticalrl_learners.")):
        return partial(_statisticalrl, name.removeprefix("statisticalrl:"))
    if "." not in name and ":" not in name:
        kinds = f"{', '.join(NAMES)}, a name like statisticalrl:UCRL2 or a path like module:Factory"
        raise InputError(f"a learner is {kinds}, not {name!r}")
    file, _, attribute = name.partition(":")
    if file.endswith(".py") and Path(file).is_file():
        module = ".".join(Path(file).with_suffix("").parts)
        raise InputError(f"name a learner by its module and not its file, as in {module}:{attribute or 'Factory'}")
    try:
        with redirect_stdout(sys.stderr):
            imported: Factory = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as cause:
        raise InputError(f"cannot import {name}: {describe(cause)}") from cause
    return imported


def _statisticalrl(name: str, states: int, actions: int | tuple[int, ...], /, **options: object) -> Agent:
    """A learner of statisticalrl-learners, by the name that it has there or by its import path."""
    try:
        registry = import_statisticalrl("statisticalrl_learners").registerStatisticalRLlearners
    except ImportError:
        raise InputError(f"statisticalrl:{name} needs: pip install --no-deps statisticalrl-learners") from None
    paths = {entry["name"]: entry["entry_point"] for entry in registry}
    path = paths.get(name, name)
    if not path.startswith("statisticalrl_learners."):
        raise InputError(f"StatisticalRL has no learner {name!r}. It has {', '.join(paths)}")
    if isinstance(actions, tuple):
        raise InputError(f"statisticalrl:{name} needs the same number of actions in every state")
    factory = pkgutil.resolve_name(path)
    if "delta" in inspect.signature(factory).parameters:
        options.setdefault("delta", 0.05)  # As in its own example.
    agent: Agent = factory(states, actions, **options)
    return agent


def _default_labels(sources: Sequence[str | Factory]) -> list[str]:
    """Closures of one function share its name, so they are numbered."""
    labels = []
    seen = Counter[str]()
    for source in sources:
        if isinstance(source, str):
            labels.append(source.strip())
            continue
        name = _name(source)
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return labels


def _name(factory: object) -> str:
    if isinstance(factory, partial):
        arguments = [reprlib.repr(value) for value in factory.args]
        arguments += [f"{key}={reprlib.repr(value)}" for key, value in factory.keywords.items()]
        return f"{_name(factory.func)}({', '.join(arguments)})"
    return getattr(factory, "__name__", type(factory).__name__)


def _options(name: str, written: str) -> dict[str, object]:
    """Python literals. Our learners get a number as its text, and read it exactly, fractions too."""
    source = f"f{written}"
    options: dict[str, object] = {}
    try:
        call = ast.parse(source, mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
            raise ValueError
        for keyword in call.keywords:
            if keyword.arg is None or keyword.arg in options:
                raise ValueError
            text = ast.get_source_segment(source, keyword.value) or ""
            is_our_number = name in NAMES and text[0] in "+-.0123456789"
            options[keyword.arg] = text if is_our_number else ast.literal_eval(keyword.value)
    except (SyntaxError, ValueError, TypeError, RecursionError):
        form = "(key=value, …) with Python literals and each key once"
        raise InputError(f"write the options of {name} as {form}, not {written}") from None
    return options
