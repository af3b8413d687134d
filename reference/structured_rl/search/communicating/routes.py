"""For each state x, the policy that earns the most r − g until it reaches x, and that total u_x.

Changing z = (x, a) alone is confusing iff its value under u_x exceeds g + u_x(x).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from structured_rl.exact.distributions import Distribution, bernoulli
from structured_rl.search.communicating.arrays import Arrays, Indices, solved
from structured_rl.search.conic import Array
from structured_rl.search.structured.arguments import without_structure
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import Pair
from structured_rl.spec.policies import Policy, evaluate
from structured_rl.spec.setting import Setting
from structured_rl.witness.proofs import Alternative

_BITS = 24


class Routes:
    def __init__(self, model: Arrays) -> None:
        self.model = model
        routes = [_route(model, x) for x in range(len(model.states))]
        own_state = model.state[model.costly]
        self.policies = np.array([policy for policy, _ in routes])[own_state]
        """For each costly pair: play it, and come back by the best route."""
        self.policies[np.arange(len(own_state)), own_state] = model.costly
        self.totals = np.array([total for _, total in routes])[own_state]

    def exact(self) -> Iterator[tuple[Pair, Policy, Setting]]:
        """Each costly pair with its policy, and a setting whose potential is u_x. Its gaps are not needed."""
        model, phi, g = self.model, self.model.setting.model, self.model.setting.gain
        settings: dict[int, Setting] = {}
        for (x, a), chosen in zip(model.setting.suboptimal, self.policies):
            policy = model.exact_policy(chosen)
            if x not in settings:
                stopped = phi.changed({(x, a): Kernel(Distribution({x: 1}), bernoulli(g))})
                totals = model.within_class(evaluate(stopped, policy).relative_values)
                settings[x] = replace(model.setting, bias=totals, gaps=())
            yield (x, a), policy, settings[x]

    def single_pair_models(self) -> Iterator[Alternative]:
        """With no structure. They are found at any precision, since a near tie may decide the whole constant."""
        for z, policy, setting in self.exact():
            _, alternative = without_structure(setting, z, _BITS)
            if alternative:
                yield Alternative(z, alternative.changes, policy)


def _route(model: Arrays, x: int) -> tuple[Indices, Array]:
    """Policy iteration on the gaps paid until x. It starts from shortest paths, so every policy reaches x."""
    size = len(model.states)
    reached = np.arange(size) == x
    policy = model.greedy(model.transitions @ reached)
    for _ in range(size):
        chances = model.transitions @ reached
        nearer = model.greedy(chances)
        policy = np.where(reached, policy, nearer)
        reached = reached | (chances[nearer] > 0)
        if reached.all():
            break
    elsewhere = np.arange(size) != x
    for _ in range(size + 20):
        system = np.eye(size) - model.transitions[policy] * elsewhere[:, None]
        paid = solved(system, model.gaps[policy] * elsewhere)
        costs = model.gaps + model.transitions @ paid
        greedy = model.greedy(-costs)
        better = elsewhere & (costs[greedy] < costs[policy] * (1 - 1e-10) - 1e-13)
        if not better.any() or not (paid >= -1e-9).all():
            break
        policy = np.where(better, greedy, policy)
    return policy, model.potential - paid
