"""How to make each learner of a simulation: ours by name, and anyone's by a factory or its import path."""

import ast
import pickle
import pkgutil
import reprlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol, TypeAlias, runtime_checkable

from structured_rl.errors import InputError
from structured_rl.simulation.learners import NAMES, make_learner
from structured_rl.simulation.pickling import pickled
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure


@runtime_checkable
class Agent(Protocol):
    """The StatisticalRL convention."""

    def reset(self, x: int, /) -> object: ...

    def play(self, x: int, /) -> int: ...

    def update(self, x: int, a: int, reward: float, y: int, /) -> object: ...


Factory: TypeAlias = Callable[..., Agent]
"""Takes the number of states, the number of actions (one per state if they differ), and any options."""
Learners: TypeAlias = str | Factory | Sequence[str | Factory] | Mapping[str, str | Factory]
"""Our names, import paths or factories. A mapping gives each a label."""


class BadLearner(InputError):
    """A learner cannot be found or made, or it fails while it runs."""


@dataclass(frozen=True)
class LabelledFactory:
    label: str
    source: str | Factory
    """One of our names, an import path, or a factory."""
    options: Mapping[str, object] = field(default_factory=dict)

    @property
    def is_ours(self) -> bool:
        return self.source in NAMES

    def make(self, mdp: MDP, structure: Structure | None) -> Agent:
        """Only our learners are told the structure."""
        states = len(mdp.states)
        actions = mdp.shape[0] if len(set(mdp.shape)) == 1 else mdp.shape
        factory = self._factory(structure)
        try:
            agent = factory(states, actions, **self.options)
        except InputError:
            raise
        except (Exception, SystemExit) as cause:
            raise BadLearner(f"cannot make {self.label}: {describe(cause)}") from cause
        if not isinstance(agent, Agent):
            raise BadLearner(f"{self.label} does not make a learner with the methods reset, play and update")
        return agent

    def _factory(self, structure: Structure | None) -> Factory:
        if not isinstance(self.source, str):
            return self.source
        if self.is_ours:
            return partial(make_learner, self.source, structure=structure)
        if "." not in self.source and ":" not in self.source:
            raise BadLearner(f"a learner is {', '.join(NAMES)} or a path like module:Factory, not {self.source!r}")
        file, _, name = self.source.partition(":")
        if file.endswith(".py") and Path(file).is_file():
            module = ".".join(Path(file).with_suffix("").parts)
            raise BadLearner(f"name a learner by its module and not its file, as in {module}:{name or 'Factory'}")
        try:
            imported: Factory = pkgutil.resolve_name(self.source)
        except (Exception, SystemExit) as cause:
            raise BadLearner(f"cannot import {self.source}: {describe(cause)}") from cause
        return imported

    def __reduce__(self) -> tuple[object, ...]:
        """A user's own process pool sends this with plain pickle, which cannot send a closure."""
        return _unpickled, (pickled((self.label, self.source, self.options)),)


def _unpickled(fields: bytes) -> LabelledFactory:
    return LabelledFactory(*pickle.loads(fields))


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r})"
    return f"{type(error).__name__}: {error}"


def labelled_factories(learners: Learners) -> list[LabelledFactory]:
    if isinstance(learners, Mapping):
        labels = [str(label) for label in learners]
        sources = list(learners.values())
    else:
        sources = [learners] if isinstance(learners, str) or callable(learners) else list(learners)
        labels = _default_labels(sources)
    if not labels or len(set(labels)) < len(labels):
        raise BadLearner(f"give at least one learner, each once and under its own name, not {labels}")
    return [_labelled(label, source) for label, source in zip(labels, sources)]


def _labelled(label: str, source: str | Factory) -> LabelledFactory:
    """A text may end in keyword arguments, as in `del-lip(gamma=1/2)` or `package.module:Factory(depth=3)`."""
    if not isinstance(source, str):
        if not callable(source):
            raise BadLearner(f"each run needs a new learner, so give a class or function that makes {label}")
        return LabelledFactory(label, source)
    name, bracket, rest = source.partition("(")
    name = name.strip()
    options = _options(name, bracket + rest.strip()) if bracket else {}
    return LabelledFactory(label, name, options)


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
        raise BadLearner(f"write the options of {name} as {form}, not {written}") from None
    return options
