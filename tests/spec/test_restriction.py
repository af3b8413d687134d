from fractions import Fraction
from math import log
from random import Random

import pytest

import structured_rl
from structured_rl import MDP, InputError, Lipschitz
from structured_rl.simulation.steps import feasible_within, setting_within
from structured_rl.spec.restriction import (
    Delta_Phi,
    F_lip,
    F_Phi,
    F_un,
    confuses_itself,
    delta_star,
    is_confusing_within,
    restrict,
)


def arms(*means):
    return MDP([[[1] for _ in means]], [means])


def test_the_restricted_gaps_are_cut_at_zeta():
    phi = arms("9/10", "1/2", "2/5", "1/10")
    setting = setting_within(phi, [[1, 3]], "1/10")
    assert (setting.gain, setting.optimal_actions) == (Fraction(1, 2), ((1,),))
    assert setting.gaps == ((0, 0, 0, Fraction(2, 5)),)
    assert feasible_within(setting) is None
    assert is_confusing_within(setting, arms(*phi.mean_rewards[0]), lambda psi: False)


def test_the_restricted_sets_count_ties():
    setting = setting_within(arms("1/2", "1/10"), zeta="1/10")
    assert is_confusing_within(setting, arms("1/2", "2/5"), None)
    assert not is_confusing_within(setting, arms("1/2", "39/100"), None)
    assert not is_confusing_within(setting, arms("1/2", "2/5"), lambda psi: False)
    rate = 1 / (0.1 * log(0.1 / 0.4) + 0.9 * log(0.9 / 0.6))
    assert is_confusing_within(setting, arms("1/2", "2/5"), lambda psi: True)
    for structure in None, structured_rl.Concave():
        feasible = feasible_within(setting, structure)
        assert float(feasible.rate((0, 1))) == pytest.approx(rate, rel=1e-5)
        assert feasible.contains({(0, 1): Fraction(rate * 1.001)})
        assert not feasible.contains({(0, 1): Fraction(rate * 0.999)})


@pytest.mark.parametrize("allowed", [[[]], [[2]], [[0], [0]]])
def test_a_bad_restriction_is_refused(allowed):
    with pytest.raises(InputError, match="C needs"):
        setting_within(arms(0, 1), allowed)


@pytest.mark.parametrize("structure", [None, structured_rl.Concave()])
def test_a_tie_counts_when_zeta_is_zero(structure):
    """Arm 1 is outside C, so it is not in O, although it is as good as arm 0."""
    tied, behind = arms("1/2", "1/2"), arms("1/2", "1/4")
    setting = setting_within(tied, [[0]], 0)
    assert confuses_itself(setting)
    assert is_confusing_within(setting, tied, structure)
    assert feasible_within(setting, structure) is None
    assert Delta_Phi(tied, ((0,),), Fraction(0), []) == [tied]
    assert F_Phi(tied, ((0,),), Fraction(0), []).is_empty

    setting = setting_within(behind, [[0]], 0)
    assert not confuses_itself(setting)
    assert not is_confusing_within(setting, behind, structure)
    assert is_confusing_within(setting, tied, structure)


def test_the_sets_of_a_bandit_by_hand():
    """The threshold is 1/2 − 1/10. Of the models that reach it, one changes the best arm and one loses the reward 0."""
    phi, C, zeta = arms("1/2", "1/10"), ((0, 1),), Fraction(1, 10)
    models = [arms("1/2", "39/100"), arms("1/2", "2/5"), arms("1/2", "9/10"), arms("3/5", "9/10"), arms("1/2", 1)]
    assert delta_star(restrict(phi, C), zeta) == ((0, Fraction(2, 5)),)
    assert Delta_Phi(phi, C, zeta, models) == models[1:3]
    rate = 1 / (0.1 * log(0.1 / 0.4) + 0.9 * log(0.9 / 0.6))
    assert {(0, 1): Fraction(rate * 1.001)} in F_Phi(phi, C, zeta, models)
    assert {(0, 1): Fraction(rate * 0.999)} not in F_Phi(phi, C, zeta, models)

    setting = setting_within(arms("1/2", "1/10", "1/5"), zeta=zeta)
    assert F_un(setting).rows == [{(0, 1): Fraction(2, 25)}, {(0, 2): Fraction(9, 200)}]
    assert F_lip(setting, Lipschitz([0], [0, 1, "1.1"], 1, 1)).rows == [
        {(0, 1): Fraction(2, 25), (0, 2): Fraction(1, 50)},
        {(0, 1): Fraction(1, 200), (0, 2): Fraction(9, 200)},
    ]


def test_the_test_of_one_model_agrees_with_the_definition():
    """Coarse numbers make ties with the threshold common."""
    draws, verdicts = Random(0), set()

    def coarse_model():
        rows = [[Fraction(draws.randrange(1, 4), 4) for _ in range(2)] for _ in range(2)]
        rewards = [[Fraction(draws.randrange(1, 4), 4) for _ in range(2)] for _ in range(2)]
        return MDP([[[p, 1 - p] for p in state] for state in rows], rewards)

    for _ in range(150):
        phi, other = coarse_model(), coarse_model()
        C, zeta = tuple(draws.choice([(0,), (1,), (0, 1)]) for _ in range(2)), Fraction(draws.randrange(2), 8)
        setting = setting_within(phi, C, zeta)
        psi = phi.changed({z: other[z] for z in setting.suboptimal})
        confusing = Delta_Phi(phi, C, zeta, [psi])
        assert bool(is_confusing_within(setting, psi, None)) == (psi in confusing)
        assert bool(is_confusing_within(setting, phi, None)) == confuses_itself(setting) == (phi in confusing)
        verdicts.add((zeta, psi in confusing, phi in confusing))
    assert len(verdicts) == 8
