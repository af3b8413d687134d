from itertools import product

import pytest

import structured_rl as srl
from structured_rl.spec.regret import policy_value
from tests.helpers import literal
from tests.helpers.random_models import awkward_model


@pytest.mark.parametrize("seed", range(8))
def test_finite_horizons_against_every_markov_policy(seed):
    mdp = awkward_model(seed, 2)

    def value(plan, x):
        if not plan:
            return 0
        a = plan[0][x]
        return mdp.mean_rewards[x][a] + sum(p * value(plan[1:], y) for y, p in enumerate(mdp.transitions[x][a]))

    best = tuple(max(value(plan, x) for plan in product(literal.policies(mdp), repeat=3)) for x in mdp.states)
    assert srl.optimal_value(mdp, 3) == best
    for f in literal.policies(mdp):
        assert policy_value(mdp, f, 3) == tuple(value([f] * 3, x) for x in mdp.states)
        assert srl.regret(mdp, f, 3) == tuple(best[x] - value([f] * 3, x) for x in mdp.states)
