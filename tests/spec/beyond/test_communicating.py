"""A closed communicating class, worked by hand.

States 0 and 1 earn 1/2 on their cycle. State 0 may detour through state 2. State 3 is left out.
"""

from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.exact.distributions import Vector
from structured_rl.spec.beyond.communicating import CommunicatingClass, is_confusing

ROWS = [[{1: 1}, {0: "1/4", 2: "3/4"}], [{0: 1}], [{1: 1}], [{3: 1}, {0: 1}]]
MDP = srl.MDP(ROWS, [["3/4", 0], ["1/4"], [0], [1, 0]])
CLASS = CommunicatingClass(MDP, frozenset({0, 1, 2}), srl.solve(MDP))
DETOUR, RETURN = (0, 1), (2, 0)


def test_gain_bias_and_places():
    assert (CLASS.gain, CLASS.bias) == (F(1, 2), (F(3, 4), F(1, 2), 0, 0))
    assert (CLASS.optimal_components, CLASS.places) == ([{0: (0,), 1: (0,)}], [{0, 1}, {2}])


def test_the_gaps_of_a_potential():
    setting = CLASS.setting(Vector(map(F, [5, 3, 2, 7])))
    assert setting.suboptimal == (DETOUR, RETURN)
    assert setting.gaps == ((F(7, 4), F(11, 4)), (F(-7, 4),), (F(-1, 2),), (0, 0))


def test_balances():
    assert CLASS.balances([DETOUR, RETURN]) == [{DETOUR: F(3, 4), RETURN: -1}, {DETOUR: F(-3, 4), RETURN: 1}]


@pytest.mark.parametrize(("mean", "failed"), [("0.8", "policies"), ("7/8", "policies"), ("0.876", None)])
def test_a_confusing_model_earns_more(mean, failed):
    """A detour takes 5/2 steps. With 1/4 at RETURN it earns mean + 3/8, so it passes 1/2 a step beyond 7/8."""
    psi = srl.MDP(ROWS, [["3/4", mean], ["1/4"], ["1/4"], [1, 0]])
    assert is_confusing(CLASS, psi, None).failed == failed


def test_a_confusing_model_stays_in_the_class():
    psi = srl.MDP([*ROWS[:2], [{1: "1/2", 3: "1/2"}], ROWS[3]], MDP.rewards)
    assert is_confusing(CLASS, psi, None).failed == "structure"


def test_the_bias_ignores_a_lower_state_that_is_left_out():
    mdp = srl.MDP([*ROWS[:3], [{2: 1}]], [*MDP.rewards[:3], [0]])
    assert CommunicatingClass(mdp, CLASS.states, srl.solve(mdp)).bias == (F(3, 4), F(1, 2), 0, 0)


def test_a_law_prints_its_outcomes_in_order():
    assert repr(MDP[DETOUR].p) == "{0: 1/4, 2: 3/4}"


def test_a_pair_that_is_left_out_may_be_anything():
    """It loses its support, and pays 7."""
    psi = srl.MDP([*ROWS[:3], [{2: 1}, {1: 1}]], [["3/4", "0.9"], ["1/4"], ["1/4"], [7, "1/2"]])
    assert is_confusing(CLASS, psi, None)
    assert is_confusing(CLASS, psi, lambda model: model[3, 0].r <= 1).failed == "structure"
    assert CLASS.pairs == CLASS.setting(CLASS.bias).pairs == ((0, 0), DETOUR, (1, 0), RETURN)
