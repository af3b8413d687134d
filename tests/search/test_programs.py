import random
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.search import programs
from structured_rl.search.bases import FloatOptimum
from structured_rl.search.programs import RateProgram

PROGRAM = RateProgram(srl.setting(bandit([1, *(F(a, 13) for a in range(12))])))


def cuts(seed):
    draw = random.Random(seed)
    return [{z: F(draw.randint(1, 99), 100) * scale for z in PROGRAM.costs} for scale in (1, F(1, 2), F(3, 4)) * 4]


@pytest.mark.parametrize("seed", range(3))
def test_an_estimate_agrees_with_the_exact_program(seed):
    estimate, exact = PROGRAM.estimate(cuts(seed), 1e-9), PROGRAM.allocate(cuts(seed))
    assert float(estimate.value) == pytest.approx(float(exact.value), rel=1e-9)
    assert float(PROGRAM.cost(estimate.rates)) == pytest.approx(float(exact.value), rel=1e-9)


@pytest.mark.parametrize("value", [0.0, 1.0])
def test_a_poor_estimate_is_refused(value, monkeypatch):
    monkeypatch.setattr(programs, "propose_solution", lambda _: FloatOptimum(frozenset(), [value] * 12, [value] * 12))
    assert PROGRAM.estimate(cuts(0), 1e-9) is None
