import math
from dataclasses import replace
from fractions import Fraction as F

import mpmath
import pytest

import structured_rl as srl
from structured_rl.exact.distributions import Vector
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec import relaxations
from structured_rl.spec.lipschitz import Embedding
from structured_rl.spec.relaxations import F_un, K_lip, K_un
from tests.helpers.literal import bernoulli_kl, encloses
from tests.helpers.worked_models import PHI


def gap(mdp, g, h, x, a):
    """By the optimality equation, (B*h)(x) = g + h(x)."""
    return g + h[x] - mdp.mean_rewards[x][a] - sum(p * value for p, value in zip(mdp.transitions[x][a], h))


MDP, LIPSCHITZ = srl.load("two-cluster:4")

SETTING = srl.setting(MDP)
"""g = 1/2 and h = (4/9, 4/9, 0, 0). Staying costs 4/9 in states 0 and 1, and 16/45 in states 2 and 3."""

A, B, TINY = (0, 0), (0, 1), F(1, 10**40)


def test_k_un():
    """Each rate is 2 ((H + 1)/δ)²."""
    assert F_un(srl.setting(PHI)).rows == [{(0, 0): F(1, 18)}, {(1, 1): F(1, 72)}]
    assert K_un(srl.setting(PHI)) == F(18, 2) + F(72, 4)


def test_k_lip():
    """Arms 1 and 2 have gap 1/2 and c = 1/8, so each row is η/8 + η′/32 ≥ 1."""
    setting = srl.setting(bandit([1, "1/2", "1/2"]))
    assert K_lip(setting, srl.Lipschitz([0], [0, 1, "9/8"], 0, 1)) == F(32, 5)
    assert K_lip(setting, srl.Lipschitz([0], [0, 1, 2], 0, 1)) == K_un(setting) == 8


def test_weights():
    z, target, c = (0, 0), (2, 0), F(1, 100)
    assert relaxations.paper_weight(SETTING, z, target, c) == (F(16, 45) / F(13, 9) - F(2, 100)) ** 2 / 2
    assert relaxations.paper_weight(SETTING, z, target, F(1, 8)) == 0
    u = F(1, 2) + F(4, 9) - F(11, 9) * c
    assert relaxations.lifted_threshold(SETTING, z, c) == u
    assert relaxations.sharp_weight(SETTING, target, z, c) == 2 * (u - F(1, 10) - F(4, 90)) ** 2 / (1 + F(16, 81))
    assert relaxations.sharp_weight(SETTING, z, target, c) == 0


def test_the_span_does_not_assume_a_least_bias_of_zero():
    assert replace(SETTING, bias=Vector(h + 3 for h in SETTING.bias)).span == F(4, 9)


def test_f_un_at_its_boundary():
    least = [2 * (F(13, 9) / gap) ** 2 for gap in [F(4, 9)] * 2 + [F(16, 45)] * 2]
    assert [[rate, 0] for rate in least] in srl.feasible_set(MDP)
    assert [[math.inf, "inf"]] * 4 in srl.feasible_set(MDP)
    for x in range(4):
        assert [[rate - TINY * (y == x), srl.INFINITY] for y, rate in enumerate(least)] not in srl.feasible_set(MDP)
    assert srl.bounds(MDP).K_un.rates == tuple((rate, srl.INFINITY) for rate in least)


def test_f_lip_shares_exploration():
    """Arms 1 and 2 have gap 1/2 and c = 1/8, so each row is η/8 + η′/32 ≥ 1."""
    mdp, structure = bandit([1, "1/2", "1/2"]), srl.Lipschitz([0], [0, 1, "9/8"], 0, 1)
    inside = [
        [[0, *eta]] in srl.feasible_set(mdp, structure) for eta in (("6.4", "6.4"), (32, 0), ("6.4", "6.39"), (31, 0))
    ]
    assert inside == [True, True, False, False]
    bound = srl.bounds(mdp, structure).K_lip
    assert (bound.lower, bound.upper, bound.rates) == (F(32, 5), F(32, 5), ((srl.INFINITY, F(32, 5), F(32, 5)),))


def test_irrational_distances():
    mdp, structure = bandit([1, "1/2", "1/2"]), srl.Lipschitz([0], [[9, 9], [0, 0], [1, 1]], 0, "1/10")
    bound = srl.bounds(mdp, structure, width="1e-40").K_lip
    assert encloses(bound, lambda: 2 / (0.25 + (0.5 - mpmath.sqrt(2) / 5) ** 2), 1e-40)
    assert bound.rates in srl.feasible_set(mdp, structure)


def test_sharp_and_kl_sets():
    mdp, structure = bandit(["3/4", "1/4", "1/4"]), srl.Lipschitz([0], [0, 1, "9/8"], 0, 1)
    found = srl.bounds(mdp, structure)
    assert found.K_sharp.lower == found.K_sharp.upper == 1 / (2 * F(1, 2) ** 2 + 2 * F(3, 8) ** 2)
    assert encloses(found.K_kl, lambda: 1 / (bernoulli_kl("1/4", "3/4") + bernoulli_kl("1/4", "5/8")))
    assert found.K_kl.rates in srl.feasible_set(mdp, structure, "kl")
    assert found.K_kl.rates not in srl.feasible_set(mdp, structure, "sharp")


def test_rows_leave_out_zeros_only():
    rows = relaxations.covering_set(SETTING, lambda setting, z, target, c: F(z[0]), LIPSCHITZ).rows
    assert rows == [{(1, 0): 1, (2, 0): 2, (3, 0): 3}] * 4


def test_a_row_with_an_infinite_weight_is_dropped():
    assert [[0, 0]] in srl.feasible_set(bandit([1, "1/2"]), weights="kl")


def test_printed_bounds():
    assert relaxations.printed_unstructured_bound(SETTING) == 2 * F(13, 9) ** 2 * 4 * 2 / F(16, 45)
    mdp, structure = srl.load("lipschitz-bandit:3")
    assert relaxations.printed_lipschitz_bound(srl.setting(mdp), structure) == 8 * 3 * 25
    assert relaxations.printed_lipschitz_bound(SETTING, LIPSCHITZ) == 8 * F(13, 9) ** 3 * 4 * 2 / F(16, 45) ** 2
    flat = srl.setting(bandit([1, 1]))
    assert relaxations.printed_unstructured_bound(flat) == relaxations.printed_lipschitz_bound(flat, structure) == 0


@pytest.mark.parametrize(("d", "alpha"), [(1, F(1)), (2, F(2)), (3, F(2, 3)), (2, F(101, 100)), (3, F(100, 101))])
def test_effective_size(d, alpha):
    """8L(H + 1)/δ_min is 13/2 here, and the points span a side of 1/3."""
    points = ((F(5),) * d,) * 9999 + ((F(16, 3),) + (F(21, 4),) * (d - 1),)
    size = relaxations.effective_size(SETTING, Embedding(points, F(1, 5), alpha))
    assert float(size) == pytest.approx((d**0.5 / 3 * 6.5 ** float(1 / alpha) + 1) ** d, rel=1e-12)


def test_effective_size_is_exact_when_it_is_rational():
    """√2 · √(13/2 · 4/13) = 2."""
    space = Embedding(((F(0), F(0)),) * 99 + ((F(1), F(1)),), F(4, 65), F(2))
    assert relaxations.effective_size(SETTING, space) == 9
