"""Each comparison is what the same comparison of Fractions would be, or it raises Undecided."""

import math
import operator
from decimal import Decimal
from fractions import Fraction as F

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy

import structured_rl as srl
from structured_rl.exact.functions import log, power
from structured_rl.exact.intervals import Interval

ORDERS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
MIRRORED = dict(zip(ORDERS, [operator.gt, operator.ge, operator.lt, operator.le, operator.eq, operator.ne]))

# Each of our numbers, beside a rational that none of the numbers below separates from it.
OURS = [
    (srl.bounds(*srl.load("two-cluster")).K_un, F(169, 4)),
    (srl.bounds(*srl.load("river-swim")).K_unstructured, F("22.1649")),
    (Interval(F(77 * 10**40 + 1, 10**40), F(77 * 10**40 + 3, 10**40)), F("77.001")),
    (power(F(2), F(1, 2)), F("1.4142")),
    (-log(3), F("-1.0986")),
]
WHOLE = [int, np.int8, np.int64, np.uint64, sympy.Integer, np.array, lambda n: F(np.int64(n), np.int64(1))]
ANY = [float, Decimal, np.float16, np.float32, np.float64, np.longdouble, sympy.Rational, sympy.Float, mpmath.mpf]
OTHERS = [
    *[(kind(n), n) for kind in WHOLE for n in (0, 3, 77, 100)],
    *[(kind(text), F(text)) for kind in ANY for text in ("-1.5", "1.25", "42.25", "77")],
    *[(kind(text), float(text)) for kind in (float, Decimal, np.float32) for text in ("inf", "-inf", "nan")],
    (np.int64(10**6), 10**6),
    (True, 1),
    (np.True_, 1),
    (Decimal("1e400"), 10**400),
    (srl.INFINITY, math.inf),
]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("ours", "value"), OURS)
def test_every_kind_of_number(order, ours, value):
    for other, its_value in OTHERS:
        assert order(ours, other) == order(value, its_value), repr(other)
        if not isinstance(other, sympy.Basic | mpmath.mpf):  # On the left, these would round ours to their floats.
            assert MIRRORED[order](other, ours) == order(value, its_value), repr(other)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("ours", "value"), OURS)
@pytest.mark.parametrize("entries", [[0, 3, 77, 10**6], [-1.5, 42.25, math.inf]])
def test_arrays_are_compared_by_entry(order, ours, value, entries):
    expected = [order(value, entry) for entry in entries]
    for array in np.array(entries), np.array(entries, dtype=object), pd.Series(entries):
        assert list(order(ours, array)) == list(MIRRORED[order](array, ours)) == expected


def test_a_float_stands_for_its_exact_value():
    tenth = Interval(F(1, 10), F(1, 10))
    assert tenth < 0.1
    assert tenth == Decimal("0.1")
    assert F(0.1) - log(1 + F(1, 10**30)) > F(1, 10)
    assert F(0.1) - log(1 + F(1, 10**30)) < 0.1


def test_a_number_without_an_exact_value_is_not_guessed():
    with pytest.raises(srl.Undecided):
        _ = power(F(2), F(1, 2)) == sympy.sqrt(2)


def test_what_is_no_number_is_unequal_and_unordered():
    for ours, _ in OURS:
        assert ours not in (None, "1", [1], 1j)
        with pytest.raises(TypeError):
            _ = ours < None


def index():
    """KL-UCB's index of an arm with mean 1/2, by two routes that share no object."""
    yield srl.kl_optimistic_mean(["1/2", "1/2"], [0, 1], "1/10")
    yield srl.kl_optimistic_mean(["1/2", "1/2"], [1, 0], "1/10")


@pytest.mark.parametrize(
    ("equal", "order"), [*(((log(2) + log(3), log(6)), order) for order in ORDERS), (tuple(index()), max)]
)
def test_equal_irrationals_are_never_called_different(equal, order):
    with pytest.raises(srl.Undecided):
        order(*equal)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("name", ["two-cluster", "gridworld"])
def test_a_bound_that_is_computed_twice_equals_itself(order, name):
    first, second = (srl.bounds(*srl.load(name)).K_unstructured for _ in range(2))
    assert first.lower < first.upper
    assert order(first, second) == order(0, 0)
    assert hash(first) == hash(second)


def test_only_the_structured_constants_depend_on_the_structure():
    bandit = srl.MDP([[[1], [1]]], [["1/2", "1/4"]])
    plain, unimodal, concave = (srl.bounds(bandit, each) for each in (None, srl.Unimodal(), srl.Concave()))
    assert plain.K_unstructured == unimodal.K_unstructured != plain.K_un
    with pytest.raises(srl.Undecided):
        _ = unimodal.K_structured == concave.K_structured


def test_the_float_of_a_number_near_zero():
    """With p = (1, 0) on the values (−1, 0), the index is −exp(−radius)."""
    assert float(srl.kl_optimistic_mean([1, 0], [-1, 0], 600)) == pytest.approx(-math.exp(-600), rel=1e-14, abs=0)
    assert float(srl.kl_optimistic_mean([1, 0], [-1, 0], 10_000)) == 0
    assert float(log(2) + log(3) - log(6)) == 0
    assert repr(log(2) + log(3) - log(6)) == "≈0"


def test_the_float_of_an_index_that_crosses_zero():
    """The index of p = (1/2, 1/2) on (−3, 1) is 0 at the radius KL(p, (1/4, 3/4)) = log(4/3) / 2."""
    with mpmath.workdps(100):
        radius = F(str(mpmath.log(mpmath.mpf(4) / 3) / 2))
    assert abs(float(srl.kl_optimistic_mean(["1/2", "1/2"], [-3, 1], radius))) < 1e-95


@pytest.mark.parametrize(("ends", "order"), [((0, 1), operator.gt), ((-1, 0), operator.lt)])
def test_an_end_that_may_equal_an_irrational_decides_nothing(ends, order):
    zero = log(2) + log(3) - log(6)
    for left, right in (Interval(*map(F, ends)), zero), (zero, Interval(*map(F, ends))):
        for each in order, MIRRORED[order]:
            with pytest.raises(srl.Undecided):
                each(left, right)
