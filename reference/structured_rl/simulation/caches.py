"""Caches for `del-tight`, whose estimates seldom change from one step to the next. They change no answer."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Generic, TypeVar

from structured_rl.api.lower_bounds import WEIGHTS
from structured_rl.exact.enclosures import Extended, Operand, Real, floor
from structured_rl.spec.covering import Rates
from structured_rl.spec.model import Pair
from structured_rl.spec.relaxations import covering_set
from structured_rl.spec.restriction import CoveringRates
from structured_rl.spec.setting import Setting

Value = TypeVar("Value")
_SPACING = Fraction(1, 512)


class LastCall(Generic[Value]):
    """A function that returns its last result when its arguments are the same again."""

    def __init__(self, function: Callable[..., Value]) -> None:
        self._function = function
        self._last: tuple[object, Value] | None = None

    def __call__(self, *arguments: object, key: object = None) -> Value:
        """`key` is all that the result depends on, if that is less than the arguments."""
        key = key or arguments
        if self._last is None or self._last[0] != key:
            self._last = key, self._function(*arguments)
        return self._last[1]


@dataclass(frozen=True)
class KeptRates(CoveringRates):
    """It keeps its rates, and its answers at the two rational levels around γ_t."""

    _rates: dict[Pair, Fraction] = field(default_factory=dict)
    _contains_below: LastCall[bool] = field(default_factory=partial(LastCall, CoveringRates.contains))
    _contains_above: LastCall[bool] = field(default_factory=partial(LastCall, CoveringRates.contains))

    def contains(self, eta: Rates, level: Operand = 1) -> bool:
        below = floor(level / _SPACING) * _SPACING
        key = below, [eta.get(z) for z in self.setting.suboptimal]
        if self._contains_above(self, eta, below + _SPACING, key=key):
            return True
        return self._contains_below(self, eta, below, key=key) and super().contains(eta, level)

    def rate(self, z: Pair) -> Fraction:
        if z not in self._rates:
            self._rates[z] = super().rate(z)
        return self._rates[z]


class KeptSets:
    """F without structure. It keeps each pair's Kinf, which depends on other pairs only through the gain and bias."""

    def __init__(self) -> None:
        self._kinf: dict[Pair, LastCall[Extended]] = defaultdict(partial(LastCall, WEIGHTS["kl"]))

    def __call__(self, setting: Setting) -> KeptRates:
        return KeptRates(setting, covering_set(setting, self._weight))

    def _weight(self, setting: Setting, z: Pair, target: Pair, c: Real) -> Extended:
        return self._kinf[z](setting, z, target, c, key=(setting.model[z], setting.gain, setting.bias))
