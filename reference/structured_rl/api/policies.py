"""Section 3 on policies as users write them."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from typing import SupportsIndex, TypeAlias

from structured_rl.api.planning import horizon_values
from structured_rl.errors import InvalidPolicy
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.rationals import Number
from structured_rl.reading.rows import distribution
from structured_rl.search.policies import require_mdp
from structured_rl.spec import optimal_policies as section_3
from structured_rl.spec import policies
from structured_rl.spec import regret as horizons
from structured_rl.spec.model import MDP

Choices: TypeAlias = Sequence[SupportsIndex | Collection[Number]]
"""For each state an action, or the probability of each action."""


def evaluate(mdp: MDP, policy: Choices) -> policies.Evaluation:
    """The gain, the Cesàro bias and the stationary distributions of a policy."""
    return policies.evaluate(mdp, read_policy(mdp, policy))


def regret(mdp: MDP, policy: Choices, horizon: int) -> Vector:
    """V*_T − V^π_T, by starting state."""
    return horizons.regret(mdp, read_policy(mdp, policy), horizon, horizon_values)


class OptimalPolicies(section_3.OptimalPolicies):
    def __contains__(self, policy: Choices) -> bool:
        return super().__contains__(read_policy(self.mdp, policy))


def read_policy(mdp: MDP, policy: Choices) -> policies.StationaryPolicy:
    require_mdp(mdp)
    if len(policy) != len(mdp.states):
        raise InvalidPolicy(f"the policy has {len(policy)} choices for {len(mdp.states)} states")
    return [_read_choice(mdp.actions(x), x, choice) for x, choice in enumerate(policy)]


def _read_choice(actions: range, x: int, choice: object) -> int | Distribution[int]:
    if isinstance(choice, Integral) and int(choice) in actions:
        return int(choice)
    if isinstance(choice, Collection) and not isinstance(choice, str | Mapping) and len(choice) == len(actions):
        return distribution(actions, choice)
    raise InvalidPolicy(f"{choice!r} is no choice among the {len(actions)} actions of state {x}")
