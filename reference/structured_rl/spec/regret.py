"""Section 3: cumulative reward and regret at a finite horizon T, by starting state.

The paper's Π holds every learner, and a learner may use the whole history. V*_T is the best over all of Π.
Here π is stationary: the regret of a learner is simulated.
"""

from collections.abc import Callable
from typing import TypeAlias

from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP
from structured_rl.spec.policies import StationaryPolicy, follow, optimal_bellman

Induction: TypeAlias = Callable[[MDP, int], Vector]
"""`optimal_value`, perhaps taken in parts, which changes no answer."""


def optimal_value(mdp: MDP, horizon: int, final: Vector | None = None) -> Vector:
    """V*_T, the most that any policy collects in T steps: V*_0 = 0 (or `final`), and V*_{t+1} = B* V*_t."""
    value = final or Vector(ZERO for _ in mdp.states)
    for _ in range(horizon):
        value = optimal_bellman(mdp, value)
    return value


def policy_value(mdp: MDP, policy: StationaryPolicy, horizon: int, induction: Induction = optimal_value) -> Vector:
    """V^π_T = E[R_1 + … + R_T]. It is V*_T of the model whose one action in each state is what π does there."""
    chain, rewards = follow(mdp, policy)
    return induction(MDP.of([Kernel(p, Distribution({r: 1}))] for p, r in zip(chain.rows, rewards)), horizon)


def regret(mdp: MDP, policy: StationaryPolicy, horizon: int, induction: Induction = optimal_value) -> Vector:
    """R^π_T = V*_T − V^π_T."""
    best = induction(mdp, horizon)
    own = policy_value(mdp, policy, horizon, induction)
    return Vector(best[x] - own[x] for x in mdp.states)
