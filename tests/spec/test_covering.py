import math
from fractions import Fraction as F

import mpmath

import structured_rl as srl
from structured_rl.exact.functions import power
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.covering import Covering, F_Phi, K_Phi, P, allocate, cost, divergences, information
from structured_rl.spec.decoupling import F_decoupled
from tests.helpers.literal import bernoulli_kl
from tests.helpers.worked_models import (
    PHI,
    SETTING,
    A,
    B,
    equals,
    with_means,
)


def gap(mdp, g, h, x, a):
    """By the optimality equation, (B*h)(x) = g + h(x)."""
    return g + h[x] - mdp.mean_rewards[x][a] - sum(p * value for p, value in zip(mdp.transitions[x][a], h))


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


def test_the_ends_of_an_irrational_program_hold_its_value():
    """One arm with the gap 1/4 and the weight √2 costs 1/(4√2), whose square is 1/32."""
    value = P(srl.setting(bandit(["1/2", "1/4"])), Covering([{(0, 1): power(F(2), F(1, 2))}]))
    for width in "1e-3", "1e-20", "1e-60":
        ends = value.refine(width)
        assert ends.lower**2 < F(1, 32) < ends.upper**2


def test_rates_are_feasible_from_the_level_1():
    assert [{A: rate} in Covering([{A: F(1, 2)}]) for rate in (F(199, 100), F(2))] == [False, True]


def test_infinity_times_zero():
    assert information({A: srl.INFINITY}, {A: F(0), B: srl.INFINITY}) == 0
    assert information({A: F(1)}, {A: srl.INFINITY}) is information({A: srl.INFINITY}, {A: F(1)}) is srl.INFINITY
    assert information({A: F(2), B: F(3)}, {A: F(5), B: F(7)}) == 31
    assert cost(SETTING, {A: F(8), (0, 1): srl.INFINITY}) == 4


def test_divergences_list_the_changed_pairs():
    assert list(divergences(bandit([0, "1/2"]), bandit([0, "1/3"]))) == [(0, 1)]


def test_covering():
    covering = Covering([{A: F(1, 2), B: F(1)}])
    assert [covering.contains({A: F(6)}, level) for level in (3, 3 + F(1, 10**40))] == [True, False]
    assert (covering.is_empty, Covering([{A: F(1)}, {}]).is_empty, Covering([]).is_empty) == (False, True, False)
    tied = allocate({A: F(1), B: F(2)}, covering)
    assert (tied.value, tied.rates, tied.prices) == (2, {A: 0, B: 1}, (2,))
    assert allocate({B: F(2), A: F(1)}, covering).rates == {A: 2, B: 0}


def test_irrational_weights_are_rounded_down_to_64_bits():
    rates = allocate({A: F(1)}, Covering([{A: power(F(3), F(1, 2))}])).rates
    assert 1 / rates[A] == F(math.isqrt(3 * 4**63), 2**63)
