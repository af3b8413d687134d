"""Section 4: everything that its sets need to know about φ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from structured_rl.errors import NotApplicable
from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import Real
from structured_rl.spec.connectivity import is_ergodic
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Correspondence, Pair
from structured_rl.spec.optimality import Solution, delta_min, span


@dataclass(frozen=True)
class Setting:
    """(φ, g*, h*, O, δ*)."""

    model: MDP
    gain: Fraction
    bias: Vector
    optimal_actions: Correspondence
    gaps: Sequence[Sequence[Fraction]]
    left_out: frozenset[int] = field(default=frozenset(), kw_only=True)
    """Not in the paper: states that a learner never visits. An ergodic φ has none."""
    ties_count: ClassVar[bool] = False
    """Whether it is enough to reach the threshold. Section 4 asks for more, and Section 5 does not."""

    @cached_property
    def span(self) -> Fraction:
        return span(self.bias)

    @cached_property
    def min_gap(self) -> Fraction:
        return delta_min(self.gaps)

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        return tuple(z for z in self.model.pairs if z[0] not in self.left_out)

    @cached_property
    def suboptimal(self) -> tuple[Pair, ...]:
        """The pairs with a ∉ O(x)."""
        return tuple(z for z in self.pairs if not self.is_optimal(z))

    @property
    def costs(self) -> dict[Pair, Fraction]:
        """δ*(z) at each suboptimal pair."""
        return {z: self.gap(z) for z in self.suboptimal}

    def is_optimal(self, z: Pair) -> bool:
        return z[1] in self.optimal_actions[z[0]]

    def gap(self, z: Pair) -> Fraction:
        return self.gaps[z[0]][z[1]]

    def threshold(self, z: Pair) -> Real:
        """g* + h*(x), which the optimal actions of x are worth."""
        return self.gain + self.bias[z[0]]

    def challenges(self, z: Pair, kernel: Kernel) -> bool:
        """(Bᵃ_ψ h*)(x) > g* + h*(x), where ψ has this kernel at z = (x, a)."""
        return self.passes(kernel.value(self.bias), self.threshold(z))

    def passes(self, value: Fraction, threshold: Real) -> bool:
        return value >= threshold if self.ties_count else value > threshold


def setting_of(phi: MDP, solution: Solution) -> Setting:
    """Section 4's hypotheses: φ is ergodic, with known reward laws on [0, 1]."""
    if solution.gaps is None or not is_ergodic(phi):
        raise NotApplicable("the model is not ergodic")
    require_reward_laws(phi)
    return Setting(phi, solution.gain[0], solution.bias, solution.optimal_actions, solution.gaps)


def require_reward_laws(mdp: MDP, pairs: Iterable[Pair] | None = None) -> None:
    for z in mdp.pairs if pairs is None else pairs:
        try:
            _ = mdp[z].q
        except NotApplicable as cause:
            raise NotApplicable(f"at {mdp.names.pair(z)}, {cause}") from None
