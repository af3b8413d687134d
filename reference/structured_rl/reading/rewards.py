"""Rewards as sources hold them: a law, a mean alone, or a law for each next state."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from structured_rl.exact.distributions import Distribution, bernoulli

_SCALE = "scale the rewards into [0, 1], as (r − least) / (greatest − least), which keeps the optimal policies"
_NAME_A_LAW = "say --rewards bernoulli or --rewards deterministic (rewards=… when loading)"

OUTSIDE = f"a reward lies outside [0, 1]; {_SCALE}"
UNSTATED = f"the source holds only mean rewards, and the answer depends on their law: {_NAME_A_LAW}"


@dataclass(frozen=True)
class MeanOnly:
    """A reward with no usable law, and why. That is enough for Section 3, but not for Sections 4 and 5."""

    value: Fraction
    cause: str

    def mean(self) -> Fraction:
        return self.value

    @property
    def reason(self) -> str:
        """The cause, and the next step."""
        if self.cause in (OUTSIDE, UNSTATED):
            return self.cause
        if 0 <= self.value <= 1:
            return f"{self.cause}; {_NAME_A_LAW} to use that law with the same mean"
        return f"{self.cause}; {_SCALE}, and {_NAME_A_LAW}"


@dataclass(frozen=True)
class ByNextState(MeanOnly):
    """The paper has no such reward. Its laws are kept so that a conversion loses nothing."""

    laws: tuple[tuple[int, Distribution[Fraction]], ...]


Reward: TypeAlias = Distribution[Fraction] | MeanOnly


def certain(value: Fraction) -> Distribution[Fraction]:
    return Distribution({value: 1})


def unstated(mean: Fraction) -> MeanOnly:
    return MeanOnly(mean, UNSTATED if 0 <= mean <= 1 else OUTSIDE)


def awaits_law(reward: Reward) -> bool:
    """Whether the source gave a mean and said nothing of its law."""
    return isinstance(reward, MeanOnly) and reward.cause in (UNSTATED, OUTSIDE)


LAWS: Mapping[str, Callable[[Fraction], Reward]] = {
    "bernoulli": lambda mean: bernoulli(mean) if 0 <= mean.numerator <= mean.denominator else unstated(mean),
    "deterministic": certain,
    "": unstated,
}
"""The laws that a mean and a word determine."""
