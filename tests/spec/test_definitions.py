"""The paper's definitions as the specification states them, against brute force and worked examples."""

from fractions import Fraction as F
from itertools import product

import mpmath
import pytest

import structured_rl as srl
from structured_rl.exact.enclosures import interval
from structured_rl.exact.functions import power
from structured_rl.exact.intervals import Interval
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.confusing import Delta_Phi
from structured_rl.spec.connectivity import Pi_D, communicating, ergodic, reaches
from structured_rl.spec.covering import Covering, F_Phi, K_Phi, P
from structured_rl.spec.decoupling import Delta_Phi_at, F_decoupled, Kinf, lemma_1
from structured_rl.spec.optimality import O_star, Pi_star, delta_star, g_star, h_star
from structured_rl.spec.relaxations import F_un, K_lip, K_un
from tests.helpers import literal
from tests.helpers.literal import bernoulli_kl
from tests.helpers.random_models import awkward_model

SEEDS = [range(first, first + 20) for first in range(0, 80, 20)]
PHI = srl.MDP([[["1/2", "1/2"], ["1/2", "1/2"]], [["1/2", "1/2"], ["1/4", "3/4"]]], [["1/4", "3/4"], ["1/4", "1/8"]])
"""g = 1/2 and h = (1/2, 0). A and B are suboptimal, and tie with the optimal action at the means 3/4 and 3/8."""
SETTING = srl.setting(PHI)
A, B = (0, 0), (1, 1)


def with_means(at_A="1/4", at_B="1/8", optimal="3/4"):
    return srl.MDP(PHI.transitions, [[at_A, optimal], ["1/4", at_B]])


def equals(number, expected):
    return literal.encloses(Interval(*interval(number, F(1, 10**30))), expected)


@pytest.mark.parametrize("seeds", SEEDS, ids=str)
def test_policies_and_connectivity(seeds):
    for mdp in map(awkward_model, seeds):
        policies, everywhere = literal.policies(mdp), set(mdp.states)
        after = {(f, x): literal.reaches(mdp, [[a] for a in f], x) for f in policies for x in mdp.states}
        assert list(Pi_D(mdp)) == policies
        assert {(f, x): {y for y in mdp.states if reaches(mdp, f, x, y)} for f, x in after} == after
        assert ergodic(mdp) == all(states == everywhere for states in after.values())
        every_action = list(map(range, mdp.shape))
        assert communicating(mdp) == all(literal.reaches(mdp, every_action, x) == everywhere for x in mdp.states)


@pytest.mark.parametrize("seeds", SEEDS, ids=str)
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


def gap(mdp, g, h, x, a):
    """By the optimality equation, (B*h)(x) = g + h(x)."""
    return g + h[x] - mdp.mean_rewards[x][a] - sum(p * value for p, value in zip(mdp.transitions[x][a], h))


def test_confusing_models_are_those_that_pass_a_tie():
    grid = list(product([F(1, 4), F(3, 4), F(4, 5)], [F(1, 8), F(3, 8), F(2, 5)]))
    Phi = [with_means(*means) for means in grid]
    assert Delta_Phi(SETTING, Phi) == [with_means(a, b) for a, b in grid if a > F(3, 4) or b > F(3, 8)]
    assert Delta_Phi_at(SETTING, A, Phi) == [with_means(at_A="4/5")]
    assert Delta_Phi_at(SETTING, B, Phi) == [with_means(at_B="2/5")]


def test_a_confusing_model_agrees_on_optimal_pairs_and_keeps_the_support():
    moved, certain = with_means(at_A="9/10", optimal="4/5"), with_means(at_A=1)
    assert Delta_Phi(SETTING, [moved, certain]) == []
    assert Delta_Phi_at(SETTING, A, [moved, certain]) == [certain]
    assert F_decoupled(SETTING, [certain]).rows == []
    assert Kinf(SETTING, A, [moved, certain]) is srl.INFINITY


def test_kinf_is_the_least_divergence():
    Phi = [with_means(at_A=mean) for mean in ("9/10", 1, "4/5", "3/4", "5/6")]
    assert equals(Kinf(SETTING, A, Phi), lambda: bernoulli_kl("1/4", "4/5"))
    assert Kinf(SETTING, B, Phi) is srl.INFINITY


def test_separate_alternatives_are_paid_for_separately():
    """The gaps are 1/2 and 1/4."""
    Phi = [PHI, with_means(at_A="9/10"), with_means(at_A="4/5"), with_means(at_B="1/2")]
    expected = lambda: 1 / (2 * bernoulli_kl("1/4", "4/5")) + 1 / (4 * bernoulli_kl("1/8", "1/2"))  # noqa: E731
    assert [list(row) for row in F_decoupled(SETTING, Phi).rows] == [[A], [A], [B]]
    assert equals(P(SETTING, F_decoupled(SETTING, Phi)), expected)
    assert equals(K_Phi(SETTING, Phi), expected)


def test_a_joint_alternative_is_ruled_out_at_its_cheaper_pair():
    Phi = [PHI, with_means("4/5", "3/4")]
    (row,) = F_Phi(SETTING, Phi).rows
    assert equals(row[A], lambda: bernoulli_kl("1/4", "4/5"))
    assert equals(K_Phi(SETTING, Phi), lambda: 1 / (4 * bernoulli_kl("1/8", "3/4")))
    assert F_decoupled(SETTING, Phi).rows == []
    assert K_Phi(SETTING, [PHI]) == 0


def test_the_program():
    """η(A)/2 + η(B)/4 is least at the corner (2/5, 1/5)."""
    value = P(SETTING, Covering([{A: F(2), B: F(1)}, {A: F(1), B: F(3)}, {A: F(5, 2)}]))
    assert isinstance(value, F) and value == F(1, 4)
    assert equals(P(SETTING, Covering([{A: power(F(3), F(1, 2))}])), lambda: 1 / (2 * mpmath.sqrt(3)))


def test_k_un():
    """Each rate is 2 ((H + 1)/δ)²."""
    assert F_un(SETTING).rows == [{A: F(1, 18)}, {B: F(1, 72)}]
    assert K_un(SETTING) == F(18, 2) + F(72, 4)


def test_k_lip():
    """Arms 1 and 2 have gap 1/2 and c = 1/8, so each row is η/8 + η′/32 ≥ 1."""
    setting = srl.setting(bandit([1, "1/2", "1/2"]))
    assert K_lip(setting, srl.Lipschitz([0], [0, 1, "9/8"], 0, 1)) == F(32, 5)
    assert K_lip(setting, srl.Lipschitz([0], [0, 1, 2], 0, 1)) == K_un(setting) == 8


@pytest.mark.parametrize(("at_A", "at_B"), list(product(["1/2", "4/5"], ["1/4", "1/2"])))
def test_lemma_1_holds_at_suboptimal_pairs(at_A, at_B):
    psi = with_means(at_A, at_B)
    assert lemma_1(PHI, {A: psi[A]}, {B: psi[B]}) is True


def test_lemma_1_fails_when_an_optimal_pair_changes():
    """Neither change alone lets the second arm pass the first."""
    phi, psi = bandit(["3/4", "1/4"]), bandit(["2/5", "3/5"])
    assert lemma_1(phi, {(0, 0): psi[0, 0]}, {(0, 1): psi[0, 1]}) is False


def test_the_ends_of_an_irrational_program_hold_its_value():
    """One arm with the gap 1/4 and the weight √2 costs 1/(4√2), whose square is 1/32."""
    value = P(srl.setting(bandit(["1/2", "1/4"])), Covering([{(0, 1): power(F(2), F(1, 2))}]))
    for width in "1e-3", "1e-20", "1e-60":
        ends = value.refine(width)
        assert ends.lower**2 < F(1, 32) < ends.upper**2


def test_rates_are_feasible_from_the_level_1():
    assert [{A: rate} in Covering([{A: F(1, 2)}]) for rate in (F(199, 100), F(2))] == [False, True]


def test_the_bias_averages_to_zero_on_each_recurrent_class():
    """Two cycles earn (1, 0) and (3/4, 1/4), so their biases are ±1/4 and ±1/8 before the shift."""
    mdp = srl.MDP([[{1: 1}], [{0: 1}], [{3: 1}], [{2: 1}]], [[1], [0], ["3/4"], ["1/4"]])
    assert srl.solve(mdp).bias == h_star(mdp) == (F(1, 2), 0, F(3, 8), F(1, 8))
