from fractions import Fraction as F
from itertools import product

import pytest

import structured_rl as srl
from structured_rl.exact.distributions import Vector
from structured_rl.search.policies import propose_policy
from structured_rl.spec import optimality
from structured_rl.spec.connectivity import trap_of_every_policy, trap_of_some_policy
from structured_rl.spec.policies import bellman, optimal_bellman
from structured_rl.spec.regret import policy_value
from tests.helpers import literal
from tests.helpers.peers import plain_policy_iteration, storm_gain
from tests.helpers.random_models import awkward_model, dense_tables, sparse_tables

SEEDS = [range(first, first + 50) for first in range(0, 300, 50)]
CHOICE = srl.MDP([[[1, 0], [0, 1]], [[1, 0]]], [["2/5", 1], [0]])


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


@pytest.mark.parametrize("seeds", SEEDS, ids=str)
def test_connectivity_and_its_witnesses(seeds):
    for mdp in map(awkward_model, seeds):
        everywhere, every_action = set(mdp.states), list(map(range, mdp.shape))
        chains = [[[a] for a in f] for f in literal.policies(mdp)]
        assert srl.is_ergodic(mdp) == all(literal.reaches(mdp, f, x) == everywhere for f in chains for x in mdp.states)
        assert srl.is_communicating(mdp) == all(literal.reaches(mdp, every_action, x) == everywhere for x in mdp.states)
        avoidable = {y for f in chains for x in mdp.states for y in everywhere - literal.reaches(mdp, f, x)}
        assert not avoidable or trap_of_some_policy(mdp).avoided == min(avoidable)
        for trap in filter(None, [trap_of_some_policy(mdp), trap_of_every_policy(mdp)]):
            assert trap.states and trap.avoided in everywhere - trap.states
            assert trap.policy in literal.policies(mdp)
            assert all(literal.reaches(mdp, [[a] for a in trap.policy], x) <= trap.states for x in trap.states)


def test_counting_larger_models():
    for mdp in (awkward_model(seed, 7) for seed in range(1000, 1060)):
        assert srl.optimal_policies(mdp).count() == len(list(srl.optimal_policies(mdp)))


def test_counting_does_not_enumerate():
    ring = srl.MDP([[{(x + 1) % 60: 1}] * 4 for x in range(60)], [[1, 1, 1, 0]] * 60)
    assert srl.optimal_policies(ring).count() == 3**60
    assert (2,) * 60 in srl.optimal_policies(ring)
    assert (2,) * 59 + (3,) not in srl.optimal_policies(ring)
    assert srl.optimal_policies(srl.load("river-swim:25")[0]).count() == 1
    funnel = srl.MDP([[{min(x + 1, 59): 1}, {59: 1}, {x: 1}] for x in range(60)], [[0, 0, 0]] * 59 + [[1, 1, 0]])
    assert srl.optimal_policies(funnel).count() == 2**60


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


def test_a_randomised_policy():
    """Leaving state 0 once in four steps gives μ = (4/5, 1/5), and state 0 pays 3/4 · 2/5 + 1/4."""
    assert srl.evaluate(CHOICE, [["3/4", "1/4"], 0]).gain == (F(11, 25),) * 2


@pytest.mark.parametrize("policy", [[0], [0, 0, 0], [0, 1], [-1, 0], [[1], 0], [[1, 0, 0], 0], ["01", 0], [0.0, 0]])
def test_bad_policies(policy):
    with pytest.raises(srl.InputError, match="choice"):
        srl.evaluate(CHOICE, policy)


def test_bellman_operators():
    h = Vector([F(2), F(5)])
    assert bellman(CHOICE, h) == ((F(12, 5), 6), (2,))
    assert optimal_bellman(CHOICE, h) == (6, 2)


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


def test_horizons():
    assert srl.optimal_value(CHOICE, 0) == (0, 0)
    with pytest.raises(srl.InputError, match="whole number"):
        srl.optimal_value(CHOICE, -1)


def test_long_chains_are_solved_and_large_tangles_refused():
    """A walk that steps left or right with equal odds is uniform in the long run."""
    rows = [[{max(x - 1, 0): "1/2", min(x + 1, 5999): "1/2"}] for x in range(6000)]
    assert srl.solve(srl.MDP(rows, [[x % 2] for x in range(6000)])).gain[0] == F(1, 2)
    with pytest.raises(srl.InputError, match="limited to 4,000"):
        srl.solve(srl.MDP(*sparse_tables(6000, 1)))


def test_howard_stops_early_where_every_state_is_tied():
    mdp = srl.MDP([[[1, 0], [0, 1]], [[1, 0], [0, 1]]], [[1, 0], [0, 1]])
    assert {optimality.solve(mdp, start).bias for start in literal.policies(mdp)} == {(0, 0)}
    mdp = srl.MDP([[[1, 0], [1, 0]], [[1, 0], [0, 1]]], [[1, 1], [0, 1]])
    assert optimality.solve(mdp, (0, 0)).bias == (0, 0)
