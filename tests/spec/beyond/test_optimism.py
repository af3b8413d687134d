import math
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog

from structured_rl import MDP, solve
from structured_rl.api.planning import (
    kl_optimistic_mean,
    optimistic_gain,
    optimistic_mean,
)
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.formats.examples.draws import Draws
from structured_rl.search.kl_indices import propose_kl_index
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.beyond import optimism
from structured_rl.spec.kernel import Kernel
from tests.helpers.worked_models import (
    sparse_model,
)


@pytest.mark.parametrize("seed", range(20))
def test_the_optimistic_mean_is_that_of_a_linear_program(seed):
    draws, eye = Draws(str(seed)), np.eye(4)
    law = draws.sparse_row(range(4)) if seed % 2 else draws.row(range(4))
    p, values, radius = [law[y] for y in range(4)], [draws.integer(-3, 3) for _ in range(4)], 2 * draws.mean()
    rows = np.block([[eye, -eye], [-eye, -eye], [np.zeros(4), np.ones(4)]])
    limits = np.array([*p, *(-chance for chance in p), radius], float)
    program = linprog([-value for value in values] + [0] * 4, rows, limits, [[1] * 4 + [0] * 4], [1])
    assert optimistic_mean(p, values, radius) == pytest.approx(-program.fun)


@pytest.mark.parametrize("seed", range(30))
def test_the_optimistic_gain_is_that_of_the_model_with_every_corner_as_an_action(seed):
    draws = Draws(str(seed))
    mdp = sparse_model(draws)
    radii = mdp.table(lambda _: draws.choice([0, 0, draws.mean(), 2 * draws.mean()]) * Fraction(1))
    corners = MDP.of(
        [
            Kernel(optimism.optimistic_law(mdp[x, a].p, order, radii[x][a]), mdp[x, a].reward)
            for a, order in product(mdp.actions(x), permutations(mdp.states))
        ]
        for x in mdp.states
    )
    assert optimistic_gain(mdp, radii) == solve(corners).gain


@pytest.mark.parametrize("radius", [1e-30, 1e-6, 0.1, 1, 8, 1000])
def test_the_kl_index_in_closed_form(radius):
    even = kl_optimistic_mean(["1/2", "1/2"], [0, 1], radius)
    assert float(even - Fraction(1, 2)) == pytest.approx(math.sqrt(-math.expm1(-2 * radius)) / 2, rel=1e-12, abs=0)
    assert float(kl_optimistic_mean([1, 0], [0, 1], radius)) == pytest.approx(-math.expm1(-radius), rel=1e-12, abs=0)


def test_a_rational_kl_index_is_exact():
    assert kl_optimistic_mean(["1/4", "3/4"], [0, 1], 0) == Fraction(3, 4)
    assert kl_optimistic_mean([0, 1], [0, 5], 3) == 5


def test_a_false_proposal_is_not_believed():
    def propose(p, values, radius, bits):
        return next(false, None) or propose_kl_index(p, values, radius, bits)

    tiny = Fraction(1, 2**200)
    for middle in Fraction(6, 10), Fraction(99, 100):
        false = iter([(middle - tiny, middle + tiny)])
        even = Distribution({0: 1, 1: 1})
        index = optimism.kl_optimistic_mean(even, Vector(map(Fraction, [0, 1])), Fraction(1), propose, propose_kinf)
        assert float(index) == pytest.approx((1 + math.sqrt(1 - math.exp(-2))) / 2)


def test_a_kl_mean_that_is_exponentially_near_the_best_value():
    """With the chance p on the value −1, the mean is about −p exp(−(radius + p) / p). Past 2⁻²⁰⁴⁸ it is not sought."""
    p = Fraction(1, 2**11)
    mean = kl_optimistic_mean([1 - p, p], [0, -1], "1/4")
    assert float(mean) / (-p * math.exp(-513)) == pytest.approx(1, rel=1e-3)
    tiny = kl_optimistic_mean([1 - p / 8, p / 8], [0, -1], "1/4")
    assert -Fraction(1, 10**600) < tiny < Fraction(1, 10**600)
    assert float(tiny) == 0
