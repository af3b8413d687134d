from fractions import Fraction as F
from random import Random

import mpmath
import pytest

from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.random_variables import RandomVariable, expectation, expected_log, sum_on
from tests.helpers.literal import encloses, real


@pytest.mark.parametrize("seed", range(5))
def test_each_operation_agrees_with_fractions(seed):
    rng = Random(seed)
    a, b, *numbers = (F(rng.randint(-99, 99), rng.randint(1, 60)) for _ in range(8))
    plain = dict(enumerate(numbers))
    f = RandomVariable.of(plain)
    assert a - b * f == {y: a - b * value for y, value in plain.items()}
    assert (f.lowest, f.highest) == (min(numbers), max(numbers))
    assert f.texts() == {y: str(value) for y, value in plain.items()}
    assert f.on([1, 9]) == {1: plain[1], 9: 0}
    assert RandomVariable.entries(Vector(numbers), [4, 2]) == {4: plain[4], 2: plain[2]}
    assert sum_on(range(7), [f, -f, RandomVariable.of({6: a}), RandomVariable.of({6: b})]) == (
        dict.fromkeys(range(6), 0) | {6: a + b}
    )
    p = Distribution({y: rng.randint(1, 9) for y in (0, 2, 5)})
    assert expectation(p, f) == sum(p[y] * plain[y] for y in p)
    assert encloses(expected_log(p, F(100) + f), lambda: sum(real(p[y]) * mpmath.log(real(100 + plain[y])) for y in p))


def test_zero_is_not_positive_and_the_logarithm_of_one_is_exact():
    assert not RandomVariable.of({0: F(0), 1: F(1)}).is_positive
    assert RandomVariable.of({0: F(1, 9), 1: F(1)}).is_positive
    assert expected_log(Distribution({0: 1}), RandomVariable.of({0: F(1), 1: F(5)})) == 0
