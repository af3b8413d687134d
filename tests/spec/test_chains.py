from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.spec.connectivity import trap_of_some_policy
from tests.helpers.random_models import dense_tables, sparse_tables
from tests.helpers.worked_models import (
    CHOICE,
)


def test_stationary_distributions():
    rows = [[0, 1, 0, 0, 0], ["1/3", "2/3", 0, 0, 0], ["1/2", 0, 0, "1/2", 0], [0, 0, 0, 0, 1], [0, 0, 0, 1, 0]]
    evaluation = srl.evaluate(srl.MDP([[row] for row in rows], [[0]] * 5), [0] * 5)
    assert evaluation.stationary_distributions == ((F(1, 4), F(3, 4), 0, 0, 0), (0, 0, 0, F(1, 2), F(1, 2)))
    assert srl.evaluate(CHOICE, [0, 0]).stationary_distributions == ((1, 0),)


def test_a_dense_stationary_distribution():
    mdp = srl.MDP(*dense_tables(4, 1))
    (mu,) = srl.evaluate(mdp, [0] * 4).stationary_distributions
    assert sum(mu) == 1
    assert all(sum(mu[x] * mdp[x, 0].p[y] for x in range(4)) == mu[y] for y in range(4))


def test_more_states_and_actions_than_python_has_small_integers():
    ring = srl.MDP([[{(x + 1) % 300: "1/2", x: "1/2"}] for x in range(300)], [[0]] * 300)
    evaluation = srl.evaluate(ring, [0] * 300)
    assert evaluation.stationary_distributions == ((F(1, 300),) * 300,)
    assert evaluation.chain.is_irreducible and srl.is_ergodic(ring)
    assert srl.evaluate(srl.MDP([[[1]] * 300], [[1] * 300]), [[F(1, 300)] * 300]).gain == (1,)
    last_is_avoidable = srl.MDP([[{(x + 1) % 299: 1}] for x in range(300)], [[0]] * 300)
    assert trap_of_some_policy(last_is_avoidable).avoided == 299


def test_long_chains_are_solved_and_large_tangles_refused():
    """A walk that steps left or right with equal odds is uniform in the long run."""
    rows = [[{max(x - 1, 0): "1/2", min(x + 1, 5999): "1/2"}] for x in range(6000)]
    assert srl.solve(srl.MDP(rows, [[x % 2] for x in range(6000)])).gain[0] == F(1, 2)
    with pytest.raises(srl.InputError, match="limited to 4,000"):
        srl.solve(srl.MDP(*sparse_tables(6000, 1)))
