from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.search.policies import propose_policy
from structured_rl.spec import optimality
from structured_rl.spec.optimality import O_star, Pi_star, delta_star, g_star, h_star
from tests.helpers import literal
from tests.helpers.peers import plain_policy_iteration, storm_gain
from tests.helpers.random_models import awkward_model, dense_tables, sparse_tables
from tests.helpers.worked_models import FEWER_SEEDS, SEEDS


def gap(mdp, g, h, x, a):
    """By the optimality equation, (B*h)(x) = g + h(x)."""
    return g + h[x] - mdp.mean_rewards[x][a] - sum(p * value for p, value in zip(mdp.transitions[x][a], h))


@pytest.mark.parametrize("seeds", SEEDS, ids=str)
def test_solve_agrees_with_enumeration_from_every_start(seeds):
    for mdp in map(awkward_model, seeds):
        values = {f: literal.gain_and_bias(mdp, f) for f in literal.policies(mdp)}
        gain = tuple(map(max, zip(*(g for g, _ in values.values()))))
        optimal = [f for f, (g, _) in values.items() if g == gain]
        largest = tuple(map(max, zip(*(values[f][1] for f in optimal))))
        bias = tuple(h - min(largest) for h in largest)
        scores = [
            [(sum(map(F.__mul__, p, gain)), r + sum(map(F.__mul__, p, bias))) for p, r in zip(rows, means)]
            for rows, means in zip(mdp.transitions, mdp.mean_rewards)
        ]
        gaps = tuple(tuple(max(row)[1] - q for _, q in row) for row in scores) if len(set(gain)) == 1 else None
        for f, expected in values.items():
            evaluation, solution = srl.evaluate(mdp, f), optimality.solve(mdp, f)
            assert (evaluation.gain, evaluation.bias) == expected
            assert (solution.gain, solution.bias, solution.span, solution.gaps) == (gain, bias, max(bias), gaps)
            assert solution.policy in optimal
        solution = srl.solve(mdp)
        assert solution.optimal_actions == tuple(tuple(a for a, s in enumerate(row) if s == max(row)) for row in scores)
        assert solution.min_gap == min((gap for row in gaps or () for gap in row if gap), default=None)
        assert (list(srl.optimal_policies(mdp)), srl.optimal_policies(mdp).count()) == (optimal, len(optimal))


def test_gains_equal_storms_on_200_models():
    pytest.importorskip("stormpy")
    for mdp in (awkward_model(seed, 6) for seed in range(200)):
        assert list(srl.solve(mdp).gain) == storm_gain(mdp.transitions, mdp.mean_rewards)


@pytest.mark.parametrize("tables", [dense_tables(14), sparse_tables(40)], ids=["dense", "sparse"])
def test_the_proposed_policy_is_only_a_start(tables):
    mdp = srl.MDP(*tables)
    assert srl.solve(mdp) == optimality.solve(mdp)
    assert srl.solve(mdp).gain[0] == plain_policy_iteration(*tables)
    assert propose_policy(mdp) == srl.solve(mdp).policy


def test_numbers_that_floats_cannot_hold():
    transitions, _ = dense_tables(12, 2)
    for low, high in (F(1, 2), F(1, 2) + F(1, 10**400)), (10**400, 10**400 + 1), (0, 0):
        assert srl.solve(srl.MDP(transitions, [[low, low]] * 11 + [[low, high]])).gain[0] >= low
        assert srl.solve(srl.MDP([[rows[0]] * 2 for rows in transitions], [[low, high]] * 12)).gain[0] == high


def test_howard_stops_early_where_every_state_is_tied():
    mdp = srl.MDP([[[1, 0], [0, 1]], [[1, 0], [0, 1]]], [[1, 0], [0, 1]])
    assert {optimality.solve(mdp, start).bias for start in literal.policies(mdp)} == {(0, 0)}
    mdp = srl.MDP([[[1, 0], [1, 0]], [[1, 0], [0, 1]]], [[1, 1], [0, 1]])
    assert optimality.solve(mdp, (0, 0)).bias == (0, 0)


@pytest.mark.parametrize("seeds", FEWER_SEEDS, ids=str)
def test_optimality_against_the_limit_of_discounting(seeds):
    for mdp in map(awkward_model, seeds):
        values = {f: literal.gain_and_bias(mdp, f) for f in literal.policies(mdp)}
        gain = tuple(map(max, zip(*(g for g, _ in values.values()))))
        optimal = {f for f, (g, _) in values.items() if g == gain}
        largest = tuple(map(max, zip(*(values[f][1] for f in optimal))))
        h = tuple(value - min(largest) for value in largest)
        assert (g_star(mdp), Pi_star(mdp), h_star(mdp)) == (gain, optimal, h)
        if len(set(gain)) == 1:
            gaps = mdp.table(lambda z, g=gain[0], h=h, mdp=mdp: gap(mdp, g, h, *z))
            assert delta_star(mdp) == gaps
            assert O_star(mdp) == tuple(tuple(a for a, value in enumerate(row) if not value) for row in gaps)


def test_the_bias_averages_to_zero_on_each_recurrent_class():
    """Two cycles earn (1, 0) and (3/4, 1/4), so their biases are ±1/4 and ±1/8 before the shift."""
    mdp = srl.MDP([[{1: 1}], [{0: 1}], [{3: 1}], [{2: 1}]], [[1], [0], ["3/4"], ["1/4"]])
    assert srl.solve(mdp).bias == h_star(mdp) == (F(1, 2), 0, F(3, 8), F(1, 8))
