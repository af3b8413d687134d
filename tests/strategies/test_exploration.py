"""Structures, confusing models, rates and histories are what they claim to be."""

from hypothesis import HealthCheck, find, given, settings
from hypothesis import strategies as st

import structured_rl as srl
from structured_rl.spec.structure import violation
from structured_rl_check import strategies
from structured_rl_check.claims import oracles

FEW = settings(max_examples=30, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
PROBLEMS = strategies.structured_models() | strategies.crowded_models()


@FEW
@given(PROBLEMS)
def test_a_structured_model_is_ergodic_and_inside(problem):
    assert oracles.is_ergodic(problem[0])
    assert violation(*problem) is None


@FEW
@given(PROBLEMS, st.data())
def test_confusing_models(problem, data):
    phi, structure = problem
    assert srl.is_confusing(phi, data.draw(strategies.confusing_models(phi, structure)), structure)


@FEW
@given(PROBLEMS, st.data())
def test_feasible_rates(problem, data):
    phi, structure = problem
    assert srl.is_feasible(data.draw(strategies.feasible_rates(phi, structure)), phi, structure)


def test_a_confusing_model_is_found_where_no_single_pair_will_do():
    phi = srl.MDP([[[1], [1], [1]]], [["1/2", "1/4", "1/4"]])
    psi = find(strategies.confusing_models(phi, srl.Lipschitz([0], [0, "7/8", 1], 1, 1)), bool, settings=FEW)
    assert min(psi.mean_rewards[0][1:]) > 0.25
    assert max(mean.denominator for mean in psi.mean_rewards[0]) <= 100


@settings(FEW, max_examples=10)
@given(strategies.ergodic_models((1, 2), 2), st.data())
def test_a_history_is_possible_and_is_what_the_learner_plays(mdp, data):
    history = data.draw(strategies.del_histories(mdp))
    learner, state = srl.make_learner("del", states=len(mdp.states), actions=2), 0
    learner.reset(state)
    for x, a, reward, y in history.transitions:
        assert (x, a) == (state, learner.play(x))
        assert mdp[x, a].q[reward] * mdp[x, a].p[y] > 0
        learner.update(x, a, reward, y)
        state = y
