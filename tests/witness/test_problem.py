import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.witness.problem import MAIN_CONSTANTS, Problem


def unsolved(*actions):
    """Each state has so many ways to stay where it is, and one to the next state. Size needs no solution."""
    rows = [[{(x + 1) % len(actions): 1}] + [{x: 1}] * count for x, count in enumerate(actions)]
    return Problem(srl.MDP(rows, [[0] * len(state) for state in rows]), None, None)


@pytest.mark.parametrize(
    ("actions", "large"),
    [([1] * 200, False), ([1] * 201, True), ([499, 499], False), ([499, 500], True), ([0] * 300, False)],
)
def test_large_means_over_200_states_or_1000_pairs_and_not_ergodic(actions, large):
    problem = unsolved(*actions)
    assert problem.is_communicating and problem.is_large == large
    assert ("--any-size" in problem.why_absent("K_unstructured")) == large


def test_several_closed_classes():
    problem = Problem(srl.MDP([[{x: 1}] for x in range(4)], [[0]] * 4), None, None)
    assert not problem.is_communicating
    assert problem.why_not("K_un").startswith("the model has 4 closed classes: states 0 and 1 never")


def test_a_problem_is_its_model_structure_and_solution():
    used, fresh = (srl.bounds(bandit([1, 0])).problem for _ in range(2))
    assert used.setting.gain == 1
    assert (used, repr(used)) == (fresh, repr(fresh))


def test_the_main_constants():
    assert MAIN_CONSTANTS == ("K_un", "K_lip", "K_unstructured", "K_structured")


def test_a_model_with_several_closed_classes_can_still_miss_its_structure():
    mdp = srl.MDP([[{0: 1}], [{1: 1}]], [[0], [1]])
    assert srl.bounds(mdp, srl.Lipschitz([0, 1], [0], 2, 0)).problem.outside_structure is None
    assert "(L1)" in srl.bounds(mdp, srl.Lipschitz([0, 1], [0], 1, 0)).problem.outside_structure
