"""How far a right floating-point answer about a model can be from the exact one."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from structured_rl.exact.linear_systems import Equation, solve_system
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.chains import stationary_distributions
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.policies import Policy, follow
from structured_rl_check.conformance.adapters.contract import NotJudged
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations.judging import too_far

WELL_CONDITIONED = 100
"""Up to this condition number the tolerance is the user's. Beyond it, it grows in proportion."""
UNRESOLVABLE = 2**16
"""Past this condition number, the three equations of policy evaluation are singular in doubles."""
BEYOND_DOUBLES = "doubles cannot resolve the case"


@lru_cache(maxsize=256)
def mixing_time(mdp: MDP, policy: Policy) -> Fraction:
    """κ: the longest expected time to reach the most visited state of a recurrent class. H ≤ 2κ max |r|."""
    chain, _ = follow(mdp, policy)
    hubs = {mu.index(mu.highest) for mu in stationary_distributions(chain)}
    others = [x for x in mdp.states if x not in hubs]
    equations: list[Equation[int]] = [
        ({y: -chance for y, chance in chain.rows[x].items()} | {x: 1 - chain.rows[x][x]}, 1) for x in others
    ]
    return max([ONE, *solve_system(equations, others).values()])


@dataclass(frozen=True)
class Conditioning:
    """Everything is found on demand, since most answers are well within the plain tolerance."""

    model: ModelInput
    tolerance: Fraction

    @cached_property
    def scale(self) -> Fraction:
        return max(ONE, *(abs(r) for row in self.model.mdp.mean_rewards for r in row))

    @cached_property
    def kappa(self) -> Fraction:
        """That of the policy to evaluate, or else the worst of the optimal one and some that nearly tie with it."""
        mdp = self.model.mdp
        if self.model.policy:
            return mixing_time(mdp, self.model.policy)
        best = self.model.solution.policy
        kappa = mixing_time(mdp, best)
        near = [[a for a in mdp.actions(x) if self.shortfall((x, a)) <= 2 * self._widened(kappa)] for x in mdp.states]
        rivals = {tuple(actions[i % len(actions)] for actions in near) for i in range(max(map(len, near)))}
        return max(kappa, *(mixing_time(mdp, policy) for policy in rivals))

    @property
    def allowance(self) -> Fraction:
        return self._widened(self.kappa)

    def shortfall(self, z: Pair) -> Fraction:
        """The loss in p·g* if there is one, and otherwise the gap."""
        k, g, h = self.model.mdp[z], self.model.solution.gain, self.model.solution.bias
        return g[z[0]] - k.p @ g or g[z[0]] + h[z[0]] - k.value(h)

    @cached_property
    def near_tie(self) -> Fraction:
        """The largest shortfall that a solver may take for a tie, or 0."""
        shortfalls = map(self.shortfall, self.model.mdp.pairs)
        return max([ZERO, *(value for value in shortfalls if value <= 2 * self.allowance)])

    def require_resolvable(self) -> None:
        """A loss of gain that passes for a tie can, when it is repeated for ever, lose any amount."""
        if not self.tolerance:
            return
        mdp, g = self.model.mdp, self.model.solution.gain
        losses = () if self.model.policy else (g[z[0]] - mdp[z].p @ g for z in mdp.pairs)
        if self.kappa > UNRESOLVABLE or any(0 < loss <= self._widened(ONE) for loss in losses):
            raise NotJudged(BEYOND_DOUBLES)

    def require_small(self, error: Fraction, what: str, extra: Callable[[], Fraction] = Fraction) -> None:
        if error <= self._widened(ONE):
            return
        self.require_resolvable()
        if error > (allowed := self.tolerance and self.allowance + extra()):
            raise too_far(what, error, allowed)

    def _widened(self, kappa: Fraction) -> Fraction:
        """Solved as one system, the three equations of policy evaluation have a condition number near κ³."""
        rounding = kappa**3 / 2**52 if self.tolerance else ZERO
        return self.scale * max(self.tolerance, self.tolerance * kappa / WELL_CONDITIONED, rounding)
