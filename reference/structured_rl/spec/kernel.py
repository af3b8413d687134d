"""Section 3: what happens at one (state, action) pair."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from structured_rl.errors import NotApplicable
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.reading.rewards import OUTSIDE, MeanOnly


@dataclass(frozen=True)
class Kernel:
    """φ(x, a): the law p of the next state and, independently, the law q of the reward, whose mean is r."""

    p: Distribution[int]
    reward: Distribution[Fraction] | MeanOnly
    """A `Distribution` maps outcomes to probabilities. Section 3 can do with only the mean, which may be any number."""

    @cached_property
    def r(self) -> Fraction:
        return self.reward.mean()

    @cached_property
    def q(self) -> Distribution[Fraction]:
        """Sections 4 and 5 need a whole law, on [0, 1]."""
        if isinstance(self.reward, MeanOnly):
            raise NotApplicable(self.reward.reason)
        if not all(0 <= value <= 1 for value in self.reward):
            raise NotApplicable(OUTSIDE)
        return self.reward

    def value(self, h: Vector) -> Fraction:
        """(Bᵃh)(x) = r(x, a) + Σ p(y|x, a) h(y)."""
        return self.p.average(h, plus=self.r)
