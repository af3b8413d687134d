"""Section 3: cumulative reward and regret at a finite horizon T, by starting state.

The paper's Π holds every learner, and a learner may use the whole history. V*_T is the best over all of Π.
Here π is stationary: the regret of a learner is simulated.
"""

from structured_rl.exact.distributions import Vector
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.model import MDP
from structured_rl.spec.policies import StationaryPolicy, follow, optimal_bellman


def optimal_value(mdp: MDP, horizon: int) -> Vector:
    """V*_T, the most that any policy collects in T steps: V*_0 = 0 and V*_{t+1} = B* V*_t."""
    value = Vector(ZERO for _ in mdp.states)
    for _ in range(horizon):
        value = optimal_bellman(mdp, value)
    return value


def policy_value(mdp: MDP, policy: StationaryPolicy, horizon: int) -> Vector:
    """V^π_T = E[R_1 + … + R_T]."""
    chain, rewards = follow(mdp, policy)
    value = Vector(ZERO for _ in mdp.states)
    for _ in range(horizon):
        value = Vector(r + p @ value for r, p in zip(rewards, chain.rows))
    return value


def regret(mdp: MDP, policy: StationaryPolicy, horizon: int) -> Vector:
    """R^π_T = V*_T − V^π_T."""
    return Vector(best - own for best, own in zip(optimal_value(mdp, horizon), policy_value(mdp, policy, horizon)))
