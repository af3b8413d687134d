"""Section 4: everything that its sets need to know about φ."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from structured_rl.errors import NotApplicable
from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import Real
from structured_rl.spec.connectivity import trap_of_some_policy
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Correspondence, Pair
from structured_rl.spec.optimality import Solution


@dataclass(frozen=True)
class Setting:
    """(φ, g*, h*, O, δ*)."""

    model: MDP
    gain: Fraction
    bias: Vector
    optimal_actions: Correspondence
    gaps: Sequence[Sequence[Fraction]]

    @cached_property
    def span(self) -> Fraction:
        """H."""
        return self.bias.highest - self.bias.lowest

    @cached_property
    def suboptimal(self) -> tuple[Pair, ...]:
        """The pairs with a ∉ O(x)."""
        return tuple(z for z in self.model.pairs if not self.is_optimal(z))

    @cached_property
    def min_gap(self) -> Fraction:
        """δ_min, when some pair is suboptimal."""
        return min(map(self.gap, self.suboptimal))

    def is_optimal(self, z: Pair) -> bool:
        return z[1] in self.optimal_actions[z[0]]

    def gap(self, z: Pair) -> Fraction:
        return self.gaps[z[0]][z[1]]

    def threshold(self, z: Pair) -> Real:
        """g* + h*(x), which the optimal actions of x are worth."""
        return self._thresholds[z[0]]

    @cached_property
    def _thresholds(self) -> tuple[Fraction, ...]:
        return tuple(self.gain + h for h in self.bias)

    def challenges(self, z: Pair, kernel: Kernel) -> bool:
        """(Bᵃ_ψ h*)(x) > g* + h*(x), where ψ has this kernel at z = (x, a)."""
        return kernel.value(self.bias) > self.threshold(z)


def setting_of(mdp: MDP, solution: Solution) -> Setting:
    """Section 4's hypotheses: φ is ergodic, with known reward laws on [0, 1]."""
    reason = why_not_ergodic(mdp)
    if reason or solution.gaps is None:
        raise NotApplicable(reason)
    require_reward_laws(mdp)
    return Setting(mdp, solution.gain[0], solution.bias, solution.optimal_actions, solution.gaps)


def require_reward_laws(mdp: MDP) -> None:
    for z in mdp.pairs:
        try:
            _ = mdp[z].q
        except NotApplicable as cause:
            raise NotApplicable(f"at {mdp.names.pair(z)}, {cause}") from None


def why_not_ergodic(mdp: MDP) -> str | None:
    trap = trap_of_some_policy(mdp)
    from structured_rl.display.sentences import trap_text

    return None if trap is None else f"not ergodic: {trap_text(mdp, trap)}"
