"""What a learner is, and what all of ours share: the counts, and the checks on what they are told."""

import operator
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Protocol, SupportsIndex, runtime_checkable

from structured_rl.errors import InputError, InvalidNumber
from structured_rl.exact.rationals import ONE, ZERO, Number, rational, short_text
from structured_rl.spec.algorithm import Phase
from structured_rl.spec.estimates import Counts


@runtime_checkable
class Agent(Protocol):
    """The StatisticalRL convention."""

    def reset(self, x: int, /) -> object: ...

    def play(self, x: int, /) -> int: ...

    def update(self, x: int, a: int, reward: float, y: int, /) -> object: ...


class Learner(ABC):
    """`play` may be asked any number of times, and `update` may report an action that the learner did not choose."""

    nothing_confusing: int | None = None
    """For `del` under a structure: the steps that exploited because no model at all was confusing."""
    undecided: int | None = None
    """For `del` under a structure: the steps at which a search left a question open (`Decision.undecided`)."""

    def __init__(self, name: str, shape: tuple[int, ...], means_only: bool) -> None:
        self._name, self.shape, self._means_only = name, shape, means_only
        self.reset()

    def __repr__(self) -> str:
        return f"<{self._name} learner at step {self.t:,}>"

    def name(self) -> str:
        return self._name

    def reset(self, x: SupportsIndex = 0) -> None:
        """Forget everything."""
        _index(x, len(self.shape), "state")
        self.counts = Counts.start(self.shape, self._means_only)
        self.t = 1
        self.phase: Phase = "estimate"
        """That of the last `play`."""
        self._forget()

    def play(self, x: SupportsIndex) -> int:
        self.phase, action = self._choose(self._state(x))
        return action

    def update(self, x: SupportsIndex, a: SupportsIndex, reward: Number, y: SupportsIndex) -> None:
        """A float stands for the decimal that it prints as."""
        x, y = self._state(x), self._state(y)
        a = _index(a, self.shape[x], "action")
        self.counts = self.counts.after(x, a, _reward(reward), y)
        self.t += 1
        self._learn(x, a, y)

    def _state(self, x: SupportsIndex) -> int:
        return _index(x, len(self.shape), "state")

    @abstractmethod
    def trace_fields(self, x: int) -> dict[str, object]:
        """What a trace says of the last `play`."""

    @abstractmethod
    def _forget(self) -> None: ...

    @abstractmethod
    def _choose(self, x: int) -> tuple[Phase, int]: ...

    @abstractmethod
    def _learn(self, x: int, a: int, y: int) -> None: ...


def _index(value: SupportsIndex, count: int, what: str) -> int:
    if not hasattr(value, "__index__") or not 0 <= (index := operator.index(value)) < count:
        raise InputError(f"the {what} {value!r} is not an integer from 0 to {count - 1}")
    return index


def _reward(value: Number) -> Fraction:
    if value in (0, 1):  # They are common, and may be booleans.
        return ONE if value else ZERO
    reward = rational(value)
    if not 0 <= reward <= 1:
        raise InvalidNumber(f"DEL needs rewards in [0, 1], and got {short_text(reward)}")
    return reward
