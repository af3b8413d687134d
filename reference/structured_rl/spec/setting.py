"""Section 4: everything that its sets need to know about φ.

Section 5 builds the same record from an estimate, which need not be ergodic or lie in Φ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import Real
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.connectivity import trap_of_some_policy
from structured_rl.spec.errors import NotApplicable
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Correspondence, Pair
from structured_rl.spec.optimality import Solution


@dataclass(frozen=True)
class Setting:
    """(φ, g, h, O, δ, ζ). Section 4 itself has ζ = 0."""

    model: MDP
    gain: Fraction
    bias: Vector
    optimal_actions: Correspondence
    gaps: Sequence[Sequence[Fraction]]
    zeta: Real = ZERO

    @cached_property
    def span(self) -> Fraction:
        """H."""
        return self.bias.highest - self.bias.lowest

    @cached_property
    def suboptimal(self) -> tuple[Pair, ...]:
        """The pairs with a ∉ O(x)."""
        return tuple(z for z in self.model.pairs if not self.is_optimal(z))

    def is_optimal(self, z: Pair) -> bool:
        return z[1] in self.optimal_actions[z[0]]

    def gap(self, z: Pair) -> Fraction:
        return self.gaps[z[0]][z[1]]

    def threshold(self, z: Pair) -> Real:
        """g + h(x) − ζ: the value of Bᵃh at which action a challenges the optimal actions of x."""
        return self.gain + self.bias[z[0]] - self.zeta

    @property
    def ties_count(self) -> bool:
        """Section 4 asks a challenger to exceed the threshold. Section 5, where ζ > 0, only to reach it."""
        return self.zeta > 0

    def challenges(self, z: Pair, kernel: Kernel) -> bool:
        value = kernel.value(self.bias)
        return value >= self.threshold(z) if self.ties_count else value > self.threshold(z)


def setting_of(mdp: MDP, solution: Solution) -> Setting:
    """Section 4's hypotheses: φ is ergodic, with known reward laws on [0, 1]."""
    if solution.gaps is None or trap_of_some_policy(mdp):
        raise NotApplicable(why_not_ergodic(mdp))
    require_reward_laws(mdp)
    return Setting(mdp, solution.gain[0], solution.bias, solution.optimal_actions, solution.gaps)


def require_reward_laws(mdp: MDP) -> None:
    for z in mdp.pairs:
        try:
            _ = mdp[z].q
        except NotApplicable as cause:
            raise NotApplicable(f"at {mdp.names.pair(z)}, {cause}") from None


def why_not_ergodic(mdp: MDP) -> str | None:
    if (trap := trap_of_some_policy(mdp)) is None:
        return None
    actions = [mdp.names.action(x, a) for x, a in enumerate(trap.policy)]
    policy = ", ".join(actions if len(actions) <= 20 else [*actions[:20], "…"])
    start, avoided = mdp.names.state(min(trap.states)), mdp.names.state(trap.avoided)
    return f"not ergodic: under policy ({policy}), state {start} never reaches state {avoided}"
