"""Section 3: what happens at one (state, action) pair."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from structured_rl.errors import NotApplicable
from structured_rl.exact.caching import remembers_last
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.reading.rewards import OUTSIDE, MeanOnly


@dataclass(frozen=True)
class Kernel:
    """φ(x, a): the law p of the next state and, independently, the law q of the reward, whose mean is r."""

    p: Distribution[int]
    reward: Distribution[Fraction] | MeanOnly

    @cached_property
    def r(self) -> Fraction:
        return self.reward.mean()

    @cached_property
    def q(self) -> Distribution[Fraction]:
        if isinstance(self.reward, MeanOnly):
            raise NotApplicable(self.reward.reason)
        if not all(0 <= value <= 1 for value in self.reward):
            raise NotApplicable(OUTSIDE)
        return self.reward

    @remembers_last
    def value(self, h: Vector) -> Fraction:
        """(Bᵃh)(x) = r(x, a) + p(·|x, a)·h, also written Q."""
        return self.r + self.p @ h
